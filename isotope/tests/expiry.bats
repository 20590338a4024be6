#!/usr/bin/env bats
# table.exec.state.ttl. The jobs' clock is libfaketime's, and stands still between steps.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# Seconds, and the rows that come then. With ten seconds to live, key 2 expires before 12, and key 1 before 30.
steps=('0 1,10 2,20' '6 1,11' '12 1,12 2,21' '30 1,13')

# A name, a query, and its changes. Flink gives the same.
cases=(
    "count|k, COUNT(*) FROM e GROUP BY k|+1,1 -1,1 +1,2 -1,2 +1,3 +1,1 +2,1 +2,1"
    "unchanged|k, MIN(v) FROM e GROUP BY k|+1,10 -1,10 +1,10 -1,10 +1,10 +1,13 +2,20 +2,21"
    "first|k, v FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY clock) = 1|+1,10 +1,12 +1,13 +2,20 +2,21"
    "last|k, v FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY clock DESC) = 1|+1,10 -1,10 +1,11 -1,11 +1,12 +1,13 +2,20 +2,21"
    "least|k, v FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) = 1|+1,10 +1,12 +1,13 +2,20 +2,21"
    "join|l.v, r.v FROM e l JOIN e r ON l.k = r.k AND l.v < r.v|+10,11 +11,12"
    "outer|l.v, r.v FROM (SELECT * FROM e WHERE k = 2) l LEFT JOIN e r ON l.v + 1 = r.v|+20,null +21,null"
    "over|v, COUNT(*) OVER (PARTITION BY k ORDER BY clock) FROM e WHERE k = 1|+10,1 +11,2 +12,3 +13,1"
)

set_clock() {
    date --utc --date "2030-01-01 $1 seconds" '+%F %T' >clock.new
    mv clock.new clock
}

fake_clock() {
    ! ldd "$ISOTOPE" | grep -q 'lib[at]san' || skip "a sanitized program takes no other library first"
    set_clock 0
    printf '#!/bin/bash\nTZ=UTC LD_PRELOAD=%s FAKETIME_TIMESTAMP_FILE=clock FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 exec %q "$@"\n' \
        /usr/lib/*/faketime/libfaketimeMT.so.1 "$ISOTOPE" >isotope
    chmod +x isotope
    ISOTOPE=$PWD/isotope
}

# script STATEMENT...: writes job.sql, over a folder `e` that is watched.
script() {
    job=job.sql rows=0
    mkdir -p e
    printf '%s;\n' "CREATE TABLE e (k INT, v INT, clock AS PROCTIME())
        WITH ('connector' = 'filesystem', 'path' = '$PWD/e', 'format' = 'csv', 'source.monitor-interval' = '10 ms')" \
        "CREATE TABLE results (job STRING, a BIGINT, b BIGINT)
        WITH ('connector' = 'filesystem', 'path' = '$PWD/results', 'format' = 'debezium-json')" "$@" >job.sql
}

script_of_cases() {
    local name query inserts=()
    while IFS='|' read -r name query _; do
        inserts+=("INSERT INTO results SELECT '$name', $query")
    done < <(printf '%s\n' "${cases[@]}")
    script "SET 'table.exec.state.ttl' = '10 s'" "BEGIN STATEMENT SET" "${inserts[@]}" END
}

add_rows() {
    tr ' ' '\n' <<<"$1" >new
    rows=$((rows + $(wc -l <new)))
    mv new "e/$rows"
}

watch_job() {
    rm -f messages
    start --metrics 127.0.0.1:0 "$@"
    eventually said http
}

has_read_all() {
    eventually reports isotope_rows_in_total "== $rows"
}

changes() {
    find results -type f -exec cat {} + |
        jq --raw-output --arg name "$1" '(.after // .before) as $row | select($row.job == $name) | "\(if .after then "+" else "-" end)\($row.a),\($row.b)"' | sort
}

cases_have_their_changes() {
    local name expected
    while IFS='|' read -r name _ expected; do
        diff <(xargs -n 1 <<<"$expected" | sort) <(changes "$name") || ! echo "in $name"
    done < <(printf '%s\n' "${cases[@]}")
}

@test "a key or a row is forgotten its time to live after it was last written, and nothing is retracted" {
    fake_clock
    script_of_cases
    watch_job --threads 2
    for step in "${steps[@]}"; do
        set_clock "${step%% *}"
        add_rows "${step#* }"
        has_read_all
    done
    drain
    cases_have_their_changes
}

@test "the time of each key and row outlasts a stop" {
    fake_clock
    script_of_cases
    for step in "${steps[@]}"; do
        set_clock "${step%% *}"
        add_rows "${step#* }"
        watch_job --state-dir state --batch-bytes 100 --threads $((1 + rows % 3))
        has_read_all
        ends 0 TERM
    done
    cases_have_their_changes
}

@test "Flink gives those changes" {
    [[ -n ${LONG:-} ]] || skip "runs with LONG=1"
    local jars=${KAFKA_JARS%/kafka} previous=0
    script_of_cases
    jq --null-input --compact-output --rawfile script job.sql '{$script, job_seconds: 45, settings: {"parallelism.default": "1",
        "execution.checkpointing.interval": "1s", "rest.bind-address": "127.0.0.1", "rest.bind-port": "0"}}' >request
    java -cp "$jars/flink-launcher.jar:$jars/flink/*" -Djava.io.tmpdir="$PWD" --add-opens=java.base/java.{lang,util}=ALL-UNNAMED \
        assay.flink.Launcher <request >reply 2>messages 3>&- &
    engine=$!
    eventually said "Completed checkpoint"
    for step in "${steps[@]}"; do
        sleep $((${step%% *} - previous))
        previous=${step%% *}
        add_rows "${step#* }"
    done
    eventually grep -q "did not end" reply
    cases_have_their_changes
}

@test "state that nothing finds again is freed, in every operator and in the checkpoint" {
    local query
    fake_clock
    for query in "k, COUNT(DISTINCT v) FROM e GROUP BY k" "l.k, r.k FROM e l LEFT JOIN e r ON l.k = r.v" \
        "k, v FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY clock) = 1" \
        "k, n FROM (SELECT k, SUM(v) AS n FROM e GROUP BY k) ORDER BY n DESC, k LIMIT 3" \
        "k, SUM(v) OVER (PARTITION BY k ORDER BY clock) FROM e" "k, LEAD(v) OVER (PARTITION BY k ORDER BY v) FROM e"; do
        rm -rf e state
        set_clock 0
        script "SET 'table.exec.state.ttl' = '10 s'" "INSERT INTO results SELECT '', $query"
        watch_job --state-dir state --checkpoint 20ms
        add_rows "$(seq 20000 | sed 's/.*/&,&/')"
        eventually reports isotope_checkpoint_size_bytes '> 400000'
        has_read_all
        set_clock 21
        eventually reports isotope_checkpoint_size_bytes '< 30000'
        ends 0 TERM
    done
}

@test "each statement has the time to live that was set before it, and a lookup table and a window have none" {
    fake_clock
    printf '1,7\n' >names
    script "CREATE TABLE names (k INT, v INT) WITH ('connector' = 'filesystem', 'path' = 'names', 'format' = 'csv')" \
        "INSERT INTO results SELECT 'kept', k, COUNT(*) FROM e GROUP BY k" "SET 'table.exec.state.ttl' = '10 s'" \
        "INSERT INTO results SELECT 'expired', k, COUNT(*) FROM e GROUP BY k" \
        "INSERT INTO results SELECT 'lookup', e.v, n.v FROM e JOIN names FOR SYSTEM_TIME AS OF e.clock AS n ON e.k = n.k" \
        "INSERT INTO results SELECT 'window', k, COUNT(*) FROM TUMBLE(TABLE e, DESCRIPTOR(clock), INTERVAL '1' HOUR)
            GROUP BY k, window_start, window_end"
    rows=1
    watch_job
    for seconds in 0 60; do
        set_clock $seconds
        rows=$((rows + 1)) # the setting makes the table be read twice
        add_rows "1,$seconds"
        has_read_all
    done
    drain
    cases=('kept||+1,1 -1,1 +1,2' 'expired||+1,1 +1,1' 'lookup||+0,7 +60,7' 'window||+1,2')
    cases_have_their_changes
}

@test "a time to live may be set, changed and taken away between runs" {
    fake_clock
    local total=0
    for step in '0 0' '100 1h' '200 150s' '300 50s' '9000 0'; do
        set_clock "${step% *}"
        script "SET 'table.exec.state.ttl' = '${step#* }'" "INSERT INTO results SELECT 'count', k, COUNT(*) FROM e GROUP BY k"
        rows=$((total++))
        add_rows 1,1
        watch_job --state-dir state
        has_read_all
        ends 0 TERM
    done
    cases=('count||+1,1 -1,1 +1,2 -1,2 +1,3 +1,1 -1,1 +1,2')
    cases_have_their_changes
}
