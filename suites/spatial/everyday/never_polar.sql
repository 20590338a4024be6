-- The objects that never went far north.
--
-- @uses catalogue
SELECT c.name FROM catalogue c
WHERE NOT EXISTS (SELECT FROM positions p WHERE p.object_id = c.object_id AND ST_Z(p.geom) > 6000000);
