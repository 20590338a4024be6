#!/usr/bin/env bats
# The connectors 'kafka' and 'upsert-kafka', and what pipelines share with them, on a real broker.

# shellcheck source=isotope/tests/kafka.bash
source "$BATS_TEST_DIRNAME/kafka.bash"

whole="'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'"

# table NAME COLUMNS OPTIONS [CONNECTOR]: declares the topic of that name.
table() {
    echo "CREATE TABLE $1 ($2) WITH ('connector' = '${4:-kafka}', 'topic' = '$1',
        'properties.bootstrap.servers' = '$broker', $3);"
}

# gives STATEMENT...: the lines on standard input are the rows, whether Isotope fetches directly or through librdkafka.
gives() {
    local settings
    cat >expected
    printf '%s\n' "$@" >job.sql
    for settings in '' check.crcs=true; do
        echo "$settings" >client.properties
        "$ISOTOPE" run job.sql --kafka-config client.properties >out.jsonl
        "$ASSAY" diff expected out.jsonl
    done
}

runs() {
    printf '%s\n' "$@" >job.sql
    "$ISOTOPE" run job.sql
}

# messages TOPIC FORMAT: as kcat prints them.
messages() {
    kcat -C -b "$broker" -t "$1" -e -q -Z -X isolation.level=read_committed -f "$2\n"
}

@test "keys, headers and the other metadata are read" {
    "$CREATE_TOPIC" "$broker" described 2
    printf 'ann|{"n":1}\n|{"n":2}\n' | kcat -P -b "$broker" -t described -p 1 -K '|' -Z -H via=web -H via=app -H none
    gives "$(table described "who STRING, n INT, topic STRING METADATA, p INT METADATA FROM 'partition',
            o BIGINT METADATA FROM 'offset', headers MAP<STRING, BYTES> METADATA, e INT METADATA FROM 'leader-epoch',
            kind STRING METADATA FROM 'timestamp-type', ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'" \
        "$whole, 'format' = 'json', 'key.format' = 'raw', 'key.fields' = 'who', 'value.fields-include' = 'EXCEPT_KEY'")" \
        "SELECT who, n, topic, p, o, DECODE(headers['via'], 'UTF-8') AS via, CARDINALITY(headers) AS h, e, kind,
            ts BETWEEN NOW() - INTERVAL '1' HOUR AND NOW() AS recent FROM described" <<'END'
{"who":"ann","n":1,"topic":"described","p":1,"o":0,"via":"app","h":2,"e":0,"kind":"CreateTime","recent":true}
{"who":null,"n":2,"topic":"described","p":1,"o":1,"via":"app","h":2,"e":0,"kind":"CreateTime","recent":true}
END
}

@test "a sink writes keys, headers and times" {
    "$CREATE_TOPIC" "$broker" made 1
    runs "$(table made "k_id INT, s STRING, headers MAP<STRING, BYTES> METADATA,
            ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', o BIGINT METADATA FROM 'offset' VIRTUAL" \
        "'format' = 'csv', 'key.format' = 'json', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_',
            'value.fields-include' = 'EXCEPT_KEY'")" \
        "INSERT INTO made VALUES (7, 'a,b', MAP['h', x'6869'], TO_TIMESTAMP_LTZ(1700000000000, 3))"
    [[ $(messages made '%k %s %h %T') == '{"id":7} "a,b" h=hi 1700000000000' ]]
}

@test "reading starts and ends at times and at offsets" {
    "$CREATE_TOPIC" "$broker" timed 1
    local columns="n INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'" base=$((EPOCHSECONDS * 1000))
    runs "$(table timed "$columns" "'format' = 'json'")" \
        "INSERT INTO timed SELECT n, TO_TIMESTAMP_LTZ($base + n * 1000, 3) FROM (VALUES 0, 1, 2, 3, 4) AS t (n)"
    gives "$(table timed "$columns" "'format' = 'json', 'scan.startup.mode' = 'timestamp',
        'scan.startup.timestamp-millis' = '$((base + 1))', 'scan.bounded.mode' = 'timestamp',
        'scan.bounded.timestamp-millis' = '$((base + 3000))'")" 'SELECT n FROM timed' <<<$'{"n":1}\n{"n":2}'
    gives "$(table timed "$columns" "'format' = 'json', 'scan.startup.mode' = 'specific-offsets',
        'scan.startup.specific-offsets' = 'partition:0,offset:3', 'scan.bounded.mode' = 'timestamp',
        'scan.bounded.timestamp-millis' = '$((base + 99000))'")" 'SELECT n FROM timed' <<<$'{"n":3}\n{"n":4}'
    gives "$(table timed "$columns" "'format' = 'json', 'scan.startup.mode' = 'earliest-offset',
        'scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = 'partition:0,offset:1'")" \
        'SELECT n FROM timed' <<<'{"n":0}'

    jq -n --arg broker "$broker" --argjson at $((base + 4000)) '{format: 1, nodes: [{kind: "KafkaSource", topic: "timed",
        bootstrapServers: $broker, bounded: true, startupMode: "timestamp", startupTimestamp: $at,
        schema: [{name: "n", type: "INT"}]}, {kind: "ConsoleSink", inputs: [0]}]}' >plan.json
    [[ $("$ISOTOPE" run plan.json) == '{"n":4}' ]]
}

@test "by default a table starts at its group's offsets, and does not guess where there are none" {
    "$CREATE_TOPIC" "$broker" grouped 1
    local options="'format' = 'json', 'properties.group.id' = 'g', 'scan.bounded.mode' = 'latest-offset'"
    echo '{"n":1}' | send grouped 0
    run -2 runs "$(table grouped 'n INT' "$options")" 'SELECT n FROM grouped'
    says 'the group "g" has no offset for partition 0 of "grouped"'
    [[ $(runs "$(table grouped 'n INT' "$options, 'properties.auto.offset.reset' = 'earliest'")" 'SELECT n FROM grouped') == '{"n":1}' ]]
    echo '{"n":2}' | send grouped 0
    [[ $(runs "$(table grouped 'n INT' "$options")" 'SELECT n FROM grouped') == '{"n":2}' ]]
}

@test "a table may list several topics, whose messages may span lines" {
    "$CREATE_TOPIC" "$broker" east 1
    "$CREATE_TOPIC" "$broker" west 1
    printf '1,"a\nb";' | kcat -P -b "$broker" -t east -D ';'
    printf '2,c;' | kcat -P -b "$broker" -t west -D ';'
    gives "$(table east 'n INT, s STRING, topic STRING METADATA' "$whole, 'format' = 'csv'")" \
        "SELECT * FROM east /*+ OPTIONS('topic' = 'east;west') */" <<'END'
{"n":1,"s":"a\nb","topic":"east"}
{"n":2,"s":"c","topic":"west"}
END
}

@test "upserts replace their key's row, and a tombstone deletes it" {
    "$CREATE_TOPIC" "$broker" stock 1
    printf 'a|{"n":1}\nb|{"n":2}\nc|{"n":4}\na|{"n":8}\nb|\nz|\n' | kcat -P -b "$broker" -t stock -K '|' -Z
    gives "$(table stock 'k STRING PRIMARY KEY NOT ENFORCED, n INT' "'scan.bounded.mode' = 'latest-offset',
        'key.format' = 'raw', 'value.format' = 'json', 'value.fields-include' = 'EXCEPT_KEY'" upsert-kafka)" \
        'SELECT COUNT(*) AS keys, SUM(n) AS total, MAX(k) AS top FROM stock' <<<'{"keys":2,"total":12,"top":"c"}'
}

@test "an updating query reaches upsert and Debezium topics exactly once, across kills" {
    for topic in raw latest changes; do "$CREATE_TOPIC" "$broker" $topic 2; done
    events 0 30001 | send raw 0
    local columns='k INT PRIMARY KEY NOT ENFORCED, n BIGINT' query='SELECT k, COUNT(*) FROM raw GROUP BY k HAVING MAX(t) < 300000'
    local latest changes
    latest=$(table latest "$columns" "'scan.bounded.mode' = 'latest-offset', 'key.format' = 'json',
        'value.format' = 'json'" upsert-kafka)
    changes=$(table changes "$columns" "$whole, 'format' = 'debezium-json'")
    job=writer.sql
    printf '%s\n' "$(table raw 'k INT, t BIGINT' "$whole, 'format' = 'json'")" "$latest" "$changes" \
        "EXECUTE STATEMENT SET BEGIN INSERT INTO latest $query; INSERT INTO changes $query; END;" >$job
    RANDOM=1
    for _ in 1 2 3; do
        start --state-dir state --checkpoint 20ms --batch-bytes 2000
        kill_within 900 || break
    done
    "$ISOTOPE" run $job --state-dir state
    printf '{"k":%d,"n":10000}\n' 1 2 | tee rows | gives "$latest" 'SELECT * FROM latest'
    gives "$changes" 'SELECT * FROM changes' <rows
}

@test "a pipeline reads and writes keys as plain text" {
    for topic in plain copied exported; do "$CREATE_TOPIC" "$broker" $topic 1; done
    printf 'Zoë|1\n|2\n' | kcat -P -b "$broker" -t plain -K '|' -Z
    jq -n --arg broker "$broker" '{format: 1, nodes: [{kind: "KafkaSource", topic: "plain", bootstrapServers: $broker,
        bounded: true, keyField: "who", format: "csv", schema: [{name: "who", type: "STRING"}, {name: "n", type: "INT"}]},
        {kind: "KafkaSink", inputs: [0], topic: "copied", bootstrapServers: $broker, keyBy: ["who"], keyFormat: "raw"}]}' >plan.json
    "$ISOTOPE" run plan.json
    [[ $(messages copied '%k %s') == $'Zoë {"who":"Zoë","n":1}\nNULL {"who":null,"n":2}' ]]
    "$ISOTOPE" export plan.json | sed "s/'copied'/'exported'/" >job.sql
    "$ISOTOPE" run job.sql
    [[ $(messages exported '%k %s') == "$(messages copied '%k %s')" ]]
}
