#!/usr/bin/env bats
# `assay spatial --dsn` as a guest: an ordinary role, missing extensions, and objects that are not Assay's.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
    start_server
    sql "CREATE ROLE guest LOGIN"
}

teardown_file() {
    stop_server
}

# Points $DSN at a new database with these extensions, outside its search path, as the role guest.
visit() {
    local database=db$BATS_TEST_NUMBER
    sql "CREATE DATABASE $database"
    DSN+="&dbname=$database"
    sql "CREATE SCHEMA \"Our Extensions\"; GRANT USAGE ON SCHEMA \"Our Extensions\" TO guest;
         GRANT CREATE ON DATABASE $database TO guest"
    for extension; do
        sql "CREATE EXTENSION $extension SCHEMA \"Our Extensions\""
    done
    DSN+="&user=guest"
}

@test "an ordinary role runs everything" {
    visit postgis timescaledb pg_ecef
    spatial 0
    results true '.status == "ok"' 8
    no_run_schema
}

@test "without pg_ecef, stock is timed and the rest is skipped with the reason" {
    visit postgis timescaledb
    spatial 0
    says "skipped: the database has no pg_ecef extension"
    results '.system == "cpu" or .query == "frame_conversion_agg"' '.status == "skipped" and .median_ms == null' 5
    results '.status != "skipped"' '.status == "unverified" and .median_ms > 0' 3
    answers "SELECT count(*) FROM pg_extension WHERE extname = 'pg_ecef'" 0
}

@test "without pg_ecef, --compare shows no ratio" {
    visit postgis
    spatial 0 --compare --device any --queries proximity_search
    says "proximity_search on gpu skipped: the database has no pg_ecef"
    [[ ! $output =~ [0-9]x ]]
}

@test "without TimescaleDB, a plain table is measured" {
    visit postgis pg_ecef
    spatial 0
    says "a plain table, not compressed"
    results '.status == "skipped"' '.query == "timebucket_spatial_agg"' 2
    results '.status == "ok"' '.compressed == false' 6
}

@test "without PostGIS, the run and doctor both give the fix" {
    visit
    spatial 2
    says "CREATE EXTENSION postgis"
    run -2 "$ASSAY" doctor --dsn "$DSN"
    says "CREATE EXTENSION postgis"
}

@test "a role that may not create a schema is told so" {
    spatial 2 --dsn "$DSN&user=guest"
    says "CREATE on the database"
    run -2 "$ASSAY" doctor --dsn "$DSN&user=guest"
    says "GRANT CREATE ON DATABASE postgres TO guest"
}

@test "--keep never replaces a user's table, nor drops a user's view" {
    sql "CREATE SCHEMA assay; CREATE TABLE assay.positions AS SELECT 42 AS mine"
    spatial 2 --keep --queries proximity_search
    says "Assay did not make it"
    sql "ALTER TABLE assay.positions RENAME TO theirs"
    spatial 0 --keep --queries proximity_search
    sql "CREATE VIEW counted AS SELECT count(*) FROM assay.positions"
    spatial 2 --keep --queries proximity_search --size 2000
    answers "SELECT * FROM assay.theirs, counted" '42|10000'
    no_run_schema
}

@test "Ctrl-C ends the query and drops the schema" {
    start_sleeper --dsn "$DSN"
    eventually is_sleeping
    kill -INT "$harness"
    wait "$harness" || [[ $? == 130 ]]
    no_run_schema
    run ! is_sleeping
}

@test "clean drops a killed run's schema, and no other" {
    sql "CREATE SCHEMA assay_run_1"
    start_sleeper --dsn "$DSN"
    eventually is_sleeping
    run -0 "$ASSAY" clean --dsn "$DSN"
    says "nothing to clean"
    kill -KILL "$harness"
    sql "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = 'assay'"
    run -0 "$ASSAY" clean --dsn "$DSN"
    says "removed schema assay_run_"
    sql "DROP SCHEMA assay_run_1"
    no_run_schema
}
