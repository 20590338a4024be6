#!/usr/bin/env bats
# Topics that change under a job, and transactions in them, on both of the engine's ways to fetch.

# shellcheck source=isotope/tests/kafka.bash
source "$BATS_TEST_DIRNAME/kafka.bash"

# has_partition TOPIC PARTITION: whether it can be read.
has_partition() {
    kcat -Q -b "$broker" -t "$1:$2:-1" -m 1 &>/dev/null
}

grow() {
    "$CHANGE_TOPIC" "$broker" "$1" grow "$2"
    eventually has_partition "$1" $(($2 - 1))
}

make_again() {
    "$CHANGE_TOPIC" "$broker" "$1" delete
    "$CREATE_TOPIC" "$broker" "$1" 1
    eventually has_partition "$1" 0
}

@test "partitions that are added while a job runs or is stopped are read from their start" {
    "$CREATE_TOPIC" "$broker" growing 1
    events 0 5 | kcat -P -b "$broker" -t growing
    compile kafka="$broker" topic=growing bounded=false copy=true
    edit '.nodes[0].startupMode = "latest-offset"'
    start_both --state-dir state
    both eventually test -e state/checkpoint
    grow growing 2
    events 10 20 | send growing 1
    both eventually has_lines out.jsonl 10
    both ends 0 TERM
    grow growing 3
    events 20 30 | send growing 2
    start_both --state-dir state
    both eventually has_lines out.jsonl 20
    grow growing 4
    events 30 40 | send growing 3
    both drain
    both has_what_was_sent
}

@test "a topic that is made again is refused, by a job that stood still and by its checkpoint" {
    "$CREATE_TOPIC" "$broker" again 1
    events 0 10 | send again 0
    compile kafka="$broker" topic=again bounded=false copy=true
    start_both --state-dir state
    both eventually has_lines out.jsonl 10
    kill -STOP "${others[@]}"
    make_again again
    events 100 200 | kcat -P -b "$broker" -t again
    sleep 2
    kill -CONT "${others[@]}"
    both ends 2
    both said 'the topic "again" was deleted and made again'
    both has_what_was_sent
    both refused '"again" is no longer the topic that it knew'
}

@test "a sink's topic that is made again is refused, and a deleted topic ends its job" {
    "$CREATE_TOPIC" "$broker" results 1
    events 0 10 >in.jsonl
    compile kafka="$broker" out_topic=results copy=true
    "$ISOTOPE" run plan.json --state-dir state
    make_again results
    refused '"results" is no longer the topic that it knew'

    events 0 10 | send results 0
    compile kafka="$broker" topic=results bounded=false copy=true
    start_both
    both eventually has_lines out.jsonl 10
    "$CHANGE_TOPIC" "$broker" results delete
    both ends 2
    both said 'the topic "results" was deleted'
}

@test "an expired offset is refused, unless the user asks for a reset" {
    "$CREATE_TOPIC" "$broker" expiring 1
    events 0 10 | send expiring 0
    compile kafka="$broker" topic=expiring group=slow copy=true
    "$ISOTOPE" run plan.json
    events 10 30 | send expiring 0
    "$CHANGE_TOPIC" "$broker" expiring trim 20
    run -2 "$ISOTOPE" run plan.json
    says 'partition 0 of "expiring" no longer has offset 10'
    echo auto.offset.reset=earliest >reset.properties
    run -0 "$ISOTOPE" run plan.json --kafka-config reset.properties
    says "going on at offset 20"
    events 20 30 | cmp - out.jsonl
}

# Takes a topic's records from 10 to 20 away from under the jobs.
expire_unread() {
    "$CREATE_TOPIC" "$broker" "$1" 1
    events 0 10 | send "$1" 0
    compile kafka="$broker" topic="$1" bounded=false copy=true
    start_both
    both eventually has_lines out.jsonl 10
    kill -STOP "${others[@]}"
    sleep 0.3 # for the open fetches to come back empty
    events 10 20 | kcat -P -b "$broker" -t "$1"
    events 20 30 | send "$1" 0
    "$CHANGE_TOPIC" "$broker" "$1" trim 20
    kill -CONT "${others[@]}"
}

@test "an offset that expires under a running job ends it" {
    expire_unread overtaken
    both ends 2
    both said 'partition 0 of "overtaken" no longer has offset 10'
}

@test "with a reset, that job goes on and says so" {
    settings=auto.offset.reset=earliest expire_unread excused
    both eventually has_lines out.jsonl 20
    both drain
    both said "going on at offset 20"
    both has_what_was_sent
}

@test "tombstones and transactions are ordinary" {
    "$CREATE_TOPIC" "$broker" ordinary 1 cleanup.policy=compact
    printf '%s\n' 'a|{"k":1,"t":1}' 'a|' 'b|{"k":2,"t":2}' 'c|' | kcat -P -b "$broker" -t ordinary -K '|' -Z
    echo 'd|{"k":3,"t":3}' | kcat -P -b "$broker" -t ordinary -K '|' -X transactional.id=ordinary
    printf '{"k":%d,"t":%d}\n' 1 1 2 2 3 3 >sent
    compile kafka="$broker" topic=ordinary copy=true
    # The marker at the end must not cost a further fetch, which would outlast the test.
    settings=$'fetch.wait.max.ms=200000\nsocket.timeout.ms=300000' start_both
    both eventually test -e stats.json
    both ends 0
    both has_what_was_sent
}

has_uncommitted() {
    [[ -n $(kcat -C -b "$broker" -t "$1" -p "$2" -o -1 -e -q -X isolation.level=read_uncommitted) ]]
}

ends_with() {
    kcat -C -b "$broker" -t "$1" -o -20 -e -q -X isolation.level=read_uncommitted | grep -q "$2"
}

# A transaction is aborted when its producer's successor starts. Others' batches lie between its own.
@test "aborted transactions are left out, within a response and across responses" {
    local round bytes
    "$CREATE_TOPIC" "$broker" undone 1
    mkfifo rows
    for round in 1 2; do
        kcat -P -b "$broker" -t undone -z lz4 -X transactional.id=undone <rows 3>&- &
        adopt $!
        exec 7>rows
        yes "{\"k\":-$round,\"t\":0}" | head -n 3000 >&7
        eventually ends_with undone "k.:-$round"
        events 0 3000 | send undone 0 -X transactional.id=beside
        yes "{\"k\":-$round,\"t\":7}" | head -n 3000 >&7
        eventually ends_with undone "t.:7}"
        kill -KILL $!
        exec 7>&-
        events 0 3000 | send undone 0 -X transactional.id=undone
    done
    compile kafka="$broker" topic=undone copy=true
    for bytes in 1000 60000 4000000; do
        { direct_only && echo "max.partition.fetch.bytes=$bytes"; } >direct.properties
        timeout 60 "$ISOTOPE" run plan.json --kafka-config direct.properties
        cmp sent out.jsonl
    done
    echo check.crcs=true >library.properties
    "$ISOTOPE" run plan.json --kafka-config library.properties
    cmp sent out.jsonl
}

@test "an open transaction is neither idleness nor the end of a bounded read" {
    "$CREATE_TOPIC" "$broker" pending 2
    events 0 2000 | send pending 0
    mkfifo rows
    kcat -P -b "$broker" -t pending -p 1 -X transactional.id=pending <rows 3>&- &
    local producer=$!
    exec 7>rows
    events 0 2000 | tee -a sent >&7
    eventually has_uncommitted pending 1
    compile kafka="$broker" topic=pending bounded=false idle=100ms
    start_both 7>&-
    compile kafka="$broker" topic=pending copy=true
    start 7>&-
    eventually said 'partition 1 of "pending" waits for an open transaction'
    exec 7>&-
    wait "$producer"
    ends 0
    stats '.rows_in > 3000'
    both drain
    both stats '.late_rows == 0 and .rows_in == 4000'
}

@test "a lookup file that grew is read on, beside a topic" {
    "$CREATE_TOPIC" "$broker" clicks 1
    events 0 3 | send clicks 0
    echo '{"id":1}' >users.jsonl
    compile kafka="$broker" topic=clicks bounded=false copy=true
    edit 'del(.locations) | .nodes = [.nodes[0],
        {kind: "FileSource", path: "users.jsonl", schema: [{name: "id", type: "BIGINT"}]},
        {kind: "Deduplicate", inputs: [1], key: ["id"]},
        {kind: "Join", inputs: [0, 2], on: "k = id"}, (.nodes[1] | .inputs = [3])]'
    start --state-dir state
    eventually has_lines out.jsonl 1
    ends 0 TERM
    printf '{"id":%d}\n' 1 2 >>users.jsonl
    start --state-dir state
    eventually has_lines out.jsonl 2
    drain
    [[ $(<out.jsonl) == $'{"k":1,"t":10,"id":1}\n{"k":2,"t":20,"id":2}' ]]
    echo '{"id":0}' >>users.jsonl
    refused "users.jsonl has grown since the job reached its end"
}
