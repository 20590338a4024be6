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
       expect_rows($$SELECT (at + interval '750 hours')::date, max(ST_X(geom)) FROM fixes GROUP BY 1$$, NULL);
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
    $$SELECT count(*), max(ST_X(f.geom)) FROM fixes f LEFT JOIN stations s USING (id)$$,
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
FROM (VALUES ($$'SRID=4978;POINT(7e6 0 0)', 1e6, 2$$, 'cpu'), ($$'SRID=4978;POINT(0 7e6 0)', 4e6, 0$$, 'cpu'),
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

BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT expect_rows('SELECT max(ST_X(geom)) FROM fixes', 'stock');
COMMIT;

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
