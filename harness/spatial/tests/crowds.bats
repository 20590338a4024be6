#!/usr/bin/env bats
# shellcheck disable=SC2154 # the helpers set the variables
# `assay spatial` on catalogues, on all pairs of their objects, and from many clients while rows arrive.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
load ../../gate/tests/helpers

setup_file() {
    OCL_ICD_VENDORS=pocl.icd start_server
}

teardown_file() {
    stop_server
}

@test "element sets, OMM and OEM load as one table, in the extension's frames" {
    local orbits=$BATS_TEST_DIRNAME/orbits
    gzip <"$orbits/omm/catalogue.json" >"$BATS_TEST_TMPDIR/download"
    spatial 0 --ephemeris "$orbits"/{tle/*,omm/catalogue.csv,oem/*} "$BATS_TEST_TMPDIR/download" \
        --from 2024-03-25 --to "2024-03-25 16:00" --step 1h --queries range_distance --keep
    says "catalogue.tle:5: object 90001 has no position at 2 instants from 2024-03-25 14:00:00 on: it has decayed"
    results true '.status == "ok" and .size == 8 * 16 - 2 + 3' 2
    jq --exit-status '.environment.settings | .object_names == ["2024-001B"] and .first_named_id == 100002' "$json"
    answers "SELECT string_agg(DISTINCT object_id || orbit, ' ') FROM assay.positions WHERE object_id IN (90010, 90021, 100001)" \
        "100001GEO 90010LEO 90021MEO"
    local miss="SELECT round(ST_3DDistance(ST_ECEF_To_ECI(geom, time, 'EME2000'), ST_PointZ(42164e3, 0, 0, 900002))::numeric, 2)
                FROM assay.positions WHERE object_id = 100002 ORDER BY time LIMIT 1"
    answers "$miss" 0.00

    # 0.39 s of the Earth's turn, at that height.
    spatial 0 --ephemeris "$orbits"/oem/* --eop "$orbits/eop/table.csv" --queries proximity_search --keep
    [[ $(sql "${miss/100002/1}") == 119[0-9].* ]]
    refused "--eop: $orbits/tle/catalogue.tle:1:" --ephemeris "$orbits"/oem/* --eop "$orbits/tle/catalogue.tle"
    refused "--step needs --ephemeris" --step 1m
}

@test "stock checks all pairs of a few objects, and a named sample of many" {
    spatial 0 --objects 100 --size 400 --queries pair_histogram
    results true '.status == "ok" and .sample == null' 2

    spatial 0 --objects 3001 --size 6002 --queries pair_histogram --compare --device any --warmups 0
    results '.system == "stock"' '.status == "skipped" and (.reason | contains("object_id % 3 = 0"))' 1
    results '.system != "stock"' '.status == "ok" and .pairs.counted == 3001 * 3000 and .pairs_per_second > 0
        and .pairs.limit_per_second > 0 and (.sample | contains("2025-01-01 12:00:00"))' 2
    says "billion distances a second"
    refused "less than one row for each of --objects" --objects 500 --size 400
}

@test "a sample that differs fails, and one that takes another way proves nothing" {
    template differs <<<"-- @pairs
        SELECT count(*), current_setting('pg_ecef.enable') FROM positions"
    template untiled <<<"-- @pairs
        SELECT ST_3DDistance(a.geom, b.geom) > 1e7, count(*) FROM positions a JOIN positions b USING (time)
        WHERE a.object_id < 400 AND b.object_id < 40 GROUP BY 1"
    spatial 1 --objects 3001 --size 6002 --templates "$templates"
    results '.query == "differs" and .system == "cpu"' '.status == "FAILED" and (.reason | startswith("on the sample"))' 1
    results '.query == "untiled" and .system == "cpu"' '.status == "unverified"' 1
}

under_load() {
    spatial "$1" --size 2000 --clients 3 --ingest 2000 --duration 500ms "${@:2}"
}

@test "clients are all served while rows arrive, and the table is as it was afterwards" {
    under_load 0 --queries timebucket_spatial_agg --keep
    results true '.status == "ok" and .queries_per_second > 0 and .latency_ms.p50 > 0 and .ingest_rows_per_second > 0
        and .ingest_rows_per_second <= 2000 and (.load.queries_by_client | length == 3 and all(. > 0))' 2
    results '.system == "cpu"' '.load.verified_answers > 0' 1
    says "With 3 clients and 2,000 rows a second arriving"
    answers "SELECT count(*) FROM assay.positions" 2000
    refused "--ingest needs --clients" --ingest 10
    refused "--ingest would write to --table" --table assay.positions --clients 2 --ingest 10
    refused "--clients: client" --clients 500 --queries proximity_search
}

@test "an answer that is wrong only among the new rows fails, and loses its figures" {
    template late <<<"SELECT count(*), CASE WHEN max(time) >= :'end' THEN current_setting('pg_ecef.enable') END FROM positions"
    under_load 1 --templates "$templates"
    results '.system == "cpu"' '.status == "FAILED" and .queries_per_second == null and .latency_ms.p50 == null
        and (.reason | startswith("under load: its answer is not stock"))' 1
}

@test "the gate takes the rates and the latency" {
    cd "$BATS_TEST_TMPDIR"
    local options=(--queries proximity_search --sample-time 0s --duration 100ms)
    under_load 0 "${options[@]}" --create-baseline
    make_generous
    rewrite true '.queries_per_second = 1e-3 | .latency_ms = {p50: 1e6, p99: null} | .ingest_rows_per_second = 1e-3'
    under_load 0 "${options[@]}" --check-regression
    says "The check passed: 8 compared"

    rewrite '.system == "cpu"' '.queries_per_second = 1e9 | .latency_ms.p50 = 1e-6 | .ingest_rows_per_second = 1e9'
    under_load 1 "${options[@]}" --check-regression
    for measure in "per query" p50 "per 1K rows"; do says "REGRESSED proximity_search on cpu at 2,000 rows: $measure"; done
    under_load 2 "${options[@]}" --check-regression --clients 2
    says "clients: 3, now 2"
}
