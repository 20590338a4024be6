-- The heights of each operator's objects.
--
-- @uses catalogue
SELECT c.operator, count(DISTINCT p.object_id) AS objects,
       min(ST_3DDistance(p.geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) - 6371000 AS lowest
FROM positions p JOIN catalogue c USING (object_id) GROUP BY c.operator;
