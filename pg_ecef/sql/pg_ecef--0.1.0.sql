-- The SQL objects of pg_ecef 0.1.0.
\echo Use "CREATE EXTENSION pg_ecef" to load this file. \quit

-- Beside a namesake with other arguments, our defaults would make its callers' queries ambiguous.
DO $$
DECLARE
    rival record;
BEGIN
    FOR rival IN
        SELECT p.oid::pg_catalog.regprocedure AS function, n.nspname AS schema,
               coalesce('extension "' || e.extname || '"', 'the database') AS owner
        FROM pg_catalog.pg_proc p
        JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
        LEFT JOIN pg_catalog.pg_depend d
               ON d.classid = 'pg_catalog.pg_proc'::pg_catalog.regclass AND d.objid = p.oid AND d.deptype = 'e'
        LEFT JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid
        WHERE p.proname IN ('st_ecef_to_eci', 'st_eci_to_ecef')
    LOOP
        IF rival.schema = pg_catalog.current_schema() THEN
            RAISE duplicate_function USING
                MESSAGE = pg_catalog.format('%s already has the function %s', rival.owner, rival.function),
                HINT = 'Give pg_ecef a schema of its own, with CREATE EXTENSION pg_ecef SCHEMA name.';
        END IF;
        RAISE WARNING '% already has the function %, in schema "%"', rival.owner, rival.function, rival.schema
            USING HINT = 'Keep only one of the two schemas on a search_path, or qualify the calls.';
    END LOOP;
END $$;

CREATE FUNCTION ST_ECEF_To_ECI(geom geometry, epoch timestamptz, frame text DEFAULT 'ICRF',
                               dut1 float8 DEFAULT 0, xp float8 DEFAULT 0, yp float8 DEFAULT 0)
RETURNS geometry AS 'MODULE_PATHNAME', 'ecef_to_eci'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

COMMENT ON FUNCTION ST_ECEF_To_ECI(geometry, timestamptz, text, float8, float8, float8) IS
'Turns a geometry in SRID 4978 into the inertial frame ICRF, J2000 or TEME. dut1 is in seconds, xp and yp in arcseconds.';

CREATE FUNCTION ST_ECI_To_ECEF(geom geometry, epoch timestamptz, frame text DEFAULT 'ICRF',
                               dut1 float8 DEFAULT 0, xp float8 DEFAULT 0, yp float8 DEFAULT 0)
RETURNS geometry AS 'MODULE_PATHNAME', 'eci_to_ecef'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

COMMENT ON FUNCTION ST_ECI_To_ECEF(geometry, timestamptz, text, float8, float8, float8) IS
'The inverse of ST_ECEF_To_ECI.';

CREATE FUNCTION pg_ecef_cache_entries(OUT relation regclass, OUT column_name text, OUT first_block bigint,
                                      OUT rows bigint, OUT bytes bigint, OUT device_bytes bigint, OUT hits bigint)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'ecef_cache_entries'
LANGUAGE C STRICT PARALLEL SAFE;

CREATE VIEW pg_ecef_cache AS
SELECT relation, column_name, count(*) AS segments, sum(rows)::bigint AS rows, sum(bytes)::bigint AS bytes,
       sum(device_bytes)::bigint AS device_bytes, sum(hits)::bigint AS hits
FROM pg_ecef_cache_entries()
GROUP BY relation, column_name;

COMMENT ON VIEW pg_ecef_cache IS 'The cached columns of the tables and chunks that the current user may read.';
GRANT SELECT ON pg_ecef_cache TO PUBLIC;

CREATE FUNCTION pg_ecef_cache_reset(relation regclass)
RETURNS bigint AS 'MODULE_PATHNAME', 'ecef_cache_reset'
LANGUAGE C STRICT;

COMMENT ON FUNCTION pg_ecef_cache_reset(regclass) IS
'Drops the cached columns of a table and its chunks or partitions, and returns their number. For its owner.';

CREATE FUNCTION pg_ecef_cache_reset()
RETURNS bigint AS 'MODULE_PATHNAME', 'ecef_cache_reset'
LANGUAGE C;

COMMENT ON FUNCTION pg_ecef_cache_reset() IS 'Empties the cache of the whole server.';
REVOKE ALL ON FUNCTION pg_ecef_cache_reset() FROM PUBLIC;

CREATE FUNCTION pg_ecef_device_status(OUT name text, OUT is_gpu boolean, OUT bytes bigint, OUT problem text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'ecef_device_report'
LANGUAGE C ROWS 1;

CREATE VIEW pg_ecef_device AS SELECT * FROM pg_ecef_device_status();

COMMENT ON VIEW pg_ecef_device IS 'The server''s OpenCL device and the bytes held on it, or why there is none.';
GRANT SELECT ON pg_ecef_device TO PUBLIC;

CREATE FUNCTION pg_ecef_cache_bytes()
RETURNS bigint AS 'MODULE_PATHNAME', 'ecef_cache_bytes'
LANGUAGE C;

COMMENT ON FUNCTION pg_ecef_cache_bytes IS 'How much of pg_ecef.cache_size is in use, by all databases and running queries.';
