-- The frame functions read the IERS series, take a plain timestamp as UTC, and convert velocities.
\echo Use "ALTER EXTENSION pg_ecef UPDATE" to load this file. \quit

-- Indexes, generated columns and views point to these two, and what they hold must stay true.
ALTER FUNCTION ST_ECEF_To_ECI(geometry, timestamptz, text, float8, float8, float8) RENAME TO ST_ECEF_To_ECI_Uncorrected;
COMMENT ON FUNCTION ST_ECEF_To_ECI_Uncorrected IS
'ST_ECEF_To_ECI with zero for each value left out, which is up to 2.8 km wrong at geostationary height.';

ALTER FUNCTION ST_ECI_To_ECEF(geometry, timestamptz, text, float8, float8, float8) RENAME TO ST_ECI_To_ECEF_Uncorrected;
COMMENT ON FUNCTION ST_ECI_To_ECEF_Uncorrected IS
'ST_ECI_To_ECEF with zero for each value left out, which is up to 2.8 km wrong at geostationary height.';

DO $$
DECLARE
    users text;
BEGIN
    SELECT pg_catalog.string_agg(DISTINCT pg_catalog.pg_describe_object(d.classid, d.objid, d.objsubid), ', ') INTO users
    FROM pg_catalog.pg_depend d
    WHERE d.refclassid = 'pg_catalog.pg_proc'::pg_catalog.regclass
      AND d.refobjid IN ('st_ecef_to_eci_uncorrected'::pg_catalog.regproc, 'st_eci_to_ecef_uncorrected'::pg_catalog.regproc);
    IF users IS NOT NULL THEN
        RAISE WARNING 'these still take zero for a dut1, xp or yp that they leave out: %', users
            USING HINT = 'Define them again to use the IERS series.';
    END IF;
END $$;

CREATE TABLE pg_ecef_loaded_eop (
    day date PRIMARY KEY,
    measured_until date NOT NULL CHECK (measured_until <= day),
    dut1 float8 NOT NULL CONSTRAINT dut1_is_in_seconds CHECK (abs(dut1) <= 1),
    xp float8 NOT NULL CONSTRAINT xp_is_in_arcseconds CHECK (abs(xp) <= 1),
    yp float8 NOT NULL CONSTRAINT yp_is_in_arcseconds CHECK (abs(yp) <= 1)
);
COMMENT ON TABLE pg_ecef_loaded_eop IS 'What pg_ecef_load_eop has loaded: the values at 0h UTC of each day.';
GRANT SELECT ON pg_ecef_loaded_eop TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('pg_ecef_loaded_eop', '');

CREATE FUNCTION pg_ecef_read_finals(finals2000a text)
RETURNS SETOF pg_ecef_loaded_eop AS 'MODULE_PATHNAME', 'ecef_read_finals'
LANGUAGE C IMMUTABLE PARALLEL SAFE;

CREATE FUNCTION pg_ecef_load_eop(finals2000a text) RETURNS date LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO pg_ecef_loaded_eop AS known SELECT * FROM pg_ecef_read_finals(finals2000a)
    ON CONFLICT (day) DO UPDATE
    SET measured_until = excluded.measured_until, dut1 = excluded.dut1, xp = excluded.xp, yp = excluded.yp
    WHERE excluded.measured_until >= known.measured_until;
    SELECT max(day) FROM pg_ecef_loaded_eop;
END;
COMMENT ON FUNCTION pg_ecef_load_eop IS 'Loads the text of an IERS finals2000A file, and returns the last day loaded so far.';

CREATE FUNCTION pg_ecef_eop(epoch timestamptz, OUT dut1 float8, OUT xp float8, OUT yp float8, OUT source text)
AS 'MODULE_PATHNAME', 'ecef_eop_at' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION pg_ecef_eop(epoch timestamp, OUT dut1 float8, OUT xp float8, OUT yp float8, OUT source text)
AS 'MODULE_PATHNAME', 'ecef_eop_at' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION pg_ecef_eop(timestamptz) IS 'UT1 minus UTC in seconds and polar motion in arcseconds, from the IERS series.';

CREATE FUNCTION pg_ecef_from_series() RETURNS float8
AS 'MODULE_PATHNAME', 'ecef_from_series' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION pg_ecef_from_series IS 'Stands for a dut1, xp or yp that a call leaves out.';

-- PostgreSQL prefers float8 to a domain over it. So a call with all three values gets an IMMUTABLE form,
-- where two forms with the same types would be ambiguous. The form without a frame has only one float8, so
-- that it does not win a call with a frame and two values.
CREATE DOMAIN pg_ecef_optional AS float8;

DO $$
DECLARE
    form record;
BEGIN
    FOR form IN
        SELECT *
        FROM (VALUES ('st_ecef_to_eci', 'ecef_to_eci', 'Turns a geometry in SRID 4978 into the inertial frame ICRF, J2000 or TEME.'),
                     ('st_eci_to_ecef', 'eci_to_ecef', 'The inverse of ST_ECEF_To_ECI.')) direction(name, symbol, purpose),
             (VALUES ('timestamptz'), ('timestamp')) epoch(type),
             (VALUES ('_by_series', 'STABLE', 'frame text DEFAULT ''ICRF'', dut1 pg_ecef_optional DEFAULT pg_ecef_from_series(), '
                      'xp pg_ecef_optional DEFAULT pg_ecef_from_series(), yp pg_ecef_optional DEFAULT pg_ecef_from_series()'),
                     ('', 'IMMUTABLE', 'frame text, dut1 float8, xp float8, yp float8'),
                     ('', 'IMMUTABLE', 'dut1 float8, xp pg_ecef_optional, yp pg_ecef_optional')) rest(suffix, volatility, arguments)
    LOOP
        EXECUTE pg_catalog.format('CREATE FUNCTION %I(geom geometry, epoch %s, %s) RETURNS geometry AS %L, %L '
                                  'LANGUAGE C %s STRICT PARALLEL SAFE COST 50',
                                  form.name, form.type, form.arguments, 'MODULE_PATHNAME', form.symbol || form.suffix,
                                  form.volatility);
        EXECUTE pg_catalog.format('COMMENT ON FUNCTION %I(geometry, %s, %s) IS %L', form.name, form.type,
                                  pg_catalog.regexp_replace(form.arguments, ' DEFAULT [^,]*', '', 'g'),
                                  form.purpose || ' dut1 is in seconds, xp and yp in arcseconds.');
    END LOOP;
END $$;

DO $$
DECLARE
    form record;
BEGIN
    FOR form IN
        SELECT * FROM (VALUES ('st_ecef_to_eci_state', 'ecef_to_eci_state'), ('st_eci_to_ecef_state', 'eci_to_ecef_state')) direction(name, symbol),
                      (VALUES ('timestamptz'), ('timestamp')) epoch(type)
    LOOP
        EXECUTE pg_catalog.format('CREATE FUNCTION %I(INOUT geom geometry, INOUT velocity geometry, epoch %s, frame text DEFAULT ''ICRF'', '
                                  'dut1 float8 DEFAULT pg_ecef_from_series(), xp float8 DEFAULT pg_ecef_from_series(), '
                                  'yp float8 DEFAULT pg_ecef_from_series()) AS %L, %L LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100',
                                  form.name, form.type, 'MODULE_PATHNAME', form.symbol);
        EXECUTE pg_catalog.format('COMMENT ON FUNCTION %I(geometry, geometry, %s, text, float8, float8, float8) IS %L', form.name, form.type,
                                  'Converts a position in metres and a velocity in metres a second, with the Earth''s rotation.');
    END LOOP;
END $$;

-- PostGIS's output functions look an SRID up. As local systems these have no tie to the Earth, so ST_Transform,
-- which has no epoch, refuses them.
INSERT INTO spatial_ref_sys (srid, auth_name, auth_srid, srtext)
SELECT srid, 'pg_ecef', srid,
       pg_catalog.format('LOCAL_CS["%s",LOCAL_DATUM["%1$s",0],UNIT["metre",1],AXIS["X",OTHER],AXIS["Y",OTHER],AXIS["Z",OTHER]]', name)
FROM (VALUES (900001, 'ICRF'), (900002, 'J2000'), (900003, 'TEME')) frames(srid, name)
ON CONFLICT (srid) DO NOTHING;

-- A dump has those rows among the user's own, and would lose them all to a duplicate key when it is restored.
CREATE FUNCTION pg_ecef_make_way() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog AS $$
BEGIN
    EXECUTE format('DELETE FROM %I.%I WHERE srid = $1 AND auth_name = ''pg_ecef''', TG_TABLE_SCHEMA, TG_TABLE_NAME) USING NEW.srid;
    RETURN NEW;
END $$;
CREATE TRIGGER pg_ecef_make_way BEFORE INSERT ON spatial_ref_sys FOR EACH ROW WHEN (NEW.srid BETWEEN 900001 AND 900003)
EXECUTE FUNCTION pg_ecef_make_way();
ALTER TRIGGER pg_ecef_make_way ON spatial_ref_sys DEPENDS ON EXTENSION pg_ecef;
