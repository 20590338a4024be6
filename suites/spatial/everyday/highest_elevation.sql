-- Each object's highest elevation over one station.
--
-- @uses stations
SELECT p.object_id,
       max(degrees(asin((ST_X(s.geom) * (ST_X(p.geom) - ST_X(s.geom)) + ST_Y(s.geom) * (ST_Y(p.geom) - ST_Y(s.geom))
                     + ST_Z(s.geom) * (ST_Z(p.geom) - ST_Z(s.geom))) / (6371000 * ST_3DDistance(p.geom, s.geom))))) AS elevation
FROM positions p, stations s WHERE s.name = 'north' GROUP BY p.object_id;
