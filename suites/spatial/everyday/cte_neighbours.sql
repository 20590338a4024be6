-- Pairs that were near each other at the first instant.
WITH now AS (SELECT object_id, geom FROM positions WHERE time <= :'start')
SELECT a.object_id AS first, b.object_id AS second, ST_3DDistance(a.geom, b.geom) AS metres
FROM now a JOIN now b ON a.object_id < b.object_id WHERE ST_3DDWithin(a.geom, b.geom, 1000000);
