-- The latest position of each object, by TimescaleDB's last().
--
-- @requires timescaledb
SELECT object_id, max(time) AS time, ST_AsText(last(geom, time)) AS position FROM positions GROUP BY object_id;
