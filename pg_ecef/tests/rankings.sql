-- The first rows of an order, the neighbours of a row, and the aggregates that keep values.
CREATE TABLE fixes AS SELECT * FROM orbits(60, 150) ORDER BY md5(id % 7 || ' ' || at);
INSERT INTO fixes VALUES ('2024-02-01', 1, 'low', NULL), ('2024-02-02', 2, NULL, 'SRID=4978;POINT(NaN 0 0)'),
                         ('2024-02-03', 3, 'low', 'SRID=4978;POINT(7e6 0 0 1)');
VACUUM ANALYZE fixes;
\set range 'ST_3DDistance(geom, ST_PointZ(7e6, 0, 0, 4978))'

SELECT expect(format('%s returns %s rows', query, node -> 'Actual Rows'), (node -> 'Actual Rows')::int <= most)
FROM (VALUES ('SELECT id, at FROM fixes ORDER BY %s, id, at LIMIT 10', 20),
             ('SELECT id, at FROM fixes ORDER BY %s DESC NULLS LAST, id, at LIMIT 5 OFFSET 20', 30),
             ('SELECT id, ST_X(geom) FROM fixes WHERE %s > 0 ORDER BY at DESC FETCH FIRST 3 ROWS WITH TIES', 70),
             ('SELECT id, at FROM fixes ORDER BY floor(%s / 1e9) * sign(ST_Y(geom)), id, at LIMIT 5', 9003),
             ('SELECT DISTINCT ON (id) id, ST_X(geom) FROM fixes WHERE %s > 0 ORDER BY id, at DESC', 70),
             ('SELECT DISTINCT ON (class, id / 30) class, %1$s FROM fixes ORDER BY class, id / 30, %1$s', 20),
             ('SELECT DISTINCT class, id / 10 FROM fixes WHERE %s < 2e7', 30),
             ('SELECT * FROM (SELECT id, at, row_number() OVER (PARTITION BY id ORDER BY %s) n FROM fixes) s WHERE n <= 3', 190),
             ('SELECT * FROM (SELECT id, rank() OVER (PARTITION BY class ORDER BY at DESC) n FROM fixes WHERE %s > 0) s WHERE n = 1', 70))
     cases(query, most),
     expect_rows(format(query, :'range'), 'cpu', 'EcefScan') node;

-- A limit may be a parameter, and NULL then means all rows.
SET plan_cache_mode = force_generic_plan;
SELECT format('PREPARE nearest(bigint) AS %s', collecting(format('SELECT id, at FROM fixes ORDER BY %s, id, at LIMIT $1', :'range'))) \gexec
SELECT expect(call, outcome(call) = stock_outcome(call) AND (node_of(call, 'EcefScan') -> 'Actual Rows')::int <= most)
FROM (VALUES ('7', 10), ('NULL', 9003)) calls(n, most), format('EXECUTE nearest(%s)', n) call;
RESET plan_cache_mode;

-- Another window function needs the other rows.
SELECT expect_answer(format('SELECT * FROM (SELECT id, row_number() OVER w n, count(*) OVER (PARTITION BY id) FROM fixes
                             WINDOW w AS (PARTITION BY id ORDER BY %s)) s WHERE n = 1', :'range'));

SELECT expect(steps, node -> 'Joins' = '["Neighbours"]')
FROM unnest(ARRAY[
         'SELECT *, ST_3DDistance(geom, lag(geom) OVER w) / extract(epoch FROM at - lag(at) OVER w) AS step FROM fixes
          WINDOW w AS (PARTITION BY id ORDER BY at)',
         'SELECT *, lead(ST_X(geom), 2) OVER (PARTITION BY id ORDER BY at DESC) - ST_X(geom) AS step FROM fixes WHERE ST_Z(geom) > 0',
         'SELECT *, lag(ST_Y(geom)) OVER (ORDER BY at) AS step FROM fixes WHERE id = 9']) steps,
     LATERAL (VALUES (expect_rows(format('SELECT id, count(*), count(step) AS steps, max(step) FROM (%s) s GROUP BY 1', steps))),
                     (expect_rows(format('SELECT id, at, step FROM (%s) s WHERE step > 4000 OR step IS NULL', steps), 'cpu', 'EcefJoin')),
                     (expect_rows(format('SELECT id, at, step FROM (%s) s ORDER BY step, id, at LIMIT 9', steps), 'cpu', 'EcefJoin'))) nodes(node);
SELECT expect_rows('SELECT max(step) FROM (SELECT ST_X(geom) - lag(ST_X(geom)) OVER (PARTITION BY class, id ORDER BY at) AS step FROM fixes) s', 'stock'),
       expect_rows('SELECT count(step) FROM (SELECT lag(coalesce(ST_X(geom), 0)) OVER (PARTITION BY id ORDER BY at) AS step FROM fixes) s', NULL);

-- Rows that do not fit at once are taken a few partitions at a time. One partition must fit.
SET pg_ecef.work_mem = '256kB';
SELECT expect(query, (node -> 'Held Parts')::int > 1)
FROM unnest(ARRAY['SELECT id, count(*), count(step) AS steps, max(step) FROM (%s) s GROUP BY 1',
                  'SELECT id, class, at, step FROM (%s) s WHERE step > 2e6 OR step IS NULL']) query,
     expect_rows(format(query, 'SELECT *, ST_3DDistance(geom, lag(geom) OVER (PARTITION BY id ORDER BY at)) AS step FROM fixes'),
                 'cpu', 'EcefAggregate,EcefJoin') node;
SELECT expect_rows('SELECT count(step) FROM (SELECT lag(ST_X(geom)) OVER (PARTITION BY id / 100 ORDER BY at) AS step FROM fixes) s', 'stock');
RESET pg_ecef.work_mem;

SELECT expect_rows(format($$SELECT %2$s AS key, percentile_cont(0.5) WITHIN GROUP (ORDER BY %1$s) AS a,
                                   percentile_cont(ARRAY[0.99, 0, 0.123, 1]) WITHIN GROUP (ORDER BY %1$s) AS b,
                                   percentile_disc(0.3) WITHIN GROUP (ORDER BY floor(ST_X(geom) / 1e7)) FILTER (WHERE id > 30) AS c,
                                   percentile_disc(0) WITHIN GROUP (ORDER BY ST_X(geom)) AS d FROM fixes GROUP BY 1$$, :'range', key))
FROM unnest('{class,id,at}'::text[]) key;
SELECT expect_rows('SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY ST_X(geom)) FROM fixes WHERE id < 0');

\if :have_timescaledb
SELECT expect_rows($$SELECT id, ST_AsEWKT(first(geom, at)) AS a, ST_AsEWKT(last(geom, at)) AS b,
                            last(class, at) FILTER (WHERE ST_X(geom) > 0) AS c, first(at, coalesce(ST_X(geom), 0)) AS d
                     FROM fixes GROUP BY 1$$),
       expect_rows('SELECT id, first(at, ST_X(geom)) FROM fixes GROUP BY 1', 'stock');
\endif
