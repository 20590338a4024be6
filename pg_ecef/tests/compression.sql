-- Compressed chunks: every encoding, chunks compressed in part, and the cache across compression.
SELECT current_setting('timescaledb.license', true) IS NOT DISTINCT FROM 'timescale' AS can_compress \gset
\if :can_compress
\else
\echo SKIPPED: compression needs TimescaleDB Community
\quit
\endif
SET client_min_messages = error;

CREATE TABLE fixes (at timestamptz NOT NULL, id int, class text, geom geometry, small int2, big int8, day date,
                    level float8, ratio real, flag boolean, tag uuid, note varchar, nothing int);
SELECT create_hypertable('fixes', 'at', chunk_time_interval => interval '1 day');
INSERT INTO fixes
SELECT at, nullif(id, 9), nullif(class, 'high'),
       CASE WHEN n % 97 = 0 THEN NULL WHEN n % 101 = 0 THEN 'SRID=4978;POINT Z EMPTY'
            WHEN id = 5 THEN ST_PointZ(1, 2, 3, 4978) ELSE geom END,
       nullif(n % 11 - 5, 0), (n - 4000) * 1000000007 * (n % 3 - 1), at::date - 10000, nullif(n % 13, 3) / 7.0, n / 3.0,
       nullif(n % 3, 2) = 1, md5((n % 5)::text)::uuid, CASE WHEN n % 7 > 0 THEN repeat('x', n::int % 150) END
FROM orbits(30, 300) WITH ORDINALITY o(at, id, class, geom, n);
ALTER TABLE fixes SET (timescaledb.compress, timescaledb.compress_segmentby = 'id', timescaledb.compress_orderby = 'at');

-- Each change is checked as it stands, then again once VACUUM has let the cache fill.
CREATE PROCEDURE check_all(compressed boolean) LANGUAGE sql BEGIN ATOMIC
    SELECT expect('compressed chunks are read as such', ((node -> 'Compressed Relations')::int > 0) = compressed)
    FROM shapes('fixes') shape, expect_rows(shape) node;
END;

VACUUM ANALYZE fixes;
CALL check_all(false);
SELECT compress_chunk(chunk) FROM show_chunks('fixes') chunk;
CALL check_all(true);
VACUUM ANALYZE;
CALL check_all(true);
SELECT expect('compressed chunks are cached', (node_of(shape) -> 'Cache Misses')::int = 0) FROM shapes('fixes') shape;

SELECT expect_rows(query, 'cpu', :'rows') FROM selections('fixes') query;

-- A window touches every batch of its chunk, however short it is. One object is a batch in each.
SET pg_ecef.setup_time = '0.15ms';
SELECT expect_rows($$SELECT id FROM fixes WHERE at < '2024-02-28 13:00Z' AND ST_3DDWithin(geom, geom, 1)$$, 'cpu', :'rows'),
       expect_rows('SELECT at FROM fixes WHERE id = 3 AND ST_3DDWithin(geom, geom, 1)', NULL, :'rows');
RESET pg_ecef.setup_time;

-- Batches that their ranges or their segmenting column rule out are not read, and the others are cached apart.
SELECT pg_ecef_cache_reset();
SELECT expect(filter, (node -> 'Rows Processed')::int = rows AND (node -> 'Rows Skipped')::int > 0 AND node -> 'Cache Misses' = '0')
FROM (VALUES ('id BETWEEN 3 AND 4', 600), ('id IN (7, 8, 11)', 900), ('id < (SELECT 3)', 600)) cases(filter, rows),
     expect_rows('SELECT id, max(ST_Z(geom)) FROM fixes WHERE ' || filter || ' GROUP BY 1') node;

\set filled 'SELECT time_bucket_gapfill($$10 min$$, at) AS bucket, id, locf(max(ST_Z(geom))), count(*) + 1 AS n FROM fixes'
\set filled :filled ' WHERE at >= $$2024-02-28 11:00Z$$ AND at < $$2024-03-02Z$$ AND ST_X(geom) > 0 GROUP BY 1, 2'
SELECT expect_rows(:'filled');
SET pg_ecef.work_mem = '64kB';
SELECT expect_rows(:'filled', 'stock');
RESET pg_ecef.work_mem;

-- A chunk may be named, and then its filters on the segmenting column move to the scan of its batches.
SELECT expect_rows(format('SELECT a.at, a.id AS a, b.id AS b FROM %1$s a JOIN %1$s b USING (at)
                           WHERE a.id > 20 AND b.id < 25 AND ST_3DDWithin(a.geom, b.geom, 5e6)', chunk), 'cpu', 'EcefJoin'),
       expect_rows(format('SELECT count(*), max(ST_Z(geom)) FROM %s WHERE id > 20', chunk))
FROM (SELECT show_chunks('fixes') LIMIT 1) first(chunk);

ALTER TABLE fixes ADD added int DEFAULT 42;
-- With bulk decompression, TimescaleDB 2.21 fails to group by a boolean.
SET timescaledb.enable_bulk_decompression = off;

-- From 2.22 UUIDs have an encoding that needs a decoder which TimescaleDB offers from 2.25 on.
SELECT expect_answer(query),
       CASE WHEN name <> 'tag' OR to_regproc('_timescaledb_functions.compressed_data_to_array') IS NOT NULL THEN expect_rows(query) END
FROM unnest('{id,class,small,big,day,level,ratio,flag,tag,note,nothing,added}'::text[]) name,
     format('SELECT %s, count(*), max(ST_Z(geom)) FROM fixes WHERE %s GROUP BY 1', name, CASE name WHEN 'nothing' THEN 'id < 10' ELSE 'true' END) query;

INSERT INTO fixes SELECT at + interval '1 s', id, class, geom FROM orbits(4, 200);
CALL check_all(true);
SELECT expect_rows('SELECT id, at FROM fixes ORDER BY ST_X(geom), id, at LIMIT 5', 'cpu', 'EcefScan');
DELETE FROM fixes WHERE id = 2;
UPDATE fixes SET geom = ST_PointZ(7e6, 1, 1, 4978) WHERE id = 7;
CALL check_all(true);
VACUUM;
CALL check_all(true);
SELECT compress_chunk(chunk) FROM show_chunks('fixes') chunk;
VACUUM;
CALL check_all(true);
-- TimescaleDB's own plan loses the rows that were still in the heap when an older snapshot was taken.
INSERT INTO fixes SELECT at + interval '2 s', id, class, geom FROM orbits(4, 200);
CALL connect_other();
BEGIN ISOLATION LEVEL REPEATABLE READ;
\set tally 'SELECT id, count(*), max(ST_Z(geom)) FROM fixes GROUP BY 1'
SELECT rows AS before FROM dblink('other', collecting(:'tally')) t(rows jsonb) \gset
SELECT FROM dblink('other', $$SELECT compress_chunk(chunk) FROM show_chunks('fixes') chunk$$) t(chunk text);
SELECT expect('a snapshot keeps its rows through a recompression', same_rows(outcome(collecting(:'tally')), :'before'));
COMMIT;

SELECT decompress_chunk(chunk) FROM show_chunks('fixes') chunk;
CALL check_all(false);
