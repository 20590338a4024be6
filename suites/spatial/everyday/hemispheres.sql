-- Samples north, south and over the poles.
SELECT orbit, count(*) FILTER (WHERE ST_Z(geom) > 0) AS north, count(*) FILTER (WHERE ST_Z(geom) < 0) AS south,
       count(*) FILTER (WHERE abs(ST_Z(geom)) > 6000000) AS polar
FROM positions GROUP BY orbit;
