-- The twenty objects that came nearest to a point.
SELECT object_id, min(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978))) AS metres
FROM positions GROUP BY object_id ORDER BY metres, object_id LIMIT 20;
