-- Height, latitude and longitude over a spherical Earth, as a team would keep them in a view.
CREATE VIEW altitudes AS
SELECT time, object_id, orbit,
       (ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978)) - 6371000) / 1000 AS altitude_km,
       degrees(atan2(ST_Z(geom), sqrt(ST_X(geom) ^ 2 + ST_Y(geom) ^ 2))) AS latitude,
       degrees(atan2(ST_Y(geom), ST_X(geom))) AS longitude
FROM positions;
