-- Which objects came within `radius` metres of a point during a time window, and how close?
-- The default point lies on the first object's track, so that every data set has an answer.
--
-- @param x = :track_x
-- @param y = :track_y
-- @param z = :track_z
-- @param radius = 1000000
-- @param window_start = :start
-- @param window_end = :middle
SELECT object_id,
       count(*) AS samples,
       min(time) AS first_seen,
       min(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(:x, :y, :z), 4978))) AS closest_m
FROM positions
WHERE time >= :'window_start' AND time < :'window_end'
  AND ST_3DDWithin(geom, ST_SetSRID(ST_MakePoint(:x, :y, :z), 4978), :radius)
GROUP BY object_id
ORDER BY object_id;
