-- The same by PostGIS's operator, in the first half of the time.
SELECT object_id, time FROM positions WHERE time < :'middle'
ORDER BY geom <<->> ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), object_id, time LIMIT 10;
