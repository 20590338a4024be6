-- What was stored with 0.1.0 opens after the update, and after a dump and restore of the updated database.
DROP EXTENSION pg_ecef;
CREATE EXTENSION pg_ecef VERSION '0.1.0';

CREATE TABLE fixes AS SELECT * FROM orbits(10, 30);
ALTER TABLE fixes ADD teme geometry GENERATED ALWAYS AS (ST_ECEF_To_ECI(geom, at, 'TEME')) STORED;
CREATE INDEX by_x ON fixes (ST_X(ST_ECEF_To_ECI(geom, at)));
CREATE VIEW inertial AS SELECT id, at, ST_X(ST_ECEF_To_ECI(geom, at)) AS x FROM fixes;
CREATE TABLE before AS TABLE inertial;

-- These are the bits that the library of 0.1.0 gave.
CREATE VIEW released AS
SELECT ARRAY[ST_X(point), ST_Y(point), ST_Z(point)] = expected::float8[] AS same
FROM ST_PointZ(30e6, -25e6, 15e6, 4978) g, (SELECT timestamptz '2024-02-29 07:13:11.5Z' AS t) epoch, LATERAL (VALUES
    (ST_ECEF_To_ECI(g, t), '{-26704659.373073377, -28459608.96039566, 15063592.718521401}'),
    (ST_ECEF_To_ECI(g, t, 'TEME', 0.3), '{-26585029.8968695, -28604828.00826733, 15000000}'),
    (ST_ECEF_To_ECI(g, t, 'J2000', -0.2, 0.1, 0.4), '{-26705041.593689516, -28459214.838487066, 15063659.723193102}'),
    (ST_ECI_To_ECEF(ST_SetSRID(g, 900001), t), '{23174352.673804063, 31398555.708565563, 15069176.406368567}')) v(point, expected);

CREATE PROCEDURE check_stored() LANGUAGE sql SET enable_seqscan = off BEGIN ATOMIC
    SELECT expect('stored calls keep their bits', bool_and(same)) FROM released;
    SELECT expect('the index finds every row', bool_and(EXISTS (SELECT FROM inertial i WHERE i.x = b.x OFFSET 0))) FROM before b;
    SELECT expect('the view is as it was', count(*) = 0) FROM (TABLE before EXCEPT TABLE inertial) lost;
END;
CALL check_stored();

SET client_min_messages = error;
ALTER EXTENSION pg_ecef UPDATE;
SELECT expect('the update names what stays uncorrected', pg_read_file(:'home' || '/log') LIKE '%still take zero%index by_x%view inertial%');
CALL check_stored();
SELECT expect_rows('SELECT id, max(x) FROM inertial GROUP BY id');
SELECT expect('a new call reads the series', min(ST_3DDistance(teme, ST_ECEF_To_ECI(geom, at, 'TEME'))) > 0.1) FROM fixes;

SELECT pg_ecef_load_eop('78 1 1 80034.00 I  0.100000 0.000040  0.300000 0.000040  I-0.6000000');
INSERT INTO spatial_ref_sys (srid, auth_name) VALUES (910000, 'mine');
CREATE DATABASE restored;
\setenv PGHOST :home
\setenv PGUSER tester
\! "$PGBINDIR/pg_dump" postgres | "$PGBINDIR/psql" -X -q -o /dev/null restored
\connect restored
CALL check_stored();
SELECT expect('the index is restored', to_regclass('by_x') IS NOT NULL),
       expect('so are the frames beside a user''s own', (SELECT count(*) = 4 FROM spatial_ref_sys WHERE auth_name IN ('pg_ecef', 'mine'))),
       expect('so are the days that were loaded', (SELECT dut1 = -0.6 FROM pg_ecef_loaded_eop));
