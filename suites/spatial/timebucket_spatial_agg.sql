-- For each time bucket and orbit class: the mean distance from the Earth's centre, and the polar extent.
--
-- @requires timescaledb
-- @param bucket = 1 hour
SELECT time_bucket(:'bucket', time) AS bucket,
       orbit,
       count(*) AS samples,
       avg(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) AS mean_radius_m,
       min(ST_Z(geom)) AS min_z,
       max(ST_Z(geom)) AS max_z
FROM positions
GROUP BY bucket, orbit
ORDER BY bucket, orbit;
