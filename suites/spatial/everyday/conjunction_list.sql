-- Close approaches of the first objects to any other.
SELECT a.time, a.object_id AS primary_id, b.object_id AS secondary_id, ST_3DDistance(a.geom, b.geom) AS metres
FROM positions a JOIN positions b ON b.time = a.time AND b.object_id > a.object_id
WHERE a.object_id <= 3 AND ST_3DDWithin(a.geom, b.geom, 500000);
