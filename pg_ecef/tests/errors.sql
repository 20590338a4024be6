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

-- A parameter that makes plain arithmetic fail.
SET plan_cache_mode = force_generic_plan;
PREPARE scaled(int, int) AS SELECT to_jsonb(max(CASE WHEN id = $1 THEN $2 * $2 ELSE ST_X(geom) END)) FROM fixes;
SELECT expect(call, outcome(call) = stock_outcome(call) AND node_of(call) ->> 'Path' = path)
FROM (VALUES ('EXECUTE scaled(1, 10000)', 'cpu'), ('EXECUTE scaled(0, 100000)', 'stock')) calls(call, path);
SELECT expect_error('EXECUTE scaled(1, 100000)', 'integer out of range');
RESET plan_cache_mode;

-- PostgreSQL carries the filter on one table's key over to the other, and so never comes to the line.
INSERT INTO fixes VALUES (NULL, 9, NULL, 'SRID=4978;LINESTRING(0 0 0, 1e7 0 0)');
SELECT expect('the reason is given', node ->> 'Fallback Reason' = 'a row raises an error')
FROM expect_rows('SELECT count(*) FROM fixes f JOIN stations s USING (id) WHERE s.id = 2 AND ST_X(f.geom) > 0', 'stock') node;
SELECT expect_error('SELECT count(*) FROM fixes WHERE ST_X(geom) > 0', 'Argument to ST_X() must have type POINT');
