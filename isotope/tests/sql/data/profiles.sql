-- Model-written nested values: full, empty, null and missing.
CREATE TABLE profiles (
  name STRING, address ROW<city STRING, geo ROW<lat DOUBLE, lon DOUBLE>>, tags ARRAY<STRING>,
  scores MAP<STRING, INT>, visits ARRAY<ROW<page STRING, n INT>>
) WITH ('connector' = 'filesystem', 'path' = '${data}/profiles.jsonl', 'format' = 'json');
