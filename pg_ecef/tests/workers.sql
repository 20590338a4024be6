-- Parallel workers: those that a node starts, and nodes below PostgreSQL's own.
-- conf: parallel_setup_cost = 0
-- conf: min_parallel_table_scan_size = 0
-- conf: max_parallel_workers_per_gather = 2
CREATE TABLE fixes (at timestamptz, id int, class text, geom geometry(PointZ, 4978));
SELECT format('CREATE TABLE part%s () INHERITS (fixes)', n),
       format('INSERT INTO part%s SELECT * FROM orbits(60, 160) WHERE id %% 8 = %s ORDER BY class, at', n, n)
FROM generate_series(0, 7) n \gexec
CREATE TABLE stations AS SELECT id, 'station ' || id AS name, geom::geometry(PointZ, 4978) FROM orbits(4, 1);
VACUUM ANALYZE;

CREATE FUNCTION launched(node jsonb) RETURNS int LANGUAGE sql RETURN jsonb_path_query_first(node, '$.Plans[*]."Workers Launched"')::int;

CREATE PROCEDURE check_all() LANGUAGE sql BEGIN ATOMIC
    SELECT expect(format('%s has workers and all rows in %s', query, node), launched(node) = 2 AND (node -> 'Rows Processed')::int >= 9600)
    FROM (SELECT shape, 'EcefAggregate' FROM shapes('fixes') shape UNION ALL SELECT rows, :'rows' FROM selections('fixes') rows UNION ALL VALUES
          ('SELECT s.name, upper(f.class), count(DISTINCT f.at), stddev(ST_X(f.geom)) AS sum1 FROM fixes f
            JOIN stations s ON ST_3DDWithin(f.geom, s.geom, 9e6) JOIN (VALUES (1), (2), (3)) v(n) ON n = f.id % 4 GROUP BY 1, 2', 'EcefAggregate'),
          ('SELECT count(*) FROM fixes WHERE ST_3DDWithin(geom, (SELECT geom FROM stations ORDER BY id LIMIT 1), 9e6)', 'EcefAggregate'),
          ('SELECT id, at FROM fixes ORDER BY ST_X(geom), id, at LIMIT 9', 'EcefScan')) queries(query, name),
         expect_rows(query, 'cpu', name) node;
END;

CALL check_all();

-- With the leader waiting, the workers have all but the first segment.
SET parallel_leader_participation = off;
CALL check_all();

-- They do not cache the default of a column that may yet be rolled back.
SELECT 'BEGIN', format('ALTER TABLE fixes ADD extra int DEFAULT %s', n), $$SELECT expect_rows('SELECT sum(extra), max(ST_X(geom)) FROM fixes')$$, 'ROLLBACK'
FROM generate_series(1, 2) n \gexec

-- A worker's problem hands the query back, and a row that no plan spares raises its error.
UPDATE ONLY part7 SET id = 0 WHERE at = '2024-02-28 13:00Z';
SELECT expect_error('SELECT max(ST_X(geom) / id) FROM fixes', 'division by zero'),
       expect_error('SELECT at FROM fixes WHERE ST_3DDWithin(geom, geom, 100 / id)', 'division by zero');
SET pg_ecef.work_mem = '128kB';
SELECT expect('the reason is given', node ->> 'Fallback Reason' LIKE '%pg_ecef.work_mem')
FROM expect_rows('SELECT at, id, max(ST_X(geom)) FROM fixes GROUP BY 1, 2', 'stock') node;
RESET pg_ecef.work_mem;
RESET parallel_leader_participation;

-- None can be had.
SET max_parallel_workers = 0;
SELECT expect('the leader does it all', launched(node) = 0) FROM shapes('fixes') shape, expect_rows(shape) node;
RESET max_parallel_workers;

-- A select list that takes long runs in PostgreSQL's workers, each above a share of the scan.
SET parallel_tuple_cost = 0;
SELECT expect(format('the scan is parallel in %s', node), node -> 'Parallel Aware' = 'true' AND (node -> 'Rows Processed')::int = 9600)
FROM expect_rows('SELECT max(ST_AsText(ST_Transform(geom, 4979))) FROM fixes WHERE ST_3DDistance(geom, ST_PointZ(7e6, 0, 0, 4978)) < 2e7',
                 'cpu', 'EcefScan') node;

-- A node without workers of its own may run within one.
SET parallel_setup_cost = 1e6;
SELECT set_config(name, 'on', false) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT expect_answer(query) FROM (SELECT shapes('fixes') UNION ALL SELECT selections('fixes')) queries(query);
