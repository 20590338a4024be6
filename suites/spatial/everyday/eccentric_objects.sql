-- Objects whose height varies by more than 20 km.
SELECT object_id, stddev(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) AS spread
FROM positions GROUP BY object_id
HAVING max(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) - min(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) > 20000;
