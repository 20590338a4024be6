-- What every test starts with: the extensions, and ways to state what must hold.
\set QUIET on
\o /dev/null
SET client_min_messages = warning;
CREATE EXTENSION postgis;
CREATE EXTENSION pg_ecef;

CREATE FUNCTION expect(claim text, holds boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE 'not true: %', claim;
    END IF;
END $$;

CREATE FUNCTION expect_error(query text, pattern text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        EXECUTE query;
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        PERFORM expect(format('"%s" is like "%s"', SQLERRM, pattern), SQLERRM LIKE pattern);
        RETURN;
    END;
    RAISE 'no error from: %', query;
END $$;

SELECT EXISTS (SELECT FROM pg_settings WHERE name = 'shared_preload_libraries' AND setting LIKE '%timescaledb%')
       AS have_timescaledb \gset
\if :have_timescaledb
CREATE EXTENSION timescaledb;
\endif

-- A statement whose one value is all the rows of the query.
CREATE FUNCTION collecting(query text) RETURNS text LANGUAGE sql
RETURN format('SELECT coalesce(jsonb_agg(to_jsonb(q)), ''[]'') FROM (%s) q', query);

-- The statement's value, or {"error": message}.
CREATE FUNCTION outcome(statement text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    result jsonb;
BEGIN
    EXECUTE statement INTO result;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN jsonb_build_object('error', SQLERRM);
END $$;

CREATE FUNCTION stock_outcome(statement text) RETURNS jsonb LANGUAGE sql SET pg_ecef.enable = off
RETURN outcome(statement);

-- What EXPLAIN ANALYZE says of our highest node with one of these names, or NULL if the plan has none.
CREATE FUNCTION node_of(statement text, name text DEFAULT 'EcefAggregate') RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) ' || statement INTO plan;
    RETURN jsonb_path_query_first(plan, 'strict $.** ? (@."Custom Plan Provider" == $names[*])',
                                  jsonb_build_object('names', string_to_array(name, ',')), true);
END $$;

\set rows EcefScan,EcefJoin

-- Results match as multisets, and exactly but for the columns sum1 and sum2. Those hold sums of floats, which
-- depend on the order of rows, and may differ by 1e-10 of their value or of a coordinate's size.
CREATE FUNCTION same_rows(a jsonb, b jsonb) RETURNS boolean LANGUAGE sql BEGIN ATOMIC
    WITH x AS (SELECT r, row_number() OVER (ORDER BY r - '{sum1,sum2}'::text[], r) FROM jsonb_array_elements(a) r),
         y AS (SELECT r, row_number() OVER (ORDER BY r - '{sum1,sum2}'::text[], r) FROM jsonb_array_elements(b) r)
    SELECT NOT EXISTS (
        SELECT FROM x FULL JOIN y USING (row_number), unnest('{sum1,sum2}'::text[]) c
        WHERE x.r - '{sum1,sum2}'::text[] IS DISTINCT FROM y.r - '{sum1,sum2}'::text[]
           OR CASE WHEN jsonb_typeof(x.r -> c) = 'number' AND jsonb_typeof(y.r -> c) = 'number'
                   THEN abs((x.r -> c)::numeric - (y.r -> c)::numeric) > 1e-10 * greatest(abs((x.r -> c)::numeric), 1e7)
                   ELSE x.r -> c IS DISTINCT FROM y.r -> c END);
END;

SELECT expect('the comparison notices a wrong value, a wrong sum and a missing row',
              same_rows('[{"n": 1, "sum1": 1e9}, {"n": 2}]', '[{"n": 2}, {"n": 1, "sum1": 1000000000.01}]')
              AND NOT same_rows('[{"n": 1}]', '[{"n": 1.0000000000001}]')
              AND NOT same_rows('[{"sum1": 1e9}]', '[{"sum1": 1000000001}]')
              AND NOT same_rows('[{"n": 1}, {"n": 1}]', '[{"n": 1}]'));

-- The query gives PostgreSQL's own rows, on this path. A NULL path means that the planner leaves it alone.
CREATE FUNCTION expect_rows(query text, path text DEFAULT 'cpu', name text DEFAULT 'EcefAggregate')
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    expected jsonb := stock_outcome(collecting(query));
    actual jsonb := outcome(collecting(query));
    node jsonb := node_of(query, name);
BEGIN
    PERFORM expect(format('%s has rows', query), jsonb_array_length(expected) > 0);
    PERFORM expect(format('%s gives %s, not %s', query, left(expected::text, 300), left(actual::text, 300)),
                   CASE WHEN jsonb_typeof(actual) = 'array' THEN same_rows(expected, actual) END);
    PERFORM expect(format('%s runs on %s, not as %s', query, path, node), node ->> 'Path' IS NOT DISTINCT FROM path);
    RETURN node;
END $$;

-- The query gives PostgreSQL's rows, whichever path it takes.
CREATE FUNCTION expect_answer(query text) RETURNS void LANGUAGE sql BEGIN ATOMIC
    SELECT expect(format('%s gives %s, not %s', query, left(stock::text, 200), left(ours::text, 200)),
                  CASE WHEN jsonb_typeof(stock) = 'array' AND jsonb_typeof(ours) = 'array' THEN same_rows(stock, ours) END)
    FROM outcome(collecting(query)) ours, stock_outcome(collecting(query)) stock;
END;

-- Objects on inclined circles, sampled every ten minutes from 2024-02-28 12:00.
CREATE FUNCTION orbits(objects int, instants int)
RETURNS TABLE (at timestamptz, id int, class text, geom geometry) LANGUAGE sql BEGIN ATOMIC
    SELECT timestamptz '2024-02-28 12:00Z' + step * interval '10 min', object, (ARRAY['low', 'medium', 'high'])[object % 3 + 1],
           ST_PointZ(radius * cos(angle), radius * sin(angle) * cos(object), radius * sin(angle) * sin(object), 4978)
    FROM generate_series(0, instants - 1) step, generate_series(1, objects) object,
         LATERAL (SELECT 7e6 + object % 3 * 1.5e7 + object AS radius, object + step * 0.37 AS angle) circle;
END;

-- The four shapes of query, over a table with the columns of orbits().
CREATE FUNCTION shapes(relation text) RETURNS SETOF text LANGUAGE sql BEGIN ATOMIC
    SELECT format(shape, relation) FROM unnest(ARRAY[
        $$SELECT id, count(*), min(at), min(ST_3DDistance(geom, ST_PointZ(7e6, 0, 0, 4978))) AS closest FROM %s
          WHERE at >= '2024-02-28 15:00Z' AND ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 3e6) GROUP BY id$$,
        $$SELECT class, ST_X(eci) > 0 AS east, avg(ST_X(eci)) AS sum1, avg(ST_Z(eci)) AS sum2, max(ST_Y(eci))
          FROM %s, ST_ECEF_To_ECI(geom, at) eci GROUP BY 1, 2$$,
        $$SELECT a.id AS a, b.id AS b, count(*), min(ST_3DDistance(a.geom, b.geom))
          FROM %1$s a JOIN %1$s b ON a.at = b.at AND a.id < b.id WHERE a.id <= 2 GROUP BY 1, 2$$,
        $$SELECT date_bin('5 hours', at, '2024-01-01'), class, count(*), avg(ST_Y(geom)) AS sum1, max(ST_Z(geom))
          FROM %s GROUP BY 1, 2$$]) shape;
END;

-- Queries that want rows, or an aggregate that only PostgreSQL has.
CREATE FUNCTION selections(relation text) RETURNS SETOF text LANGUAGE sql BEGIN ATOMIC
    SELECT format(query, relation, 'ST_3DDWithin(geom, ST_PointZ(7e6, 0, 0, 4978), 3e6)') FROM unnest(ARRAY[
        $$SELECT at, id, class, ST_AsEWKT(geom) FROM %s WHERE at >= '2024-02-28 15:00Z' AND %s$$,
        $$SELECT DISTINCT id FROM %s WHERE %s$$,
        $$SELECT id, array_agg(at ORDER BY at) FROM %s WHERE %s AND class LIKE 'l%%' GROUP BY id$$,
        $$SELECT a.at, a.id AS a, b.id AS b, ST_3DDistance(a.geom, b.geom) FROM %1$s a JOIN %1$s b USING (at)
          WHERE a.id <= 3 AND a.id < b.id AND ST_3DDWithin(a.geom, b.geom, 8e6) ORDER BY 4, 1, 2, 3 LIMIT 20$$]) query;
END;

-- For what another process does in its own time.
CREATE FUNCTION expect_soon(condition text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    FOR attempt IN 1..600 LOOP
        PERFORM pg_stat_clear_snapshot();
        IF outcome(format('SELECT to_jsonb(%s)', condition)) = 'true' THEN
            RETURN;
        END IF;
        PERFORM pg_sleep(0.05);
    END LOOP;
    RAISE 'not true within 30 s: %', condition;
END $$;

-- Opens a second connection named "other".
CREATE PROCEDURE connect_other() LANGUAGE plpgsql AS $$
BEGIN
    CREATE EXTENSION dblink;
    PERFORM dblink_connect('other', format('host=%s port=%s dbname=%s user=%s', current_setting('unix_socket_directories'),
                                           current_setting('port'), current_database(), current_user));
END $$;

-- A query for our node that converts every pair of rows twenty times. With 1e10 pairs it outlasts any test.
CREATE FUNCTION endless(a regclass, b regclass) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    statement text := 'a.geom';
    plan jsonb;
BEGIN
    FOR trip IN 1..10 LOOP
        statement := format('ST_ECI_To_ECEF(ST_ECEF_To_ECI(%s, a.at), b.at)', statement);
    END LOOP;
    statement := format('SELECT min(ST_3DDistance(%s, b.geom)) FROM %s a, %s b', statement, a, b);
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
    PERFORM expect('the endless query is ours', plan -> 0 -> 'Plan' ->> 'Custom Plan Provider' = 'EcefAggregate');
    RETURN statement;
END $$;

-- For an endless query, so that returning at all shows that the cancel was heard in the middle of its work.
CREATE FUNCTION expect_cancel(query text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE query;
    RAISE 'not cancelled: %', query;
EXCEPTION WHEN query_canceled THEN
    NULL;
END $$;
