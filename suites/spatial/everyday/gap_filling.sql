-- Visits to a point in each ten minutes, with none as 0.
--
-- @requires community
SELECT time_bucket_gapfill('10 min', time) AS bucket, coalesce(count(*), 0) AS samples,
       locf(min(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978)))) AS nearest
FROM positions
WHERE time >= :'start' AND time < :'end' AND ST_3DDWithin(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978), 400000)
GROUP BY bucket;
