-- Visits to a point by hour, with points made from floats.
--
-- @uses tracks
SELECT date_trunc('hour', epoch) AS hour, count(*) FROM tracks
WHERE ST_3DDWithin(ST_MakePoint(x, y, z), ST_MakePoint(:track_x, :track_y, :track_z), 1000000) GROUP BY hour;
