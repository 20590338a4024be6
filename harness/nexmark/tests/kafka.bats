#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# The suite through a real Kafka broker.

load helpers

password='s3cr"et\word'

client_config() {
    { grep -v ^sasl.password= "$SERVER/client.properties" && printf 'sasl.password=%s\n' "$1"; } >client.properties
}

setup_file() {
    isolate
    KAFKA=$("$ASSAY" up kafka 3>&-)
    SERVER=$(echo "$TMPDIR"/assay-up-*-kafka/server)
    SECURED=$(ASSAY=$ASSAY "$BATS_TEST_DIRNAME/../../../scripts/secure-kafka" "$password" "$SERVER/client.properties" 3>&-)
    [[ $("$ASSAY" up kafka 3>&-) == "$KAFKA" ]]
    export KAFKA SECURED SERVER
}

# How many partitions the broker holds of the topics with this prefix.
partitions() {
    find "$SERVER/data" -maxdepth 1 -name "$1-*" ! -name '*-delete' | wc -l
}

has_partitions() {
    [[ $(partitions "$1") == "$2" ]]
}

@test "generate fills three topics, and never mixes two runs" {
    run -0 "$ASSAY" nexmark generate --kafka "$KAFKA" --rate 2000 --duration 1s --partitions 3 --topic-prefix own
    [[ $output =~ bid\ +1,700\ .*own-bid && $(partitions own) == 9 ]]
    run -2 "$ASSAY" nexmark generate --kafka "$KAFKA" --events 10 --topic-prefix own
    says "own-person already holds 100 events"
    run -0 "$ASSAY" nexmark generate --kafka "$KAFKA" --rate 1G --events 200K --topic-prefix hasty
    says "could not keep up"
}

@test "Isotope gives the known answers through Kafka, and the run's topics go" {
    [[ -d $reference_set ]] || reference_set=$fixture
    nexmark 0 --kafka "$KAFKA" --topic-prefix replay --input "$reference_set" --expected "$reference_set/expected" \
        --skip state,checkpoints,latency
    results true '.status == "ok" and .source == "kafka"' 13
    eventually has_partitions replay 0
}

@test "both engines run live over TLS and SASL, and the password stays out of the results" {
    local queries=q8,q12 count=4 skip=checkpoints,state state='== null'
    [[ -z ${LONG:-} ]] || queries=q3,q8,q12 count=6 skip=checkpoints state='> 0'
    client_config "$password"
    nexmark 0 --kafka "$SECURED" --kafka-config client.properties --events 20K --rate 1000 --live 3s --disorder 0 \
        --queries $queries --param q12.window_size=200ms --skip $skip --partitions 1 --kafka-compression zstd \
        --kafka-transactions 3000
    results true '.status == "ok" and .live.verified and .live.triggers > 0' $count
    results '.system == "flink"' ".state_bytes $state" $((count / 2))
    results true '.live.round_trip_ms.p50 > 0 and .live.round_trip_ms.p99 > .live.round_trip_ms.p50' $count
    says "with zstd in transactions"
    results '.query == "q8"' '.live.shortened == {tumble_size: "50ms"}' 2
    [[ $output != *s3cr* ]]
    run -1 grep s3cr "$json"
}

# Under these limits librdkafka could not take the batches.
@test "events are compressed as asked, and Isotope fetches them itself over TLS and SASL" {
    local codec
    client_config "$password"
    for codec in none zstd; do
        "$ASSAY" nexmark generate --kafka "$SECURED" --kafka-config client.properties --events 20K --rate 1M --partitions 1 \
            --topic-prefix $codec --kafka-compression $codec --kafka-transactions 7000
    done
    # Each of the three commits takes an offset.
    run -0 kcat -F client.properties -b "$SECURED" -Q -t none-bid:0:-1
    says "offset 17003"
    (($(cat "$SERVER"/data/zstd-bid-0/*.log | wc -c) * 3 < $(cat "$SERVER"/data/none-bid-0/*.log | wc -c) * 2))
    printf '%s\n' message.max.bytes=1000 fetch.max.bytes=1000 receive.message.max.bytes=8000 >>client.properties
    echo "CREATE TABLE bid (price BIGINT) WITH ('connector' = 'kafka', 'topic' = 'zstd-bid', 'format' = 'json',
        'properties.bootstrap.servers' = '$SECURED', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
        SELECT COUNT(price) AS n FROM bid" >job.sql
    run -0 timeout 60 "$(dirname "$ASSAY")/isotope" run job.sql --kafka-config client.properties
    says '{"n":17000}'
}

@test "a wrong password is named as the cause, and not shown" {
    client_config s3cret-but-wrong
    nexmark 2 --kafka "$SECURED" --kafka-config client.properties --events 100
    says "cannot reach Kafka at $SECURED"
    says "Authentication failed"
    [[ $output != *s3cr* && ! -e $json ]]
}

@test "a pause of the engine shows in p99" {
    tamper_with_isotope before <<'EOF'
if grep -q KafkaSink "$2"; then
    (sleep 3.5 && kill -STOP $$ && sleep 2 && kill -CONT $$) &
    exec "$isotope" "$@"
fi
EOF
    nexmark 0 --kafka "$KAFKA" --engines isotope --queries q4 --events 1000 --rate 1000 --live 7s --skip state,checkpoints
    results true '.latency_ms.p99 > 1800 and .live.triggers > 200' 1
}

@test "a live answer that is wrong fails" {
    tamper_with_isotope before <<'EOF'
! grep -q KafkaSink "$2" || sed -i 's/0\.908/0.909/' "$2"
EOF
    nexmark 1 --kafka "$KAFKA" --queries q1 --events 1000 --rate 1000 --live 1s --skip state,checkpoints
    says "q1 on isotope FAILED: in the live run"
    results '.system == "isotope"' '.events_per_second == null and .latency_ms.p50 == null' 1
}

@test "a user's streaming engine is verified through Kafka, and its latency is measured" {
    nexmark 0 --kafka "$KAFKA" --engines isotope,kcat --queries q0,q3 --events 1000 --rate 1000 --live 1s --skip checkpoints
    results '.query == "q0"' '.status == "ok" and .live.verified and .live.rows_out == 850 and .live.triggers > 600
        and .live.sustained == (.latency_ms.p99 > 0)' 2
    results '.system == "kcat" and .query == "q3"' '.status == "skipped"' 1
}

@test "an engine that stays behind has no latency and no ratio" {
    printf '%s\n' 'name: slow' 'sources: [kafka]' 'run: bash {dir}/slow.sh {kafka} {bid} {events} {output}' \
        'live: bash {dir}/slow.sh {kafka} {bid} {events} {output} live' >slow.yaml
    # It passes on no more bids in a second than arrive, and starts two seconds late.
    cat >slow.sh <<'EOF'
bids() { kcat -C -b "$1" -t "$2" -o beginning -c "$3" -q -u -X fetch.wait.max.ms=10 | jq -c --unbuffered 'del(.channel, .url)'; }
[[ $5 ]] || { bids "$@" >"$4" && exit; }
sleep 3
bids "$@" | node -e 'let due = 0;
readline.createInterface(process.stdin).on("line", (line) =>
    setTimeout(console.log, (due = Math.max(due + 1000 / 850, Date.now())) - Date.now(), line))' |
    kcat -P -b "$1" -t "$4" -X linger.ms=0
EOF
    nexmark 0 --kafka "$KAFKA" --engines slow.yaml,isotope --api sql --queries q0 --events 1000 --rate 1000 --live 4s \
        --skip state,checkpoints
    results '.system == "slow"' '.live.verified and .live.sustained == false and .latency_ms.p50 == null' 1
    run -0 grep -A 5 '^Latency' <<<"$output"
    says "it fell behind"
    [[ ! $output =~ [0-9]x ]]
}

@test "an engine runs live unmeasured before it is measured" {
    printf '%s\n' 'name: mine' 'sources: [kafka]' 'run: bash {dir}/mine.sh {kafka} {bid} {events} {output}' \
        'live: bash {dir}/mine.sh {kafka} {bid} {events} {output} live' >mine.yaml
    # Its first live run starts late, as on a cold path.
    cat >mine.sh <<'EOF'
bids() { kcat -C -b "$1" -t "$2" -o beginning -c "$3" -q -u -X fetch.wait.max.ms=10; }
[[ $5 ]] || { bids "$@" >"$4" && exit; }
[[ -e lives ]] || sleep 2.5
echo >>lives
bids "$@" | kcat -P -b "$1" -t "$4" -X linger.ms=0
EOF
    nexmark 0 --kafka "$KAFKA" --engines mine.yaml --queries q0 --events 100 --rate 100 --live 1s --warmups 1
    lives=$(wc -l <lives)
    ((lives >= 6 && lives <= 9))
}

@test "without a rate, the highest that is sustained is found, and SQL that updates runs live" {
    nexmark 0 --kafka "$KAFKA" --engines isotope --api sql --queries q17 --events 200K --live 1s --skip state,checkpoints
    results true '.live.rows_out > 0 and .live.sustained == (.sustained_events_per_second >= .live.rate) and
        .sustained_events_per_second <= .sustained.limit' 1
}

@test "a user's tables go through Kafka too" {
    # shellcheck disable=SC2016 # backticks of SQL
    printf '%s\n' 'CREATE TABLE `my rows` (k INT, v DOUBLE);' 'SELECT k, AVG(v) AS mean FROM `my rows` GROUP BY k' >mean.sql
    printf '%s\n' 1,0.1 1,0.2 2,3 >"my rows.csv"
    mkdir answers
    printf '%s\n' '{"k":1,"mean":0.15}' '{"k":2,"mean":3}' >answers/mean.jsonl
    nexmark 0 --kafka "$KAFKA" --queries mean.sql --expected answers --skip checkpoints
    results true '.status == "ok" and .source == "kafka"' 1
}

@test "up creates a user's topics, once" {
    for _ in 1 2; do
        [[ $("$ASSAY" up kafka --topics clicks,views:2 3>&-) == "$KAFKA" ]]
    done
    [[ $(partitions clicks) == 4 && $(partitions views) == 2 ]]
    run -2 "$ASSAY" up kafka --topics views --partitions 3 3>&-
    says "the topic views exists with 2 partitions"
    run -2 "$ASSAY" up kafka --topics 'a b' 3>&-
    says "cannot create the topic a b"
}

@test "a live run of a moment still has events of every stream" {
    nexmark 0 --kafka "$KAFKA" --engines isotope --queries q0 --events 100 --rate 1000 --live 1ms --skip state,checkpoints
    results true '.live.rows_out == 85' 1
}

@test "Ctrl-C deletes the run's topics, and no others" {
    "$ASSAY" nexmark generate --kafka "$KAFKA" --events 10 --topic-prefix kept
    tamper_with_isotope before <<<"touch '$PWD/started'; exec sleep 600"
    env --default-signal=INT "$ASSAY" nexmark run --kafka "$KAFKA" --topic-prefix kept --events 100 --engines isotope 3>&- &
    eventually test -e started
    [[ $(partitions kept) -gt 12 ]]
    kill -INT $!
    wait $! || [[ $? == 130 ]]
    eventually has_partitions kept 12
}

@test "after kill -9, clean deletes the run's topics, and not those of a live run" {
    client_config "$password"
    tamper_with_isotope before <<<"touch '$PWD/started'; exec sleep 600"
    "$ASSAY" nexmark run --kafka "$SECURED" --kafka-config client.properties --topic-prefix left --partitions 1 --events 100 \
        --engines isotope 3>&- &
    eventually test -e started
    run -0 "$ASSAY" clean
    has_partitions left 3
    run -1 grep s3cr "$TMPDIR"/assay-topics-*
    kill -KILL $!
    wait $! || true
    mv client.properties moved.properties
    run -2 "$ASSAY" clean
    says "some topics are still on their broker"
    run -0 "$ASSAY" clean --kafka-config moved.properties
    says "removed the topic left-"
    eventually has_partitions left 0
    run -0 "$ASSAY" clean
    says "nothing to clean"
}

@test "a port that was taken while the broker was down is named in one line" {
    kill -KILL "$(jq .pid "$SERVER/../record.json")"
    eventually is_gone "$(jq .pid "$SERVER/../record.json")"
    node -e 'net.createServer().listen(process.argv[1], "127.0.0.1", () => fs.writeFileSync("listening", ""))' "${KAFKA#*:}" 3>&- &
    local squatter=$!
    eventually test -e listening
    run "$ASSAY" up kafka
    kill $squatter
    wait $squatter || true
    [[ $status == 2 && ${#lines[@]} == 1 ]]
    says "port ${KAFKA#*:} is in use"
    [[ $("$ASSAY" up kafka 3>&-) == "$KAFKA" ]]
}

@test "a broker that is gone is reported" {
    run -0 "$ASSAY" down
    says "stopped kafka"
    nexmark 2 --kafka "$KAFKA" --events 100
    says "cannot reach Kafka at $KAFKA"
    no_scratch_folder
}
