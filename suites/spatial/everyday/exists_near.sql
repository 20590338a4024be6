-- The objects of the catalogue that ever came near a point.
--
-- @uses catalogue
SELECT c.name FROM catalogue c
WHERE EXISTS (SELECT FROM positions p
              WHERE p.object_id = c.object_id AND ST_3DDWithin(p.geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), 500000));
