-- The SQL objects of pg_ecef 0.1.0.
\echo Use "CREATE EXTENSION pg_ecef" to load this file. \quit

CREATE FUNCTION ST_ECEF_To_ECI(geom geometry, epoch timestamptz, frame text DEFAULT 'ICRF',
                               dut1 float8 DEFAULT 0, xp float8 DEFAULT 0, yp float8 DEFAULT 0)
RETURNS geometry AS 'MODULE_PATHNAME', 'ecef_to_eci'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

COMMENT ON FUNCTION ST_ECEF_To_ECI IS
'Turns a geometry in SRID 4978 into the inertial frame ICRF, J2000 or TEME. dut1 is in seconds, xp and yp in arcseconds.';

CREATE FUNCTION ST_ECI_To_ECEF(geom geometry, epoch timestamptz, frame text DEFAULT 'ICRF',
                               dut1 float8 DEFAULT 0, xp float8 DEFAULT 0, yp float8 DEFAULT 0)
RETURNS geometry AS 'MODULE_PATHNAME', 'eci_to_ecef'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

COMMENT ON FUNCTION ST_ECI_To_ECEF IS 'The inverse of ST_ECEF_To_ECI.';
