-- The mean height of each class by the hour of the day, through a view.
--
-- @uses altitudes
SELECT orbit, extract(hour FROM time) AS hour, avg(altitude_km) AS altitude_km FROM altitudes GROUP BY orbit, hour;
