-- State vectors, the frames' other names, and PostGIS's output functions.
-- The fixture is from astropy 8.0, for low, medium and geostationary points from 1995 to 2024.
CREATE TABLE reference (at timestamptz, frame text, x float8, y float8, z float8, vx float8, vy float8, vz float8,
                        ix float8, iy float8, iz float8, ivx float8, ivy float8, ivz float8);
\copy reference FROM 'fixtures/astropy-states.csv' (FORMAT csv, HEADER)
CREATE VIEW states AS
SELECT at, frame, ST_PointZ(x, y, z, 4978) AS fixed, ST_MakePoint(vx, vy, vz) AS fixed_velocity,
       ST_PointZ(ix, iy, iz, srid) AS inertial, ST_PointZ(ivx, ivy, ivz, srid) AS inertial_velocity
FROM reference JOIN (VALUES ('GCRF', 900001), ('EME2000', 900002), ('TEME', 900003)) frames(frame, srid) USING (frame);

SELECT expect(format('%s states are within %s m and %s m/s', count(*), max(miss), max(drift)), count(*) = 72 AND max(miss) < 0.1 AND max(drift) < 1e-4)
FROM states, ST_ECEF_To_ECI_State(fixed, fixed_velocity, at, frame) s,
     ST_3DDistance(s.geom, inertial) miss, ST_3DDistance(s.velocity, inertial_velocity) drift;
SELECT expect('and so is the way back',
              max(ST_3DDistance(s.geom, fixed)) < 0.1 AND max(ST_3DDistance(s.velocity, ST_SetSRID(fixed_velocity, 4978))) < 1e-4)
FROM states, ST_ECI_To_ECEF_State(inertial, inertial_velocity, at AT TIME ZONE 'UTC', frame) s;
SELECT expect('the position is that of the plain function', bool_and(ST_AsEWKB(s.geom) = ST_AsEWKB(ST_ECEF_To_ECI(fixed, at, frame, xp => 0.3))))
FROM states, ST_ECEF_To_ECI_State(fixed, fixed_velocity, at, frame, xp => 0.3) s;

SELECT expect('the equator moves as ever around a leap second', abs(ST_3DDistance(s.velocity, ST_PointZ(0, 0, 0, 900001)) - 465.101) < 1e-3)
FROM unnest('{2016-12-31 23:59:59.9Z, 2017-01-01 00:00Z}'::timestamptz[]) at,
     ST_ECEF_To_ECI_State(ST_PointZ(6378137, 0, 0, 4978), ST_MakePoint(0, 0, 0), at) s;

SELECT expect_error(format('SELECT %s FROM states', call), problem)
FROM (VALUES ('ST_ECEF_To_ECI_State(fixed, ST_MakePoint(1, 2), at)', '%the velocity is not a POINT Z'),
             ('ST_ECEF_To_ECI_State(fixed, inertial_velocity, at)', '%has SRID 90000_, but ECEF needs SRID 4978'),
             ('ST_ECI_To_ECEF_State(fixed, fixed_velocity, at)', '%has SRID 4978, but ICRF needs SRID 900001'),
             ($$ST_ECEF_To_ECI_State(fixed, fixed_velocity, at, 'MCI')$$, '%unknown frame "MCI"'),
             ($$ST_ECEF_To_ECI(fixed, at, 'ITRF-')$$, '%unknown frame "ITRF-"')) cases(call, problem);

SELECT expect(format('%s is %s', alias, name), bool_and(ST_AsEWKB(ST_ECEF_To_ECI(fixed, at, alias)) = ST_AsEWKB(ST_ECEF_To_ECI(fixed, at, name))))
FROM states, (VALUES ('GCRF', 'ICRF'), ('gcrs', 'ICRF'), ('EME2000', 'J2000')) names(alias, name) GROUP BY alias, name;
SELECT expect(name || ' is the Earth-fixed frame', bool_and(ST_AsEWKB(ST_ECI_To_ECEF(fixed, at, name)) = ST_AsEWKB(fixed)
              AND ST_AsEWKB((ST_ECEF_To_ECI_State(fixed, fixed_velocity, at, name)).velocity) = ST_AsEWKB(ST_SetSRID(fixed_velocity, 4978))))
FROM states, unnest('{ITRF,itrf2020,ITRF-93}'::text[]) name GROUP BY name;
CREATE TABLE fixes AS SELECT * FROM orbits(10, 30);
SELECT expect_rows(format('SELECT id, max(ST_X(ST_ECEF_To_ECI(geom, at, %L))) FROM fixes GROUP BY 1', name))
FROM unnest('{ITRF2014,EME2000}'::text[]) name;

SELECT expect('a converted point can be written out',
              bool_and(ST_AsGeoJSON(g)::jsonb #>> '{crs,properties,name}' = 'pg_ecef:' || ST_SRID(g) AND ST_AsGML(3, g) LIKE '%srsName="pg_ecef:9%'
                       AND to_jsonb(g) -> 'coordinates' -> 2 IS NOT NULL AND ST_AsEWKT(g) LIKE 'SRID=9%'))
FROM states, ST_ECEF_To_ECI(fixed, at, frame) g;
SELECT expect_error(format('SELECT ST_Transform(%s, %s) FROM states', point, srid), '%could not form projection%')
FROM (VALUES ('inertial', 4978), ('inertial', 4326), ('fixed', 900001), ('ST_SetSRID(fixed, 900002)', 900001)) ways(point, srid);

DROP EXTENSION pg_ecef;
CREATE EXTENSION pg_ecef;
SELECT expect('the frames are there once', count(*) = 3) FROM spatial_ref_sys WHERE auth_name = 'pg_ecef';
