-- Objects above the mask of two stations, by hour.
--
-- @uses stations
SELECT s.name, date_trunc('hour', p.time) AS hour, count(DISTINCT p.object_id) AS objects
FROM positions p, stations s
WHERE s.station_id <= 2 AND p.orbit = 'LEO'
  AND degrees(asin((ST_X(s.geom) * (ST_X(p.geom) - ST_X(s.geom)) + ST_Y(s.geom) * (ST_Y(p.geom) - ST_Y(s.geom))
                     + ST_Z(s.geom) * (ST_Z(p.geom) - ST_Z(s.geom))) / (6371000 * ST_3DDistance(p.geom, s.geom)))) > s.min_elevation
GROUP BY s.name, hour;
