-- The first ten times that anything came near a point.
SELECT time, object_id FROM positions WHERE ST_3DDWithin(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), 1000000)
ORDER BY time, object_id LIMIT 10;
