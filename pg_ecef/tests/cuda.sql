-- The CUDA driver, on a stand-in for libcuda that has OpenCL do the work. NVRTC is the real one.
SET timescaledb.gpu_min_batch_rows = 1;
SELECT coalesce(name = 'Stand-in GPU', false) AS have_stand_in FROM pg_ecef_device \gset
\if :have_stand_in
\else
\echo SKIPPED: this needs NVRTC, an OpenCL driver for CPUs, and the stand-in for libcuda
\quit
\endif

CREATE TABLE fixes AS SELECT * FROM orbits(100, 30);
INSERT INTO fixes VALUES ('2024-02-28 15:00Z', 101, 'low', NULL);
VACUUM ANALYZE fixes;
SELECT expect_rows(shape, 'gpu') FROM shapes('fixes') shape;
SELECT expect('pairs are counted in tiles', node ? 'Counted Pairs')
FROM expect_rows('SELECT a.at, floor(ST_3DDistance(a.geom, b.geom) / 1e7), count(*)
                  FROM fixes a JOIN fixes b ON a.at = b.at AND a.id < b.id GROUP BY 1, 2', 'gpu') node;

\set broken :home '/broken.cl'
COPY (SELECT 'this is not a kernel') TO :'broken';
SET pg_ecef.kernel_file = :'broken';
SELECT expect(format('NVRTC names the mistake in %s', node), node ->> 'Fallback Reason' LIKE 'NVRTC error%pg_ecef.cl(1)%')
FROM expect_rows('SELECT max(ST_X(geom)) FROM fixes', 'cpu') node;
