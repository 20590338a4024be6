-- Which queries pg_ecef takes, which it leaves alone, and which it hands back while running.
CREATE TABLE fixes AS SELECT * FROM orbits(120, 250);
CREATE TABLE stations AS SELECT id, geom FROM orbits(3, 1);
ANALYZE;

SELECT expect_rows(shape) FROM shapes('fixes') shape;

-- What surrounds the aggregation stays PostgreSQL's.
SELECT expect_rows(query) FROM unnest(ARRAY[
    $$SELECT id % 7 AS k, round(avg(ST_Z(geom))::numeric, 2) FROM fixes GROUP BY 1
      HAVING max(ST_X(geom)) > 0 AND count(*) > 4250 ORDER BY 2 DESC LIMIT 3$$,
    $$SELECT class, rank() OVER (ORDER BY max(ST_X(geom))) FROM fixes GROUP BY class$$,
    $$SELECT count(*), count(DISTINCT id) AS ids, count(DISTINCT class) AS classes FROM fixes WHERE ST_X(geom) > 2e7$$,
    $$SELECT count(*), min(ST_X(geom)), sum(id) FROM fixes WHERE ST_X(geom) > 1e9$$,
    $$SELECT id FROM fixes WHERE ST_Z(geom) > 3e7 GROUP BY id$$,
    $$SELECT max(ST_X(eci)) FROM (SELECT ST_ECEF_To_ECI(geom, at, 'J2000', 0.3, 0.1, -0.2) AS eci FROM fixes) s$$,
    $$SELECT s.id, count(*) FROM stations s, fixes f WHERE ST_3DDWithin(s.geom, f.geom, 5e6) GROUP BY 1$$,
    $$SELECT count(*) FROM fixes WHERE ST_3DDWithin(geom, (SELECT geom FROM stations WHERE id = 1), 5e6)$$,
    $$SELECT s.id, (SELECT count(*) FROM fixes f WHERE ST_3DDWithin(f.geom, s.geom, 5e6)) FROM stations s$$,
    $$SELECT count(*), max(ST_3DDistance(a.geom, b.geom)) FROM fixes a JOIN fixes b
      ON a.id = b.id AND b.at = a.at + interval '10 min'$$]) query;

-- Times as people write them, in a zone with summer time and in one with an odd offset.
SET timezone = 'Europe/Berlin';
SELECT expect_rows($$SELECT date_trunc('hour', at + interval '750 hours'), max(ST_X(geom)) FROM fixes
                     WHERE at >= date '2024-02-29' AND timestamp '2024-03-01 03:00' > at GROUP BY 1$$),
       expect_rows($$SELECT (at + interval '750 hours')::date, max(ST_X(geom)) FROM fixes GROUP BY 1$$);
SET timezone = 'Asia/Kolkata';
SELECT expect_rows($$SELECT at::date, date_trunc('week', at), date_trunc('hour', at) AS hour, max(ST_X(geom)) FROM fixes
                     WHERE at < current_date - interval '1 day' GROUP BY 1, 2, 3$$);
RESET timezone;

-- Functions in a schema that is off the search_path, through a view that has them resolved.
CREATE VIEW heights AS SELECT class, max(ST_Z(ST_ECEF_To_ECI(geom, at))) FROM fixes GROUP BY 1;
CREATE SCHEMA elsewhere;
ALTER EXTENSION pg_ecef SET SCHEMA elsewhere;
SELECT expect_rows('TABLE heights');
ALTER EXTENSION pg_ecef SET SCHEMA public;

-- What it does not understand, or has no business with.
CREATE SCHEMA mine;
CREATE FUNCTION mine.ST_X(geometry) RETURNS float8 LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN 1; END';
SELECT expect_rows(query, NULL) FROM unnest(ARRAY[
    $$SELECT class, count(*) FROM fixes GROUP BY 1$$,
    $$SELECT max(mine.ST_X(geom)) FROM fixes$$,
    $$SELECT class, max(ST_X(geom)) FROM fixes GROUP BY ROLLUP (class)$$,
    $$SELECT ST_Extent(geom)::text, max(ST_X(geom)) FROM fixes$$,
    $$SELECT max(ST_X(geom)) FROM fixes WHERE random() < 2$$,
    $$SELECT max(ST_X(geom)) FROM fixes TABLESAMPLE SYSTEM (50) REPEATABLE (1)$$,
    $$SELECT count(*), max(ST_X(f.geom)) FROM fixes f FULL JOIN stations s USING (id)$$,
    $$SELECT count(*) FROM fixes WHERE ST_3DDWithin(geom, 'SRID=4978;LINESTRING Z (0 0 0, 1e7 0 0)', 1e6)$$]) query;

-- Selective indexes keep their queries.
CREATE TABLE indexed AS SELECT * FROM fixes;
CREATE INDEX ON indexed (id);
CREATE INDEX ON indexed USING gist (geom gist_geometry_ops_nd);
ANALYZE indexed;
SELECT expect_rows('SELECT max(ST_X(geom)) FROM indexed WHERE id = 5', NULL),
       expect_rows('SELECT count(*) FROM indexed WHERE ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 3e5)', NULL),
       expect_rows('SELECT id FROM indexed WHERE ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 3e5)', NULL, 'EcefScan'),
       expect_rows('SELECT count(*) FROM indexed a, indexed b WHERE a.id < 12 AND ST_3DDWithin(a.geom, b.geom, 10)', NULL),
       expect_rows('SELECT max(ST_X(geom)) FROM indexed WHERE id > 5');

-- Partitions, one with its columns in another order, pruned by a value that the planner cannot see.
CREATE TABLE parts (LIKE fixes) PARTITION BY RANGE (at);
CREATE TABLE early PARTITION OF parts FOR VALUES FROM (MINVALUE) TO ('2024-02-29');
CREATE TABLE late (geom geometry, gone int2, class text, id int, at timestamptz);
ALTER TABLE late DROP gone;
ALTER TABLE parts ATTACH PARTITION late FOR VALUES FROM ('2024-02-29') TO (MAXVALUE);
INSERT INTO parts SELECT * FROM fixes;
ANALYZE parts;
SELECT expect_rows(shape) FROM shapes('parts') shape;
SELECT expect('only the early partition is read', (node -> 'Rows Processed')::int = 72 * 120)
FROM expect_rows($$SELECT max(ST_X(geom)) FROM parts WHERE at < (SELECT timestamptz '2024-02-28 20:00')$$) node;

-- A generic plan sees each call's values, and hands back those that it cannot take.
SET plan_cache_mode = force_generic_plan;
PREPARE near(geometry, float8, int) AS SELECT to_jsonb(count(*)) FROM fixes
    WHERE ST_3DDWithin(geom, $1, $2) AND ($3 = 0 OR id < 100 / $3);
SELECT expect(call, outcome(call) = stock_outcome(call) AND node_of(call) ->> 'Path' = path)
FROM (VALUES ($$'SRID=4978;POINT(7e6 0 0)', 1e6, 2$$, 'cpu'), ($$'SRID=4978;POINT(0 7e6 0)', 4e6, 0$$, 'stock'),
             ($$'SRID=4978;LINESTRING(0 0 0, 1e7 0 0)', 1e6, 1$$, 'stock'), ($$NULL, 1e6, 1$$, 'stock'),
             ($$'SRID=4978;POINT(0 0 0)', 'Infinity', 1$$, 'stock')) calls(arguments, path),
     format('EXECUTE near(%s)', arguments) call;
RESET plan_cache_mode;

-- The plan that takes over may be a parallel one.
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET pg_ecef.work_mem = '64kB';
SELECT expect('the reason is given', node ->> 'Fallback Reason' LIKE '%pg_ecef.work_mem')
FROM expect_rows('SELECT at, id % 20 AS k, max(ST_X(geom)) FROM fixes GROUP BY 1, 2 HAVING count(*) > 1', 'stock') node;
RESET pg_ecef.work_mem;

-- EXPLAIN says why, and only of queries on positions.
CREATE FUNCTION reasons(query text) RETURNS jsonb LANGUAGE sql
RETURN outcome('EXPLAIN (FORMAT JSON) ' || query) -> 0 -> 'Left to PostgreSQL';
SELECT expect(format('%s has the reason %s, not %s', query, reason, reasons(query)), reasons(query) ->> 0 IS NOT DISTINCT FROM reason)
FROM (VALUES ('SELECT ST_Extent(geom) FROM fixes', 'the aggregation (this aggregate)'),
             ('SELECT id FROM fixes WHERE ST_X(geom) > 0 LIMIT 1', 'the scan (the first rows may be all that is wanted)'),
             ('SELECT max(ST_X(geom)) FROM fixes', NULL), ('SELECT count(*) FROM pg_class', NULL)) cases(query, reason);

-- A node takes time to start, which a few rows do not repay. Nor would the JIT.
SET pg_ecef.setup_time = '0.15ms';
SELECT expect_rows('SELECT max(ST_X(geom)) FROM stations', NULL), expect_rows('SELECT max(ST_X(geom)) FROM fixes');
RESET pg_ecef.setup_time;
SET jit = on;
SET jit_above_cost = 0;
SELECT expect('there is no JIT', NOT outcome('EXPLAIN (FORMAT JSON) SELECT max(ST_X(geom)) + 1 FROM fixes') -> 0 ? 'JIT');
RESET jit;

-- Only at run time does a generic plan learn that the index would fetch few rows.
CREATE INDEX ON indexed (at);
SET plan_cache_mode = force_generic_plan;
PREPARE since(timestamptz) AS SELECT to_jsonb(max(ST_3DDistance(geom, ST_PointZ(1, 2, 3, 4978)))) FROM indexed WHERE at >= $1;
SET enable_seqscan = off;
SELECT expect(call, outcome(call) = stock_outcome(call) AND node_of(call) ->> 'Path' = path)
FROM (VALUES ('2024-03-01 05:00Z', 'stock'), ('2024-02-29 00:00Z', 'cpu')) calls(time, path), format('EXECUTE since(%L)', time) call;
RESET enable_seqscan;
RESET plan_cache_mode;

-- Without a spatial function it takes only a large table, of points or of three floats.
CREATE TABLE floats AS SELECT at::timestamp, 'object ' || id AS name, ST_X(geom) x, ST_Y(geom) y, ST_Z(geom) z FROM orbits(200, 300);
CREATE TABLE others AS SELECT at, name, x FROM floats;
ANALYZE floats, others;
SELECT expect_rows('SELECT name, max(sqrt(x ^ 2 + y ^ 2 + z ^ 2)) FROM floats GROUP BY 1'),
       expect_rows('SELECT name, max(x) FROM others GROUP BY 1', NULL);

-- Points may be made from numbers of any type.
CREATE TABLE mixed AS SELECT id, ST_X(geom)::real x, ST_Y(geom) y, ST_Z(geom)::int z FROM orbits(30, 50);
SELECT expect_rows(format(query, 'ST_SetSRID(ST_MakePoint(x, y, z), 4978), ST_PointZ(7e6, 0, 0, 4978)')) FROM unnest(ARRAY[
    'SELECT id, count(*) FROM mixed WHERE ST_3DDWithin(%s, 9e6) GROUP BY 1', 'SELECT min(ST_3DDistance(%s)) FROM mixed']) query;

-- Calls that PostgreSQL makes once for each value, and the rarer steps.
CREATE TABLE fewer AS SELECT * FROM orbits(120, 25);
ANALYZE fewer;
SELECT expect_rows(format('SELECT %s AS key, count(*), max(ST_Z(geom)) FROM fewer GROUP BY 1', key)) FROM unnest(ARRAY[
    $$upper(class) || '!'$$, $$class ~ '^[lm]'$$, $$class LIKE '%i%'$$, $$class < 'low'$$, 'extract(hour FROM at)',
    $$date_part('dow', at)$$, $$at AT TIME ZONE 'Asia/Tokyo'$$, $$date_trunc('month', at)$$, 'id / 7.0 > 3.5',
    $$at - timestamptz '2024-02-20'$$, $$extract(epoch FROM at - timestamptz '2024-02-29')::float8$$, 'nullif(id, 3)',
    'width_bucket(ST_X(geom), -1e7, 2e7, 9)', 'width_bucket(id::float8, 100, 20, 8)', 'sign(ST_Y(geom))', 'trunc(ST_Y(geom) / 1e7)',
    'ST_Y(geom) ^ 2', 'tan(ST_X(geom)) + exp(ST_Y(geom) / 1e7) + log(abs(ST_X(geom)))', 'geom <<->> ST_PointZ(1, 2, 3, 4978)',
    'geom <-> ST_PointZ(1, 2, 3, 4978)']) key;
SELECT expect_rows('SELECT CASE WHEN id < 9 THEN 1.0 ELSE 1.00 END = 1 AS one, count(*), max(ST_Z(geom)) FROM fewer GROUP BY 1'),
       expect_rows('SELECT count(DISTINCT CASE WHEN id < 9 THEN 1.0 ELSE 1.00 END), max(ST_Z(geom)) FROM fewer', 'stock');

-- PostgreSQL drops a left join to one row that nothing reads. Its condition never filtered the left side.
SELECT expect_rows($$SELECT count(*), max(ST_X(geom)) FROM fixes f LEFT JOIN (SELECT max(id) FROM stations) s ON f.id > 100$$);
ALTER TABLE stations ADD PRIMARY KEY (id);
SELECT expect_rows($$SELECT count(*), max(ST_X(f.geom)) FROM fixes f LEFT JOIN stations s USING (id)$$);

-- A key that multiplies the rows, and a subquery that only a deferred row would reach, need PostgreSQL's plan.
CREATE TABLE few AS SELECT * FROM orbits(3, 10) UNION ALL SELECT NULL, 1, NULL, NULL;
ANALYZE few;
SELECT expect_rows(query, NULL) FROM unnest(ARRAY[
    $$SELECT unnest(ARRAY[1, 2]), count(*), min(ST_X(eci)) FROM few, ST_ECEF_To_ECI(geom, at) eci GROUP BY 1$$,
    $$SELECT max(x) FROM few f, coalesce(ST_X(geom), (SELECT max(s.id) FROM stations s WHERE s.id > f.id)) x$$]) query;

-- The planner rewrites these uses of a key, which leaves a bare column. Only a primary key makes that harmless.
CREATE TABLE sites (id int PRIMARY KEY, era int, geom geometry);
CREATE TABLE old_sites () INHERITS (sites);
INSERT INTO sites SELECT id, 1, geom FROM stations;
INSERT INTO old_sites SELECT id, 2, geom FROM stations;
SELECT expect_rows(query, NULL) FROM unnest(ARRAY[
    $$SELECT NOT (id > 1) AS first, count(*), max(ST_X(geom)) FROM few GROUP BY id > 1$$,
    $$SELECT count(*), max(ST_X(geom)) FROM few GROUP BY id > 1 HAVING NOT (id > 1) OR count(*) > 15$$,
    $$SELECT id, era > 0 AS dated, count(*), max(ST_X(geom)) FROM sites GROUP BY id$$]) query;
SELECT expect_rows('SELECT id, era, max(ST_X(geom)) FROM ONLY sites GROUP BY id');

-- PostgreSQL reads no row for the first, and a run that is handed back must not repeat the second's effects.
CREATE SEQUENCE serials;
SELECT expect_rows('SELECT 1 FROM few WHERE ST_X(geom) > 0 HAVING true', NULL),
       expect_rows($$SELECT max(coalesce(ST_X(geom), nextval('serials'))) FROM few$$, NULL);
