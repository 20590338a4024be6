-- The IERS series: the default frames, values that are given, loading a file, and dates outside it.
-- conf: log_line_prefix = '%b '

-- The fixture is from astropy 8.0, for geostationary points at random times and around leap seconds.
CREATE TABLE reference (utc timestamptz, x float8, y float8, z float8, gcrs_x float8, gcrs_y float8, gcrs_z float8,
                        teme_x float8, teme_y float8, teme_z float8);
\copy reference FROM 'fixtures/astropy.csv' CSV HEADER
CREATE VIEW cases AS
SELECT utc, ST_PointZ(x, y, z, 4978) AS fixed, frame, inertial
FROM reference, LATERAL (VALUES ('ICRF', ST_PointZ(gcrs_x, gcrs_y, gcrs_z, 900001)),
                                ('TEME', ST_PointZ(teme_x, teme_y, teme_z, 900003))) f(frame, inertial);

SELECT expect('both directions are within 5 cm of astropy',
              max(ST_3DDistance(ST_ECEF_To_ECI(fixed, utc, frame), inertial)) < 0.05
              AND max(ST_3DDistance(ST_ECI_To_ECEF(inertial, utc, frame), fixed)) < 0.05),
       expect('the inverse returns to the start',
              max(ST_3DDistance(ST_ECI_To_ECEF(ST_ECEF_To_ECI(fixed, utc, frame), utc, frame), fixed)) < 1e-6),
       expect('a value that is left out is that of pg_ecef_eop',
              max(greatest(ST_3DDistance(given, ST_ECEF_To_ECI(fixed, utc, frame)),
                           ST_3DDistance(given, ST_ECEF_To_ECI(fixed, utc, frame, dut1)),
                           ST_3DDistance(given, ST_ECEF_To_ECI(fixed, utc, frame, yp => yp)))) < 1e-3),
       expect('a value that is given wins',
              max(greatest(ST_3DDistance(ST_ECEF_To_ECI(fixed, utc, frame, 0), ST_ECEF_To_ECI(fixed, utc, frame, 0, xp, yp)),
                           ST_3DDistance(ST_ECEF_To_ECI(fixed, utc, frame, xp => 0.9),
                                         ST_ECEF_To_ECI(fixed, utc, frame, dut1, 0.9, yp)))) < 1e-3),
       expect('NULL gives NULL', bool_and(ST_ECEF_To_ECI(fixed, utc, frame, NULL) IS NULL))
FROM cases, pg_ecef_eop(utc), ST_ECEF_To_ECI(fixed, utc, frame, dut1, xp, yp) given;

-- UTC went back by 0.1 s at the end of 1963-10-31, and the Earth did not follow.
SELECT expect('a step of UTC before 1972 is not spread over its day', abs(b.dut1 - a.dut1) < 0.003 AND c.dut1 - b.dut1 > 0.099)
FROM pg_ecef_eop(timestamp '1963-10-31') a, pg_ecef_eop(timestamp '1963-10-31 23:59:59') b, pg_ecef_eop(timestamp '1963-11-01') c;

CREATE TABLE fixes AS SELECT *, at AT TIME ZONE 'UTC' AS plain, (id % 7) / 10::float8 AS dut1 FROM orbits(30, 400);
VACUUM ANALYZE fixes;

CREATE INDEX ON fixes (ST_X(ST_ECEF_To_ECI(geom, at, 'TEME', 0.1, 0, 0)));
CREATE INDEX ON fixes (ST_X(ST_ECEF_To_ECI(geom, plain, dut1 => dut1, xp => '0.1', yp => 0)));
SELECT expect_error(format('CREATE INDEX ON fixes (ST_X(ST_ECEF_To_ECI(geom, %s)))', arguments), '%must be marked IMMUTABLE')
FROM unnest(ARRAY['at', 'plain', $$at, 'TEME'$$, $$at, 'TEME', 0, 0$$, 'at, xp => 0, yp => 0']) arguments;

SET timezone = 'Asia/Kolkata';
SELECT expect('a plain timestamp is UTC', bool_and(ST_ECEF_To_ECI(geom, plain) = ST_ECEF_To_ECI(geom, at)
                                                   AND ST_ECEF_To_ECI(geom, plain, 'TEME', 0, 0, 0) = ST_ECEF_To_ECI(geom, at, 'TEME', 0, 0, 0)))
FROM fixes;

CREATE VIEW queries AS
SELECT format('SELECT id, min(ST_X(g)), max(ST_Y(g)), max(ST_Z(g)) FROM fixes, %s g GROUP BY id', call) AS query
FROM unnest(ARRAY['ST_ECEF_To_ECI(geom, at)', $$ST_ECEF_To_ECI(geom, plain, 'TEME')$$, $$ST_ECEF_To_ECI(geom, at, 'J2000', dut1)$$,
                  'ST_ECEF_To_ECI(geom, at, xp => 0.2)', 'ST_ECEF_To_ECI(geom, at, dut1 => dut1, xp => 0.2, yp => 0.1)',
                  'ST_ECI_To_ECEF(ST_SetSRID(geom, 900001), at)']) call;
SELECT problem IS NULL AS have_device, CASE WHEN is_gpu THEN 'gpu' ELSE 'opencl-cpu' END AS device FROM pg_ecef_device \gset
SET pg_ecef.device = 'any';
SELECT expect_rows(query) FROM queries;
\if :have_device
SET timescaledb.gpu_min_batch_rows = 1;
SELECT expect_rows(query, :'device') FROM queries;
RESET timescaledb.gpu_min_batch_rows;
\endif
RESET timezone;

-- Dates outside the series. Each process logs its warnings, under its type.
CREATE FUNCTION warnings(log text DEFAULT :'home' || '/log') RETURNS int LANGUAGE sql
RETURN regexp_count(pg_read_file(log), 'WARNING:  pg_ecef has no Earth-orientation data for [-0-9]+, [a-z ]+ up to [0-9.]+ km');
SELECT expect('nothing has warned yet', warnings() = 0);
\set late 'SELECT max(ST_X(ST_ECEF_To_ECI(geom, plain + interval ''20000 days''))) FROM fixes'
SET client_min_messages = error;
:late;
SELECT expect('the CPU path warns once', warnings() = 1);
SET pg_ecef.enable = off;
:late;
SELECT expect('the function warns once', warnings() = 2);
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
:late;
SELECT expect('parallel workers warn once between them',
              warnings() = 3 AND pg_read_file(:'home' || '/log') LIKE '%parallel worker WARNING%');
END;
RESET pg_ecef.enable;
SELECT ST_ECEF_To_ECI(geom, timestamp '1950-01-01') FROM fixes;
SELECT ST_ECEF_To_ECI(geom, timestamp '2090-01-01', 'ICRF', 0, 0, 0) FROM fixes;
SELECT expect('an early date warns, and a call with all values does not', warnings() = 4);
\if :have_device
SET timescaledb.gpu_min_batch_rows = 1;
INSERT INTO fixes SELECT '2031-01-01', 0, class, geom FROM fixes LIMIT 1;
SELECT expect_rows('SELECT max(ST_X(ST_ECEF_To_ECI(geom, at))) FROM fixes WHERE id > 0', :'device');
SELECT expect('a row that is filtered out does not warn', warnings() = 4);
DELETE FROM fixes WHERE id = 0;
SELECT expect('the device ran', node_of(:'late') ->> 'Path' = :'device');
SELECT expect('the device warns once', warnings() = 5);
RESET timescaledb.gpu_min_batch_rows;
\endif

-- A file for the days from `first`, with a leap second after the second day.
CREATE FUNCTION finals(first date, flags text, dut1 numeric DEFAULT -0.6) RETURNS text LANGUAGE sql BEGIN ATOMIC
    SELECT string_agg(format('%2s%2s%2s %s.00 %s %9s 0.000040 %9s 0.000040  %5$s%8$10s 0.0000100',
                             extract(year FROM day) % 100, extract(month FROM day), extract(day FROM day), day - '1858-11-17',
                             substr(flags, n + 1, 1), 0.1 + n * 0.002, 0.3, dut1 - n * 0.001 + (n > 1)::int), E'\n' ORDER BY n)
    FROM generate_series(0, length(flags) - 1) n, LATERAL (SELECT first + n AS day) d;
END;
CREATE FUNCTION eop_is(epoch timestamp, expected numeric, kind text) RETURNS boolean LANGUAGE sql
RETURN (SELECT abs(dut1 - expected) < 1e-9 AND source = kind FROM pg_ecef_eop(epoch));

SELECT expect('loading gives the last day', pg_ecef_load_eop(finals('2078-12-30', 'IIIPP')) = '2079-01-03');
SELECT expect('a leap second is a step', eop_is('2078-12-31 12:00', -0.6015, 'measured') AND eop_is('2079-01-01', 0.398, 'predicted')),
       expect('after the end the last values hold', eop_is('2085-01-01', 0.396, 'none')),
       expect('the days before a gap are as they were', (SELECT source = 'none' FROM pg_ecef_eop(timestamp '2078-12-29')));
SELECT pg_ecef_load_eop(finals('2078-12-30', 'IPPPP', -0.5));
SELECT expect('an older prediction replaces nothing', eop_is('2078-12-31', -0.601, 'measured') AND eop_is('2079-01-02', 0.397, 'predicted'));
SELECT pg_ecef_load_eop(U&'\FEFF' || replace(finals('2078-12-30', 'IIIIP', -0.4), E'\n', E'\r\n\r\n') || E'\r\n79 1 4 80402.00   \r\n');
SELECT expect('a newer file wins, as Windows saves it', eop_is('2079-01-01', 0.598, 'measured'));

SELECT dut1 AS shipped FROM pg_ecef_eop(timestamp '2024-02-29') \gset
SELECT pg_ecef_load_eop(finals('2024-02-28', 'PPPP'));
SELECT expect('a prediction does not replace a shipped measurement', eop_is('2024-02-29', :shipped, 'measured'));
BEGIN;
SAVEPOINT before;
SELECT pg_ecef_load_eop(finals('2024-02-28', 'IIIII'));
SELECT expect('a load counts at once', eop_is('2024-02-29', -0.601, 'measured')), expect_rows(query) FROM queries;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
SET LOCAL pg_ecef.enable = off;
\set highest 'SELECT max(ST_Y(ST_ECEF_To_ECI(geom, at))) AS y FROM fixes'
:highest \gset parallel_
SELECT expect('workers run that query', plan -> 0 #>> '{Plan,Plans,0,Workers Launched}' <> '0')
FROM outcome('EXPLAIN (ANALYZE, FORMAT JSON) ' || :'highest') plan;
SET LOCAL pg_ecef.enable = on;
:highest \gset
SELECT expect('parallel workers see the load too', :y = :parallel_y);
ROLLBACK TO before;
SELECT expect('and can be undone', eop_is('2024-02-29', :shipped, 'measured'));
END;

CALL connect_other();
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT FROM dblink('other', $$SELECT pg_ecef_load_eop(finals('2024-02-28', 'IIIII'))$$) t(day date);
SELECT expect('a snapshot keeps its series', eop_is('2024-02-29', :shipped, 'measured'));
END;
SELECT expect('the next sees what another session has loaded', eop_is('2024-02-29', -0.601, 'measured'));

SELECT expect_error(format('SELECT pg_ecef_load_eop(%L)', file), message) FROM (VALUES
    ('', '%has no values'), (NULL, '%has no values'),
    ('/srv/finals2000A.all', 'finals2000A line 1: columns 8 to 15 should hold the modified Julian date'),
    (left(finals('2080-01-01', 'II'), -12), 'finals2000A line 2: columns 59 to 68 should hold UT1-UTC'),
    (finals('2080-01-01', 'II', -600), 'finals2000A line 1: dut1 -600 is out of range: % in seconds%'),
    (replace(finals('2080-01-01', 'II'), '80 1 2', '80 1 3'), 'finals2000A line 2: the date and % disagree'),
    (finals('2080-01-01', 'I') || E'\n' || finals('2080-01-01', 'I'), 'finals2000A line 2: its day does not come after%')) bad(file, message);
SELECT expect('a bad file loads nothing', max(day) = '2079-01-03') FROM pg_ecef_loaded_eop;

CREATE ROLE analyst;
SET ROLE analyst;
SELECT expect('anyone reads the series', eop_is('2024-02-29', -0.601, 'measured')),
       expect_error($$SELECT pg_ecef_load_eop(finals('2080-01-01', 'II'))$$, 'permission denied%');
