-- The height of each object at its latest time, by a join.
SELECT p.object_id, ST_3DDistance(p.geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978)) - 6371000 AS altitude
FROM positions p
JOIN (SELECT object_id, max(time) AS time FROM positions GROUP BY object_id) latest USING (object_id, time);
