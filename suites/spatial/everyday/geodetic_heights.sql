-- Heights over the ellipsoid in the first hour, by PROJ.
SELECT orbit, avg(ST_Z(ST_Transform(geom, 4979))) AS height
FROM positions WHERE time < :'start'::timestamptz + interval '1 hour' GROUP BY orbit;
