#!/usr/bin/env bats
# `assay spatial` on what the user brings: a table, ephemeris files, or another GPU extension.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

TABLE='"Ground ""Station"""."Tracks; DROP TABLE x"'
COLUMNS_OF_TABLE='time=Seen At,object_id="norad, :id",orbit=class'

setup_file() {
    start_server
    # Two time columns, ids that do not start at 1, and rows without a point.
    sql "CREATE SCHEMA \"Ground \"\"Station\"\"\";
         CREATE TABLE $TABLE AS
         SELECT timestamptz '2031-05-01 00:00Z' + step * interval '5 min' AS \"Seen At\", now() AS loaded,
                40000 + 7 * sat AS \"norad, :id\", (ARRAY['low', 'high'])[sat % 2 + 1] AS class, sat * 10 AS mass,
                CASE WHEN step + sat > 1 THEN ST_PointZ(7e6 * cos(step + sat), 7e6 * sin(step + sat), sat * 1e4, 4978)
                END AS pos
         FROM generate_series(0, 95) step, generate_series(1, 25) sat;
         CREATE ROLE reader LOGIN;
         ALTER ROLE reader SET default_transaction_read_only = on;
         ALTER ROLE reader SET idle_in_transaction_session_timeout = '50ms';
         GRANT USAGE ON SCHEMA \"Ground \"\"Station\"\"\" TO reader;
         GRANT SELECT ON $TABLE TO reader"
    sql "VACUUM ANALYZE $TABLE"
}

teardown_file() {
    stop_server
}

on_table() {
    spatial "$1" --table "$TABLE" --columns "$COLUMNS_OF_TABLE" "${@:2}"
}

@test "a role that may only read measures a table, with parameters from its rows" {
    DSN+="&user=reader" on_table 0
    results true '.status == "ok" and .size == 2400 and .answer_rows > 0' 8
    results '.system == "cpu"' '.path == "cpu" and .cold_ms != .median_ms' 4
    results '.query == "range_distance"' '.parameters.primaries == "40140" and .answer_rows == 290' 2
    jq --exit-status '.environment.settings | .columns.geom == "pos" and .seed == null' "$json"
}

@test "--from and --to bound the rows, and the gate tells one window from another" {
    local options=(--queries timebucket_spatial_agg) baseline=$BATS_TEST_TMPDIR/baseline.json
    on_table 0 --from '2031-05-01 03:00+02' --to 2031-05-01T04:00Z "${options[@]}"
    results true '.status == "ok" and .size == 900 and .answer_rows == 6' 2
    mv "$json" "$baseline"
    on_table 2 --from '2031-05-01 02:00' --to '2031-05-01 05:00' "${options[@]}" --check-regression --baseline "$baseline"
    says "2031-05-01 01:00:00+00"
}

@test "the gate fails an answer that changed on every system" {
    sql "CREATE TABLE edited AS SELECT now() AS at, 7e6::float8 AS x, 0 AS y, 0 AS z"
    template mean <<<"SELECT avg(ST_X(geom)) FROM positions"
    local options=(--table edited --templates "$templates" --baseline "$BATS_TEST_TMPDIR/baseline.json" --sample-time 20ms)
    spatial 0 "${options[@]}" --create-baseline
    spatial 0 "${options[@]}" --check-regression --threshold 1e6
    sql "UPDATE edited SET x = x + 0.01"
    spatial 1 "${options[@]}" --check-regression --threshold 1e6
    results true '.status == "FAILED"' 2
}

@test "every system sees one snapshot while another client writes" {
    sql "CREATE TABLE busy AS SELECT now() AS at, 7e6::float8 AS x, 0 AS y, 0 AS z, 1 AS mass"
    template total <<<"WITH t AS (SELECT sum(mass), max(ST_X(geom)) FROM positions) SELECT * FROM t, pg_sleep(0.02)"
    printf '%s\n' "INSERT INTO busy VALUES (now(), 7e6, 0, 0, 1) \\watch 0.01" | psql "$DSN" &>/dev/null 3>&- &
    writer=$!
    eventually answers "SELECT count(*) > 1 FROM busy" t
    spatial 0 --table BUSY --templates "$templates" --runs 3
    kill "$writer"
    results true '.status == "ok"' 2
    answers "SELECT count(*) > $(jq '.results[0].size' "$json") + 5 FROM busy" t
}

@test "a snapshot lasts for one comparison, so the table can be altered during a run" {
    sql "CREATE TABLE altered AS SELECT now() AS at, 7e6::float8 AS x, 0 AS y, 0 AS z"
    template waiting <<<"SELECT count(*), pg_sleep(0.05)::text FROM positions"
    "$ASSAY" spatial --dsn "$DSN" --table altered --templates "$templates" --runs 100000 &>"$BATS_TEST_TMPDIR/said" 3>&- &
    reader=$!
    eventually answers "SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'" 1
    status=0
    sql "SET lock_timeout = '60s'; ALTER TABLE altered ADD mass int" || status=$?
    now=$(sql "SELECT pg_current_xact_id()")
    eventually answers "SELECT bool_and(age(backend_xmin) < age('$now'::xid)) FROM pg_stat_activity WHERE application_name = 'assay'" t || status=$?
    kill "$reader"
    wait "$reader" || true
    [[ $status == 0 ]]
}

@test "an answer that stock cannot repeat on one snapshot is FAILED" {
    template dice <<<"SELECT random() AS roll"
    on_table 1 --templates "$templates"
    results true '.status == "FAILED"' 2
}

@test "a table in kilometres is read in metres, or refused, as a CSV file is" {
    sql "CREATE TABLE km AS SELECT timestamp '2025-03-01' + step * interval '1 min' AS time, sat AS object_id,
             7000 * cos(step * 0.06 + sat) AS x_km, 7000 * sin(step * 0.06 + sat) AS y_km, 0 AS z_km
         FROM generate_series(1, 30) sat, generate_series(1, 50) step;
         CREATE VIEW metres AS SELECT time, object_id, x_km * 1000 AS x, y_km * 1000 AS y, z_km AS z FROM km;
         CREATE VIEW unnamed AS SELECT time, object_id, ST_PointZ(x_km, y_km, z_km, 4978) AS geom FROM km;
         CREATE VIEW mislabelled AS SELECT time, object_id, x_km AS x_m, y_km AS y_m, z_km AS z_m FROM km;
         CREATE VIEW inertial AS SELECT time, object_id, x_km AS x_eci, y_km AS y, z_km AS z FROM km;
         CREATE VIEW mixed AS TABLE metres UNION ALL SELECT time + '1 day', object_id, x_km, y_km, z_km FROM km"
    spatial 0 --table metres --queries proximity_search
    wanted=$(jq --compact-output '.results[0] | [.answer_rows, .parameters]' "$json")
    for table in km unnamed; do
        spatial 0 --table "$table" --queries proximity_search
        says "is in km"
        results true ".status == \"ok\" and .answer_rows < 30 and [.answer_rows, .parameters] == $wanted" 2
        results '.system == "cpu"' '.path == "cpu"' 1
    done
    refused "it is in km, against --units" --table km --units m
    refused "inside the Earth" --table unnamed --units m
    refused "inside the Earth" --table mislabelled
    refused "inside the Earth" --table mixed
    refused "is inertial" --table inertial --columns x=x_eci
}

@test "a plain timestamp is UTC in every time zone" {
    sql "CREATE VIEW zoneless AS SELECT \"Seen At\" AT TIME ZONE 'UTC' AS time, pos FROM $TABLE"
    template first <<<"SELECT 1 / (min(time)::timestamptz = '2031-05-01 01:00Z')::int FROM positions"
    local options=(--table zoneless --from '2031-05-01 03:00+02' --templates "$templates")
    PGTZ=Asia/Tokyo spatial 0 "${options[@]}"
    results true '.status == "ok" and .size == 2100' 2
    spatial 0 "${options[@]}" --dry-run
    PGTZ=Asia/Tokyo psql "$DSN" --no-psqlrc --set ON_ERROR_STOP=1 --file <(echo "$output")
}

@test "a hypertable with text ids and no orbit column is measured, compressed if it can be" {
    sql "CREATE TABLE \"GNSS\" AS SELECT \"Seen At\"::timestamp AS t, 'G' || mass AS prn, pos FROM $TABLE;
         SELECT create_hypertable('\"GNSS\"', 't', migrate_data => true)"
    compressed=false
    if answers "SHOW timescaledb.license" timescale; then
        sql "ALTER TABLE \"GNSS\" SET (timescaledb.compress); SELECT compress_chunk(show_chunks('\"GNSS\"'))"
        compressed=true
    fi
    spatial 0 --table GNSS --columns id=PRN
    results true ".status == \"ok\" and .compressed == $compressed" 8
    says "of its 1 chunks compressed"
}

@test "mistakes about a table name their cause, and a template cannot write to it" {
    refused "there is no such table" --table nothing
    refused "--columns time=NAME" --table "$TABLE"
    refused 'did you mean class?' --table "$TABLE" --columns "time=loaded,orbit=clas"
    refused '"mass" is int4' --table "$TABLE" --columns time=mass
    refused "--from: invalid input syntax" --table "$TABLE" --from "'; SELECT 1"
    refused "between --from and --to" --table "$TABLE" --columns "$COLUMNS_OF_TABLE" --to 2031-01-01
    refused "--size has no effect with --table" --table "$TABLE" --size 100
    sql "CREATE VIEW flat AS SELECT now() AS time, 1 AS object_id, ST_Point(1, 2, 4326) AS geom"
    refused "2D in SRID 4326" --table flat
    template q <<<$'-- A comment\nSELECT mass,\n  altitude FROM positions'
    refused 'q.sql:3: column "altitude"' --table "$TABLE" --columns "$COLUMNS_OF_TABLE" --templates "$templates"
    template q <<<"DELETE FROM $TABLE RETURNING 1"
    refused "read-only" --table "$TABLE" --columns "$COLUMNS_OF_TABLE" --templates "$templates"
    answers "SELECT count(*) FROM $TABLE" 2400
}

@test "Ctrl-C ends the query on a user's table" {
    start_sleeper --dsn "$DSN" --table "$TABLE" --columns "$COLUMNS_OF_TABLE"
    eventually is_sleeping
    kill -INT "$harness"
    wait "$harness" || [[ $? == 130 ]]
    eventually answers "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'assay'" 0
}

@test "--dry-run prints SQL that psql runs, and needs a server only for a table" {
    on_table 0 --dry-run
    [[ ! -e $json ]]
    run -0 psql "$DSN" --no-psqlrc --set ON_ERROR_STOP=1 --file <(echo "$output")
    says "(290 rows)"
    spatial 0 --dry-run --dsn "host=$TMPDIR/nothing" --size 100K,1e6 --orbit leo --timespan '90 min' --param radius=5
    says "time < '2025-01-01 00:45:00.000+00'"
    [[ $(grep --count '^SELECT' <<<"$output") == 4 ]]
}

@test "SP3, gzip and CSV give the same table, in any time zone and locale" {
    gzip <"$BATS_TEST_DIRNAME/ephemerides/orbits.sp3" >"$BATS_TEST_TMPDIR/it's an orbit.gz"
    TZ=XYZ-5:45 PGTZ=XYZ+3 PGDATESTYLE=German LC_ALL=de_DE.UTF-8 spatial 0 --ephemeris "$BATS_TEST_TMPDIR/it's an orbit.gz" --keep
    says "8 rows: 3 objects (1 LEO, 1 MEO, 1 GEO)"
    results true '.status == "ok"' 8
    answers "SELECT orbit, ST_AsEWKT(geom) FROM assay.positions WHERE object_id = 2 AND time = '2024-03-04 23:59:42Z'" \
        'MEO|SRID=4978;POINT(15000125.001 -14000250.002 16800500.003)'
    digest=$(jq '.environment.settings.input_digest' "$json")
    spatial 0 --ephemeris "$BATS_TEST_DIRNAME/ephemerides/orbits.csv" --queries range_distance
    jq --exit-status ".environment.settings | .input_digest == $digest and .object_names[1] == \"G01\"" "$json"
}

@test "several files, each with its own conventions, are one table in any order" {
    cd "$BATS_TEST_TMPDIR"
    mkdir a b
    printf '%s\n' time_tai,x_km,y_km,z_km '2017-01-01 00:00:'{35,36,37},7000,0,0 >a/track.csv
    printf '%s\n' 'time;x;y;z' '2016-12-31 23:59:'{59,60}';0;7000000;0' >b/track.csv
    sed '0,/15000.125001/s//15000.125021/' "$BATS_TEST_DIRNAME/ephemerides/orbits.sp3" >'next, day.sp3'
    local files=("$BATS_TEST_DIRNAME/ephemerides/orbits.sp3.Z" a/track.csv b/track.csv 'next, day.sp3')
    spatial 0 --ephemeris "${files[@]:0:3}" --ephemeris "${files[3]}" --queries range_distance --keep
    says "14 rows: 5 objects"
    says "one object each: 2"
    says "repeating another: 7"
    says "which are kept: 1"
    answers "SELECT count(*) FROM assay.positions WHERE time = '2016-12-31 23:59:59.999999Z'" 2
    digest=$(jq '.environment.settings.input_digest' "$json")
    spatial 0 --ephemeris "${files[3]}" "${files[2]}" "${files[1]}" "${files[0]}" --queries range_distance
    jq --exit-status ".environment.settings.input_digest == $digest" "$json"
    : >empty.csv
    refused "empty.csv: it is not SP3" --ephemeris a/track.csv empty.csv
    spatial 2 --ephemeris a/track.csv b/track.csv --json b/track.csv
    grep --quiet 23:59:60 b/track.csv
}

@test "a gzip file that is cut short is refused" {
    gzip <"$BATS_TEST_DIRNAME/ephemerides/orbits.csv" | head --bytes -6 >"$BATS_TEST_TMPDIR/short.gz"
    refused "short.gz: its gzip data is damaged or cut short" --ephemeris "$BATS_TEST_TMPDIR/short.gz"
}

# PostgreSQL's hash aggregation stands in for the extension: a setting turns it on, and EXPLAIN shows it.
other_gpu() {
    template sums <<<"SELECT orbit, max(ST_Z(geom)) FROM positions GROUP BY orbit"
    spatial 0 --size 2000 --templates "$templates" --compare "$@"
}

@test "another GPU extension is compared only when its mark comes and goes with its settings" {
    sql "CREATE DATABASE other"
    DSN+="&dbname=other"
    sql "CREATE EXTENSION postgis"
    other_gpu --gpu-pattern 'Hash(Agg|Join)' --gpu-setting enable_hashagg=on --cpu-setting enable_hashagg=off
    results true '.status == "ok" and .path == (if .system == "gpu" then "gpu" else "stock" end)' 3
    grep -E '^sums +gpu +ok .* [0-9.,]+x$' <<<"$output"

    other_gpu --gpu-pattern GpuPreAgg --cpu-setting enable_hashagg=off
    says "nothing in EXPLAIN matches --gpu-pattern"
    other_gpu --gpu-pattern HashAgg --gpu-setting enable_hashagg=on
    says "EXPLAIN shows the GPU path where it should be off"
    results '.system == "gpu"' '.status == "skipped" and .median_ms == null' 1
    other_gpu --gpu-pattern HashAgg --gpu-setting turbo.enabled=on --cpu-setting enable_hashagg=off
    says "the setting turbo.enabled does not exist"
    refused "not an extended regular expression" --compare --gpu-pattern '('
}
