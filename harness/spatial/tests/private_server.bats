#!/usr/bin/env bats
# The private server: where it can live, who can reach it, and that it never outlives its use.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    isolate
}

teardown() {
    stop_server
}

is_empty() {
    [[ -z $(ls -A "$1") ]]
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -q '^State:.Z' "/proc/$1/status"
}

finds_sleeper() {
    local sockets=("$TMPDIR"/assay-*/pg/.s.PGSQL.5432)
    DSN="host='$(dirname "${sockets[0]}")' user=postgres"
    is_sleeping 2>/dev/null
}

postmaster() {
    head -n 1 "$(sql "SHOW data_directory")/postmaster.pid"
}

@test "a run starts and removes its own server, in a folder with a space and a quote" {
    run -0 "$ASSAY" spatial --size 2000 --runs 1 --queries range_distance --work-dir "$TMPDIR/it's mine"
    says " ok "
    [[ $output != *"rather than"* ]]
    is_empty "$TMPDIR/it's mine"
}

@test "the server fits the memory that the process may use" {
    ulimit -v 1200000
    run -0 "$ASSAY" spatial --size 2000 --runs 1 --json "$BATS_TEST_TMPDIR/run.json"
    jq --exit-status '[.results[].status] == [range(8) | "ok"] and (.environment.settings.server
        | [.shared_buffers, ."pg_ecef.cache_size", .work_mem | rtrimstr("MB") | tonumber] | add < 600)' "$BATS_TEST_TMPDIR/run.json"
}

@test "up prints one address, of a server that is closed to the network and to other users" {
    DSN=$("$ASSAY" up postgres 3>&-)
    [[ $("$ASSAY" up postgres) == "$DSN" ]]
    answers "SELECT count(*) FROM pg_extension WHERE extname IN ('postgis', 'timescaledb', 'pg_ecef')" 3
    answers "SELECT current_setting('listen_addresses'),
                    coalesce(current_setting('timescaledb.telemetry_level', true), 'off')" '|off'
    [[ $(stat --format %a "${DSN#*host=}") == 700 ]]
    pid=$(postmaster)
    run -0 "$ASSAY" down
    is_gone "$pid"
    is_empty "$TMPDIR"
}

as_nobody() {
    setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
}

@test "root can work from a folder that is closed to others, who cannot log in" {
    ((EUID == 0)) || skip "needs root"
    mkdir -m 700 "$TMPDIR/closed"
    TMPDIR=$TMPDIR/closed run -0 "$ASSAY" spatial --size 2000 --runs 1 --queries range_distance
    says "the server's user cannot enter it"
    DSN=$("$ASSAY" up postgres 3>&-)
    run -2 as_nobody psql "$DSN" --command "SELECT 1"
    says "Permission denied"
}

@test "a folder too deep for a socket is no obstacle, and down removes the stand-in" {
    deep=$TMPDIR/$(printf 'long%.0s' {1..30})
    mkdir "$deep"
    DSN=$(TMPDIR=$deep "$ASSAY" up postgres 3>&-)
    data=$(sql "SHOW data_directory")
    TMPDIR=$deep "$ASSAY" down
    [[ $data == /tmp/assay-postgres-* && ! -e ${data%/pg/data} ]]
}

@test "Ctrl-C stops the server and removes its files" {
    start_sleeper --work-dir "$TMPDIR"
    eventually finds_sleeper
    pid=$(postmaster)
    kill -INT "$harness"
    wait "$harness" || [[ $? == 130 ]]
    is_gone "$pid"
    is_empty "$TMPDIR"
}

@test "the server dies with a killed harness, and clean removes its files" {
    start_sleeper --work-dir "$TMPDIR"
    eventually finds_sleeper
    pid=$(postmaster)
    kill -KILL "$harness"
    eventually is_gone "$pid"
    run -0 "$ASSAY" clean
    is_empty "$TMPDIR"
}

@test "a killed server ends the run with 2, and the finished queries are saved" {
    json=$BATS_TEST_TMPDIR/run.json
    template quick <<<"SELECT count(*) FROM positions"
    start_sleeper --json "$json"
    eventually finds_sleeper
    pid=$(postmaster)
    mapfile -t children < <(pgrep --parent "$pid")
    kill -KILL "$pid"
    wait "$harness" || status=$?
    ((status == 2))
    grep "postgres stopped during the run" "$BATS_TEST_TMPDIR/said"
    results true '.query == "quick" and .status == "ok"' 2
    for child in "${children[@]}"; do
        eventually is_gone "$child"
    done
    is_empty "$TMPDIR"
}

@test "two runs at once share nothing, and take no port" {
    start_sleeper
    eventually finds_sleeper
    PGPORT=1 run -0 "$ASSAY" spatial --size 2000 --runs 1 --queries range_distance
    is_sleeping
    kill -TERM "$harness"
    wait "$harness" || [[ $? == 143 ]]
    is_empty "$TMPDIR"
}

@test "a table that the disk cannot hold is refused at once" {
    (($(df --output=avail --block-size=1G "$TMPDIR" | tail -n 1) < 2000)) || skip "this disk has room for any size"
    run -2 "$ASSAY" spatial --size 1e10
    says "--work-dir"
    is_empty "$TMPDIR"
}

@test "a disk that fills during the run is named as the cause" {
    unshare --mount mount -t tmpfs none "$TMPDIR" || skip "this machine allows no private mounts"
    template flood <<<"SELECT count(*) FROM generate_series(1, 1e9::int)"
    # shellcheck disable=SC2016 # the inner shell expands them
    run -2 unshare --mount sh -c 'mount -t tmpfs -o size=150m,mode=755 none "$TMPDIR" && "$@"' - \
        "$ASSAY" spatial --size 2000 --templates "$templates"
    says "PostgreSQL ran out of disk"
}

@test "a wrong ASSAY_TIMESCALEDB is refused, and leaves nothing" {
    ASSAY_TIMESCALEDB=$TMPDIR/nothing run -2 "$ASSAY" spatial
    says "ASSAY_TIMESCALEDB must name a DESTDIR tree"
    is_empty "$TMPDIR"
}
