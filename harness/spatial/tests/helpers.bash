# shellcheck shell=bash
# What the spatial suite's end-to-end tests share.
# shellcheck source=harness/tests/common.bash
source "$BATS_TEST_DIRNAME/../../tests/common.bash"

start_server() {
    isolate
    DSN=$("$ASSAY" up postgres 3>&-)
    export DSN
}

stop_server() {
    "$ASSAY" down
    rm -rf "$TMPDIR"
}

sql() {
    psql "$DSN" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 --command "$1"
}

# spatial STATUS OPTION...: a small run on $DSN that must exit with STATUS. Its results are in $json.
spatial() {
    json=$BATS_TEST_TMPDIR/run.json
    local size=(--size 10000)
    [[ ! $* =~ --(size|table|ephemeris) ]] || size=()
    run "-$1" "$ASSAY" spatial --dsn "$DSN" "${size[@]}" --runs 1 --json "$json" "${@:2}"
}

# refused TEXT OPTION...: a run that must say TEXT, exit with 2 and leave nothing.
refused() {
    rm -f "$BATS_TEST_TMPDIR/run.json"
    spatial 2 "${@:2}"
    says "$1"
    [[ ! -e $json ]]
    no_run_schema
}

# Writes standard input to a template of this name in the folder $templates.
template() {
    templates="$BATS_TEST_TMPDIR/my templates"
    mkdir -p "$templates"
    cat >"$templates/$1.sql"
}

answers() {
    [[ $(sql "$1") == "$2" ]]
}

no_run_schema() {
    answers "SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'assay\_run%'" 0
}

# Starts a run that sleeps in its first query, and sets $harness to its pid.
start_sleeper() {
    template sleeper <<<"SELECT pg_sleep(300)::text"
    local size=(--size 2000)
    [[ $* != *--table* ]] || size=()
    # A shell's background jobs ignore SIGINT, unlike a command that is typed.
    env --default-signal=INT "$ASSAY" spatial "${size[@]}" --templates "$templates" "$@" &>"$BATS_TEST_TMPDIR/said" 3>&- &
    # shellcheck disable=SC2034 # for the caller
    harness=$!
}

is_sleeping() {
    answers "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND application_name = 'assay'" 1
}
