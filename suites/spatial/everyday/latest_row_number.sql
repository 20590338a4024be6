-- The latest three positions of each object.
SELECT object_id, time, ST_Z(geom) AS z
FROM (SELECT *, row_number() OVER (PARTITION BY object_id ORDER BY time DESC) AS n FROM positions) ranked
WHERE n <= 3;
