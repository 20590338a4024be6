-- What fails only if it is reached: constants that no row needs, and rows that PostgreSQL's plan spares.
CREATE TABLE fixes AS SELECT * FROM orbits(20, 100);
CREATE TABLE no_fixes (LIKE fixes);
CREATE TABLE stations AS SELECT id, geom FROM orbits(3, 1);
ANALYZE;
CREATE FUNCTION failing() RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RAISE 'it was called'; END $$;

CREATE TABLE failures (constant, message) AS VALUES
    ('(SELECT id FROM stations)', 'more than one row%'), ('failing()', 'it was called'),
    ($$current_setting('no.such')::int$$, 'unrecognized configuration parameter%');
SELECT expect_rows(format(query, constant)) FROM failures, unnest(ARRAY[
    $$SELECT max(CASE WHEN id < 0 THEN %s ELSE ST_X(geom) END) FROM fixes$$,
    $$SELECT count(*) FROM fixes WHERE ST_X(geom) < 1e9 OR id + %s > 0$$,
    $$SELECT max(ST_X(geom)), sum(%s) FILTER (WHERE id < 0) FROM fixes$$,
    $$SELECT max(ST_X(geom) + %s) FROM fixes WHERE id < 0$$,
    $$SELECT max(ST_X(geom) + %s) FROM no_fixes$$,
    $$SELECT max(ST_X(geom)) FROM fixes WHERE id + %s > 0 AND (SELECT false)$$,
    $$SELECT max(ST_3DDistance(a.geom, b.geom) + %s) FROM fixes a JOIN stations b ON a.id = -b.id$$]) query;
SELECT expect_rows(format($$SELECT id FROM fixes WHERE ST_3DDWithin(geom, geom, CASE WHEN id < 0 THEN %s ELSE 1 END)$$, constant),
                   'cpu', 'EcefScan')
FROM failures;

-- One row is enough to need it. A filter that reads no column needs no row.
SELECT expect_error(format(query, constant), message) FROM failures, unnest(ARRAY[
    $$SELECT max(CASE WHEN id = 20 AND at > '2024-02-29 04:25Z' THEN %s ELSE ST_X(geom) END) FROM fixes$$,
    $$SELECT max(ST_X(geom)) FROM no_fixes WHERE %s > 0$$]) query;

-- Once a row has needed a subquery, the steps have its value. Each outer row gives it another.
SELECT expect(query, (node -> 'Deferred Rows')::int = 0) FROM unnest(ARRAY[
    $$SELECT date_bin((SELECT interval '2 hours'), at, '2024-01-01'), max(ST_X(ST_ECEF_To_ECI(geom, at, (SELECT text 'TEME'))))
      FROM fixes WHERE id = ANY (ARRAY(SELECT id FROM stations)) GROUP BY 1$$,
    $$SELECT a.id, min(ST_3DDistance(a.geom, b.geom) + (SELECT 1)) FROM fixes a JOIN fixes b USING (at)
      WHERE a.id < (SELECT 3) AND b.id > (SELECT 4) GROUP BY 1$$,
    $$SELECT s.id, (SELECT max(ST_X(geom)) FROM fixes WHERE id = (SELECT s.id + 1)) FROM stations s$$]) query, expect_rows(query) node;

-- Usual ways to write a window and a centre stay on the steps.
CREATE TABLE sites AS SELECT * FROM orbits(3, 1);
ALTER TABLE sites ADD PRIMARY KEY (id);
SELECT expect_rows(format('SELECT id, count(*) FROM fixes WHERE %s AND ST_3DDWithin(geom, (SELECT geom FROM %s WHERE id = 1), 5e6) GROUP BY 1',
                          during, centres))
FROM unnest('{sites,stations}'::text[]) centres, unnest(ARRAY[
    $$at < date_trunc('day', now()) - 2 * interval '1 day' AND at::date <> current_date - 1$$,
    $$at < date_trunc('day', now(), 'Asia/Tokyo')$$,
    $$at >= (SELECT min(at) FROM sites) AND id <> (SELECT id FROM sites ORDER BY 1 LIMIT 1)$$,
    $$at BETWEEN (SELECT at + interval '1 hour' FROM sites WHERE id = 1) AND (SELECT max(at) + interval '9 hours' FROM sites)$$]) during;

-- A parameter that makes plain arithmetic fail.
SET plan_cache_mode = force_generic_plan;
PREPARE scaled(int, int) AS SELECT to_jsonb(max(CASE WHEN id = $1 THEN $2 * $2 ELSE ST_X(geom) END)) FROM fixes;
SELECT expect(call, outcome(call) = stock_outcome(call) AND node_of(call) ->> 'Path' = path)
FROM (VALUES ('EXECUTE scaled(1, 10000)', 'cpu'), ('EXECUTE scaled(0, 100000)', 'stock')) calls(call, path);
SELECT expect_error('EXECUTE scaled(1, 100000)', 'integer out of range');
RESET plan_cache_mode;

-- PostgreSQL carries the filter on one table's key over to the other, and so never comes to the line.
INSERT INTO fixes VALUES (NULL, 9, NULL, 'SRID=4978;LINESTRING(0 0 0, 1e7 0 0)');
SELECT expect_rows('SELECT count(*) FROM fixes f JOIN stations s USING (id) WHERE s.id = 2 AND ST_X(f.geom) > 0');

-- Nor does it when it looks the rows up by the other table's.
CREATE INDEX by_id ON fixes (id);
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SELECT expect('the reason is given', node ->> 'Fallback Reason' = 'a row might raise an error')
FROM expect_rows($$SELECT max(ST_3DDistance(f.geom, s.geom)) FROM fixes f JOIN (SELECT id, geom FROM stations, generate_series(1, 9) OFFSET 0) s
                   USING (id) WHERE ST_X(f.geom) > 0$$, 'stock') node;
RESET enable_hashjoin;
RESET enable_mergejoin;
DROP INDEX by_id;
SELECT expect_error('SELECT count(*) FROM fixes WHERE ST_X(geom) > 0', 'Argument to ST_X() must have type POINT');

-- An index or the other side of a join spares every row that would need the constant.
CREATE INDEX ON fixes (at);
CREATE FUNCTION failing_on(id int) RETURNS boolean LANGUAGE plpgsql STABLE
AS $$ BEGIN IF id = 9 THEN RAISE 'it was called'; END IF; RETURN true; END $$;
ANALYZE fixes;
SET enable_seqscan = off;
SELECT expect_answer(format(query, '(SELECT id FROM stations)')) FROM unnest(ARRAY[
    $$SELECT max(ST_Z(geom)) FROM fixes WHERE id > %s AND at > (SELECT timestamptz '2030-01-01')$$,
    $$SELECT max(ST_Z(geom)) FROM fixes WHERE id > %s AND at > (SELECT timestamptz '2030-01-01' FROM stations WHERE id = 1)$$,
    $$SELECT max(ST_Z(f.geom)) FROM fixes f JOIN stations s USING (id) WHERE s.id = 2 AND (f.id = 2 OR %s > 0)$$,
    $$SELECT max(ST_Z(f.geom)) FROM fixes f JOIN no_fixes n USING (at) WHERE n.id + %s > 0$$]) query;
RESET enable_seqscan;
SELECT expect_answer(query) FROM unnest(ARRAY[
    $$SELECT count(*) FROM fixes f JOIN stations s USING (id) WHERE s.id = 2 AND ST_X(f.geom) > length(current_setting('port'))$$,
    $$SELECT f.at FROM fixes f JOIN stations s USING (id) WHERE s.id = 2 AND failing_on(f.id) AND ST_3DDWithin(f.geom, s.geom, 1e9)$$]) query;

-- A sorted plan stops at the limit, before the group, the row or the constant that fails.
CREATE INDEX ON fixes (id);
SET enable_hashagg = off;
SELECT expect_rows(format('SELECT id, %s GROUP BY id %s LIMIT 3', part, rest), path) FROM (VALUES
    ('max(ST_Y(geom)) / (id - 7) FROM fixes WHERE at IS NOT NULL', 'ORDER BY id', 'cpu'),
    ('max(ST_Y(geom)) / (id - 7) FROM fixes WHERE at IS NOT NULL', 'ORDER BY id DESC', 'cpu'),
    ('max(ST_Y(geom)) FROM fixes WHERE at IS NOT NULL', 'HAVING count(*) / (id - 7) < 0 ORDER BY id', 'cpu'),
    ('max(ST_Y(geom)) FROM fixes', 'ORDER BY id', 'stock'),
    ('max(CASE WHEN id = 8 THEN failing() ELSE ST_Y(geom) END) FROM fixes WHERE at IS NOT NULL', 'ORDER BY id', 'stock')
) cases(part, rest, path);
SELECT expect_rows($$SELECT s.id, g.* FROM stations s, LATERAL (SELECT class, max(ST_Y(geom)) FROM fixes f
                     WHERE f.id <> s.id AND at IS NOT NULL GROUP BY 1 ORDER BY 1 DESC LIMIT 2) g$$);
RESET enable_hashagg;

-- A join above the scan probes it through an index, and never comes to the row in another SRID.
INSERT INTO fixes VALUES (NULL, 20, NULL, 'SRID=4326;POINT(0 0 0)');
CREATE TABLE wanted AS SELECT generate_series(1, 8) AS id;
ANALYZE wanted;
SELECT expect_answer($$SELECT f.at FROM wanted JOIN fixes f USING (id) WHERE ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 3e6)$$);

SELECT expect_answer($$SELECT a.at FROM fixes a JOIN fixes b USING (id) JOIN wanted USING (id) WHERE ST_3DDistance(a.geom, b.geom) < 1$$);

-- Columns that are declared to hold points in one SRID cannot fail, and keep the node under any join.
CREATE TABLE points AS SELECT at, id, geom::geometry(PointZ, 4978) FROM orbits(20, 100);
CREATE INDEX ON points (id);
ANALYZE points;
SELECT expect_rows($$SELECT a.at, w.id FROM points a JOIN points b USING (at) LEFT JOIN wanted w ON w.id = a.id
                     WHERE a.id < b.id AND ST_3DDWithin(a.geom, b.geom, 1e6)$$, 'cpu', 'EcefJoin');

-- Each function on edge values, in a row that a NULL defers and that PostgreSQL's plan spares or not.
CREATE TABLE edges AS
SELECT row_number() OVER () AS id, f::float8, g::float8, i::int, b::int8, t::timestamptz, shape::geometry AS geom, NULL::int AS gap
FROM (VALUES
    ('1', '2', 1, 1, '2024-01-01', 'SRID=4978;POINT(1 2 3)'), ('0', '0', 0, 0, '0001-01-01', 'SRID=4978;POINT Z EMPTY'),
    ('-1', '0.5', -1, -1, '9999-12-31', 'SRID=4978;POINT(1 2)'), ('NaN', '0', 32768, 3037000500, 'infinity', 'POINT(1 2 3)'),
    ('Infinity', '-Infinity', 2147483647, 9223372036854775807, '-infinity', 'SRID=4978;LINESTRING(0 0 0,1 1 1)'),
    ('1e308', '1e308', -2147483648, -9223372036854775808, '294276-12-31', 'SRID=4978;CIRCULARSTRING(0 0 0,1 1 0,2 0 0)'),
    ('1e-308', '1e-300', 46341, 2147483648, '4713-11-24 BC', 'SRID=4978;POLYGON((0 0 0,9 0 0,0 9 0,0 0 0))'),
    ('2147483647.5', '400', 2, 2, '10000-01-01', 'SRID=4978;POINT(NaN NaN 1)'),
    ('0', '-1', 3, 3, '2024-01-01', 'SRID=4978;GEOMETRYCOLLECTION(POINT(1 2 3))')) edge(f, g, i, b, t, shape);
CREATE TABLE picks AS SELECT id FROM edges;
ANALYZE edges, picks;
SET client_min_messages = error;
CREATE TABLE calls AS SELECT call
FROM unnest(ARRAY['f + g', 'f - g', 'f * g', 'f / g', 'g / f', 'f ^ g', 'sqrt(f)', 'ln(f)', 'acos(f)', 'sin(f)', 'degrees(f)',
                  'radians(f * g)', 'f::int', 'f::int8', 'i::int2', 'b::int', 'i + 1', 'i * i', '-i', 'abs(i)', 'i / -1', '7 % i',
                  'b - 1', 'b + 1', '-b', 'b / -1', 'b * b', 'abs(b)', $$t + interval '30 hours'$$, $$t - interval '30 hours'$$, 't::date',
                  $$date_trunc('week', t)$$, $$date_bin('7 hours', t, '2000-01-01')$$, 'ST_Z(geom)', 'ST_ECEF_To_ECI(geom, t)',
                  $$ST_ECEF_To_ECI(geom, t, 'TEME', f)$$, 'ST_3DDistance(geom, ST_PointZ(1, 1, 1, 4978))',
                  'ST_DWithin(geom, ST_PointZ(1, 1, 1, 4978), f)', 'ST_3DDistance(geom, geom)']) call;
CREATE TABLE edge_outcomes AS
SELECT query, outcome(query) AS ours, stock_outcome(query) AS stock
FROM calls, generate_series(1, 9) edge, unnest(ARRAY[1, edge]) pick,
     format('SELECT to_jsonb(count(*)) FROM edges e JOIN picks p USING (id) WHERE p.id = %s AND e.id IN (1, %s) '
            'AND (gap IS NOT NULL OR ST_SRID(geom) < 0 OR (%s) IS NOT NULL)', pick, edge, call) query;
SELECT expect(format('%s gives %s, not %s', query, stock, ours), ours = stock) FROM edge_outcomes;
SELECT expect('both outcomes are common', count(*) FILTER (WHERE stock ? 'error') BETWEEN 50 AND 200) FROM edge_outcomes;

-- Under a limit, a function without a guard would send the query back even on harmless values.
SET enable_hashagg = off;
SELECT expect_rows(format('SELECT id, count(%s), max(ST_SRID(geom)) FROM edges WHERE id = 1 OR gap > 0 GROUP BY 1 ORDER BY 1 LIMIT 1', call))
FROM calls;
RESET enable_hashagg;
