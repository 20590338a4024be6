-- Time spent in bands of latitude.
SELECT floor(degrees(asin(ST_Z(geom) / ST_3DDistance(geom, ST_SetSRID(ST_MakePoint(0, 0, 0), 4978)))) / 10) * 10 AS band, count(*)
FROM positions WHERE orbit = 'LEO' GROUP BY band;
