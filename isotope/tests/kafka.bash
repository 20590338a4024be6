# shellcheck shell=bash
# What the tests against Kafka share: a private broker, and clients that are not the engine's.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

setup_file() {
    isolate
    broker=$("$ASSAY" up kafka 3>&-)
    export broker
}

teardown_file() {
    "$ASSAY" down
    rm -rf "$TMPDIR"
}

broker_pid() {
    jq .pid "$TMPDIR"/assay-up-*-kafka/record.json
}

# send TOPIC PARTITION OPTION...: produces standard input in order, and adds it to the file `sent`.
# Only idempotence keeps that order when a batch is tried again, as it is for a broker that has just started.
send() {
    tee -a sent | kcat -P -b "$broker" -t "$1" -p "$2" -X enable.idempotence=true "${@:3}"
}

committed() {
    kcat -C -b "$broker" -t "$1" -e -q -X isolation.level=read_committed
}

matches_sent() {
    counted <sent >expected
    "$ASSAY" diff expected "${1:-out.jsonl}"
}

# Settings under which librdkafka cannot take a batch of more than 8 KB, so that only the direct path reads one.
direct_only() {
    printf '%s\n' message.max.bytes=1000 fetch.max.bytes=1000 receive.message.max.bytes=8000
}

# start_both OPTION...: starts plan.json in two folders. One job fetches directly, and the other through librdkafka.
start_both() {
    local path
    for path in direct library; do
        mkdir -p $path
        cp plan.json $path
        { [[ $path == direct ]] || echo check.crcs=true; } | cat - <(echo "${settings:-}") >$path/client.properties
        cd $path || return
        start --kafka-config client.properties "$@"
        echo "$engine" >pid
        adopt "$engine"
        cd ..
    done
}

# both COMMAND...: runs it for each of those jobs, in its folder.
both() {
    local path
    for path in direct library; do
        cd $path || return
        engine=$(<pid)
        "$@"
        cd ..
    done
}

has_what_was_sent() {
    sort ../sent | cmp - <(sort out.jsonl)
}

has_counts_of_sent() {
    counted <../sent >expected
    "$ASSAY" diff expected out.jsonl
}
