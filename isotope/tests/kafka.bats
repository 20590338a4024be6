#!/usr/bin/env bats
# KafkaSource and KafkaSink on a real broker. KILLS is the number of kills.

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
send() {
    tee -a sent | kcat -P -b "$broker" -t "$1" -p "$2" -X max.in.flight=1 "${@:3}"
}

matches_sent() {
    counted <sent >expected
    "$ASSAY" diff expected "${1:-out.jsonl}"
}

drain() {
    kill -USR1 "$engine"
    wait "$engine"
}

@test "one partition far ahead and one empty, on more threads than partitions" {
    "$CREATE_TOPIC" "$broker" uneven 3
    events 900000 920000 | send uneven 0
    events 0 20000 | send uneven 1
    compile kafka="$broker" topic=uneven
    start --threads 5 --batch-bytes 20000
    wait "$engine"
    stats '.late_rows == 0'
    matches_sent
}

@test "an idle partition stops holding windows open, and its backlog is used or counted as late" {
    "$CREATE_TOPIC" "$broker" sleepy 2
    events 0 551 | send sleepy 0
    compile kafka="$broker" topic=sleepy bounded=false idle=200ms
    start
    eventually has_lines out.jsonl 15
    events 100 107 | kcat -P -b "$broker" -t sleepy -p 1
    events 500 700 | send sleepy 1
    drain
    stats '.late_rows == 7'
    matches_sent
}

@test "a message may span lines, and a bad one is named by its offset" {
    "$CREATE_TOPIC" "$broker" odd 1
    printf '{\n"k": 1,\n"t": 2\n}|' | kcat -P -b "$broker" -t odd -D '|'
    compile kafka="$broker" topic=odd copy=true
    "$ISOTOPE" run plan.json
    [[ $(<out.jsonl) == '{"k":1,"t":2}' ]]
    echo '{"k":' | send odd 0
    run -2 "$ISOTOPE" run plan.json
    says 'topic "odd", partition 0, offset 1: malformed JSON'
}

@test "a partition whose batches turn compressed is read whole and in order" {
    "$CREATE_TOPIC" "$broker" mixed 1
    compile kafka="$broker" topic=mixed copy=true
    events 0 30000 | send mixed 0 -X batch.num.messages=700
    for codec in lz4 none; do
        events 0 5000 | send mixed 0 -z $codec
    done
    echo max.partition.fetch.bytes=50000 >small.properties
    "$ISOTOPE" run plan.json --kafka-config small.properties --batch-bytes 30000 --threads 3
    cmp sent out.jsonl
}

@test "a consumer group goes on where it stopped" {
    "$CREATE_TOPIC" "$broker" grouped 1
    compile kafka="$broker" topic=grouped copy=true group=readers
    for from in 0 10; do
        events $from $((from + 10)) | send grouped 0
        "$ISOTOPE" run plan.json
        events $from $((from + 10)) | cmp - out.jsonl
    done
}

@test "output to a topic is exactly-once across kills" {
    "$CREATE_TOPIC" "$broker" numbers 2
    "$CREATE_TOPIC" "$broker" totals 2
    compile kafka="$broker" topic=numbers out_topic=totals bounded=false
    RANDOM=${SEED:-1}
    for ((round = 0; round < ${KILLS:-4}; round++)); do
        start --state-dir state --checkpoint 20ms --batch-bytes 2000 --threads $((1 + round % 3))
        eventually test state/checkpoint -nt plan.json
        for partition in 0 1; do
            events $((round * 20000)) $((round * 20000 + 20000)) | send numbers $partition
        done
        kill_within 300
        touch plan.json
    done
    start --state-dir state --checkpoint 20ms
    eventually test state/checkpoint -nt plan.json
    drain
    kcat -C -b "$broker" -t totals -e -q -X isolation.level=read_committed -f '%k %s\n' >keyed
    cut -d ' ' -f 2 keyed >committed
    matches_sent committed
    grep -q '^{"k":2} {"k":2,' keyed
}

@test "a stalled broker stops the reading, and memory stays flat" {
    "$CREATE_TOPIC" "$broker" slow 1
    compile kafka="$broker" in=pipe out_topic=slow copy=true
    mkfifo pipe
    start --threads 2
    exec 7>pipe
    events 0 1 >&7
    kcat -C -b "$broker" -t slow -c 1 -q
    kill -STOP "$(broker_pid)"
    events 1 600000 >&7 3>&- &
    exec 7>&-
    sleep 2
    local taken
    taken=$(awk '/^rchar/ { print $2 }' "/proc/$engine/io")
    kill -CONT "$(broker_pid)"
    wait "$engine"
    ((taken < 5000000))
    stats '.rows_out == 600000'
    [[ $(kcat -Q -b "$broker" -t slow:0:-1) == *" 600000" ]]
}

@test "a missing topic and a wrong setting are clear errors that show no secret" {
    compile kafka="$broker" topic=absent
    run -2 timeout 15 "$ISOTOPE" run plan.json
    says 'the topic "absent" does not exist'
    printf '# settings\nsasl.password=hunter2\nsecurity.protocol=hunter2\n' >client.properties
    run -2 "$ISOTOPE" run plan.json --kafka-config client.properties
    says 'client.properties:3: librdkafka refuses this value for "security.protocol"'
    [[ $output != *hunter2* ]]
}

@test "a running job outlasts a restart of the broker, and a new one gives up" {
    "$CREATE_TOPIC" "$broker" restart 2
    compile kafka="$broker" topic=restart bounded=false
    start
    events 0 1000 | send restart 0
    events 0 1000 | send restart 1
    eventually has_lines out.jsonl 27
    kill -KILL "$(broker_pid)"
    run -2 timeout 15 "$ISOTOPE" run plan.json --discard
    says "cannot reach Kafka on $broker"
    [[ $("$ASSAY" up kafka 3>&-) == "$broker" ]]
    events 1000 2000 | send restart 0
    events 1000 2000 | send restart 1
    eventually has_lines out.jsonl 57
    drain
    matches_sent
}
