-- 1,400 random queries give the same rows, or fail alike, on PostgreSQL's plan and on each of ours.
-- conf: max_parallel_workers_per_gather = 0
SET client_min_messages = error;
\set count 1400
\ir support/random_queries.sql

CREATE TABLE outcomes (system text, n int, result jsonb, path text);

CREATE PROCEDURE run_all(system text) LANGUAGE sql BEGIN ATOMIC
    INSERT INTO outcomes
    SELECT system, n, result, CASE WHEN system <> 'stock' AND NOT result ? 'error'
        THEN node_of(statement, 'EcefAggregate,' || :'rows') ->> 'Path' END
    FROM queries, outcome(statement) result;
END;

CREATE PROCEDURE compare(checked text, wanted_path text, at_least int) LANGUAGE sql BEGIN ATOMIC
    SELECT expect(format('on %s, %s gives %s, not %s', checked, query, left(stock.result::text, 200), left(ours.result::text, 200)),
                  agree(stock.result, ours.result, may_spare))
    FROM queries JOIN outcomes stock USING (n) JOIN outcomes ours USING (n)
    WHERE stock.system = 'stock' AND ours.system = checked;

    SELECT expect(format('%s queries ran on %s', count(*), wanted_path), count(*) >= at_least)
    FROM outcomes WHERE system = checked AND path = wanted_path;
END;

SET pg_ecef.enable = off;
CALL run_all('stock');
RESET pg_ecef.enable;
SELECT expect('some queries fail, and most have rows',
              count(*) FILTER (WHERE result ? 'error') BETWEEN 20 AND 320
              AND count(*) FILTER (WHERE jsonb_typeof(result -> 0) = 'object') > 600)
FROM outcomes;

CALL run_all('cpu');
CALL compare('cpu', 'cpu', 900);

SET pg_ecef.device = 'any';
SET timescaledb.gpu_min_batch_rows = 1;
SELECT problem IS NULL AS have_device, CASE WHEN is_gpu THEN 'gpu' ELSE 'opencl-cpu' END AS device_path
FROM pg_ecef_device \gset
\if :have_device
CALL run_all('device');
CALL compare('device', :'device_path', 500);
\else
\echo SKIPPED: the CPU path agrees, but there is no OpenCL device
\endif

\o
SELECT system, path, count(*), count(*) FILTER (WHERE result ? 'error') AS errors FROM outcomes GROUP BY 1, 2 ORDER BY 1, 2;
