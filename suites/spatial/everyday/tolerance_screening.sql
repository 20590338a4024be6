-- How near one object came to each other, with times that need not match.
SELECT b.object_id, min(ST_3DDistance(a.geom, b.geom)) AS metres
FROM positions a JOIN positions b ON b.time BETWEEN a.time - interval '30 s' AND a.time + interval '30 s'
WHERE a.object_id = :id_20 AND b.object_id <> :id_20 AND a.time < :'start'::timestamptz + interval '3 hours'
GROUP BY b.object_id;
