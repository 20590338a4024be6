-- Joins by distance: pairs counted in tiles, and pairs within a reach, on the CPU and on the device.
SET pg_ecef.device = 'any';
SELECT CASE WHEN problem IS NOT NULL THEN 'cpu' WHEN is_gpu THEN 'gpu' ELSE 'opencl-cpu' END AS device FROM pg_ecef_device \gset
SELECT setseed(0.16);

-- Instant 0 is a cloud, 1 a lattice with many distances on the edges of shells, 2 one place, and 3 has an id twice.
CREATE TABLE cloud AS
SELECT step, n, CASE WHEN step = 3 THEN greatest(n, 2) ELSE n END AS id, 'object ' || n AS name, x, y, z,
       ST_PointZ(x, y, z, 4978)::geometry(PointZ, 4978) AS geom
FROM (SELECT step, n,
             CASE step WHEN 1 THEN n % 7 * 3e5 WHEN 2 THEN 5 ELSE n % 3 * 2e7 + random() * 1e6 END AS x,
             CASE step WHEN 1 THEN n / 7 % 7 * 4e5 WHEN 2 THEN 5 ELSE random() * 2e6 END AS y,
             CASE step WHEN 1 THEN n / 49 * 5e5 WHEN 2 THEN 5 ELSE random() * 1e6 END AS z
      FROM generate_series(0, 3) step, generate_series(1, CASE step WHEN 0 THEN 330 WHEN 1 THEN 200 ELSE 70 END) n) points;
VACUUM ANALYZE cloud;

CREATE FUNCTION counting(key text, condition text DEFAULT 'a.id < b.id', result text DEFAULT 'count(*)') RETURNS text LANGUAGE sql
RETURN replace(format('SELECT a.step, %s AS key, %s AS result FROM cloud a JOIN cloud b ON a.step = b.step AND %s GROUP BY 1, 2',
                      key, result, condition), '@d', 'ST_3DDistance(a.geom, b.geom)');
CREATE TABLE counted AS
SELECT counting(key) AS query FROM unnest(ARRAY[
    'floor(@d / 5e5)', '(@d / 1e6)::int', 'width_bucket(@d, 0, 5e6, 10)', 'width_bucket(@d, 3e6, 1e5, 29)',
    'least(ceil(@d / 1e6), 4)', $$CASE WHEN @d < 5e5 THEN 'near' WHEN @d <= 1e6 THEN 'middle' ELSE 'far' END$$,
    'floor(abs(@d - 1e6) / 7e5) * 2 + a.step', 'floor(sqrt(@d) / 200)::int * 0.5',
    'floor(ST_Distance(a.geom, b.geom) / 5e5)',
    'floor(ST_3DDistance(ST_MakePoint(b.x, b.y, b.z), ST_MakePoint(a.x, a.y, a.z)) / 5e5)']) key
UNION ALL
SELECT counting('floor(@d / 5e5)', condition) FROM unnest(ARRAY[
    'true', 'a.id >= b.id', 'a.name <> b.name', 'a.n > b.n AND a.id <= 100', 'a.id % 2 = 0 AND b.id % 3 > 0',
    'a.id < b.id AND @d BETWEEN 4e5 AND 1e6']) condition
UNION ALL
SELECT counting('floor(@d / 2e4)', 'a.id < b.id AND ST_3DDWithin(a.geom, b.geom, 1.5e6)')
UNION ALL
SELECT counting('@d > 1e6', 'a.id < b.id', 'ARRAY[count(*) FILTER (WHERE @d < 5e5), sum((@d / 1e6)::int), max(ceil(@d / 2e6)), count(b.name)]');

\set each 'SELECT expect(format($$%s is counted in tiles: %s$$, query, node), (node -> $$Counted Pairs$$)::int > 0 AND node -> $$Pairs$$ = $$0$$)'
:each FROM counted, expect_rows(query) node;
SET timescaledb.gpu_min_batch_rows = 1;
:each FROM counted, expect_rows(query, :'device') node;
RESET timescaledb.gpu_min_batch_rows;

SELECT expect('each pair is counted once, and boxes that lie wholly in a shell are not measured',
              (node -> 'Counted Pairs')::int = (330 * 329 + 200 * 199 + 2 * 70 * 69) / 2 - 1
              AND (node -> 'Measured Pairs')::int < 0.5 * (node -> 'Counted Pairs')::int)
FROM expect_rows(counting('@d < 1e7')) node;

-- What tells two pairs of a shell apart, and what is not known to keep order, goes pair by pair.
SELECT expect(query, NOT expect_rows(query) ? 'Counted Pairs')
FROM (VALUES (counting('a.id % 2 + floor(@d / 1e6)')), (counting('floor(@d / (a.step + 1) / 1e6)')), (counting('sin(@d / 1e6) > 0')),
             (counting('@d > 1e6', 'a.id < b.id', 'min(@d)')), (counting('floor(@d * (4e6 - @d) / 1e12)')),
             (counting('@d > 1e6', 'a.id < b.id AND a.n < b.n'))) queries(query);

-- So does a key with a row that is not ordinary, or with a pair that raises an error.
INSERT INTO cloud VALUES (2, 71, 71, NULL, NULL, NULL, NULL, NULL), (3, 72, NULL, 'x', 1, 1, 1, ST_PointZ(1, 1, 1, 4978));
SELECT expect('the other keys are counted', (expect_rows(counting('floor(@d / 5e5)')) -> 'Counted Pairs')::int = (330 * 329 + 200 * 199) / 2);
SELECT expect_error(counting('1 / (floor(@d / 5e5)::int - 2)'), 'division by zero');
SELECT expect_rows(counting('1 / (floor(@d / 5e5)::int - 20)'));
DELETE FROM cloud WHERE n > 70 AND step > 1;

-- The buckets are PostgreSQL's own, where its rounding decides too.
CREATE TABLE tenths AS SELECT ST_PointZ(n * 0.1 / 3, 0, 0) AS geom FROM generate_series(-10, 400) n;
SELECT expect('no row is deferred', node -> 'Deferred Rows' = '0')
FROM unnest(ARRAY['0, 10, 100', '0.1, 9.7, 96', '7.3, -0.1, 222', '0, 0.3, 3']) bounds,
     expect_rows(format('SELECT ST_X(geom), max(width_bucket(ST_X(geom), %s)) FROM tenths GROUP BY 1', bounds)) node;
SELECT expect_error('SELECT max(width_bucket(ST_X(geom), 1, 1, 5)) FROM tenths', '%lower bound cannot equal upper bound');

-- Any other join with a bound forms only the pairs that are that close in x.
CREATE TABLE bounded AS
SELECT format(query, bound) AS query
FROM unnest(ARRAY['SELECT a.n AS a, b.n AS b FROM cloud a JOIN cloud b ON a.step = b.step AND a.n < b.n AND %s WHERE a.step < 2 AND b.step < 2',
                  'SELECT a.n, min(b.n), count(*) FROM cloud a JOIN cloud b ON a.step = b.step AND %s WHERE a.step < 2 AND b.step < 2 GROUP BY 1']) query,
     unnest(ARRAY['ST_3DDWithin(a.geom, b.geom, 3e5)', 'ST_Distance(b.geom, a.geom) < 1e5',
                  'ST_3DDistance(ST_MakePoint(a.x, a.y, a.z), ST_MakePoint(b.x, b.y, b.z)) <= 3e5']) bound;
\set each 'SELECT expect(format($$%s forms few pairs: %s$$, query, node), (node -> $$Pairs$$)::int < 0.3 * (330 * 330 + 200 * 200))'
:each FROM bounded, expect_rows(query, 'cpu', 'EcefAggregate,EcefJoin') node;
SET timescaledb.gpu_min_batch_rows = 1;
:each FROM bounded, expect_rows(query, :'device', 'EcefAggregate,EcefJoin') node;

-- A streamed row that is no point has no x to go by, and one in another SRID is an error however far away.
CREATE TABLE visitors AS SELECT step, n, geom::geometry FROM cloud, generate_series(1, 3) WHERE step = 0
UNION ALL VALUES (0, 1000, 'SRID=4978;LINESTRING(9e7 0 0, 0 1e6 5e5)'::geometry), (0, 1001, NULL);
ANALYZE visitors;
\set visits 'SELECT v.n, count(*) FROM visitors v JOIN cloud c ON ST_3DDWithin(v.geom, c.geom, 3e5) GROUP BY 1'
SELECT expect_rows(:'visits', :'device');
RESET timescaledb.gpu_min_batch_rows;
SELECT expect_rows(:'visits'),
       expect_rows('SELECT count(*), max(v.n) FROM visitors v WHERE NOT EXISTS (SELECT FROM cloud c WHERE c.n <> v.n AND ST_3DDWithin(v.geom, c.geom, 1e5))');
UPDATE visitors SET geom = ST_PointZ(9e9, 0, 0, 4326);
SELECT expect_error(:'visits', '%mixed SRID%');

-- 40,000 objects are never held as pairs, the paths agree exactly, and a cancel is heard among the threads.
CREATE TABLE catalogue AS
SELECT id, ST_PointZ(random() * 1e7, random() * 1e7, random() * 1e7, 4978) AS geom FROM generate_series(1, 40000) id;
ANALYZE catalogue;
SET pg_ecef.work_mem = '8MB';
\set histogram 'SELECT floor(ST_3DDistance(a.geom, b.geom) / 2e6) AS shell, count(*) AS pairs FROM catalogue a JOIN catalogue b ON a.id < b.id GROUP BY 1'
CREATE TABLE on_cpu AS :histogram;
SET timescaledb.gpu_min_batch_rows = 1;
CREATE TABLE on_device AS :histogram;
SELECT expect('every pair is counted', sum(pairs) = 40000::bigint * 39999 / 2 AND count(*) = 9) FROM on_cpu JOIN on_device USING (shell, pairs);
SELECT expect('the device holds only the points, and a bound spares it most pairs',
              (:'device' = 'cpu' OR (node -> 'Peak Device Bytes')::int BETWEEN 1e6 AND 2e6) AND (node -> 'Measured Pairs')::int < 2e7)
FROM node_of(replace(:'histogram', 'a.id < b.id', 'a.id < b.id AND ST_3DDWithin(a.geom, b.geom, 1e5)')) node;
RESET timescaledb.gpu_min_batch_rows;
RESET pg_ecef.work_mem;
INSERT INTO catalogue SELECT id + n * 40000, geom FROM catalogue, generate_series(1, 9) n;
SET statement_timeout = '500ms';
SELECT expect_cancel(replace(:'histogram', '2e6', '1e4'));
