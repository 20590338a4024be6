#!/usr/bin/env bats
# A cluster of three brokers. The first is the controller, and the others fail. With LONG=1, one test also waits out the two minutes of an outage.

# shellcheck source=isotope/tests/kafka.bash
source "$BATS_TEST_DIRNAME/kafka.bash"

# Below the range from which the kernel gives out ports.
free_port() {
    local port
    while port=$((10000 + RANDOM % 20000)); grep -qi ":$(printf %04x $port) " /proc/net/tcp /proc/net/tcp6; do :; done
    echo $port
}

# configure NODE ROLES LISTENERS OPTION...: the options are for formatting its storage.
configure() {
    cat >"$cluster/$1.properties" <<END
node.id=$1
process.roles=$2
listeners=$3
log.dirs=$cluster/$1
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
controller.quorum.voters=1@$controller
broker.heartbeat.interval.ms=250
broker.session.timeout.ms=3000
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=3
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
log.cleaner.enable=false
group.initial.rebalance.delay.ms=0
sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
END
    java -cp "$KAFKA_JARS/*" kafka.tools.StorageTool format --config "$cluster/$1.properties" \
        --cluster-id aXNvdG9wZS10ZXN0LWtmaw "${@:4}" &>"$cluster/$1.log"
}

launch() {
    java -Xmx384m -cp "$KAFKA_JARS/*" kafka.Kafka "$cluster/$1.properties" &>>"$cluster/$1.log" 3>&- &
    echo $! >"$cluster/$1.pid"
    disown
}

has_brokers() {
    kcat -L -b "$broker" -m 1 2>/dev/null | grep -q " $1 brokers:"
}

setup_file() {
    broker=127.0.0.1:$(free_port) controller=127.0.0.1:$(free_port) secure=127.0.0.1:$(free_port)
    export broker controller secure cluster=$BATS_FILE_TMPDIR
    local node formatting=()
    for node in 2 3; do
        configure $node broker "PLAINTEXT://127.0.0.1:$(free_port),SASL_PLAINTEXT://127.0.0.1:$(free_port)" &
        formatting+=($!)
    done
    configure 1 broker,controller "PLAINTEXT://$broker,SASL_PLAINTEXT://$secure,CONTROLLER://$controller" \
        --add-scram 'SCRAM-SHA-512=[name=ada,password=hunter2]'
    wait "${formatting[@]}"
    for node in 1 2 3; do launch $node; done
    eventually has_brokers 3
    # The broker that fails first coordinates every group.
    "$CREATE_TOPIC" "$broker" __consumer_offsets 2,1 cleanup.policy=compact
}

teardown_file() {
    cat "$cluster"/*.pid | xargs kill -KILL || true
}

crash() {
    kill -KILL "$(<"$cluster/$1.pid")"
}

revive() {
    eventually has_brokers 2
    launch "$1"
    eventually has_brokers 3
}

@test "logs in with SCRAM" {
    "$CREATE_TOPIC" "$broker" guarded 1/2
    events 0 5000 >in.jsonl
    printf '%s\n' security.protocol=sasl_plaintext sasl.mechanism=SCRAM-SHA-512 sasl.username=ada sasl.password=hunter2 \
        >client.properties
    compile kafka="$secure" out_topic=guarded copy=true
    "$ISOTOPE" run plan.json --kafka-config client.properties
    compile kafka="$secure" topic=guarded copy=true
    for settings in check.crcs=true "$(direct_only)"; do
        cat client.properties - <<<"$settings" >path.properties
        timeout 60 "$ISOTOPE" run plan.json --kafka-config path.properties
        sort in.jsonl | cmp - <(sort out.jsonl)
    done
}

# within FOLDER COMMAND...: for tests in which several pairs of jobs share one failure.
within() {
    mkdir -p "$1"
    cd "$1" || return
    "${@:2}"
    cd ..
}

# follow TOPIC PARTITIONS PARAMETER...: starts two jobs on a new topic, with 1,000 events in each of two partitions.
follow() {
    "$CREATE_TOPIC" "$broker" "$1" "$2"
    events 0 1000 | send "$1" 0
    events 0 1000 | send "$1" 1
    compile kafka="$broker" topic="$1" bounded=false "${@:3}"
    start_both --state-dir state
}

@test "when a broker dies, a leader that moves loses nothing, and a partition without one is named" {
    within moved follow moved 2,1/1,2 copy=true
    within lost follow lost 1/2 copy=true
    within patient follow patient 1/2
    "$CREATE_TOPIC" "$broker" moved-out 2,1/1,2
    within relay compile kafka="$broker" topic=moved out_topic=moved-out bounded=false copy=true group=relay
    within relay start --state-dir state --checkpoint 100ms
    local relay=$engine
    adopt "$relay"
    "$CREATE_TOPIC" "$broker" unwritable 2/2
    compile kafka="$broker" in=pipe out_topic=unwritable copy=true
    mkfifo pipe
    start
    local writer=$engine
    adopt "$writer"
    exec 7>pipe
    within moved both eventually has_lines out.jsonl 2000
    within lost both eventually has_lines out.jsonl 2000
    within patient both eventually has_lines out.jsonl 27
    eventually test -e relay/state/checkpoint

    crash 2
    events 0 10 >&7
    eventually said 'cannot reach partition 0 and 1 more of "unwritable"'
    kill -TERM "$writer"
    within lost both eventually said 'cannot reach partition 1 of "lost"'
    within lost both ends 0 TERM
    events 1000 2000 | within moved send moved 0
    within moved both eventually has_lines out.jsonl 3000
    within moved both drain
    within moved both has_what_was_sent
    turn_to "$relay"
    drain
    committed moved-out | sort | cmp - <(sort moved/sent)
    [[ -z $(kcat -b "$broker" -G relay -X auto.offset.reset=earliest -e -q moved) ]]
    events 1000 2000 | within patient send patient 0
    turn_to "$writer"
    ends 2
    said "cannot deliver the last results before the stop"

    launch 2 7>&-
    within patient both eventually said '"patient" can be reached again'
    events 1000 2000 | within patient send patient 1
    within patient both drain
    within patient both has_counts_of_sent
}

in_sync() {
    [[ $(kcat -L -J -b "$broker" -t "$1" | jq '[.topics[0].partitions[].isrs | length] | min') == "$2" ]]
}

@test "compressed transactions, read after a login, outlast the death of one leader and then of the next" {
    local codec first=0
    eventually has_brokers 3
    "$CREATE_TOPIC" "$broker" packed 3,2,1/2,3,1 min.insync.replicas=2
    settings=$(printf '%s\n' security.protocol=sasl_plaintext sasl.mechanism=SCRAM-SHA-512 sasl.username=ada sasl.password=hunter2)
    compile kafka="$secure" topic=packed bounded=false copy=true
    start_both --state-dir state

    for codec in lz4 zstd snappy gzip; do
        case $codec in
        zstd) crash 3 ;;
        snappy)
            revive 3
            eventually in_sync packed 3
            crash 2
            ;;
        gzip) revive 2 ;;
        esac
        [[ $codec != @(zstd|snappy) ]] || eventually in_sync packed 2
        events $first $((first + 2000)) | send packed 0 -z $codec -X transactional.id=packed
        events $first $((first + 2000)) | send packed 1 -z $codec -X transactional.id=packed
        first=$((first + 2000))
        both eventually has_lines out.jsonl $((2 * first))
    done
    both drain
    both has_what_was_sent
}

@test "a log that lost its end and was written again is noticed, by a running job and from a checkpoint" {
    "$CREATE_TOPIC" "$broker" cut 2/2
    events 0 100 | send cut 0
    local log=$cluster/2/cut-0/00000000000000000000.log size
    size=$(stat -c %s "$log")
    events 100 200 | send cut 0
    compile kafka="$broker" topic=cut bounded=false copy=true
    for folder in stopped running reset; do
        mkdir $folder
        cp plan.json $folder
        settings=$([[ $folder != reset ]] || echo auto.offset.reset=earliest) within $folder start_both --state-dir state
        within $folder both eventually has_lines out.jsonl 200
    done
    within stopped both ends 0 TERM

    kill -STOP "${others[@]:2}"
    crash 2
    truncate -s "$size" "$log"
    revive 2
    events 1000 1300 | send cut 0
    kill -CONT "${others[@]:2}"
    within stopped start_both --state-dir state
    for folder in stopped running; do
        within $folder both ends 2
        within $folder both said 'partition 0 of "cut" was truncated below offset 200'
        within $folder both eval 'events 0 200 | cmp - out.jsonl'
    done
    within reset both eventually has_lines out.jsonl 500
    within reset both drain
    within reset both said "going on at offset 100"
    within reset both cmp ../../sent out.jsonl
}

@test "a broker that hangs is not idleness, its leaders move, and a job that writes to it obeys SIGTERM" {
    within shifted follow shifted 2,1/1,2 copy=true
    within shifted both eventually has_lines out.jsonl 2000
    "$CREATE_TOPIC" "$broker" hung 1/2
    "$CREATE_TOPIC" "$broker" hung-out 2/2
    events 0 1000 | send hung 0
    events 0 1000 | send hung 1
    compile kafka="$broker" topic=hung out_topic=hung-out bounded=false copy=true
    start --state-dir state --checkpoint 50ms
    local writer=$engine
    adopt "$writer"
    eventually test -e state/checkpoint
    compile kafka="$broker" topic=hung bounded=false idle=5s
    start_both
    both eventually has_lines out.jsonl 27
    kill -STOP "$(<"$cluster/2.pid")"
    events 1000 2000 | send hung 0
    eventually said 'cannot reach partition'
    turn_to "$writer"
    ends 2 TERM
    said "before the stop"
    events 1000 2000 | within shifted send shifted 0
    within shifted both eventually has_lines out.jsonl 3000
    kill -CONT "$(<"$cluster/2.pid")"
    within shifted both drain
    within shifted both has_what_was_sent
    both eval '! has_lines out.jsonl 28'
}

@test "a job ends when a partition has been out of reach for two minutes" {
    [[ -n ${LONG:-} ]] || skip "it takes that long; run make test-outages"
    eventually has_brokers 3
    within reading follow gone 1/2 copy=true
    "$CREATE_TOPIC" "$broker" gone-out 1/2
    compile kafka="$broker" topic=steady out_topic=gone-out bounded=false copy=true
    "$CREATE_TOPIC" "$broker" steady 1/1
    start --state-dir state
    local writer=$engine
    adopt "$writer"
    eventually test -e state/checkpoint
    within reading both eventually has_lines out.jsonl 2000
    crash 2
    SECONDS=0
    events 0 100 | send steady 0
    turn_to "$writer"
    ends 2
    said "for two minutes"
    within reading both ends 2
    within reading both said 'cannot reach partition 1 of "gone" on '"$broker for two minutes"
    ((SECONDS >= 115))
}

@test "a table logs in as Java's client would, and has the broker make the topic that it writes" {
    eventually has_brokers 3
    cat >job.sql <<END
CREATE TABLE t (n INT) WITH ('connector' = 'kafka', 'topic' = 'unmade', 'format' = 'csv',
    'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
    'properties.bootstrap.servers' = '$secure', 'properties.security.protocol' = 'SASL_PLAINTEXT',
    'properties.sasl.mechanism' = 'SCRAM-SHA-512', 'properties.sasl.jaas.config' =
        'org.apache.kafka.common.security.scram.ScramLoginModule required username="ada" password="\${password}";');
INSERT INTO t VALUES (7);
SELECT n FROM t;
END
    [[ $("$ISOTOPE" run job.sql --set password=hunter2) == '{"n":7}' ]]
}
