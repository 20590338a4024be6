-- Crowding: at each instant, the distances of all pairs of objects, counted in shells that are `shell` metres thick.
--
-- @pairs
-- @param shell = 1000000
SELECT a.time,
       floor(ST_3DDistance(a.geom, b.geom) / :shell)::int AS shell,
       count(*) AS pairs
FROM positions a
JOIN positions b ON b.time = a.time AND b.object_id > a.object_id
GROUP BY 1, 2
ORDER BY 1, 2;
