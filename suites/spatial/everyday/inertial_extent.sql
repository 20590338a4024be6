-- How far from the equator each class goes in the inertial frame.
--
-- @requires pg_ecef
SELECT orbit, max(abs(ST_Z(ST_ECEF_To_ECI(geom, time)))) AS metres FROM positions GROUP BY orbit;
