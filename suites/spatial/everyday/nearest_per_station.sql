-- The five nearest positions to each station.
--
-- @uses stations
SELECT s.name, near.object_id, near.metres
FROM stations s,
     LATERAL (SELECT object_id, ST_3DDistance(geom, s.geom) AS metres FROM positions ORDER BY metres LIMIT 5) near;
