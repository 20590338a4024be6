-- Privileges and row-level security hold while the cache has every row.
CREATE TABLE fixes AS SELECT * FROM orbits(30, 60);
VACUUM ANALYZE fixes;
SELECT expect_rows(shape) FROM shapes('fixes') shape;
CREATE ROLE visitor;

SET ROLE visitor;
SELECT expect_error(shape, 'permission denied for table fixes') FROM shapes('fixes') shape;
SELECT expect('the view hides the table', NOT EXISTS (TABLE pg_ecef_cache)),
       expect_error($$SELECT pg_ecef_cache_reset('fixes')$$, 'must be owner%'),
       expect_error('SELECT pg_ecef_cache_reset()', 'permission denied%'),
       expect_error($$SET pg_ecef.kernel_file = 'other.cl'$$, 'permission denied%');
RESET ROLE;

GRANT SELECT (geom) ON fixes TO visitor;
SET ROLE visitor;
SELECT expect('a granted column comes from the cache', node -> 'Cache Hits' = '1')
FROM expect_rows('SELECT max(ST_X(geom)) FROM fixes') node;
SELECT expect_error('SELECT max(ST_X(geom)) FROM fixes WHERE id > 3', 'permission denied%');
RESET ROLE;

-- The steps call no function, but need the right to.
REVOKE EXECUTE ON FUNCTION ST_X(geometry) FROM PUBLIC;
SET ROLE visitor;
SELECT expect_error('SELECT max(ST_X(geom)) FROM fixes', 'permission denied for function st_x'),
       expect_error('SELECT geom FROM fixes WHERE ST_X(geom) > 0', 'permission denied for function st_x');
RESET ROLE;
GRANT EXECUTE ON FUNCTION ST_X(geometry) TO PUBLIC;

-- The plan is made for the owner first, who sees every row.
GRANT SELECT ON fixes TO visitor;
CREATE POLICY few ON fixes TO visitor USING (id <= 3);
ALTER TABLE fixes ENABLE ROW LEVEL SECURITY;
PREPARE counted AS SELECT to_jsonb(count(ST_X(geom))) FROM fixes;
SELECT expect('the owner sees all', outcome('EXECUTE counted') = '1800' AND node_of('EXECUTE counted') ->> 'Path' = 'cpu');
SET ROLE visitor;
SELECT expect('the policy holds', outcome('EXECUTE counted') = '180');
SELECT expect_rows(shape, NULL) FROM shapes('fixes') shape;
SELECT expect_rows('SELECT id FROM fixes WHERE ST_3DDWithin(geom, geom, 1)', NULL, 'EcefScan');
RESET ROLE;

CREATE VIEW some_fixes WITH (security_barrier) AS SELECT * FROM fixes WHERE id <> 5;
SELECT expect_rows('SELECT count(*) FROM some_fixes WHERE ST_X(geom) / (id - 5) > 0', NULL);
