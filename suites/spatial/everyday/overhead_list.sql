-- Each time that debris was nearly above a station.
--
-- @uses catalogue
-- @uses stations
SELECT s.name AS station, c.name, p.time
FROM positions p
JOIN catalogue c USING (object_id)
JOIN stations s ON ST_3DDWithin(p.geom, s.geom, 900000)
WHERE c.kind = 'debris';
