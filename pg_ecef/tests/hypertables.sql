-- Plain chunks and time_bucket, on either edition of TimescaleDB.
\if :have_timescaledb
\else
\echo SKIPPED: TimescaleDB is not installed
\quit
\endif

CREATE TABLE fixes (at timestamptz NOT NULL, id int, class text, geom geometry(PointZ, 4978));
SELECT create_hypertable('fixes', 'at', 'id', 2, chunk_time_interval => interval '12 hours', create_default_indexes => false);
INSERT INTO fixes SELECT * FROM orbits(60, 250);
VACUUM ANALYZE fixes;

SELECT expect_rows(shape) FROM shapes('fixes') shape;
SELECT expect_rows(format('SELECT time_bucket(%s) AS bucket, max(ST_Z(geom)) FROM fixes GROUP BY 1', arguments))
FROM unnest(ARRAY[$$'1 hour', at$$, $$'1 week', at$$, $$'47 min', at - interval '300000 hours'$$,
                  $$'5 hours', at, origin => '2031-05-05 01:02:03Z'$$, $$'5 hours', at, "offset" => '-17 min'$$,
                  '7, id - 30', '7, id - 30, 3']) arguments;
SELECT expect_rows($$SELECT time_bucket('1 month', at), max(ST_Z(geom)) FROM fixes GROUP BY 1$$);

-- TimescaleDB adds filters of its own to these.
SELECT expect_rows('SELECT count(*), max(ST_Z(geom)) FROM fixes WHERE ' || filter)
FROM unnest(ARRAY['id IN (3, 4) OR id > 9', 'id = 3', $$at > now() - interval '876000 hours'$$,
                  $$at < time_bucket('1 month', now())$$, $$time_bucket('1 hour', at) < '2024-02-29 03:30Z'$$]) filter;

SELECT expect('chunks are excluded at run time', (node -> 'Rows Processed')::int = 72 * 60)
FROM expect_rows($$SELECT max(ST_X(geom)) FROM fixes WHERE at < (SELECT timestamptz '2024-02-28 23:00Z')$$) node;

SELECT expect_rows(query, 'cpu', :'rows') FROM selections('fixes') query;
