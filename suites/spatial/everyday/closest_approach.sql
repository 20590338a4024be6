-- When one object was nearest to each other.
SELECT DISTINCT ON (b.object_id) b.object_id, a.time, ST_3DDistance(a.geom, b.geom) AS metres
FROM positions a JOIN positions b USING (time)
WHERE a.object_id = :id_20 AND b.object_id <> a.object_id ORDER BY b.object_id, metres, a.time;
