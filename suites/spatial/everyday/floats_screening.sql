-- How near the first object came to each other, with text ids.
--
-- @uses tracks
SELECT b.object, min(sqrt(power(a.x - b.x, 2) + power(a.y - b.y, 2) + power(a.z - b.z, 2))) AS metres
FROM tracks a JOIN tracks b USING (epoch) WHERE a.object = 'OBJ-' || :id_20 AND b.object <> a.object GROUP BY b.object;
