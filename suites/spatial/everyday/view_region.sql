-- Objects over a region, through a view.
--
-- @uses altitudes
SELECT object_id, count(*), min(altitude_km) AS lowest FROM altitudes
WHERE latitude BETWEEN 35 AND 60 AND longitude BETWEEN -10 AND 30 AND altitude_km < 2000 GROUP BY object_id;
