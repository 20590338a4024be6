-- Fills `queries` with :count seeded random queries over tables of different layouts and of clean and odd data.
SELECT setseed(0.2024);

CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text LANGUAGE sql VOLATILE
RETURN choices[1 + floor(random() * cardinality(choices))];

CREATE FUNCTION maybe(chance float8, choice text) RETURNS text LANGUAGE sql VOLATILE
RETURN CASE WHEN random() < chance THEN choice END;

-- The columns are a time, an integer, a label, a geometry and a float. `oddities` replace some geometries.
CREATE TYPE band AS ENUM ('low', 'medium', 'high');
CREATE TABLE layouts (name text, columns text[], types text[], objects int, oddities text[]);
INSERT INTO layouts VALUES
    ('clean', '{time,object_id,orbit,geom,mass}', '{timestamptz,int,text,"geometry(PointZ,4978)",float8}', 60, '{}'),
    ('Odd Name', '{When,from,kind,Pos,w}', '{timestamptz,int8,varchar(9),geometry,real}', 9, '{}'),
    ('gaps', '{t,n,b,g,f}', '{timestamptz,int2,band,geometry,float8}', 12, '{NULL,"SRID=4978;POINT Z EMPTY"}'),
    ('nans', '{t,n,b,g,f}', '{timestamptz,int,text,geometry,float8}', 12,
     '{"SRID=4978;POINT(NaN 1 2)","SRID=4978;POINT(1 2 NaN)","SRID=4978;POINT(1 2 3 4)",NULL}'),
    ('shapes', '{t,n,b,g,f}', '{timestamptz,int,text,geometry,float8}', 8,
     '{"SRID=4978;POINT(7e6 0)","SRID=4978;LINESTRING(0 0 0,7e6 0 0)","SRID=4978;MULTIPOINT(1 2 3,7e6 0 1)"}'),
    ('srids', '{t,n,b,g,f}', '{timestamptz,int,text,geometry,float8}', 8, '{"SRID=4326;POINT(1 2 3)","POINT(1 2 3)"}'),
    ('nothing', '{t,n,b,g,f}', '{timestamptz,int,text,geometry,float8}', 0, '{}');

-- Object 1 sits exactly 5e6 from (7e6, 0, 0), which is a limit that the queries use. Whole circles cancel.
SELECT format('CREATE TABLE %I (%s)', name,
              (SELECT string_agg(format('%I %s', c, t), ', ' ORDER BY random()) FROM unnest(columns, types) u(c, t))),
       CASE WHEN :'have_timescaledb' AND name IN ('clean', 'gaps') THEN
           format('SELECT create_hypertable(%L, %L, chunk_time_interval => interval ''1 day'')', name, columns[1]) END,
       format($$INSERT INTO %I (%I, %I, %I, %I, %I)
                SELECT at + (id / 50) * interval '40 hours', CASE WHEN NOT odd OR random() < 0.8 THEN id END,
                       (CASE WHEN NOT odd OR random() < 0.9 THEN class END)::%s,
                       CASE WHEN odd AND id > 5 AND random() < 0.2 THEN pick(VARIADIC %L)::geometry
                            WHEN id = 1 THEN ST_PointZ(7e6, 3e6, -4e6, 4978) ELSE geom END,
                       CASE WHEN odd AND random() < 0.03 THEN pick('NaN', '-Infinity', '-0', NULL)::float8 ELSE random() - 0.3 END
                FROM orbits(%s, 17), (SELECT %L::boolean AS odd) flags$$,
              name, columns[1], columns[2], columns[3], columns[4], columns[5], types[3], oddities, objects, oddities <> '{}')
FROM layouts \gexec
VACUUM ANALYZE;

-- The generators write @t, @n, @b, @g and @f for the columns, and #radius and #since for parameters.
CREATE FUNCTION any_eci() RETURNS text LANGUAGE sql VOLATILE
RETURN format('ST_ECEF_To_ECI(@g, %s%s)', pick('@t', '@t', $$@t + interval '90 min'$$, $$'2020-06-01Z'$$),
              pick('', $$, 'TEME'$$, $$, 'J2000', -0.2$$, $$, 'icrf', 0.1, 0.2, 0.3$$, ', dut1 => @n / 100::float8'));

CREATE FUNCTION any_pair() RETURNS text LANGUAGE sql VOLATILE
RETURN format(pick('@g, %s', '%s, @g'), pick('ST_PointZ(7e6, 0, 0, 4978)', $$'SRID=4978;POINT(-1e7 2e6 5e6)'::geometry$$,
                                             'ST_SetSRID(ST_MakePoint(@n * 1e5::float8, 0, 0), 4978)'));

CREATE FUNCTION any_measure() RETURNS text LANGUAGE sql VOLATILE
RETURN format(pick('%s', '%s', '%s', '%s', 'abs(%s) / 1000', '%s * @f', '-%s + @n', 'greatest(%s, 0)', 'sqrt(abs(%s))',
                   'CASE WHEN @n > 4 THEN %s ELSE 1 END', '(%s / 1e4) ^ 2', 'cos(%s / 1e6)'),
              pick('ST_X(@g)', 'ST_Y(@g)', 'ST_Z(@g)', format('ST_3DDistance(%s)', any_pair()),
                   format('ST_3DDistance(%s)', any_pair()), format('ST_Distance(%s)', any_pair()),
                   format('ST_%s(%s)', pick('X', 'Y', 'Z'), any_eci()),
                   $$ST_Y(ST_ECI_To_ECEF(ST_SetSRID(@g, 900002), @t, 'J2000', 0.1, 0.3, 0.2))$$));

CREATE FUNCTION any_test() RETURNS text LANGUAGE sql VOLATILE
RETURN pick(format('ST_3DDWithin(%s, #radius)', any_pair()), format('NOT ST_3DDWithin(%s, 5e6)', any_pair()),
            format('%s %s #radius', any_measure(), pick('<', '<=', '>', '>=', '<>')),
            format('ST_DWithin(%s, 3e6)', any_pair()), $$@t < timestamp '2024-02-28 13:00'$$,
            '@t >= #since', $$@t BETWEEN #since AND #since + interval '95 min'$$, '@n <= 5', '@n % 3 = 1',
            '@n IN (1, 2, 7, 55)', '@n NOT IN (3, 4)', $$@b = 'low'$$, $$@b <> 'high'$$, $$@b IN ('low', 'high')$$,
            '@g IS NOT NULL', '(@b IS NULL OR @f > 0.2)', '(@f < 0.5) IS NOT FALSE', 'ST_SRID(@g) = 4978');

CREATE FUNCTION any_key() RETURNS text LANGUAGE sql VOLATILE
RETURN pick('@n', '@b', '@t', '@n / 4', '@f > 0', 'round(@f * 3)', '@t::date', $$date_trunc('hour', @t)$$,
            $$date_bin('25 min', @t, '2030-01-01Z')$$, format('floor(%s / 1e7)', any_measure()),
            CASE WHEN :'have_timescaledb' THEN $$time_bucket('1 hour', @t)$$ ELSE '@b' END);

CREATE FUNCTION any_aggregate(measure text) RETURNS text LANGUAGE sql VOLATILE
RETURN pick('count(DISTINCT @n)', concat(
    pick('count(*)', 'count(@g)', 'min(@t)', 'max(@f)', 'sum(@n)', 'avg(@n)', 'bool_or(@f > 0.6)',
         format('min(%s)', measure), format('max(%s)', measure), format('count(%s)', measure),
         format('max(CASE WHEN @n > 3 THEN %s END)', measure)),
    maybe(0.25, format(' FILTER (WHERE %s)', any_test()))), format('min(%s)', measure));

CREATE FUNCTION with_columns(text text, alias text, columns text[]) RETURNS text LANGUAGE sql
RETURN replace(replace(replace(replace(replace(text, '@t', format('%s.%I', alias, columns[1])), '@n', format('%s.%I', alias, columns[2])),
       '@b', format('%s.%I', alias, columns[3])), '@g', format('%s.%I', alias, columns[4])), '@f', format('%s.%I', alias, columns[5]));

CREATE FUNCTION any_layout() RETURNS layouts LANGUAGE sql VOLATILE
RETURN (SELECT l FROM layouts l ORDER BY random() * CASE WHEN name IN ('shapes', 'srids', 'nothing') THEN 2 ELSE 1 END LIMIT 1);

CREATE FUNCTION any_query() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    a layouts := any_layout();
    b layouts := any_layout();
    source text := format('%I a', a.name);
    measure text := any_measure();
    keys text[] := ARRAY[maybe(0.7, any_key()), maybe(0.3, any_key())];
    filter text := concat_ws(pick(' AND ', ' AND ', ' OR '), maybe(0.7, any_test()), maybe(0.4, any_test()));
    shape float8 := random();
BEGIN
    IF shape < 0.25 THEN
        -- Whether a side's filter meets a bad row depends on the plan, so these filters cannot fail.
        source := format('%s JOIN %I b ON %s', source, b.name, format(
            pick('@t = %1$s', '%1$s = @t AND @n < %2$s', '@n = %2$s', '@t = %1$s AND @n <> %2$s', '@n = 2 AND %2$s < 3'),
            with_columns('@t', 'b', b.columns), with_columns('@n', 'b', b.columns)));
        measure := format(pick('ST_3DDistance(@g, %s)', 'ST_3DDistance(%s, @g)'), with_columns('@g', 'b', b.columns));
        filter := concat_ws(' AND ', maybe(0.5, '@n <= 7'), maybe(0.3, with_columns($x$@b <> 'low'$x$, 'b', b.columns)),
                            maybe(0.3, measure || ' < #radius'));
        keys[2] := maybe(0.6, with_columns(pick('@n', '@b'), 'b', b.columns));
    ELSIF shape < 0.35 THEN
        source := format('%s, LATERAL %s eci', source, any_eci());
        measure := pick('ST_X(eci)', 'ST_Z(eci)');
    END IF;
    IF (shape < 0.25 OR shape >= 0.35) AND random() < 0.15 THEN
        RETURN with_columns(format('SELECT @n, @b, @f, md5(ST_AsEWKB(@g)) FROM %s WHERE %s', source, concat_ws(' AND ',
            CASE WHEN shape < 0.25 THEN measure || ' <= #radius' ELSE format('ST_3DDWithin(%s, #radius)', any_pair()) END,
            '(' || nullif(filter, '') || ')', maybe(0.3, $x$@b::text LIKE '%i%'$x$))), 'a', a.columns);
    END IF;
    keys := array_remove(keys, NULL);
    RETURN with_columns(concat(
        'SELECT ', (SELECT string_agg(format('%s AS k%s, ', key, n), '') FROM unnest(keys) WITH ORDINALITY u(key, n)),
        format('%s AS a1, %s AS a2, %s(%s) AS sum1', any_aggregate(measure), any_aggregate(measure), pick('avg', 'sum', 'avg', 'sum', 'stddev', 'stddev_pop'), measure),
        ' FROM ', source, ' WHERE ' || nullif(filter, ''), ' GROUP BY ' || nullif(array_to_string(keys, ', '), ''),
        maybe(0.15, ' HAVING count(*) > 3')), 'a', a.columns);
END $$;

-- Rankings, windows, kept values and the other joins. In a join's condition, ! marks the other table's columns.
CREATE FUNCTION any_other_query() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    a layouts := any_layout();
    b layouts := any_layout();
    condition text := concat_ws(' AND ',
        pick('@n = !n', '@n = !n AND @t = !t', '@t = !t AND @n < !n', '!n = 2 AND ST_3DDWithin(@g, !g, #radius)',
             $x$@n = !n AND @t BETWEEN !t - interval '10 min' AND !t + interval '25 min'$x$,
             $x$!t > @t AND !t <= @t + interval '10 min' AND !n < 4$x$),
        maybe(0.4, pick($x$@b <> 'low'$x$, '@f > 0', '!f < @f', '!n > 2')));
BEGIN
    RETURN with_columns(format(pick(
        'SELECT %3$s AS m, @n, @t FROM %1$I a WHERE %2$s ORDER BY 1 %5$s, 2, 3 LIMIT 7 OFFSET 2',
        'SELECT DISTINCT ON (1) %4$s AS k, %3$s AS m FROM %1$I a WHERE %2$s ORDER BY 1, 2 %5$s',
        'SELECT DISTINCT %4$s AS k FROM %1$I a WHERE %2$s AND ST_SRID(@g) > 0',
        'SELECT * FROM (SELECT %4$s AS k, %3$s AS m, rank() OVER (PARTITION BY %4$s ORDER BY %3$s %5$s) n FROM %1$I a WHERE %2$s) r WHERE n < 3',
        'SELECT k, count(*), max(m - before) FROM (SELECT %4$s AS k, %3$s AS m, lag(ST_Y(@g)) OVER (PARTITION BY @n ORDER BY @t %5$s) AS before
         FROM %1$I a WHERE %2$s AND @n IS NOT NULL) w GROUP BY 1',
        'SELECT %4$s AS k, percentile_cont(0.4) WITHIN GROUP (ORDER BY %3$s) AS p FROM %1$I a WHERE %2$s GROUP BY 1',
        'SELECT extract(minute FROM @t) AS minute, @n / 2.0 > 2 AS late, max(%3$s) FROM %1$I a WHERE %2$s GROUP BY 1, 2',
        'SELECT %4$s AS k, count(*), count(%8$s) AS n, min(%3$s) FROM %1$I a %9$s JOIN %6$s ON %7$s WHERE %2$s GROUP BY 1',
        'SELECT @n, @t, %8$s AS partner FROM %1$I a %9$s JOIN %6$s ON %7$s WHERE %2$s AND ST_3DDWithin(@g, @g, 1)',
        'SELECT %4$s AS k, count(*), min(%3$s) FROM %1$I a WHERE %2$s AND %10$s EXISTS (SELECT FROM %6$s WHERE %7$s) GROUP BY 1',
        'SELECT v.n, count(*), min(%3$s) FROM %1$I a %9$s JOIN %6$s ON %7$s JOIN (VALUES (0), (1), (1)) v(n) ON v.n = @n %% 3 WHERE %2$s GROUP BY 1'),
        a.name, coalesce(maybe(0.6, any_test()), 'true'), any_measure(), any_key(), pick('ASC', 'DESC', 'DESC NULLS LAST'),
        format(pick('%I b', '%I b', '(SELECT * FROM %I OFFSET 0) b'), b.name),
        replace(with_columns(translate(condition, '@!', '!@'), 'b', b.columns), '!', '@'),
        with_columns('@f', 'b', b.columns), pick('INNER', 'LEFT'), pick('', 'NOT')), 'a', a.columns);
END $$;

-- A third are prepared statements, which run on their generic plans.
CREATE TABLE queries AS
SELECT n, n % 4 = 0 AS may_spare, CASE WHEN n % 4 = 0 THEN any_other_query() ELSE any_query() END AS query, pick('5e6', '5e6', '2.5e7', '0') AS radius,
       quote_literal(timestamptz '2024-02-28 12:00Z' + floor(random() * 12) * interval '10 min') AS since
FROM generate_series(1, :count) n;
ALTER TABLE queries ADD statement text;
UPDATE queries SET statement = CASE WHEN n % 3 = 0 THEN format('EXECUTE q%s(%s, %s)', n, radius, since)
    ELSE collecting(replace(replace(query, '#radius', radius), '#since', 'timestamptz ' || since)) END;
SELECT format('PREPARE q%s(float8, timestamptz) AS %s', n, collecting(replace(replace(query, '#radius', '$1'), '#since', '$2')))
FROM queries WHERE n % 3 = 0 \gexec
SET plan_cache_mode = force_generic_plan;

-- Where several rows are bad, the order of reading decides which error comes first. A ranking or a first partner
-- may spare a row that PostgreSQL's plan fails on.
CREATE FUNCTION agree(stock jsonb, ours jsonb, may_spare boolean) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN stock ? 'error' THEN ours ? 'error' OR may_spare WHEN ours ? 'error' THEN false
            ELSE stock = ours OR same_rows(stock, ours) END;
