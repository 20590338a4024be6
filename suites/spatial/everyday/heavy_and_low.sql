-- Heavy objects and their lowest points, by the year of launch.
--
-- @uses catalogue
SELECT extract(year FROM c.launched) AS year, max(c.mass_kg::float8) AS heaviest,
       min(ST_3DDistance(p.geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) - 6371000 AS lowest
FROM positions p JOIN catalogue c USING (object_id) WHERE c.mass_kg > 1000 GROUP BY 1;
