-- Awkward values: PostGIS's and PostgreSQL's own answers and errors, and sums that stay exact.
SET client_min_messages = error;
CREATE TABLE fixes AS SELECT * FROM orbits(40, 50);

CREATE FUNCTION expect_same_error(query text, pattern text) RETURNS void LANGUAGE sql BEGIN ATOMIC
    SELECT expect(format('%s raises "%s", not %s', query, pattern, ours), ours = stock AND ours ->> 'error' LIKE pattern)
    FROM outcome(collecting(query)) ours, stock_outcome(collecting(query)) stock;
END;

INSERT INTO fixes SELECT '2024-02-28 12:00Z', -n, NULL, shape::geometry FROM unnest(ARRAY[
    NULL, 'SRID=4978;POINT Z EMPTY', 'SRID=4978;POINT(7e6 0)', 'SRID=4978;POINT(7e6 0 0 5)',
    'SRID=4978;POINT(NaN 0 0)', 'SRID=4978;POINT(1e200 0 0)',
    'SRID=4978;LINESTRING(0 0 0, 1e7 0 0)', 'SRID=4326;POINT(1 2 3)']) WITH ORDINALITY odd(shape, n);
ANALYZE fixes;

SELECT expect('only the odd rows are deferred', (node -> 'Deferred Rows')::int = 8)
FROM expect_rows($$SELECT class, count(*), count(geom) AS known, min(ST_3DDistance(geom, ST_PointZ(7e6, 1, 2, 4978))) FROM fixes
                   WHERE ST_SRID(geom) = 4978 OR geom IS NULL GROUP BY 1$$) node;
SELECT expect_rows('SELECT id, min(ST_X(geom)), max(ST_X(geom)), max(ST_Z(geom)) AS z FROM fixes WHERE id > -7 GROUP BY 1'),
       expect_rows('SELECT id < 0 AS odd, min(ST_X(geom)), max(ST_X(geom)), sum(ST_X(geom)) AS sum1 FROM fixes WHERE id > -6 GROUP BY 1');

SELECT expect_same_error(query, pattern) FROM (VALUES
    ('SELECT max(ST_X(geom)) FROM fixes', 'Argument to ST_X() must have type POINT'),
    ('SELECT count(*) FROM fixes WHERE ST_3DDWithin(geom, ST_PointZ(0, 0, 0, 4978), 1)', '%mixed SRID%'),
    ('SELECT count(*) FROM fixes WHERE id > 0 AND ST_3DDWithin(geom, ST_PointZ(0, 0, 0), 1)', '%mixed SRID%'),
    ('SELECT count(*) FROM fixes WHERE id > 0 AND ST_3DDWithin(geom, geom, -1)', 'Tolerance cannot be less%'),
    ('SELECT count(*) FROM fixes, ST_ECEF_To_ECI(geom, at) unused WHERE id = -8', '%has SRID 4326%'),
    ('SELECT max(ST_X(geom) / (id - 7)) FROM fixes WHERE id > 0', 'division by zero'),
    ('SELECT max(ST_X(geom)::int * 1000) FROM fixes WHERE id > 0', 'integer out of range'),
    ('SELECT max(sqrt(ST_X(geom))) FROM fixes WHERE id > 0', 'cannot take square root%'),
    ('SELECT avg(ST_X(geom)) FROM fixes WHERE id > 0 OR id = -6', '%overflow')) failing(query, pattern);

-- Each distance is its own limit, to the last bit, so all rows are within it and none is closer.
ALTER TABLE fixes ADD reach float8;
DELETE FROM fixes WHERE id < 0;
UPDATE fixes SET reach = ST_3DDistance(ST_ECEF_To_ECI(geom, at), ST_PointZ(1e6, 2e6, 3e6, 900001));
SELECT expect('points at the limit are within it', count(*) = 2000 AND count(*) FILTER (WHERE ST_3DDistance(eci, centre) < reach) = 0)
FROM fixes, ST_ECEF_To_ECI(geom, at) eci, ST_PointZ(1e6, 2e6, 3e6, 900001) centre WHERE ST_3DDWithin(eci, centre, reach);

-- The ones vanish beside 1e16 in a plain sum. The groups are one run, consecutive, and scattered.
CREATE TABLE cancelling AS
SELECT n, ST_PointZ((ARRAY[1e16, 1, -1e16])[n / 1000 + 1], 0, 0) AS geom FROM generate_series(0, 2999) n;
SELECT expect('sums by ' || key || ' are compensated',
              outcome(format('SELECT to_jsonb(sum(x)) FROM (SELECT sum(ST_X(geom)) x FROM cancelling GROUP BY %s) s', key)) = '1000')
FROM unnest(ARRAY['n / 3000', 'n % 500', 'n * n % 5']) key;

-- Rounding gives -0, which keeps its sign as a key, and shares a group with 0.
SELECT expect_rows(format('SELECT key::text, n, zeros FROM (SELECT %s AS key, count(*) AS n, count(DISTINCT ST_Z(geom) * 0) AS zeros
                           FROM fixes GROUP BY 1) groups', key))
FROM unnest(ARRAY['ceil(ST_X(geom) / 1e7)', '-0.0::float8 * abs(ST_X(geom))']) key;
SELECT expect_rows('SELECT round(ST_X(geom) / 1e7), count(*) FROM fixes GROUP BY 1');

-- A spread of centimetres at geostationary height, where the squares cancel in their first 18 digits.
CREATE TABLE tight AS SELECT ST_PointZ(42164000 + n % 2 / 32.0, 42164000.1, 0) AS geom FROM generate_series(1, 3000) n;
SELECT expect('spreads keep their digits', abs((outcome(q) ->> 0)::float8 * 64 - 1) < 1e-10 AND outcome(q) -> 1 = '0'
              AND node_of(q) ->> 'Path' = 'cpu')
FROM format('SELECT jsonb_build_array(stddev_pop(ST_X(geom)), variance(ST_Y(geom))) FROM tight') q;

-- Added columns, and values that are compressed in the tuple or stored outside it.
ALTER TABLE fixes ADD weight int2 DEFAULT 7;
INSERT INTO fixes (id, class, geom, weight) VALUES
    (1, repeat('long', 5000), ST_SetSRID(ST_Force3D(ST_Buffer(ST_Point(0, 0), 1e6, 2000)), 4978), NULL);
SELECT expect_rows('SELECT class, sum(weight), min(ST_3DDistance(geom, ST_PointZ(0, 0, 5, 4978))) FROM fixes GROUP BY 1');

CREATE TABLE flat AS SELECT ST_Point(n, n) AS geom FROM generate_series(1, 60000) n;
SELECT expect('a table without ordinary points is handed back', node ->> 'Fallback Reason' LIKE 'most rows%')
FROM expect_rows('SELECT max(ST_X(geom)) FROM flat', 'stock') node;
