-- Conjunction screening: the closest approach of each object up to the id `primaries` to every later one.
--
-- @param primaries = :id_20
SELECT a.object_id AS primary_id,
       b.object_id AS secondary_id,
       count(*) AS samples,
       min(ST_3DDistance(a.geom, b.geom)) AS closest_m
FROM positions a
JOIN positions b ON b.time = a.time AND b.object_id > a.object_id
WHERE a.object_id <= :'primaries'
GROUP BY a.object_id, b.object_id
ORDER BY a.object_id, b.object_id;
