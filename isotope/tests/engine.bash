# shellcheck shell=bash
# What the end-to-end tests of the isotope command share. CTest names the binaries in ISOTOPE and ASSAY.

load ../../harness/tests/common

counts=$BATS_TEST_DIRNAME/fixtures/counts.tsx

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    engine='' others=()
}

teardown() {
    kill -KILL ${engine:+"$engine"} "${others[@]}" 2>/dev/null || true
    [[ -n ${BATS_TEST_COMPLETED:-} ]] || find "$BATS_TEST_TMPDIR" -name messages -exec tail --verbose {} +
}

# compile NAME=VALUE...: writes plan.json.
compile() {
    "$ISOTOPE" compile "$counts" "${@/#/--set=}" >plan.json
}

# start OPTION...: runs $job, or plan.json, in the background as $engine, with its standard error in the file `messages`.
start() {
    "$ISOTOPE" run "${job:-plan.json}" --stats stats.json "$@" 2>messages 3>&- &
    engine=$!
}

# adopt PID: has that process killed when the test ends.
adopt() {
    others+=("$1")
}

# turn_to PID: makes that job the one that `ends` means.
turn_to() {
    engine=$1
}

# ends STATUS [SIGNAL]
ends() {
    local status=0
    [[ -z ${2:-} ]] || kill "-$2" "$engine"
    wait "$engine" || status=$?
    ((status == $1))
}

drain() {
    ends 0 USR1
}

said() {
    grep -qF -- "$1" messages
}

# edit FILTER: changes plan.json with jq.
edit() {
    jq "$1" plan.json >edited.json
    mv edited.json plan.json
}

# refused CAUSE OPTION...: the checkpoint in `state` does not resume, and stays as it is.
refused() {
    cp state/checkpoint before
    run -2 "$ISOTOPE" run plan.json --state-dir state "${@:2}"
    says "cannot resume from state/checkpoint"
    says "$1"
    cmp before state/checkpoint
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

metrics_url() {
    grep -o 'http://[^ ]*' messages
}

# reports PATTERN COMPARISON: of the job that was started with --metrics at port 0, one sample matches, and has such a value.
reports() {
    curl --noproxy '*' --silent --fail --output metrics "$(metrics_url)" &&
        grep "^$1" metrics | awk "{ n++; ok = \$NF $2 } END { exit !(n == 1 && ok) }"
}

# go_on SIGNAL OPTION...: runs the job from its state until it has read $rows rows, and ends it so.
go_on() {
    rm -f messages
    start --state-dir state --batch-bytes 20000 --metrics 127.0.0.1:0 "${@:2}" >>out
    eventually said http
    eventually reports isotope_rows_in_total "== ${rows:?}"
    ends 0 "$1"
}

# Kills the engine after a seeded random time of up to $1 ms. Fails if it had finished by then.
kill_within() {
    local millis=$((RANDOM % $1)) status=0
    sleep "$((millis / 1000)).$(printf %03d $((millis % 1000)))"
    kill -KILL "$engine" 2>/dev/null
    wait "$engine" 2>/dev/null || status=$?
    [[ $status == 0 || $status == 137 ]] || exit 1
    [[ $status == 137 ]]
}
