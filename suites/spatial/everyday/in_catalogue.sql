-- The heights of the active payloads.
--
-- @uses catalogue
SELECT orbit, count(*), avg(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) - 6371000 AS altitude
FROM positions WHERE object_id IN (SELECT object_id FROM catalogue WHERE active AND kind = 'payload')
GROUP BY orbit;
