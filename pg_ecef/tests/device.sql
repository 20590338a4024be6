-- The device path: when it runs, what it holds, and how it falls back.
SET pg_ecef.device = 'any';
SET timescaledb.gpu_min_batch_rows = 1000;
SELECT problem IS NULL AS have_device, coalesce(is_gpu, false) AS is_gpu,
       CASE WHEN is_gpu THEN 'gpu' ELSE 'opencl-cpu' END AS path
FROM pg_ecef_device \gset

CREATE TABLE fixes AS SELECT * FROM orbits(150, 200);
VACUUM ANALYZE fixes;
\set query 'SELECT class, count(*), min(ST_3DDistance(geom, ST_PointZ(1, 2, 3, 4978))) FROM fixes GROUP BY 1'

CREATE FUNCTION expect_cpu(query text, reason text) RETURNS void LANGUAGE sql
RETURN (SELECT expect(format('the reason in %s is like %s', node, reason), node ->> 'Fallback Reason' LIKE reason)
        FROM expect_rows(query, 'cpu') node);

\if :have_device
\else
SELECT expect_cpu(:'query', problem) FROM pg_ecef_device;
\echo SKIPPED: there is no OpenCL device
\quit
\endif

SELECT expect('the device reports', (node -> 'Peak Device Bytes')::int > 0 AND node ? 'Device' AND node ? 'Transfer Time')
FROM shapes('fixes') shape, expect_rows(shape, :'path') node;
SELECT expect('cached columns stay on the device', count(*) = 4 AND bool_and(device_bytes = bytes)) FROM pg_ecef_cache;

SELECT expect_rows(query, CASE WHEN query ~ 'LIKE|LIMIT' THEN 'cpu' ELSE :'path' END, :'rows') FROM selections('fixes') query;
SELECT expect_rows(replace(query, '8e6', '1e6'), :'path', 'EcefJoin') FROM selections('fixes') query WHERE query ~ 'LIMIT';

-- More groups than the device's first table has room for, and a key that is its mark of an empty slot.
SELECT expect_rows('SELECT max(n), count(*) FROM (SELECT count(ST_X(geom)) AS n FROM fixes GROUP BY id, at) s', :'path'),
       expect_rows(format('SELECT id + %s AS k, max(ST_X(geom)) FROM fixes GROUP BY 1', -9223372036854775807 + 24290), :'path');

CREATE TABLE cancelling AS
SELECT ST_PointZ((ARRAY[1e16, 1, -1e16])[n / 3000 + 1], 0, 0) AS geom FROM generate_series(0, 8999) n;
SELECT expect('sums are compensated', outcome(q) = '3000' AND node_of(q) ->> 'Path' = :'path')
FROM format('SELECT to_jsonb(sum(ST_X(geom))) FROM cancelling') q;

SET timescaledb.gpu_min_batch_rows = 30000;
SELECT expect_rows(:'query', :'path');
SET timescaledb.gpu_min_batch_rows = 30001;
SELECT expect_cpu(:'query', 'no batch has%');
SET timescaledb.gpu_min_batch_rows = 1000;
-- Angles decide and are summed on the device. One that lies at an edge, as 45 degrees does here, goes to the host.
CREATE TABLE diagonal AS SELECT geom FROM fixes UNION ALL SELECT ST_PointZ(n, n, n, 4978) FROM generate_series(1, 50) n;
ANALYZE diagonal;
SELECT expect('the edges are deferred', (node -> 'Deferred Rows')::int BETWEEN 50 AND 60)
FROM expect_rows($$SELECT floor(degrees(atan2(ST_Y(geom), ST_X(geom))) / 15), count(*) FILTER (WHERE cos(ST_Z(geom)) ^ 2 > 0.3),
                          avg(asin(ST_Z(geom) / sqrt(ST_X(geom) ^ 2 + ST_Y(geom) ^ 2 + ST_Z(geom) ^ 2))) * 1e7 AS sum1
                   FROM diagonal GROUP BY 1$$, :'path') node;
SELECT expect_cpu('SELECT max(ST_X(geom) ^ 2) FROM fixes', '%round differently'),
       expect_cpu('SELECT sin(ST_X(geom)), count(*) FROM fixes GROUP BY 1', '%round differently');
\if :is_gpu
\else
RESET pg_ecef.device;
SELECT expect_cpu(:'query', 'there is no GPU%');
SET pg_ecef.device = 'any';
\endif

-- Neither a timeout nor a cancel leaves anything in either memory.
CREATE TABLE many AS SELECT at, geom FROM fixes, generate_series(1, 12);
VACUUM ANALYZE many;
SELECT endless('many', 'fixes') \gset
SET statement_timeout = '300ms';
SELECT expect_cancel(:'endless');
RESET statement_timeout;
CALL connect_other();
SELECT dblink_exec('other', $$SET pg_ecef.device = 'any'; SET timescaledb.gpu_min_batch_rows = 1$$);
SELECT dblink_send_query('other', :'endless');
SELECT expect_soon($$EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'Extension' AND backend_type = 'client backend')$$);
SELECT expect_cpu(:'query', 'the device is busy with another session%');
SELECT dblink_cancel_query('other');
SELECT expect_error($$SELECT FROM dblink_get_result('other') t(d float8)$$, 'canceling statement due to user request');
SELECT pg_ecef_cache_reset();
SELECT expect_soon('pg_ecef_cache_bytes() = 0 AND (SELECT bytes = 0 FROM pg_ecef_device)');

-- Kernels that do not build, or that round otherwise, leave the answer right, and the device works again afterwards.
\set broken :home '/broken.cl'
COPY (SELECT 'this is not OpenCL') TO :'broken';
SET pg_ecef.kernel_file = :'broken';
SELECT expect_cpu(:'query', '%while building the kernels%');
SELECT lo_from_bytea(0, convert_to(replace(pg_read_file(:'kernels'), 'task->probe * task->probe - task->probe_squared',
                                           'fma(task->probe, task->probe, -task->probe_squared)'), 'UTF8')) AS fusing \gset
SELECT lo_export(:fusing, :'broken');
SELECT expect_cpu(:'query', '%fuses products with sums%');

-- A driver that crashes takes no session with it.
RESET pg_ecef.kernel_file;
SELECT expect_rows(:'query', :'path');
SELECT 'kill -KILL ' || substring(pg_read_file(:'home' || '/log') FROM '.*driver is process ([0-9]+)') AS crash \gset
COPY (SELECT WHERE false) TO PROGRAM :'crash';
SELECT expect(format('the crash is the reason in %s', node), node ->> 'Fallback Reason' LIKE 'the device''s driver crashed%') FROM node_of(:'query') node;
SELECT expect_rows(:'query', :'path');

SET pg_ecef.kernel_file = 'missing.cl';
SELECT expect_cpu(:'query', '%cannot be read');
RESET pg_ecef.kernel_file;
SELECT expect_rows(:'query', :'path');
