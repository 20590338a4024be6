-- Each case gives about as many rows as it reads. SPAN grows with the input.

-- case aggregate
SELECT k, COUNT(*), SUM(v), MAX(v), COUNT(DISTINCT id) FROM events GROUP BY k;

-- case aggregate-of-updates
SELECT k, MIN(total), MAX(total), COUNT(DISTINCT total) FROM totals GROUP BY k;

-- case join-of-updates
SELECT id, total, name FROM totals JOIN names ON totals.k = names.k;

-- case outer-join-of-updates
SELECT id, total, name FROM names FULL JOIN totals ON totals.k = names.k;

-- case join-with-an-updating-side
SELECT e.v, m.top FROM events e JOIN (SELECT k, MAX(v) AS top FROM events GROUP BY k) m ON e.k = m.k AND e.v = m.top;

-- case exists
SELECT v FROM events a WHERE EXISTS (SELECT 1 FROM events b WHERE a.k = b.k AND b.v > 5);

-- case not-in
SELECT v FROM events WHERE k NOT IN (SELECT k FROM totals WHERE total > 5);

-- case interval-join
SELECT a.v, b.v AS w FROM events a JOIN swapped b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND;

-- case interval-join-shuffled
SELECT a.v, b.v AS w FROM shuffled a LEFT JOIN shuffled b ON a.k = b.k AND b.ts BETWEEN a.ts + INTERVAL '1' SECOND AND a.ts + INTERVAL '5' SECOND;

-- case temporal-join
SELECT a.v, b.v AS w FROM shuffled a JOIN latest FOR SYSTEM_TIME AS OF a.ts b ON a.k = b.k;

-- case lookup-join
SELECT v, name FROM events JOIN names FOR SYSTEM_TIME AS OF events.pt n ON events.k = n.k;

-- case lookup-in-updates
SELECT v, total FROM events JOIN totals FOR SYSTEM_TIME AS OF events.pt u ON events.v = u.k;

-- case top-n
SELECT k, v, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY far) AS n FROM events) WHERE n <= 5;

-- case top-n-of-updates
SELECT k, id, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY total DESC) AS n FROM totals) WHERE n <= 5;

-- case top-n-of-ties
SELECT k, v FROM (SELECT *, RANK() OVER (PARTITION BY k ORDER BY MOD(v, 2)) AS n FROM events) WHERE n <= 1;

-- case top-n-large
SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY far) AS n FROM events) WHERE n <= 1000000;

-- case top-n-large-of-updates
SELECT k, id FROM (SELECT *, RANK() OVER (PARTITION BY k ORDER BY total DESC) AS n FROM totals) WHERE n <= SPAN;

-- case deduplicate
SELECT k, v FROM latest;

-- case tumble
SELECT k, COUNT(DISTINCT v) FROM TABLE(TUMBLE(TABLE shuffled, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY k, window_start, window_end;

-- case hop
SELECT window_end, SUM(w), MAX(w) FROM (
  SELECT window_start, window_end, v * v + POWER(id, 2) AS w FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL 'SPAN' SECOND(9)))
) WHERE w > 3 GROUP BY window_start, window_end;

-- case cumulate
SELECT window_end, COUNT(DISTINCT v) FROM TABLE(CUMULATE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL 'SPAN' SECOND(9))) GROUP BY window_start, window_end;

-- case sessions-that-merge
SELECT k, COUNT(DISTINCT v) FROM TABLE(SESSION(TABLE swapped PARTITION BY k, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY k, window_start, window_end;

-- case sessions-shuffled
SELECT k, COUNT(DISTINCT v) FROM TABLE(SESSION(TABLE shuffled PARTITION BY k, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY k, window_start, window_end;

-- case over-rows
SELECT v, MAX(far) OVER (PARTITION BY k ORDER BY ts ROWS BETWEEN SPAN PRECEDING AND CURRENT ROW) FROM shuffled;

-- case over-range
SELECT v, COUNT(DISTINCT id) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN INTERVAL 'SPAN' SECOND(9) PRECEDING AND CURRENT ROW) FROM events;

-- case over-of-updates
SELECT id, LAG(total) OVER (PARTITION BY k ORDER BY id) FROM totals;

-- case match
SELECT * FROM shuffled MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY ts MEASURES FIRST(A.v) AS low, B.v AS high AFTER MATCH SKIP PAST LAST ROW
  PATTERN (A+ B) DEFINE A AS MOD(A.v, 10) <> 0, B AS MOD(B.v, 10) = 0
);

-- case keyed-sink
CREATE TABLE result_rows (k BIGINT, total BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'print');
INSERT INTO result_rows SELECT k, total FROM totals;
