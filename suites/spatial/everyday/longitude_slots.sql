-- The longitudes that geostationary objects keep to.
SELECT object_id, min(degrees(atan2(ST_Y(geom), ST_X(geom)))) AS west, max(degrees(atan2(ST_Y(geom), ST_X(geom)))) AS east
FROM positions WHERE orbit = 'GEO' GROUP BY object_id;
