# DuckDB's own shell, which `make duckdb` installs. The suite's queries that it cannot run as they stand have a text here.
format: 1
name: duckdb
kind: batch
sources: [files]
version: duckdb --version
run: duckdb -no-init -bail -batch
ready: ready
sql:
  setup: |
    SET threads = {threads};
    SET preserve_insertion_order = false;
    SET autoinstall_known_extensions = false;
    SET temp_directory = {work};
    SET default_null_order = 'nulls_first_on_asc_last_on_desc';
    SET TimeZone = 'UTC';
    CREATE MACRO window_of(moment, size) AS time_bucket(size, moment, TIMESTAMP '1970-01-01');
    CREATE MACRO whole_mean(price) AS (sum(price) // count(price))::BIGINT;
    CREATE MACRO date_format(moment, pattern) AS
        strftime(moment, replace(replace(pattern, 'yyyy-MM-dd', '%Y-%m-%d'), 'HH:mm', '%H:%M'));
    {tables}
    .print ready
  table: "CREATE VIEW {table} AS FROM read_ndjson({path}, auto_detect = false, columns = { {columns} });"
  column: "{column}: '{type}'"
  types: { TIMESTAMP: TIMESTAMP, TIMESTAMP_LTZ: TIMESTAMPTZ, BYTES: VARCHAR, ROW: JSON, ARRAY: JSON, MAP: JSON }
  query: COPY ({sql}) TO {output} (FORMAT json);
  digest: COPY (SELECT md5(concat(sum(hash(result)))) AS digest FROM ({sql}) result) TO {metrics} (FORMAT json);
