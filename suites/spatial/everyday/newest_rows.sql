-- The newest rows of the table.
SELECT time, object_id, ST_AsText(geom) AS position FROM positions ORDER BY time DESC, object_id LIMIT 50;
