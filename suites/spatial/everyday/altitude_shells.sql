-- Samples in shells of 50 km.
SELECT width_bucket(sqrt(ST_X(geom) ^ 2 + ST_Y(geom) ^ 2 + ST_Z(geom) ^ 2) / 1000 - 6371, 200, 2000, 36) AS shell, count(*)
FROM positions GROUP BY shell;
