-- Visits to a point by kind, with the objects that the catalogue lacks.
--
-- @uses catalogue
SELECT coalesce(c.kind, 'unknown') AS kind, count(*)
FROM positions p LEFT JOIN catalogue c USING (object_id)
WHERE ST_3DDWithin(p.geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), 3000000) GROUP BY 1;
