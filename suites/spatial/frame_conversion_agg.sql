-- The mean inertial position of each orbit class in each octant of the sky.
-- Over whole orbits a mean coordinate cancels to rounding noise. Within an octant all terms share a sign.
-- LATERAL makes PostgreSQL convert each point once, where a subquery would be inlined six times.
--
-- @requires pg_ecef
-- @param frame = ICRF
SELECT orbit,
       ST_X(eci) >= 0 AS x_positive,
       ST_Y(eci) >= 0 AS y_positive,
       ST_Z(eci) >= 0 AS z_positive,
       count(*) AS samples,
       avg(ST_X(eci)) AS mean_x,
       avg(ST_Y(eci)) AS mean_y,
       avg(ST_Z(eci)) AS mean_z
FROM positions, LATERAL ST_ECEF_To_ECI(geom, time, :'frame') AS eci
GROUP BY orbit, x_positive, y_positive, z_positive
ORDER BY orbit, x_positive, y_positive, z_positive;
