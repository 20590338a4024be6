-- How far north and south a few objects go.
SELECT object_id, min(ST_Z(geom)) AS south, max(ST_Z(geom)) AS north
FROM positions WHERE object_id IN (1, 2, 3, 5, 8, 13, :id_20) GROUP BY object_id;
