-- Random queries agree with PostgreSQL's plan in their own snapshot, with parallel workers, while another client
-- writes and compresses and autovacuum runs. There are 20,000 with LONG=1.
-- conf: autovacuum = on
-- conf: autovacuum_naptime = 1s
-- conf: autovacuum_vacuum_threshold = 5
-- conf: autovacuum_vacuum_scale_factor = 0
-- conf: parallel_setup_cost = 0
-- conf: max_parallel_workers_per_gather = 1
-- conf: pg_ecef.cache_size = 4MB
SET client_min_messages = error;
SELECT CASE WHEN :long = 1 THEN 20000 ELSE 200 END AS count,
       current_setting('timescaledb.license', true) IS NOT DISTINCT FROM 'timescale' AS can_compress \gset
\ir support/random_queries.sql

\if :can_compress
ALTER TABLE clean SET (timescaledb.compress, timescaledb.compress_segmentby = 'object_id');
ALTER TABLE gaps SET (timescaledb.compress, timescaledb.compress_segmentby = '');
SELECT compress_chunk(chunk) FROM unnest('{clean,gaps}'::regclass[]) name, show_chunks(name) chunk;
\endif

CREATE TABLE writes (done int);
INSERT INTO writes VALUES (0);
CREATE TABLE stop ();
CREATE PROCEDURE keep_writing(compresses boolean) LANGUAGE plpgsql AS $$
DECLARE
    target layouts;
BEGIN
    WHILE NOT EXISTS (TABLE stop) LOOP
        SELECT * INTO target FROM layouts WHERE name <> 'nothing' ORDER BY random() LIMIT 1;
        EXECUTE with_columns(format(pick(
            'UPDATE %1$I a SET %2$I = ST_Translate(@g, 1000, 0, 0) WHERE @n = %3$s AND random() < 0.3',
            'WITH moved AS (DELETE FROM %1$I a WHERE @n = %3$s RETURNING *) INSERT INTO %1$I TABLE moved'),
            target.name, target.columns[4], 2 + floor(random() * 7)), 'a', target.columns);
        IF random() < 0.2 THEN
            ROLLBACK;
        END IF;
        IF compresses AND random() < 0.05 THEN
            COMMIT;
            PERFORM pg_advisory_xact_lock(1);
            PERFORM compress_chunk(chunk) FROM show_chunks('clean') chunk;
        END IF;
        UPDATE writes SET done = done + 1;
        COMMIT;
        PERFORM pg_sleep(0.01);
    END LOOP;
END $$;
CALL connect_other();
SELECT dblink_exec('other', 'SET client_min_messages = error; SET max_parallel_workers_per_gather = 0'),
       dblink_send_query('other', format('CALL keep_writing(%L)', :'can_compress'));

-- PostgreSQL's plan runs without workers, which would only take longer. TimescaleDB plans by a chunk's latest state,
-- so its own plan loses rows in a snapshot that is older than a compression. The lock puts those between snapshots.
CREATE TABLE outcomes (n int, path text, agrees boolean, stock jsonb, ours jsonb);
CREATE FUNCTION serial_outcome(statement text) RETURNS jsonb LANGUAGE sql SET max_parallel_workers_per_gather = 0
RETURN stock_outcome(statement);
CREATE PROCEDURE run_some(first int) LANGUAGE sql BEGIN ATOMIC
    INSERT INTO outcomes
    SELECT n, CASE WHEN n % 10 = 1 AND NOT ours ? 'error' THEN node_of(statement, 'EcefAggregate,' || :'rows') ->> 'Path' END,
           agree(stock, ours, true), stock, ours
    FROM queries, serial_outcome(statement) stock, outcome(statement) ours WHERE n BETWEEN first AND first + 4;
END;
CREATE INDEX ON queries (n);
SELECT 'SELECT pg_advisory_lock(1)', 'BEGIN ISOLATION LEVEL REPEATABLE READ', format('CALL run_some(%s)', first), 'COMMIT',
       'SELECT pg_advisory_unlock(1)'
FROM generate_series(1, :count, 5) first \gexec

INSERT INTO stop DEFAULT VALUES;
SELECT FROM dblink_get_result('other') t(status text);
SELECT expect(format('%s gives %s, not %s', query, stock, ours), agrees) FROM outcomes JOIN queries USING (n);
SELECT expect('the other client wrote', done > 20) FROM writes;
SELECT expect('most ran on the steps', count(*) FILTER (WHERE path = 'cpu') > :count / 20) FROM outcomes;

\o
SELECT count(*) AS queries, max(done) AS writes FROM outcomes, writes;
