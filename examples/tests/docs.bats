#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2034,SC2317 # each test sets the page and the commands that blocks.bash then uses
# Runs the code blocks of the docs, one test to a page, in a stand-in for a built checkout.

load ../../harness/tests/common
load blocks

setup_file() {
    isolate
    export source_dir=$BATS_TEST_DIRNAME/../.. blocks=$BATS_FILE_TMPDIR/blocks REAL_PATH=$PATH DSN
    (cd "$source_dir" && extract . README.md docs/*.md examples/README.md isotope/sdk/*/README.md)
    DSN=$("$REAL_BUILD/bin/assay" up postgres 3>&-)
}

teardown_file() {
    "$REAL_BUILD/bin/assay" down
    rm -rf "$TMPDIR"
}

setup() {
    page=$BATS_TEST_DESCRIPTION checkout=$BATS_TEST_TMPDIR
    cd "$checkout" || return
    mkdir -p build/bin
    ln -s "$source_dir"/{Makefile,isotope,pg_ecef,suites} .
    ln -s "$BATS_TEST_DIRNAME"/stand-ins/* "$REAL_BUILD/bin/isotope" build/bin
    ln -s "$REAL_BUILD/lib" build
    echo "subdirs(\"$REAL_BUILD\")" >build/CTestTestfile.cmake
    cp -r "$source_dir/examples" .
    PATH=$checkout/build/bin:$PATH
    printf '{"page":"/","ms":%d,"at":"2026-01-01 00:00:0%d"}\n' 300 1 100 2 900 3 >clicks.jsonl
}

sql() {
    psql "$DSN" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "$@"
}

slow_pages() {
    page=docs/pipelines.md block 'name="slow-pages"'
}

orbit_files() {
    sed '/^FALLING/,+2d' "$source_dir/harness/spatial/tests/orbits/tle/catalogue.tle" >active.tle
    cp "$source_dir/harness/spatial/tests/orbits/oem/operator.oem" .
}

@test "README.md" {
    without sudo "it needs root"
    orbit_files
    run -0 run_shell_blocks
    says '"ad_id":"shoes"'
    grep -q q2 report.html
}

@test "examples/README.md" {
    expected=$(block '"ad_id"')
    run -0 run_shell_blocks
    grep -qxF "$expected" examples/yahoo/views.jsonl
    says "$expected"
}

@test "isotope/sdk/ts/README.md" {
    block "<Pipeline" >pipeline.tsx
    isotope run pipeline.tsx
    [[ $(jq --slurp --compact-output 'map(.ms)' slow.jsonl) == "[300,900]" ]]
}

@test "isotope/sdk/go/README.md" {
    mkdir new && cd new && cp ../clicks.jsonl .
    block "package main" >main.go
    ASSAY=$checkout run -0 run_shell_blocks
    says '"page":"/","hits":2}'
}

@test "docs/pipelines.md" {
    slow_pages >pipeline.tsx
    isotope run pipeline.tsx
    jq --exit-status '.hits == 2 and .worst == 900' slow.jsonl

    sed '/<.*TumbleWindow/d; s/, worst: "MAX(ms)"//' pipeline.tsx >updating.tsx
    isotope run updating.tsx --batch-bytes 1 --threads 1
    block _retract | diff - slow.jsonl
}

@test "docs/sql.md" {
    block "CREATE TABLE" >job.sql
    run -0 run_shell_blocks
    says '"hits":2,"worst":900'
}

@test "docs/operating.md" {
    page=docs/sql.md block "CREATE TABLE" >job.sql
    echo "not JSON" >>clicks.jsonl
    run -0 run_shell_blocks
    says "/metrics"
    says "would resume"
    jq --exit-status '.record == "not JSON"' dead.jsonl
}

@test "docs/functions.md" {
    block IsoFunction >initials.c
    block "CREATE FUNCTION" >job.sql
    run -0 run_shell_blocks
    says '{"letters":"AL"}'
}

@test "docs/plan-format.md" {
    block '"format": 1' >plan.json
    run -0 isotope run plan.json
    says $'{"ms":300}\n{"ms":900}'
}

@test "docs/isotope.md" {
    slow_pages >pipeline.tsx
    cp clicks.jsonl today.jsonl
    {
        printf '#include <isotope.h>\n#include <stdio.h>\nint main(void) {\n'
        echo 'char json[8192]; size_t length = fread(json, 1, sizeof json, stdin);'
        block iso_job_run
        echo '}'
    } >program.c
    run_shell_blocks
    rm slow.jsonl
    ./a.out <plan.json
    jq --exit-status '.hits == 2' slow.jsonl
}

@test "docs/flink.md" {
    slow_pages >pipeline.tsx
    without sql-client.sh "it comes with Flink's distribution"
    without node "isotope_flink runs the same program"
    run_shell_blocks
    grep -q "INSERT INTO" job.sql
}

@test "docs/command-line.md" {
    block "events:" >config.yaml
    assay nexmark run --config config.yaml --json run.json
    jq --exit-status '[.results[].query] == ["q4", "q5"]' run.json

    printf '%s\n' '{"a":1,"b":"x"}' '{"a":2,"b":"x"}' >expected.jsonl
    sed 's/2/2.1/' expected.jsonl >actual.jsonl
    block "$ assay diff" >console
    run -1 bash -c "$(sed -n 's/^\$ //p' console)"
    diff <(sed 1d console) - <<<"$output"
}

@test "docs/nexmark.md" {
    cp -r "$source_dir/harness/nexmark/tests/fixture" DIR
    cp -r DIR/expected ANSWERS
    cp -r DIR events
    run_shell_blocks
    jq --exit-status '[.results[].query] == ["q4", "q5"]' run.json

    tail -n 1 events/bid.jsonl | jq --compact-output '.price = "much"' >bad
    cat bad >>events/bid.jsonl
    run -2 assay nexmark run --input events
    says "$(block '"much"')"
}

@test "docs/nexmark-kafka.md" {
    not_run "security.protocol" "it needs a broker with that account; nexmark_kafka has one of its own"
    run_shell_blocks
}

@test "docs/extending.md" {
    mkdir busy-channels
    block "@param size" >busy-channels/query.sql
    block 'name="busy-channels"' >busy-channels/pipeline.tsx
    WITH_FLINK=1 run -0 bash -c "$(block ./busy-channels)"
    [[ $output =~ isotope\ +ok && $output =~ flink\ +ok ]]

    mkdir shop
    block "CREATE TABLE orders" >shop/basket.sql
    printf '%s\n' country,amount,placed 'NO,0.1,2026-01-01 00:00:00' 'NO,0.2,2026-01-01 00:00:01' >shop/orders.csv
    run -0 bash -ec "$(block ./shop)"
    [[ $output =~ basket\ +duckdb.*\ ok ]]

    block "name: sqlite" >sqlite.yaml
    run -0 bash -c "$(block isotope,sqlite.yaml)"
    [[ $output =~ q3\ +sqlite\ .batch.\ +ok ]]

    block "name: mine" >mine.yaml
    cat >run.sh <<'SCRIPT'
#!/bin/sh
echo READY
case $1 in
q0) jq -c '{auction, bidder, price, dateTime, extra}' "$2" ;;
q2) jq -c 'select(.auction % 123 == 0) | {auction, price}' "$2" ;;
esac >"$3"
SCRIPT
    chmod +x run.sh
    run -0 run_shell_blocks
    [[ $output =~ q2\ +mine\ +ok ]]
}

@test "docs/gate.md" {
    # The other commit is this one.
    git() { ln -s "$checkout" "$4"; }
    export -f git
    checkout=$checkout BASE=HEAD run_shell_blocks
    [[ -s benchmark/baseline.json && -s gate.html ]]
}

@test "docs/reports.md" {
    assay nexmark run --json nexmark.json
    assay spatial --json spatial.json
    cp nexmark.json before.json
    assay nexmark run --json after.json
    run_shell_blocks
    grep -q range_distance report.html
}

@test "docs/results.md" {
    run_shell_blocks
}

@test "docs/spatial.md" {
    mkdir templates
    block "@scale" >templates/mine.sql
    run -0 assay spatial --templates templates
    [[ $output =~ cpu\ +ok ]]
    run_shell_blocks
}

@test "docs/spatial-data.md" {
    orbit_files
    ephemerides=$source_dir/harness/spatial/tests/ephemerides
    gzip <"$ephemerides/orbits.sp3" >orbits.sp3.gz
    sed '1s/time,id/Zeit,Nr/' "$ephemerides/orbits.csv" >tracks.csv
    assay spatial --keep
    sql <<SQL
CREATE SCHEMA tracking;
CREATE TABLE tracking.$(block "positions (");
INSERT INTO tracking.positions SELECT * FROM assay.positions;
CREATE TABLE tracking.states AS
SELECT timestamptz '2025-03-02' + (time - min(time) OVER ()) AS seen_at, object_id AS norad, geom AS pos
FROM tracking.positions;
SQL
    run_shell_blocks
}

@test "docs/spatial-load.md" {
    run -0 run_shell_blocks
    says "8 clients"
}

@test "docs/spatial-gpu.md" {
    without tar "spatial_bundle makes and unpacks a bundle"
    ln -s build assay
    run_shell_blocks
}

@test "docs/frames.md" {
    run -0 sql -c "$(block "a value that is given wins")"
    run -0 sql -c "$(block ST_ECEF_To_ECI_State)"
    [[ $output =~ ^"POINT Z ".*"|POINT Z " ]]
    run -0 sql -c "$(block "FROM pg_ecef_eop")"
    says "|measured"

    echo "78 1 1 80034.00 I  0.100000 0.000040  0.300000 0.000040  I-0.6000000" >"$TMPDIR/finals2000A.all"
    chmod a+r "$TMPDIR/finals2000A.all"
    run -0 sql -c "$(block pg_read_file | sed "s|/srv|$TMPDIR|")"
    says 2078-01-01
}

@test "docs/pg_ecef.md" {
    [[ $(block shared_preload_libraries) == "shared_preload_libraries = '$(sql -c 'SHOW shared_preload_libraries')'" ]]
    sql -c "CREATE DATABASE newcomer"
    run -0 sql -c '\connect newcomer' -c "$(block "CREATE EXTENSION")" -c "SELECT extname FROM pg_extension"
    says postgis

    assay spatial --keep
    run -0 sql -c "EXPLAIN ANALYZE $(block "AS metres")"
    says EcefJoin

    without sudo "it needs root"
    run_shell_blocks
}

@test "docs/install.md" {
    without sudo "it needs root"
    run_shell_blocks
}

@test "docs/development.md" {
    without npm "make test runs it"
    without go "make test runs it"
    run_shell_blocks
}

# Last of the pages, since it stops the server.
@test "docs/spatial-servers.md" {
    run -0 run_shell_blocks
    [[ $output =~ LEO\ +\|\ +[1-9] ]]
}

@test "every block was run or marked" {
    run -0 unclaimed
    [[ -z $output ]]
}

@test "a new block is noticed, and a wrong one fails" {
    blocks=$BATS_TEST_TMPDIR/blocks page=new.md
    for wrong in "assay spatial --compare --devise any" "make bnech && true" "ctest --test-dir build -L none"; do
        printf '%s\n' Text '```sh' "$wrong" true '```' >new.md
        extract . new.md
        [[ $(unclaimed) == new.md:2 ]]
        run ! run_shell_blocks
    done
}
