-- How many samples of each class some station could see.
--
-- @uses stations
SELECT orbit, count(*) FROM positions p
WHERE EXISTS (SELECT FROM stations s WHERE ST_3DDWithin(p.geom, s.geom, 2500000))
GROUP BY orbit;
