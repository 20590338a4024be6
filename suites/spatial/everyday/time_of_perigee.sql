-- When each object was lowest.
--
-- @requires timescaledb
SELECT object_id, first(time, ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) AS time
FROM positions WHERE orbit = 'LEO' GROUP BY object_id;
