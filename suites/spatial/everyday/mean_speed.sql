-- The mean speed of each class over the ground.
SELECT orbit, avg(speed) AS mean, max(speed) AS highest
FROM (SELECT object_id, orbit, time,
             ST_3DDistance(geom, lag(geom) OVER w) / extract(epoch FROM time - lag(time) OVER w) AS speed
      FROM positions WINDOW w AS (PARTITION BY object_id ORDER BY time)) steps
GROUP BY orbit;
