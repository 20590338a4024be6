-- A running mean of one object's height.
SELECT time, avg(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) OVER (ORDER BY time ROWS 9 PRECEDING) AS radius
FROM positions WHERE object_id = :id_20;
