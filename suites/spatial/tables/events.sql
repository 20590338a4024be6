-- 200 invented observations and burns, spread over the data's time and objects.
CREATE TABLE events AS
SELECT n AS event_id, ids[n * 37 % cardinality(ids) + 1] AS object_id, first + (last - first) * ((n - 0.37) / 200) AS at,
       CASE WHEN n % 4 = 0 THEN 'burn' ELSE 'observation' END AS kind
FROM (SELECT min(time) AS first, max(time) AS last, array_agg(DISTINCT object_id) AS ids FROM positions) data,
     generate_series(1, 200) n;
ALTER TABLE events ADD PRIMARY KEY (event_id);
ANALYZE events;
