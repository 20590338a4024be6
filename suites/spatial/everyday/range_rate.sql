-- The fastest change in each object's range from a point.
SELECT object_id, max(abs(rate)) AS metres_per_second
FROM (SELECT object_id,
             (ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978))
              - lag(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(:track_x, :track_y, :track_z), 4978))) OVER w)
             / extract(epoch FROM time - lag(time) OVER w) AS rate
      FROM positions WINDOW w AS (PARTITION BY object_id ORDER BY time)) steps
GROUP BY object_id;
