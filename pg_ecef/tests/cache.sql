-- The column cache never changes an answer, and keeps to its limit.
-- conf: pg_ecef.cache_size = 6MB
CALL connect_other();
CREATE TABLE fixes AS SELECT * FROM orbits(50, 100);

\set query 'SELECT class, count(*), sum(id), min(at), sum(ST_X(geom)) AS sum1, max(ST_Z(geom)) FROM fixes GROUP BY 1'

-- The answer is right whatever the cache holds, and a second run takes it from the cache if `warm`.
CREATE PROCEDURE check_fixes(warm boolean) LANGUAGE sql BEGIN ATOMIC
    SELECT expect(format('the cache is used: %s', warm), ((node -> 'Cache Misses')::int = 0) = warm)
    FROM expect_rows(:'query') node;
    SELECT expect_rows(:'query');
END;

-- It needs no VACUUM.
CALL check_fixes(true);
VACUUM fixes;
CALL check_fixes(true);
SELECT expect('the view shows the four columns', array_agg(column_name ORDER BY column_name) = '{at,class,geom,id}'
              AND bool_and(relation = 'fixes'::regclass AND rows = 5000 AND hits > 0) AND sum(bytes) = pg_ecef_cache_bytes())
FROM pg_ecef_cache;
SELECT expect('a new connection is warm', node -> 'Cache Hits' = '1')
FROM dblink('other', format('SELECT node_of(%L)', :'query')) t(node jsonb);

-- Each write is checked twice: as it stands, and with a VACUUM before any query has seen it.
CREATE TABLE writes AS SELECT * FROM unnest(ARRAY[
    'INSERT INTO fixes SELECT * FROM orbits(3, 3)',
    'UPDATE fixes SET geom = ST_Translate(geom, 1e6, 0, 1e8) WHERE id = 7',
    'DELETE FROM fixes WHERE id = (SELECT max(id) FROM fixes)',
    'DELETE FROM fixes WHERE ctid >= (SELECT max(ctid) FROM fixes)',
    'TRUNCATE fixes; INSERT INTO fixes SELECT at, id + (random() * 9)::int, class, geom FROM orbits(50, 100)',
    'ALTER TABLE fixes ALTER id TYPE int USING id + 1']) write;
SELECT write, 'CALL check_fixes(true)', 'VACUUM fixes', 'CALL check_fixes(true)',
       write, 'VACUUM fixes', 'CALL check_fixes(true)'
FROM writes \gexec
VACUUM FULL fixes;
SELECT expect_rows(:'query');
VACUUM fixes;

-- A transaction sees its own writes, and nobody sees them after it rolls back.
SELECT 'CALL check_fixes(true)', 'BEGIN', write, format('CALL check_fixes(%L)', write !~ '^(TRUNCATE|ALTER)'), 'ROLLBACK',
       format('SELECT expect_rows(%L)', :'query'), 'VACUUM fixes'
FROM writes \gexec

-- What a serializable transaction takes from the cache counts as read.
CALL check_fixes(true);
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT expect('it is cached', node_of(:'query') -> 'Cache Hits' = '1');
SELECT dblink_exec('other', 'BEGIN ISOLATION LEVEL SERIALIZABLE');
SELECT FROM dblink('other', 'SELECT count(*) FROM writes') t(n int);
SELECT dblink_exec('other', 'INSERT INTO fixes SELECT * FROM orbits(1, 1); COMMIT');
SELECT expect_error('DELETE FROM writes', 'could not serialize%');
ROLLBACK;
VACUUM fixes;

-- An added column's default is in no page.
BEGIN;
ALTER TABLE fixes ADD extra int DEFAULT 1;
SELECT expect_rows('SELECT sum(extra), max(ST_X(geom)) FROM fixes');
ROLLBACK;
ALTER TABLE fixes ADD extra int DEFAULT 2;
SELECT expect_rows('SELECT sum(extra), max(ST_X(geom)) FROM fixes');

-- Another client's write is unseen until it commits.
CALL check_fixes(true);
SELECT outcome(collecting(:'query')) AS before \gset
SELECT dblink_exec('other', 'BEGIN; DELETE FROM fixes WHERE id = 20');
SELECT expect('an open write is unseen', same_rows(outcome(collecting(:'query')), :'before'));

-- An old snapshot stays as it was, though the other client commits, vacuums and queries.
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT 1;
SELECT dblink_exec('other', 'COMMIT'), dblink_exec('other', 'VACUUM fixes');
SELECT FROM dblink('other', format('SELECT expect_rows(%L)', :'query')) t(node jsonb);
SELECT expect('the old snapshot holds', same_rows(outcome(collecting(:'query')), :'before'));
COMMIT;
SELECT expect('the write is seen now', NOT same_rows(outcome(collecting(:'query')), :'before'));

-- While the other client moves weight between rows and vacuums, every snapshot has the same total.
SELECT sum(extra) AS total FROM fixes \gset
SELECT ARRAY[format('SELECT dblink_send_query(''other'', %L)', action),
             format('SELECT expect(''the total holds'', outcome(%L) = %L) FROM generate_series(1, 8)',
                    'SELECT to_jsonb(sum(extra)) FROM fixes WHERE ST_SRID(geom) = 4978', :total),
             'SELECT FROM dblink_get_result(''other'') t(status text)',
             'SELECT FROM dblink_get_result(''other'') t(status text)'] AS steps
INTO TEMP rounds
FROM generate_series(1, 60), unnest(ARRAY[
    'UPDATE fixes SET extra = extra + CASE ctid WHEN (SELECT min(ctid) FROM fixes) THEN 1 ELSE -1 END
     WHERE ctid IN ((SELECT min(ctid) FROM fixes), (SELECT max(ctid) FROM fixes))', 'VACUUM fixes']) action;
SELECT unnest(steps) FROM rounds \gexec

-- Without WAL the tuples themselves show a change, even one that refills their places.
ALTER TABLE fixes SET UNLOGGED;
SELECT 'VACUUM fixes', 'CALL check_fixes(true)', 'UPDATE fixes SET id = id + 1', 'VACUUM fixes', 'UPDATE fixes SET id = id + 1'
FROM generate_series(1, 3) \gexec
DROP TABLE fixes;
SELECT expect('a dropped table is gone from the cache', pg_ecef_cache_bytes() = 0);

-- A table larger than the cache keeps a part of itself there.
CREATE TABLE fixes AS SELECT * FROM orbits(300, 700);
VACUUM fixes;
SELECT expect('a part is cached', (node -> 'Cache Hits')::int > 0 AND (node -> 'Cache Misses')::int > 0)
FROM expect_rows(:'query') node;
SELECT expect('the limit holds', pg_ecef_cache_bytes() BETWEEN 1 AND 6 * 1024 * 1024);

-- A write costs only its own segment, and so does the VACUUM after it, even one that leaves the indexes for later.
CREATE INDEX ON fixes (id);
\set narrow 'SELECT sum(id) FROM fixes'
SELECT pg_ecef_cache_reset(), node_of(:'narrow') -> 'Batches' AS segments \gset
SELECT step, format('SELECT expect(%L, node_of(%L) -> ''Cache Misses'' <@ %L)', step, :'narrow', misses)
FROM (VALUES ($$DELETE FROM fixes WHERE ctid = '(0,1)'$$, '[1]'), ('VACUUM (INDEX_CLEANUP OFF) fixes', '[0, 1]'),
             ('VACUUM (INDEX_CLEANUP ON) fixes', '[1]'), ('ANALYZE fixes', '[0]')) steps(step, misses) \gexec
SELECT expect('there are other segments', :segments > 1), expect_rows(:'narrow');

SELECT endless('fixes', 'fixes') \gset
SET statement_timeout = '300ms';
SELECT expect_cancel(:'endless');
RESET statement_timeout;
SELECT expect('reset drops columns', pg_ecef_cache_reset('fixes') > 0);
SELECT expect('the cancelled query left nothing pinned', pg_ecef_cache_bytes() = 0);
