-- A large answer leaves the node a block at a time, in little memory and with no file.
-- conf: max_parallel_workers_per_gather = 0
CREATE TABLE fixes AS SELECT at, id, md5(at::text || id) || repeat('x', 600) AS note, geom FROM orbits(400, 400);
CREATE TABLE stations AS SELECT id, geom FROM orbits(10, 1);
VACUUM ANALYZE;
SET temp_file_limit = 0;

CREATE FUNCTION node_bytes() RETURNS bigint LANGUAGE sql
RETURN (SELECT sum(used_bytes) FROM pg_backend_memory_contexts WHERE name LIKE 'pg_ecef%');

-- The OFFSET keeps the aggregates out of the node. Its memory is sampled while the rows pass. The notes take 100 MB.
SELECT expect(format('%s gives %s in %s bytes', rows, ours, bytes),
              ours = stock_outcome(total) AND bytes::bigint BETWEEN 1 AND most AND node_of(total, :'rows') ->> 'Path' = 'cpu')
FROM (VALUES ('SELECT id, hashtext(note) AS n FROM fixes WHERE ST_3DDistance(geom, ST_PointZ(0, 0, 0, 4978)) > 1', 80e6),
             ('SELECT f.id, s.id AS n FROM fixes f JOIN stations s ON ST_3DDWithin(f.geom, s.geom, 3e7)', 5e6)) cases(rows, most),
     format('SELECT jsonb_build_array(count(*), sum(id * n::int8)) FROM (%s OFFSET 0) r', rows) total, outcome(total) ours,
     outcome(format('SELECT to_jsonb(max(node_bytes()) FILTER (WHERE (id * 41 + n::int8) %% 2011 = 0)) FROM (%s OFFSET 0) r', rows)) bytes;

-- Once rows have left, a row that might fail is no reason to hand back. It fails only if the other filters pass it.
INSERT INTO fixes VALUES (NULL, -1, repeat('too long for an earlier page', 50), 'SRID=4978;LINESTRING(0 0 0, 1e7 0 0)');
\set late 'SELECT to_jsonb(count(*)) FROM (SELECT id FROM fixes f WHERE ST_X(geom) > -1e9 AND %s OFFSET 0) r'
SELECT expect('the line is spared', outcome(query) = '160000' AND node_of(query, 'EcefScan') ->> 'Path' = 'cpu')
FROM format(:'late', 'abs(id + 0) + id > 0') query;
SELECT expect_error(format(:'late', 'id <> 0'), 'Argument to ST_X() must have type POINT');
DELETE FROM fixes WHERE id < 0;

-- A cancel is heard while rows are returned or ranked.
SET statement_timeout = '200ms';
SELECT expect_cancel('SELECT count(*) FROM (SELECT a.id FROM fixes a, fixes b WHERE ST_3DDWithin(a.geom, b.geom, 1e9) OFFSET 0) r');
SELECT expect_cancel('SELECT a.id FROM fixes a, fixes b ORDER BY ST_3DDistance(a.geom, b.geom) DESC LIMIT 1');
RESET statement_timeout;
