-- The latest position of each relay, one lookup each.
--
-- @uses catalogue
SELECT c.name, p.time, ST_Z(p.geom) AS z
FROM catalogue c,
     LATERAL (SELECT time, geom FROM positions WHERE object_id = c.object_id ORDER BY time DESC LIMIT 1) p
WHERE c.name LIKE 'RELAY-%';
