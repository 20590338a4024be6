-- Each object's mean distance from the centre, from float columns.
--
-- @uses tracks
SELECT object, avg(sqrt(x * x + y * y + z * z)) AS radius FROM tracks GROUP BY object;
