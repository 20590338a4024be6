# shellcheck shell=bash
# What the end-to-end tests of the isotope command share. CTest names the binaries in ISOTOPE and ASSAY.

load ../../harness/tests/common

counts=$BATS_TEST_DIRNAME/fixtures/counts.tsx

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    engine=
}

teardown() {
    [[ -z $engine ]] || kill -KILL "$engine" 2>/dev/null || true
}

# compile NAME=VALUE...: writes plan.json.
compile() {
    "$ISOTOPE" compile "$counts" "${@/#/--set=}" >plan.json
}

# start OPTION...: runs plan.json in the background, as $engine.
start() {
    "$ISOTOPE" run plan.json --stats stats.json "$@" 3>&- &
    engine=$!
}

# events FROM TO: one event every 10 ms, over three keys.
events() {
    awk -v from="$1" -v to="$2" 'BEGIN { for (i = from; i < to; i++) printf "{\"k\":%d,\"t\":%d}\n", i % 3, i * 10 }'
}

# What counts.tsx must make of the events on standard input.
counted() {
    awk -F '[:,}]' '{ n[$2 ",\"second\":" int($4 / 1000)]++ } END { for (g in n) printf "{\"k\":%s,\"n\":%d}\n", g, n[g] }'
}

has_lines() {
    [[ -f $1 && $(wc -l <"$1") -ge $2 ]]
}

stats() {
    jq --exit-status "$1" stats.json || ! cat stats.json
}

# Kills the engine after a seeded random time of up to $1 ms. Fails if it had finished by then.
kill_within() {
    local millis=$((RANDOM % $1)) status=0
    sleep "$((millis / 1000)).$(printf %03d $((millis % 1000)))"
    kill -KILL "$engine" 2>/dev/null
    wait "$engine" || status=$?
    [[ $status == 0 || $status == 137 ]] || exit 1
    [[ $status == 137 ]]
}
