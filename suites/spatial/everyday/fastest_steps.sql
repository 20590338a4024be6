-- The ten fastest steps, where a bad fix would show.
SELECT object_id, time, speed
FROM (SELECT object_id, orbit, time,
             ST_3DDistance(geom, lag(geom) OVER w) / extract(epoch FROM time - lag(time) OVER w) AS speed
      FROM positions WINDOW w AS (PARTITION BY object_id ORDER BY time)) steps
WHERE speed IS NOT NULL ORDER BY speed DESC, object_id, time LIMIT 10;
