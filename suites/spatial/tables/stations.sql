-- Eight invented ground stations on a spherical Earth.
CREATE TABLE stations AS
SELECT station_id, name, latitude::float8, longitude::float8, min_elevation::float8,
       ST_SetSRID(ST_MakePoint(6371000 * cosd(latitude) * cosd(longitude), 6371000 * cosd(latitude) * sind(longitude),
                               6371000 * sind(latitude)), 4978)::geometry(PointZ, 4978) AS geom
FROM (VALUES (1, 'arctic', 78, 15, 5), (2, 'north', 55, -105, 5), (3, 'inland', 40, 90, 10), (4, 'coast', 28, -15, 10),
             (5, 'equator', 1, 40, 5), (6, 'island', -17, -150, 10), (7, 'south', -35, 149, 5), (8, 'antarctic', -72, 2, 5))
     AS site (station_id, name, latitude, longitude, min_elevation);
ALTER TABLE stations ADD PRIMARY KEY (station_id);
ANALYZE stations;
