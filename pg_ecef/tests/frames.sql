-- The frame functions: a published example, every geometry type, and bad arguments.

-- Vallado's worked example of 2004-04-06. His GCRF position includes pole offsets, which move it by 9 mm.
CREATE VIEW example AS
SELECT ST_PointZ(-1033479.3830, 7901295.2754, 6380356.5958, 4978) AS geom,
       timestamptz '2004-04-06 07:51:28.386009Z' AS epoch,
       -0.4399619::float8 AS dut1, -0.140682::float8 AS xp, 0.333309::float8 AS yp;

SELECT expect('ICRF agrees with the example',
              ST_3DDistance(ST_ECEF_To_ECI(geom, epoch, 'ICRF', dut1, xp, yp),
                            ST_PointZ(5102508.958, 6123011.401, 6378136.928, 900001)) < 0.01),
       expect('the frame defaults to ICRF', ST_ECEF_To_ECI(geom, epoch) = ST_ECEF_To_ECI(geom, epoch, 'icrf')),
       expect('TEME without polar motion keeps z', ST_Z(ST_ECEF_To_ECI(geom, epoch, 'TEME', xp => 0, yp => 0)) = ST_Z(geom))
FROM example;

-- The frame bias is -14.6 mas in right ascension and -16.617 mas in xi.
SELECT expect('J2000 is ICRF turned by the frame bias',
              ST_SRID(g) = 900002 AND abs(ST_Y(g) - 4e7 * radians(0.0146 / 3600)) < 1e-3
              AND abs(ST_Z(g) + 4e7 * radians(0.016617 / 3600)) < 1e-3)
FROM example, ST_ECEF_To_ECI(ST_ECI_To_ECEF(ST_PointZ(4e7, 0, 0, 900001), epoch), epoch, 'J2000') g;

SELECT expect('the inverse returns to the start', max(ST_3DDistance(geom, back)) < 1e-6)
FROM example, unnest('{ICRF,J2000,TEME}'::text[]) frame,
     generate_series(timestamptz '1950-01-01', '2100-01-01', '401 days 07:13:11') t,
     ST_ECI_To_ECEF(ST_ECEF_To_ECI(geom, t, frame, dut1, xp, yp), t, frame, dut1, xp, yp) back;

-- In a microsecond a geostationary point moves 3.07 mm. Midnight is where two fits meet.
SELECT expect('there is no step at midnight',
              max(abs(ST_3DDistance(ST_ECEF_To_ECI(g, t - interval '1 us', frame), ST_ECEF_To_ECI(g, t, frame))
                      - 0.0030746)) < 5e-5)
FROM ST_PointZ(42164000, 0, 0, 4978) g, unnest('{ICRF,TEME}'::text[]) frame,
     generate_series(timestamptz '1999-12-01', '2000-02-01', '1 day') t;

SELECT expect('every vertex of ' || shape || ' is converted',
              ST_GeometryType(turned) = ST_GeometryType(g) AND ST_SRID(turned) = 900001
              AND ARRAY(SELECT ST_AsEWKT((ST_DumpPoints(turned)).geom))
                  = ARRAY(SELECT ST_AsEWKT(ST_ECEF_To_ECI((ST_DumpPoints(g)).geom, epoch)))
              AND (ST_IsEmpty(g) OR turned && ST_Points(turned)))
FROM example, unnest(ARRAY[
    'POINT EMPTY', 'POINT ZM (1 2 3 4)', 'LINESTRING Z (1 2 3, 4 5 6, 7 8 9)',
    'POLYGON Z ((0 0 1, 9 0 1, 9 9 1, 0 0 1))',
    'GEOMETRYCOLLECTION Z (MULTIPOINT Z (1 1 1, 2 2 2), POLYGON Z ((0 0 1, 9 0 1, 9 9 1, 0 0 1), (5 1 1, 6 1 1, 6 2 1, 5 1 1)))'
]) shape, ST_GeomFromText(shape, 4978) g, ST_ECEF_To_ECI(g, epoch) turned;

SELECT expect('M is kept', ST_M(ST_ECEF_To_ECI('SRID=4978;POINT ZM (1 2 3 4)', now())) = 4);
SELECT expect('NULL gives NULL', ST_ECEF_To_ECI(geom, NULL) IS NULL) FROM example;

SELECT expect_error('SELECT ' || call || ' FROM example', message) FROM (VALUES
    ($$ST_ECEF_To_ECI(ST_SetSRID(geom, 4326), epoch)$$, '%has SRID 4326, but ECEF needs SRID 4978'),
    ($$ST_ECI_To_ECEF(ST_SetSRID(geom, 900003), epoch)$$, '%has SRID 900003, but ICRF needs SRID 900001'),
    ($$ST_ECEF_To_ECI(geom, epoch, 'GALACTIC')$$, '%unknown frame "GALACTIC"'),
    ($$ST_ECEF_To_ECI(ST_Force2D(geom), epoch)$$, '%has no Z coordinate'),
    ($$ST_ECEF_To_ECI(geom, 'infinity')$$, '%epoch infinity is outside%'),
    ($$ST_ECEF_To_ECI(geom, epoch, dut1 => 'NaN')$$, '%dut1 NaN is out of range%'),
    ($$ST_ECEF_To_ECI(geom, epoch, 'ICRF', dut1 * 1000, xp, yp)$$, '%dut1 -439.962 is out of range: % in seconds%'),
    ($$ST_ECEF_To_ECI(geom, epoch, yp => yp * 1000)$$, '%yp 333.309 is out of range: % in arcseconds%'),
    ($$ST_ECEF_To_ECI(geom, epoch, xp => 'Infinity')$$, '%xp Infinity is out of range%')) bad(call, message);

-- The fixture is from ERFA 2.0.1 itself: eraC2t06a for ICRF, and eraPom00 and eraGmst82 for TEME.
CREATE TABLE reference (utc timestamptz, x float8, y float8, z float8, dut1 float8, xp float8, yp float8,
                        gcrs_x float8, gcrs_y float8, gcrs_z float8, teme_x float8, teme_y float8, teme_z float8,
                        label text, era_x float8, era_y float8, era_z float8);
\copy reference (utc, x, y, z, dut1, xp, yp, gcrs_x, gcrs_y, gcrs_z, teme_x, teme_y, teme_z) FROM 'fixtures/erfa.csv' CSV HEADER
\if :have_frames
\copy reference (label, utc, x, y, z, dut1, xp, yp, era_x, era_y, era_z, gcrs_x, gcrs_y, gcrs_z, teme_x, teme_y, teme_z) FROM '../../../shared/frames/frames.csv' CSV HEADER
\endif
SELECT expect('ICRF is within 0.1 mm of ERFA',
              max(ST_3DDistance(ST_ECEF_To_ECI(g, utc, 'ICRF', dut1, xp, yp),
                                ST_PointZ(gcrs_x, gcrs_y, gcrs_z, 900001))) < 1e-4),
       expect('TEME is within 0.1 mm of ERFA',
              max(ST_3DDistance(ST_ECEF_To_ECI(g, utc, 'TEME', dut1, xp, yp),
                                ST_PointZ(teme_x, teme_y, teme_z, 900003))) < 1e-4)
FROM reference, ST_PointZ(x, y, z, 4978) g;
