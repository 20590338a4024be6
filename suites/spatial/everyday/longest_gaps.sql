-- The longest gap in each track.
SELECT object_id, max(gap) AS gap
FROM (SELECT object_id, time - lag(time) OVER (PARTITION BY object_id ORDER BY time) AS gap FROM positions) steps
GROUP BY object_id;
