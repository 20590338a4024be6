-- Each object's lowest and highest point.
SELECT object_id, min(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) - 6371000 AS perigee,
       max(ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978))) - 6371000 AS apogee
FROM positions GROUP BY object_id;
