-- The ten nearest positions to a point, from float columns.
--
-- @uses tracks
SELECT object, epoch FROM tracks
ORDER BY (x - :track_x) ^ 2 + (y - :track_y) ^ 2 + (z - :track_z) ^ 2, object, epoch LIMIT 10;
