-- The ten positions nearest to a point.
SELECT object_id, time, ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978)) AS metres
FROM positions ORDER BY metres, object_id, time LIMIT 10;
