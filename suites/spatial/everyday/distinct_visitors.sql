-- Which objects came near a point.
SELECT DISTINCT object_id FROM positions WHERE ST_3DDWithin(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), 2000000);
