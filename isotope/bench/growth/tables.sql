-- A row comes every 800 ms. `k` is the key that may be skewed, an `id` comes three times, and a `v` once.
CREATE TABLE events (
  k BIGINT, id BIGINT, v BIGINT, t BIGINT, near BIGINT, far BIGINT,
  ts AS TO_TIMESTAMP_LTZ(t, 3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv');

-- Each pair of neighbours has changed places.
CREATE TABLE swapped (
  k BIGINT, id BIGINT, v BIGINT, t BIGINT, near BIGINT, far BIGINT,
  ts AS TO_TIMESTAMP_LTZ(near, 3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '10' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv');

-- In no order, so nothing is freed before the end.
CREATE TABLE shuffled (
  k BIGINT, id BIGINT, v BIGINT, t BIGINT, near BIGINT, far BIGINT,
  ts AS TO_TIMESTAMP_LTZ(far, 3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '99' DAY
) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv');

-- A row for each value of `k`.
CREATE TABLE names (k BIGINT, name BIGINT) WITH ('connector' = 'filesystem', 'path' = 'names.csv', 'format' = 'csv');

-- An updating table.
CREATE VIEW totals AS SELECT id, MIN(k) AS k, SUM(v) AS total FROM events GROUP BY id;

CREATE VIEW latest AS
SELECT k, v, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS n FROM shuffled) WHERE n = 1;
