-- The latest position of each object.
SELECT DISTINCT ON (object_id) object_id, time, ST_X(geom) AS x, ST_Y(geom) AS y, ST_Z(geom) AS z
FROM positions ORDER BY object_id, time DESC;
