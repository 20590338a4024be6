-- The same for each operator.
--
-- @uses catalogue
-- @uses stations
SELECT s.name, c.operator, count(*) AS samples, min(ST_3DDistance(p.geom, s.geom)) AS nearest
FROM positions p
JOIN catalogue c USING (object_id)
JOIN stations s ON ST_3DDWithin(p.geom, s.geom, 2000000)
WHERE c.active GROUP BY s.name, c.operator;
