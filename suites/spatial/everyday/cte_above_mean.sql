-- Objects that fly higher than the mean of their class.
WITH heights AS (SELECT object_id, orbit, avg(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) AS radius
                 FROM positions GROUP BY object_id, orbit)
SELECT object_id, radius FROM heights h WHERE radius > (SELECT avg(radius) FROM heights WHERE orbit = h.orbit);
