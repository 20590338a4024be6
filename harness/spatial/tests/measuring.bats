#!/usr/bin/env bats
# `assay spatial` on a real server: its data, its verdicts and its refusals.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
    start_server
}

teardown_file() {
    stop_server
}

@test "every template matches and returns rows, in every orbit" {
    for orbit in leo MEO GEO mixed; do
        spatial 0 --orbit "$orbit" --size 1000
        results true '.status == "ok" and .answer_rows > 0 and .median_ms > 0 and .rows_processed > 0' 8
        results '.system == "cpu"' '.path == "cpu"' 4
    done
}

@test "every everyday query matches, and counts on whichever path it took" {
    spatial 0 --workload everyday --size 2000 --warmups 0
    results true '.status != "FAILED" and (.status != "skipped" or .query == "gap_filling")' 120
    results '.query == "contacts_by_operator" and .system == "cpu"' '.status == "ok" and .path == "cpu"' 1
    results '.query == "prepared_proximity" and .system == "cpu"' '.status == "ok" and (.plan | tostring | contains("\u00244"))' 1
    results '.query == "latest_lateral" and .system == "cpu"' '.path == "stock" and (.note | contains("first rows"))' 1
    grep -E '^latest_lateral +cpu +ok .* [0-9.]+x ' <<<"$output"
    no_run_schema

    template unknown <<<$'-- @uses moons\nSELECT 1'
    refused '@uses takes one of altitudes, catalogue, events, stations, tracks, not "moons"' --templates "$templates"
}

@test "a large answer is compared without being held" {
    template wide <<'SQL'
SELECT n, repeat('x', 40) AS filler, current_setting('pg_ecef.enable')::bool AND n = 499999 AS planted
FROM generate_series(1, 500000) n
SQL
    spatial 1 --size 100 --warmups 0 --templates "$templates"
    says 499999
    results '.system == "stock"' '.answer_rows == 500000' 1
}

@test "results carry the path, the plan and the conditions" {
    spatial 0 --size 2000,4000 --runs 2 --queries timebucket_spatial_agg --param 'bucket=6 hours'
    results '.system == "stock"' '.path == "stock" and .cold_ms == null and .peak_device_bytes == null' 2
    results true '(.samples_ms | length) == 2 and .cpu_seconds > 0 and .plan.Plan != null' 4
    results '.size == 4000' '.answer_rows == 12 and .parameters.bucket == "6 hours"' 2
    jq --exit-status '.environment | .versions.postgis and (.settings.server.work_mem | rtrimstr("MB") | tonumber > 4)' "$json"
    no_run_schema
}

@test "a cold run finds the column cache empty, and a warm one full" {
    spatial 0 --queries timebucket_spatial_agg
    results '.system == "cpu"' '.cold_ms > 0 and .cold_ms != .median_ms and
        ([.cold_plan, .plan | [.. | ."Cache Hits"? | numbers] | add > 0] == [false, true])' 1
}

@test "the kept table holds exactly the points asked for" {
    spatial 0 --size 100000 --orbit LEO --timespan 24h --keep --queries proximity_search
    answers "SELECT count(*), count(DISTINCT (time, object_id)), max(time) - min(time) > '23:55', min(orbit),
                    bool_and(ST_SRID(geom) = 4978 AND ST_Z(ST_Transform(geom, 4979)) BETWEEN 200e3 AND 2000e3)
             FROM assay.positions" '100000|100000|t|LEO|t'
    spatial 0 --keep --queries proximity_search
    answers "SELECT string_agg(orbit || n, ' ' ORDER BY orbit)
             FROM (SELECT orbit, count(*) n FROM assay.positions GROUP BY 1) classes" 'GEO1500 LEO6000 MEO2500'
}

@test "the Community edition compresses every chunk" {
    answers "SHOW timescaledb.license" timescale || skip "this edition of TimescaleDB has no compression"
    spatial 0 --size 100000 --orbit LEO --timespan 24h --keep
    results true '.status == "ok" and .compressed and .compression_ratio > 1' 8
    answers "SELECT count(*), bool_and(is_compressed) FROM timescaledb_information.chunks" '4|t'
}

@test "the Apache edition's table is never called compressed" {
    answers "SHOW timescaledb.license" apache || skip "this edition of TimescaleDB has compression"
    spatial 0 --queries proximity_search
    says "The table is not compressed"
    results true '.compressed == false and .compression_ratio == null' 2
}

@test "with --index gist the table is uncompressed, and stock uses the index" {
    spatial 0 --size 50000 --index gist --queries proximity_search --param radius=1000
    results true '.status == "ok" and .compressed == false' 2
    results '.system == "stock"' '.plan | tostring | test("geom_idx")' 1
}

planted_template() {
    template planted <<'SQL'
SELECT object_id,
       max(ST_Z(geom)) * CASE WHEN object_id = 7 AND current_setting('pg_ecef.enable')::bool
                              THEN 1 + 1e-9 ELSE 1 END::float8 AS top
FROM assay.positions GROUP BY object_id
SQL
}

@test "one planted wrong value gives FAILED, the first divergent row and exit 1" {
    planted_template
    spatial 1 --templates "$templates"
    says 'FAILED'
    says '"object_id":7'
    results '.system == "cpu"' '.status == "FAILED" and .median_ms == null and .cold_ms == null' 1
    results '.system == "stock"' '.status == "unverified"' 1
}

@test "--tolerance and a declared scale each widen the match, and are reported" {
    planted_template
    spatial 0 --templates "$templates" --tolerance 1e-8
    echo "-- @scale top = 1e9" >>"$templates/planted.sql"
    spatial 0 --templates "$templates"
    says "relative to a scale of at least top=1000000000"
    results true '.status == "ok" and .scales.top == 1e9' 2
}

@test "columns that share a name are compared one by one" {
    template swapped <<<"SELECT on_::int AS n, 1 - on_::int AS n FROM CAST(current_setting('pg_ecef.enable') AS bool) on_"
    spatial 1 --size 2000 --templates "$templates"
}

@test "an answer that stock cannot repeat is FAILED" {
    template dice <<<"SELECT random() AS roll"
    spatial 1 --size 2000 --templates "$templates" --runs 2
    says "stock does not repeat its own answer"
    results true '.status == "FAILED"' 2
}

@test "an empty answer is unverified" {
    spatial 0 --queries range_distance --param primaries=0
    says "warning: range_distance on cpu is unverified"
    results true '.status == "unverified"' 2
}

@test "a query that runs out of time does not stop the others" {
    template a_slow <<<"SELECT pg_sleep(CASE WHEN current_setting('pg_ecef.enable')::bool THEN 60 ELSE 0 END)::text"
    template b_quick <<<"SELECT count(*) FROM positions"
    spatial 1 --size 2000 --templates "$templates" --timeout 2s
    results '.system == "cpu"' '.status == (if .query == "a_slow" then "FAILED" else "ok" end)' 2
}

@test "a session that dies is FAILED, and the next query still runs" {
    template a_fatal <<<"SELECT current_setting('pg_ecef.enable')::bool AND pg_terminate_backend(pg_backend_pid())"
    template b_quick <<<"SELECT count(*) FROM positions"
    spatial 1 --size 2000 --templates "$templates"
    results '.system == "cpu"' '.status == (if .query == "a_fatal" then "FAILED" else "ok" end)' 2
    no_run_schema
}

@test "bad options name their cause, and leave nothing" {
    refused "did you mean range_distance?" --queries range_distanc
    refused "did you mean radius?" --param radios=5
    refused "proximity_search.sql:16: parameter radius must be a number" --param 'radius=1; SELECT 1'
    refused "ICRS" --queries frame_conversion_agg --param frame=ICRS
    refused "--size" --size 0
    refused "--tolerance" --tolerance 1
    refused "has no .sql files" --templates "$BATS_TEST_TMPDIR"
    refused "cannot connect" --dsn "host=$TMPDIR/nothing"
}

@test "bad templates name their place, and cannot write" {
    template q <<<$'SELECT 1,\n       altitude\nFROM positions'
    refused 'q.sql:2: column "altitude" does not exist' --templates "$templates"
    template q <<<"SELECT 1; SELECT 2"
    refused "multiple commands" --templates "$templates"
    template q <<<"DELETE FROM positions RETURNING object_id"
    refused "read-only" --templates "$templates"
    template q <<<"SELECT min(ST_3DDistance(geom, 'SRID=4326;POINT(0 0 0)')) FROM positions"
    refused "mixed SRID" --templates "$templates"
    template q <<<"-- To do"
    refused "q.sql: the query is empty" --templates "$templates"
    template q <<<"SELECT height FROM positions"
    template p <<<"SELECT count(*) FROM positions"
    template r <<<"SELECT 1 FROM positions FOR UPDATE"
    refused 'q.sql:1: column "height"' --templates "$templates"
    says "r.sql: it writes or locks rows"
}

@test "a template that fails on the rows costs no other result" {
    template a <<<"SELECT count(*) FROM positions"
    template b <<<"SELECT min(ST_3DDistance(geom, 'SRID=4326;POINT(0 0 0)')) FROM positions"
    template c <<<"SELECT max(ST_Z(geom)) FROM positions"
    spatial 2 --size 1000,2000 --templates "$templates"
    says "mixed SRID"
    results '.query != "b"' '.status == "ok" and .median_ms > 0' 8
    results '.query == "b"' '.status == "skipped" and .median_ms == null' 4
    [[ $(grep --count -E '^[ac] +cpu +ok' <<<"$output") == 4 ]]
    no_run_schema
}

@test "a warning of the server is shown once" {
    sql "CREATE FUNCTION grumble() RETURNS int LANGUAGE plpgsql AS 'BEGIN RAISE WARNING ''so much work''; RETURN 1; END'"
    template q <<<"SELECT grumble()"
    spatial 0 --size 1000 --templates "$templates" --runs 2
    [[ $(grep --count "q: so much work" <<<"$output") == 1 ]]
}

@test "one file is a query, and its saved answer checks a later run" {
    planted_template
    cd "$BATS_TEST_TMPDIR"
    spatial 1 --queries "$templates/planted.sql,range_distance" --save-output saved
    [[ $(wc -l <saved/stock/planted.jsonl) -gt 7 && -s saved/cpu/range_distance.jsonl ]]
    spatial 1 --queries "$templates" --expected saved/cpu
    results true '.status == {stock: "FAILED", cpu: "ok"}[.system]' 2
}
