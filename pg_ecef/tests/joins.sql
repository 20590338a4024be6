-- Joins of several tables, outer ones, those within a tolerance, and those with a side that PostgreSQL's plan gives.
CREATE TABLE fixes AS SELECT at, id, class, geom::geometry(PointZ, 4978) FROM orbits(60, 120);
INSERT INTO fixes VALUES (NULL, 1, 'low', NULL), ('2024-02-28 13:00Z', NULL, NULL, 'SRID=4978;POINT(7e6 0 0)');
CREATE TABLE stations AS SELECT id, 'station ' || id AS name, geom::geometry(PointZ, 4978) FROM orbits(4, 1);
CREATE TABLE catalogue AS
SELECT id, 'name ' || id AS name, nullif(id % 4, 0) AS owner, (id * 1.5)::numeric(6, 1) AS mass, jsonb_build_object('n', id % 3) AS extra
FROM generate_series(5, 70) id;
CREATE TABLE events AS
SELECT n, n % 70 AS id, at, CASE n WHEN 9 THEN NULL WHEN 140 THEN 'infinity' ELSE at + n % 5 * interval '9 min' END AS until
FROM generate_series(1, 150) n, LATERAL (SELECT timestamptz '2024-02-28 12:00Z' + n * interval '7 min' AS at) start;
VACUUM ANALYZE;
\set near 'ST_3DDWithin(f.geom, s.geom, 6e6)'

CREATE FUNCTION expect_joins(joins jsonb, source text) RETURNS void LANGUAGE sql BEGIN ATOMIC
    SELECT expect(format('%s has the joins %s, not %s', source, joins, node -> 'Joins'), node -> 'Joins' @> joins)
    FROM expect_rows('SELECT f.class, count(*), count(DISTINCT f.at) AS times, max(ST_X(f.geom)) FROM ' || source || ' GROUP BY 1') node;
    SELECT expect_rows('SELECT at, id FROM (SELECT f.* FROM ' || source || ') f WHERE ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 2e7)',
                       'cpu', :'rows');
END;

SELECT expect_joins(joins::jsonb, format(source, :'near')) FROM (VALUES
    ('["Inner"]', $$fixes f JOIN catalogue c USING (id) JOIN stations s ON %s WHERE c.name LIKE '%%1%%' AND c.mass > 20$$),
    ('["Inner"]', $$fixes f JOIN fixes s ON s.id = f.id AND s.at = f.at + interval '10 min' WHERE %s$$),
    ('["Inner"]', $$fixes f JOIN catalogue c USING (id) WHERE c.extra ->> 'n' = '1'$$),
    ('["Inner"]', 'fixes f JOIN (SELECT id, max(at) AS at FROM fixes GROUP BY 1) latest USING (id, at)'),
    ('["Inner"]', 'fixes f JOIN (VALUES (1, 0), (2, 1e6), (2, NULL)) v(id, lowest) ON v.id = f.id AND ST_X(f.geom) > v.lowest::float8'),
    ('["Left"]', $$fixes f LEFT JOIN catalogue c ON c.id = f.id AND f.id <> 9 AND c.mass < 85 WHERE c.owner IS NULL OR c.owner = 2$$),
    ('["Left"]', 'fixes f LEFT JOIN stations s ON %s'),
    ('["Left", "Inner"]', 'fixes f LEFT JOIN catalogue c USING (id) JOIN stations s ON %s AND (c.owner IS NULL OR s.id > c.owner)'),
    ('["Semi"]', 'fixes f WHERE EXISTS (SELECT FROM stations s WHERE %s)'),
    ('["Semi"]', 'fixes f WHERE f.id IN (SELECT id FROM events WHERE n > 100)'),
    ('["Anti"]', 'fixes f WHERE NOT EXISTS (SELECT FROM stations s WHERE %s AND s.id <> f.id)'),
    ('["Anti"]', 'fixes f LEFT JOIN catalogue c USING (id) WHERE c.id IS NULL'),
    ('["Anti"]', 'fixes f WHERE NOT EXISTS (SELECT FROM catalogue c WHERE c.id = f.id AND c.id < 0)')) cases(joins, source);

-- Columns of any type come through from the held side, and NULL where there is no partner.
SELECT expect_rows(format('SELECT f.at, c.*, s.name AS station FROM fixes f %s JOIN catalogue c USING (id) JOIN stations s ON %s', kind, :'near'),
                   'cpu', 'EcefJoin')
FROM unnest('{INNER,LEFT}'::text[]) kind;

-- A tolerance forms only the pairs within it, whichever side it is written on.
SELECT expect(format('%s forms %s pairs', condition, node -> 'Pairs'), (node -> 'Pairs')::int <= most)
FROM (VALUES ($$f.at BETWEEN e.at - interval '5 min' AND e.at + interval '5 min'$$, 10000),
             ($$e.at > f.at - interval '10 min' AND f.at >= e.at$$, 11000),
             ($$f.id = e.id AND f.at >= e.at AND f.at < e.at + interval '1 hour'$$, 1000),
             ($$f.at BETWEEN e.at AND e.until AND e.n < 140$$, 40000), ($$f.at BETWEEN e.at AND e.until$$, 700000),
             ($$f.id BETWEEN e.n - 1 AND e.n + 1$$, 22000)) cases(condition, most),
     expect_rows('SELECT e.n, count(*), max(ST_X(f.geom)) FROM fixes f JOIN events e ON ' || condition || ' GROUP BY 1') node;

-- A subquery's own subqueries, and a CTE, are read again by the plan that takes over.
SET pg_ecef.work_mem = '64kB';
SELECT expect_rows(query, 'stock') FROM unnest(ARRAY[
    $$SELECT f.at, f.id, max(ST_X(f.geom)) FROM fixes f
      JOIN (SELECT id FROM catalogue WHERE id > (SELECT max(id) FROM stations) OFFSET 0) c USING (id) GROUP BY 1, 2$$,
    $$WITH c AS MATERIALIZED (SELECT id FROM catalogue)
      SELECT f.at, f.id, max(ST_X(f.geom)) FROM fixes f JOIN c USING (id) GROUP BY 1, 2$$]) query;
RESET pg_ecef.work_mem;

-- A held table that does not fit is taken a few keys at a time, unless a streamed row could be left without a partner.
CREATE TABLE many AS SELECT at, id, class, geom::geometry(PointZ, 4978) FROM orbits(30, 300);
VACUUM ANALYZE many;
SET pg_ecef.work_mem = '384kB';
SELECT expect(query, (node -> 'Held Parts')::int > 1)
FROM unnest(ARRAY[
         'SELECT a.class, b.id, count(*), min(ST_3DDistance(a.geom, b.geom)) FROM many a JOIN many b ON a.at = b.at AND a.id < b.id GROUP BY 1, 2',
         'SELECT a.at, a.id, b.class FROM many a JOIN many b ON a.at = b.at AND a.id < b.id WHERE ST_3DDWithin(a.geom, b.geom, 2e6)',
         'SELECT a.class, count(*) FROM many a WHERE EXISTS (SELECT FROM many b
              WHERE a.at = b.at AND a.id <> b.id AND ST_3DDWithin(a.geom, b.geom, 4e6)) GROUP BY 1']) query,
     expect_rows(query, 'cpu', 'EcefAggregate,EcefJoin') node;
SELECT expect_rows('SELECT a.class, count(*) FROM many a WHERE NOT EXISTS (SELECT FROM many b
                        WHERE a.at = b.at AND a.id <> b.id AND ST_3DDWithin(a.geom, b.geom, 4e6)) GROUP BY 1', 'stock');
RESET pg_ecef.work_mem;

-- Each outer row starts the join and its sources again.
SELECT expect_rows($$SELECT s.id, (SELECT max(ST_3DDistance(f.geom, s.geom)) FROM fixes f
                                   JOIN (SELECT id FROM catalogue WHERE owner = s.id OFFSET 0) c USING (id)) FROM stations s$$);
