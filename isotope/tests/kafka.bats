#!/usr/bin/env bats
# KafkaSource and KafkaSink on a real broker. KILLS is the number of kills.

# shellcheck source=isotope/tests/kafka.bash
source "$BATS_TEST_DIRNAME/kafka.bash"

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

@test "by default a silent partition holds the windows, the job says so, and none of its rows is late" {
    "$CREATE_TOPIC" "$broker" silent 2
    events 0 551 | send silent 0
    compile kafka="$broker" topic=silent bounded=false
    run -0 "$ISOTOPE" export plan.json
    [[ $output != *idle-timeout* ]]
    start
    eventually said 'held up by partition 1 of "silent"'
    [[ ! -s out.jsonl ]]
    events 0 551 | send silent 1
    drain
    stats '.late_rows == 0'
    matches_sent
}

# is_blocked PID: whether it waits to write to a pipe.
is_blocked() {
    grep -qs pipe_write /proc/"$1"/task/*/wchan
}

@test "a stalled sink is not idleness" {
    "$CREATE_TOPIC" "$broker" pressed 2
    events 0 2000 | send pressed 0
    events 0 200 | send pressed 1
    compile kafka="$broker" topic=pressed bounded=false idle=2s out=pipe
    mkfifo pipe
    exec 7<>pipe
    yes '' | head -c 65536 >&7
    start 7>&-
    eventually is_blocked "$engine"
    sleep 2.5
    events 200 2000 | send pressed 1
    exec 8<pipe 7>&-
    grep . <&8 >results 3>&- &
    local reader=$!
    sleep 0.5
    drain
    wait "$reader"
    stats '.late_rows == 0'
    matches_sent results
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

# A topic with a codec of its own has the broker compress, as Java's client does.
@test "batches of every codec are read directly, whole and in order" {
    local topic codec
    { direct_only && echo max.partition.fetch.bytes=50000; } >small.properties
    for topic in producer lz4 zstd snappy gzip; do
        "$CREATE_TOPIC" "$broker" "by-$topic" 1 "compression.type=$topic"
        rm -f sent
        events 0 3000 | send "by-$topic" 0 -X batch.num.messages=70
        for codec in lz4 zstd snappy gzip none; do
            [[ $topic != producer && $codec != none ]] || events 0 20000 | send "by-$topic" 0 -z $codec -X linger.ms=500
        done
        compile kafka="$broker" topic="by-$topic" copy=true
        timeout 60 "$ISOTOPE" run plan.json --kafka-config small.properties --batch-bytes 30000 --threads 3
        cmp sent out.jsonl
    done
}

@test "a direct connection trusts only the client's authority, for the broker's own name" {
    local name port
    for name in own other; do
        openssl req -x509 -newkey ed25519 -nodes -subj /CN=$name -addext subjectAltName=DNS:localhost \
            -keyout $name.key -out $name.pem 2>/dev/null
    done
    openssl s_server -accept 127.0.0.1:0 -www -cert own.pem -key own.key >server 2>&1 3>&- &
    adopt $!
    eventually grep -q ACCEPT server
    port=$(sed -n 's/^ACCEPT .*://p' server)
    run -0 "$OPEN_LINK" localhost "$port" security.protocol ssl ssl.ca.location own.pem
    run -1 "$OPEN_LINK" localhost "$port" security.protocol ssl ssl.ca.location other.pem
    run -1 "$OPEN_LINK" 127.0.0.1 "$port" security.protocol ssl ssl.ca.location own.pem
    run -0 "$OPEN_LINK" 127.0.0.1 "$port" security.protocol ssl ssl.ca.location own.pem ssl.endpoint.identification.algorithm none
    openssl req -x509 -key own.key -subj /CN=own -addext subjectAltName=DNS:elsewhere,IP:127.0.0.1 -out own.pem
    openssl s_server -accept 127.0.0.1:0 -www -cert own.pem -key own.key >second 2>&1 3>&- &
    adopt $!
    eventually grep -q ACCEPT second
    port=$(sed -n 's/^ACCEPT .*://p' second)
    run -1 "$OPEN_LINK" localhost "$port" security.protocol ssl ssl.ca.location own.pem
    run -0 "$OPEN_LINK" 127.0.0.1 "$port" security.protocol ssl ssl.ca.location own.pem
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

@test "offsets are committed only for rows whose effect is kept" {
    "$CREATE_TOPIC" "$broker" careful 1
    events 0 240 | send careful 0
    compile kafka="$broker" topic=careful bounded=false group=counters
    start
    eventually has_lines out.jsonl 3
    ends 0 TERM
    said 'no offsets were committed to the group "counters"'
    compile kafka="$broker" topic=careful group=counters
    "$ISOTOPE" run plan.json --discard
    "$ISOTOPE" run plan.json
    matches_sent

    events 240 250 | send careful 0
    compile kafka="$broker" topic=careful bounded=false group=counters copy=true
    start
    eventually has_lines .out.jsonl.partial 10
    ends 0 TERM
    rm out.jsonl
    start
    eventually has_lines out.jsonl 10
    ends 0 TERM
    events 250 255 | send careful 0
    compile kafka="$broker" topic=careful group=counters copy=true
    "$ISOTOPE" run plan.json
    events 250 255 | cmp - out.jsonl
}

@test "a refused commit is reported" {
    "$CREATE_TOPIC" "$broker" taken 1
    events 0 10 | send taken 0
    kcat -b "$broker" -G owners -o beginning -u -q taken >member 3>&- &
    adopt $!
    eventually has_lines member 10
    events 10 20 | send taken 0
    compile kafka="$broker" topic=taken group=owners copy=true
    run -2 "$ISOTOPE" run plan.json
    says 'cannot commit the offsets of "taken" to the group "owners"'
    compile kafka="$broker" topic=taken group=owners copy=true bounded=false
    start --state-dir state --checkpoint 20ms
    eventually said "another consumer has joined that group"
    drain
}

@test "a job that a slow sink holds up reports its age, and each partition its lag" {
    "$CREATE_TOPIC" "$broker" lagging 2
    events 0 10 | send lagging 0
    compile kafka="$broker" topic=lagging copy=true bounded=false
    start --metrics 127.0.0.1:0
    eventually reports isotope_rows_in_total '== 10'
    reports 'isotope_partition_lag_records.*source="lagging",partition="0"' '== 0'
    ends 0 TERM

    events 0 20000 | send lagging 1
    rm -f out.jsonl && mkfifo out.jsonl
    exec 7<>out.jsonl
    start --metrics 127.0.0.1:0 7>&-
    eventually reports isotope_figures_age_seconds '> 0.5'
    reports 'isotope_partition_lag_records.*partition="1"' '> 10000'
    exec 7>&-
}

@test "a key goes to the partition that Java's client picks" {
    "$CREATE_TOPIC" "$broker" placed 7
    seq 12 | sed 's/.*/{"k":&,"t":0}/' >in.jsonl
    compile kafka="$broker" out_topic=placed copy=true
    "$ISOTOPE" run plan.json
    # From org.apache.kafka.common.utils.Utils: toPositive(murmur2(key)) % 7.
    [[ $(kcat -C -b "$broker" -t placed -e -q -f '%k %p\n' | sort -V | cut -d ' ' -f 2 | xargs) == "4 5 0 2 2 0 3 1 3 1 1 3" ]]
}

@test "a second job from a copy of the state fences the first, and an old copy is refused" {
    "$CREATE_TOPIC" "$broker" original 1
    "$CREATE_TOPIC" "$broker" copied 1
    compile kafka="$broker" topic=original out_topic=copied bounded=false copy=true
    start --state-dir state --checkpoint 10min
    eventually test -e state/checkpoint
    cp -r state copy
    touch mark
    "$ISOTOPE" run plan.json --state-dir copy --checkpoint 20ms 3>&- &
    adopt $!
    eventually test copy/checkpoint -nt mark
    events 0 1000 | send original 0
    ends 2 TERM
    said "this job is fenced"
    refused "another job has gone on from a copy of this folder"
    turn_to "${others[0]}"
    drain
    committed copied | cmp sent -
}

@test "a transaction that must be aborted takes the job back to its checkpoint" {
    "$CREATE_TOPIC" "$broker" aborted 1
    events 0 200000 >in.jsonl
    compile kafka="$broker" out_topic=aborted copy=true
    edit '.nodes += [{kind: "ConsoleSink", inputs: [0]}] | del(.locations)'
    echo message.timeout.ms=1000 >hasty.properties
    mkfifo pipe
    exec 7<>pipe
    start --state-dir state --checkpoint 10min --kafka-config hasty.properties >pipe 7>&-
    eventually is_blocked "$engine"
    kill -STOP "$(broker_pid)"
    exec 8<pipe 7>&-
    cat <&8 >/dev/null 3>&- &
    eventually said 'cannot reach partition 0 of "aborted"'
    kill -CONT "$(broker_pid)"
    ends 0
    said "the job goes on from its last checkpoint"
    committed aborted | cmp in.jsonl -
}

@test "a job whose transaction's coordinator hangs obeys SIGTERM" {
    "$CREATE_TOPIC" "$broker" quiet 1
    compile kafka="$broker" topic=quiet out_topic=quiet bounded=false
    start --state-dir state --checkpoint 10min
    eventually test -e state/checkpoint
    kill -STOP "$(broker_pid)"
    kill -TERM "$engine"
    local obeyed=true
    eventually said "cannot commit the transaction before the stop" || obeyed=false
    kill -CONT "$(broker_pid)"
    $obeyed
    ends 2
}

# The first release read 240 events from each partition, and stopped. Its checkpoint must never be made again.
@test "a checkpoint of format 1 resumes" {
    "$CREATE_TOPIC" "$broker" released-in 2
    "$CREATE_TOPIC" "$broker" released-out 2
    mkdir state
    cp "$BATS_TEST_DIRNAME"/fixtures/format-1-kafka/plan.json .
    cp "$BATS_TEST_DIRNAME"/fixtures/format-1-kafka/checkpoint state
    echo "bootstrap.servers=$broker" >client.properties
    events 0 500 | send released-in 0
    events 0 500 | send released-in 1
    touch mark
    start --state-dir state --checkpoint 20ms --kafka-config client.properties
    eventually test state/checkpoint -nt mark
    drain
    stats '.restored and .rows_in == 1000'
    counted <sent | grep -v '"second":0' >expected
    committed released-out >results
    "$ASSAY" diff expected results
}

# The first release read 14 events from two of three partitions, and all 6 of a bounded topic, and stopped. top.jsonl is
# what it had committed. The tables below are those that it went on to reach. This too must never be made again.
@test "a checkpoint of format 1 with a consumer group, a bounded topic, a join and three sinks resumes" {
    for topic in left:3 right:2 top:2 firsts:1; do
        "$CREATE_TOPIC" "$broker" "released-${topic%:*}" "${topic#*:}"
    done
    cp "$BATS_TEST_DIRNAME"/fixtures/format-1-kafka-join/* .
    mkdir state
    mv checkpoint state
    echo "bootstrap.servers=$broker" >client.properties
    { events 0 10 && events 5 20; } | send released-left 0
    events 0 30 | send released-left 1
    events 10 14 | send released-left 2
    events 0 4 | send released-right 0
    events 4 9 | send released-right 1
    touch mark
    start --state-dir state --checkpoint 20ms --kafka-config client.properties --threads 3
    eventually test state/checkpoint -nt mark
    drain
    stats '.restored and .rows_in == 65'
    printf '{"k":%d,"n":%d,"total":%d}\n' 0 40 5100 1 40 5900 2 38 6050 >expected
    "$ASSAY" diff expected sums.jsonl
    committed released-top >>top.jsonl
    "$ASSAY" diff <(sed 1d expected) top.jsonl
    "$ASSAY" diff <(events 14 30) <(committed released-firsts)
    [[ -z $(kcat -b "$broker" -G released -X auto.offset.reset=earliest -e -q released-left) ]]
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
