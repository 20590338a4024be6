-- The hundred lowest positions in low orbit.
SELECT object_id, time, ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978)) - 6371000 AS altitude
FROM positions WHERE orbit = 'LEO' ORDER BY altitude, object_id, time LIMIT 100;
