-- Another extension has our setting's name, and is loaded after us. Then one has our function's name.
-- conf: shared_preload_libraries = 'pg_ecef,namesakes'
SELECT expect('the setting is the other''s', short_desc = 'The other extension''s.')
FROM pg_settings WHERE name = 'timescaledb.gpu_min_batch_rows';
SELECT expect('the log says so', pg_read_file(:'home' || '/log') LIKE '%another extension already defines%');

CREATE TABLE fixes AS SELECT * FROM orbits(10, 10);
SELECT expect('its value is followed', node ->> 'Fallback Reason' LIKE 'no batch has%')
FROM expect_rows('SELECT max(ST_X(geom)) FROM fixes') node;
SET timescaledb.gpu_min_batch_rows = 100;
SELECT expect('its new value is followed', coalesce(node ->> 'Fallback Reason', '') NOT LIKE 'no batch has%')
FROM node_of('SELECT max(ST_X(geom)) FROM fixes') node;

DROP EXTENSION pg_ecef;
CREATE FUNCTION ST_ECEF_To_ECI(geometry, timestamptz) RETURNS geometry LANGUAGE sql RETURN $1;
ALTER EXTENSION postgis ADD FUNCTION ST_ECEF_To_ECI;
SELECT expect_error('CREATE EXTENSION pg_ecef', 'extension "postgis" already has the function st_ecef_to_eci(%');

CREATE SCHEMA ours;
SET client_min_messages = error;
CREATE EXTENSION pg_ecef SCHEMA ours;
SELECT expect('both functions work', ST_SRID(ST_ECEF_To_ECI(geom, at)) = 4978 AND ST_SRID(ours.ST_ECEF_To_ECI(geom, at)) = 900001)
FROM fixes;
