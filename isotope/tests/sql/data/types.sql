CREATE TABLE t (
    id INT, bo BOOLEAN, ti TINYINT, sm SMALLINT, i INT, bi BIGINT, de DECIMAL(8, 3), f FLOAT, d DOUBLE,
    s STRING, c CHAR(4), vc VARCHAR(3), bs BYTES,
    da DATE, tm TIME(3), t0 TIMESTAMP(0), t3 TIMESTAMP(3), t6 TIMESTAMP, t9 TIMESTAMP(9),
    l3 TIMESTAMP_LTZ(3), l6 TIMESTAMP WITH LOCAL TIME ZONE,
    ar ARRAY<INT>, mp MAP<STRING, INT>, ro ROW<a INT, b STRING>
) WITH ('connector' = 'filesystem', 'path' = '${data}/types.jsonl', 'format' = 'json');
