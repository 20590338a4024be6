-- Samples within reach of each station.
--
-- @uses stations
SELECT s.name, count(*) AS samples, count(DISTINCT p.object_id) AS objects
FROM positions p JOIN stations s ON ST_3DDWithin(p.geom, s.geom, 2000000) GROUP BY s.name;
