-- Queries that want rows: EcefScan and EcefJoin take their scans, joins and filters, wherever in the plan those lie.
CREATE TABLE fixes AS SELECT * FROM orbits(60, 100);
INSERT INTO fixes VALUES (NULL, NULL, NULL, 'SRID=4978;LINESTRING(0 0 0, 1e7 0 0)'), (NULL, 0, 'low', NULL);
CREATE TABLE stations AS SELECT id, geom FROM orbits(3, 1);
CREATE TABLE parts (LIKE fixes) PARTITION BY HASH (id);
CREATE TABLE even PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts TABLE fixes;
VACUUM ANALYZE;
\set near 'ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 3e6)'

SELECT expect_rows(query, 'cpu', :'rows') FROM unnest('{fixes,parts}'::text[]) name, selections(name) query;
SELECT expect_rows(format(query, :'near'), 'cpu', :'rows') FROM unnest(ARRAY[
    $$SELECT 1 FROM fixes WHERE %s$$,
    $$SELECT id, at, lag(at) OVER (PARTITION BY id ORDER BY at) FROM fixes WHERE %s$$,
    $$SELECT class, count(*) FROM fixes WHERE %s GROUP BY ROLLUP (class)$$,
    $$WITH hits AS MATERIALIZED (SELECT * FROM fixes WHERE %s) SELECT a.id, b.at FROM hits a JOIN hits b USING (id)$$,
    $$SELECT s.id, f.at FROM stations s LEFT JOIN (SELECT * FROM fixes WHERE %s) f USING (id)$$,
    $$SELECT id FROM stations WHERE id IN (SELECT id FROM fixes WHERE %s)$$,
    $$SELECT id FROM fixes WHERE %1$s UNION SELECT -id FROM parts WHERE %1$s$$,
    $$SELECT s.id, f.at FROM stations s, fixes f WHERE ST_3DDWithin(s.geom, f.geom, 5e6) AND f.class ~ 'o'$$,
    $$SELECT id, ARRAY(SELECT at FROM fixes f WHERE ST_3DDWithin(f.geom, s.geom, 5e6) ORDER BY 1) FROM stations s$$,
    -- The steps lack the filter that keeps the line from ST_X.
    $$SELECT id FROM fixes WHERE GeometryType(geom) <> 'LINESTRING' AND ST_X(geom) > 0 AND %s$$]) query;

SELECT expect_rows(format(query, :'near'), NULL, :'rows') FROM unnest(ARRAY[
    $$SELECT 1 FROM fixes WHERE %s LIMIT 3$$,
    $$SELECT id FROM fixes WHERE %s FOR UPDATE$$,
    $$SELECT ctid FROM fixes WHERE %s$$,
    $$SELECT id FROM fixes WHERE %s AND random() < 2$$]) query;

CREATE INDEX by_time ON fixes (at);
SELECT expect_rows(format('SELECT at FROM fixes WHERE %s ORDER BY at LIMIT 3', :'near'), NULL, :'rows'),
       expect_rows(format('SELECT id FROM fixes WHERE %s ORDER BY id LIMIT 3', :'near'), 'cpu', :'rows');
DROP INDEX by_time;

-- The inner side of a loop is read again without being run again, here from a file.
SET work_mem = '64kB';
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_material = off;
SELECT expect('it is rescanned', (node -> 'Actual Loops')::int = 3 AND (node -> 'Rows Processed')::int = 6002)
FROM expect_rows($$SELECT s.id, f.at, f.class FROM stations s
                   LEFT JOIN fixes f ON to_hex(f.id) = to_hex(s.id) AND ST_3DDWithin(f.geom, ST_PointZ(0, 0, 0, 4978), 1e9)$$,
                 'cpu', :'rows') node;
RESET enable_hashjoin;

-- A cursor keeps the rows of its snapshot, in both directions, on either node.
CREATE FUNCTION scrolled(query text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    rows refcursor;
    last record;
    prior record;
BEGIN
    OPEN rows SCROLL FOR EXECUTE query;
    DELETE FROM fixes;
    FETCH LAST FROM rows INTO last;
    FETCH PRIOR FROM rows INTO prior;
    CLOSE rows;
    INSERT INTO fixes TABLE parts;
    RETURN ARRAY[last::text, prior::text];
END $$;
SELECT expect(query, jsonb_typeof(ours) = 'array' AND ours = stock_outcome(statement))
FROM unnest(ARRAY['SELECT id, at FROM fixes WHERE %s ORDER BY 1, 2', 'SELECT id, count(*) FROM fixes WHERE %s GROUP BY 1 ORDER BY 1']) query,
     format('SELECT to_jsonb(scrolled(%L))', format(query, :'near')) statement, outcome(statement) ours;

-- A cursor's row can be changed, even where cursors are planned to be read whole.
BEGIN;
SET LOCAL cursor_tuple_fraction = 1;
DECLARE hits CURSOR FOR SELECT id FROM fixes WHERE :near;
FETCH hits;
UPDATE fixes SET class = 'current' WHERE CURRENT OF hits;
SELECT expect('one row is changed', count(*) = 1) FROM fixes WHERE class = 'current';
ROLLBACK;

-- A value that the steps cannot take hands the scan back.
SET plan_cache_mode = force_generic_plan;
PREPARE near(geometry) AS SELECT jsonb_agg(id ORDER BY id) FROM fixes WHERE ST_3DDWithin(geom, $1, 1e6);
SELECT expect(call, jsonb_array_length(outcome(call)) > 1 AND node_of(call, :'rows') ->> 'Path' = path)
FROM (VALUES ('POINT(7e6 0 0)', 'cpu'), ('LINESTRING(0 0 0, 1e7 0 0)', 'stock')) calls(shape, path),
     format('EXECUTE near(%L)', 'SRID=4978;' || shape) call;
