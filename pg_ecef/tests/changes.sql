-- Compressed hypertables that change: their columns, keys and rows, under plans that were prepared before.
SELECT current_setting('timescaledb.license', true) IS NOT DISTINCT FROM 'timescale' AS can_compress \gset
\if :can_compress
\else
\echo SKIPPED: compression needs TimescaleDB Community
\quit
\endif
SET client_min_messages = error;
SET plan_cache_mode = force_generic_plan;
-- With bulk decompression, TimescaleDB 2.21 fails to group by a boolean.
SET timescaledb.enable_bulk_decompression = off;

CREATE DOMAIN metres AS float8;
CREATE TYPE band AS ENUM ('low', 'medium', 'high');
CREATE TABLE fixes (doomed int2, at timestamptz NOT NULL, id int, class text, geom geometry(PointZ, 4978), level float8);
SELECT create_hypertable('fixes', 'at', chunk_time_interval => interval '1 day');
CREATE PROCEDURE add_rows(shift interval) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO fixes (at, id, class, geom, level)
    SELECT at + shift, nullif(id, 5), class, CASE WHEN n % 89 = 0 THEN 'SRID=4978;POINT(NaN 1 2)' ELSE geom END,
           (ARRAY['NaN', 'Infinity', '-1.5', '2', NULL]::float8[])[n % 5 + 1]
    FROM orbits(12, 150) WITH ORDINALITY o(at, id, class, geom, n);
END $$;
CALL add_rows('0');
ALTER TABLE fixes SET (timescaledb.compress, timescaledb.compress_segmentby = 'id', timescaledb.compress_orderby = 'at');
SELECT compress_chunk(chunk) FROM show_chunks('fixes') chunk;

\set totals 'SELECT jsonb_agg(q ORDER BY q) FROM (SELECT id, count(*), max(ST_Z(geom)) FROM fixes WHERE at >= $1 GROUP BY 1) q'
PREPARE totals(timestamptz) AS :totals;
CREATE TABLE texts AS SELECT replace(:'totals', '$1', $$'2024-02-28 20:00Z'$$) AS totals;

-- Every column as a key and in a filter, then the plan that was prepared at the start.
CREATE PROCEDURE check_once() LANGUAGE plpgsql AS $$
DECLARE
    prepared text := 'EXECUTE totals(''2024-02-28 20:00Z'')';
BEGIN
    PERFORM expect_answer(format(query, attname))
    FROM pg_attribute, unnest(ARRAY['SELECT %1$I, count(*), max(ST_Z(geom)) FROM fixes GROUP BY 1',
                                    'SELECT count(%1$I), max(ST_X(geom)) FROM fixes WHERE %1$I IS NOT NULL']) query
    WHERE attrelid = 'fixes'::regclass AND attnum > 0 AND NOT attisdropped AND attname NOT IN ('at', 'geom');
    PERFORM expect_answer(format('SELECT id, min(level), max(level), min(ST_X(geom)) AS x FROM fixes WHERE %s GROUP BY 1', filter))
    FROM unnest(ARRAY['level > 1', 'level < ''NaN''', 'ST_X(geom) > 0']) filter;
    PERFORM expect('the prepared plan is right', outcome(prepared) = stock_outcome(totals) AND outcome(prepared) -> 0 ? 'id'
                   AND (node_of(prepared) -> 'Compressed Relations')::int > 0 AND node_of(prepared) ->> 'Path' = 'cpu')
    FROM texts;
END $$;

-- Each state is checked as it stands, as the cache fills, and from the cache.
\set check 'CALL check_once(); VACUUM ANALYZE; CALL check_once(); CALL check_once();'
:check

ALTER TABLE fixes DROP doomed;
ALTER TABLE fixes ADD plain int, ADD counted int DEFAULT 42, ADD named text NOT NULL DEFAULT 'old', ADD odd float8 DEFAULT 'NaN',
                  ADD flag boolean DEFAULT true, ADD kind band DEFAULT 'high', ADD height metres DEFAULT 2.5,
                  ADD tag uuid DEFAULT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
:check

-- Old rows keep the old default, and a batch of NULLs stays NULL.
ALTER TABLE fixes ALTER counted SET DEFAULT 7, ALTER named SET DEFAULT 'new', ALTER flag DROP DEFAULT;
CALL add_rows('1 s');
CALL add_rows('3 days');
UPDATE fixes SET counted = NULL WHERE id = 3;
:check
SELECT compress_chunk(chunk) FROM show_chunks('fixes') chunk;
:check

-- One name for another column, and two columns that swap names.
ALTER TABLE fixes DROP counted;
ALTER TABLE fixes ADD counted int DEFAULT -1;
ALTER TABLE fixes RENAME plain TO swap;
ALTER TABLE fixes RENAME counted TO plain;
ALTER TABLE fixes RENAME swap TO counted;
:check

-- Chunks that are segmented in three ways stand side by side.
ALTER TABLE fixes SET (timescaledb.compress_segmentby = 'level, named, plain', timescaledb.compress_orderby = 'id, at DESC');
CALL add_rows('6 days');
SELECT compress_chunk(chunk) FROM show_chunks('fixes', newer_than => timestamptz '2024-03-05Z') chunk;
ALTER TABLE fixes SET (timescaledb.compress_segmentby = '', timescaledb.compress_orderby = 'level, at');
SELECT compress_chunk(decompress_chunk(chunk)) FROM (SELECT show_chunks('fixes') LIMIT 1) first(chunk);
:check

DELETE FROM fixes WHERE id = 2;
SELECT drop_chunks('fixes', older_than => timestamptz '2024-03-01Z');
:check

-- Berlin's summer time starts among these rows.
CALL add_rows('31 days');
SELECT compress_chunk(chunk) FROM show_chunks('fixes', newer_than => timestamptz '2024-03-20Z') chunk;
CREATE PROCEDURE check_zone(zone text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('timezone', zone, true);
    PERFORM expect_answer(format('SELECT %s AS key, count(*), max(ST_Z(geom)) FROM fixes WHERE %s GROUP BY 1', key, filter))
    FROM unnest(ARRAY['at::date', 'date_trunc(''hour'', at)', 'date_trunc(''day'', at)', 'time_bucket(''1 day'', at)',
                      'time_bucket(''1 day'', at, ''Asia/Tokyo'')', 'at + interval ''1 day''']) key,
         unnest(ARRAY['at >= date ''2024-03-03''', 'at < timestamp ''2024-03-31 02:30''']) filter;
END $$;
CALL check_zone('Europe/Berlin');
CALL check_zone('Asia/Kathmandu');
CALL check_zone('Australia/Lord_Howe');

-- A chunk that the query names, compressed in part, and joined on its segment key.
CREATE TABLE tracks AS SELECT * FROM orbits(30, 60);
CREATE TABLE stations AS SELECT id, geom FROM orbits(3, 1);
SELECT create_hypertable('tracks', 'at', migrate_data => true);
ALTER TABLE tracks SET (timescaledb.compress, timescaledb.compress_segmentby = 'id', timescaledb.compress_orderby = 'at');
SELECT compress_chunk(chunk) FROM show_chunks('tracks') chunk;
INSERT INTO tracks SELECT at + interval '1 s', id, class, geom FROM orbits(30, 20);
ANALYZE;
CREATE PROCEDURE check_named() LANGUAGE sql BEGIN ATOMIC
    SELECT expect_answer(format(query, relation, 'ST_3DDWithin(c.geom, ST_PointZ(7e6, 0, 0, 4978), 9e6)'))
    FROM (SELECT show_chunks('tracks') UNION ALL SELECT 'tracks') named(relation), unnest(ARRAY[
        'SELECT c.id, c.at FROM %s c JOIN stations s USING (id) WHERE %s',
        'SELECT c.id, c.at FROM %s c JOIN stations s USING (id) WHERE %s AND s.id = 3',
        'SELECT c.id, c.at FROM %s c JOIN stations s USING (id) WHERE %s AND c.id > 2 ORDER BY 1, 2',
        'SELECT c.id, c.at FROM %s c JOIN stations s USING (id) WHERE ST_3DDWithin(c.geom, s.geom, 9e6)',
        'SELECT s.id, c.at FROM stations s LEFT JOIN %s c ON c.id = s.id AND %s',
        'SELECT id FROM stations s WHERE EXISTS (SELECT FROM %s c WHERE c.id = s.id AND %s)',
        'SELECT c.id, count(*), max(ST_3DDistance(c.geom, s.geom)) FROM %s c JOIN stations s USING (id) GROUP BY 1',
        'SELECT c.id, count(*) FROM %s c JOIN stations s USING (id) WHERE %s AND c.id > 1 GROUP BY 1',
        'SELECT c.id, count(*) FROM %1$s c JOIN %1$s d USING (id, at) WHERE %2$s GROUP BY 1',
        'SELECT c.id, count(*) FROM %1$s c JOIN %1$s d USING (id) JOIN stations USING (id) WHERE %2$s GROUP BY 1']) query;
END;
CALL check_named();
SET enable_hashjoin = off;
CALL check_named();
SET enable_mergejoin = off;
CALL check_named();
RESET enable_mergejoin;
SET enable_nestloop = off;
CALL check_named();

-- From 2.18 to 2.21 a chunk may have an access method of its own.
SELECT EXISTS (SELECT FROM pg_am WHERE amname = 'hypercore') AS have_hypercore \gset
\if :have_hypercore
RESET ALL;
SET client_min_messages = error;
SELECT format('ALTER TABLE %s SET ACCESS METHOD hypercore', chunk) FROM show_chunks('tracks') chunk \gexec
SELECT expect_answer(shape) FROM shapes('tracks') shape;
\endif
