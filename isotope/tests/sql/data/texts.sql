CREATE TABLE t (
    id INT, s STRING, p STRING, n INT, url STRING, j STRING, b BYTES, x DOUBLE,
    a ARRAY<INT>, a2 ARRAY<INT>, w ARRAY<STRING>, m MAP<STRING, INT>, r ROW<k INT, v STRING>
) WITH ('connector' = 'filesystem', 'path' = '${data}/texts.jsonl', 'format' = 'json');
