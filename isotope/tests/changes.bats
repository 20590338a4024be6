#!/usr/bin/env bats
# A stopped job changes, and goes on with the state that still fits.

# shellcheck source=isotope/tests/kafka.bash
source "$BATS_TEST_DIRNAME/kafka.bash"

columns="k INT, v INT, w INT, ts AS TO_TIMESTAMP_LTZ(v * 1000, 3), clock AS PROCTIME(), WATERMARK FOR ts AS ts"

# script STATEMENT...: writes job.sql, over a folder `e` that is watched.
script() {
    job=job.sql
    mkdir -p e
    printf '%s;\n' "CREATE TABLE e ($columns)
        WITH ('connector' = 'filesystem', 'path' = 'e', 'format' = 'csv', 'source.monitor-interval' = '1 h')" "$@" >job.sql
}

# feed ROW...: runs the job until it has read these rows too, and stops it. Its changes are then in the file `out`.
feed() {
    rows=$((${rows:-0} + $#))
    printf '%s\n' "$@" >"e/$rows"
    rm -f messages
    # shellcheck disable=SC2086
    start --state-dir state --metrics 127.0.0.1:0 --threads $((1 + rows % 3)) --batch-bytes 100 ${options:-} >out
    eventually said http
    eventually has_read_or_ended
    ends 0 TERM
}

has_read_or_ended() {
    reports isotope_rows_in_total ">= $rows" || said "cannot resume"
}

# gave CHANGE...: each is a sign and a row's values, in any order.
gave() {
    diff <(printf '%s\n' "$@" | sort) \
        <(jq --raw-output '(if ._retract then "-" else "+" end) + (del(._retract) | map(tostring) | join(","))' out | sort)
}

# is_refused TEXT...: by a check and by a run, which leave the checkpoint as it is.
is_refused() {
    local command text
    cp state/checkpoint before
    for command in check run; do
        run -2 timeout 60 "$ISOTOPE" $command job.sql --state-dir state
        for text; do says "$text"; done
    done
    cmp before state/checkpoint
}

table() {
    echo "CREATE TABLE $1 (a BIGINT, b BIGINT) WITH ('connector' = 'filesystem', 'path' = '$1', 'format' = 'debezium-json')"
}

# holds TABLE CHANGE...
holds() {
    diff <(printf '%s\n' "${@:2}" | sort) <(cat "$1"/* |
        jq --raw-output '(.after // .before) as $row | "\(if .after then "+" else "-" end)\($row.a),\($row.b)"' | sort)
}

@test "a window keeps its groups through a new filter, projection, order of measures and layout" {
    local window="FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '100' SECOND)" by="GROUP BY k, window_start, window_end"
    script "SELECT k, SUM(v), MIN(w), COUNT(DISTINCT w), AVG(CAST(w AS DOUBLE)), LISTAGG(CAST(w AS STRING)) $window $by"
    mapfile -t many < <(seq 40 | sed 's/.*/1,1,&/')
    feed "${many[@]}" 2,2,5
    columns="k INT, v INT, w INT, unused AS w + 1, ts AS TO_TIMESTAMP_LTZ(v * 1000, 3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"
    script "-- Later.
        SELECT COUNT(*) AS n, AVG(CAST(w AS DOUBLE)) AS mean, COUNT(DISTINCT w) AS d, 10 * SUM(v) AS s, k
        $window WHERE w <> 99 $by HAVING k < 3"
    feed 1,3,1 1,4,99 2,5,7 3,6,1 1,200,1
    gave +41,20.024390243902438,40,430,1 +2,6,2,70,2
}

@test "stored rows lose a column and change their order, in every operator that keeps rows" {
    local query queries=(
        "SELECT COLUMNS, r.v AS later FROM e JOIN (SELECT k, v FROM e) r ON e.k = r.k AND e.v < r.v"
        "SELECT COLUMNS FROM (SELECT DISTINCT k, v, w FROM e) e QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY CAST(w / 50 AS STRING) DESC) <= 45"
        "SELECT COLUMNS FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY w ORDER BY ts) = 1"
        "SELECT COLUMNS, LEAD(v) OVER (PARTITION BY k ORDER BY w) FROM (SELECT k, v, MAX(w) AS w FROM e GROUP BY k, v) e"
        "SELECT COLUMNS, SUM(v) OVER (PARTITION BY k ORDER BY ts ROWS 30 PRECEDING) FROM e"
        "SELECT COLUMNS, window_end FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(ts), INTERVAL '20' SECOND) e"
    )
    mapfile -t many < <(seq 40 | sed 's/.*/1,&,&/')
    for query in "${queries[@]}"; do
        for first in "e.v, e.k, e.w" "e.k, e.v"; do
            rm -rf e state
            rows=0
            script "${query/COLUMNS/$first}"
            feed "${many[@]}"
            script "${query/COLUMNS/e.k, e.v}"
            feed 1,{41..48},77 1,7,78 1,500,79
            sort out >"out $first"
        done
        [[ -s out ]]
        diff "out e.k, e.v" "out e.v, e.k, e.w"
    done
}

@test "an inner join keeps its rows through a change to the rest of its condition, and an outer one does not" {
    script "SELECT l.v, r.v FROM e l JOIN e r ON l.k = r.k WHERE l.v < r.v"
    feed 1,1,0 1,2,0
    script "SELECT l.v, r.v FROM e l JOIN e r ON l.k = r.k WHERE l.v + 1 < r.v"
    feed 1,3,0
    gave +1,3
    script "SELECT l.v, r.w FROM e l JOIN e r ON l.k = r.k WHERE l.v < r.v"
    is_refused "the state of the join at job.sql:3:" 'it has not kept the column "w"' --drop-state
    rm -r state
    script "SELECT l.v, r.v FROM e l LEFT JOIN e r ON l.k = r.k AND l.v < r.v"
    feed 1,4,0
    script "SELECT l.v, r.v FROM e l LEFT JOIN e r ON l.k = r.k AND l.v + 1 < r.v"
    is_refused "the state of the join at" "condition"
}

@test "a change that spoils state is refused with the operator and the cause" {
    local count="FROM (SELECT k, COUNT(*) AS n FROM e GROUP BY k)" hop="FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL"
    local before after operator cause
    while IFS='|' read -r before after operator cause; do
        rm -rf e state
        rows=0
        script "SELECT $before"
        feed 1,1,1
        script "SELECT $after"
        is_refused "the $operator at job.sql:3:" "$cause"
    done <<CASES
k, SUM(v) FROM e GROUP BY k|w, SUM(v) FROM e GROUP BY w|aggregate|its key has changed
k, SUM(v) FROM e GROUP BY k|k, SUM(w) FROM e GROUP BY k|aggregate|it has not kept SUM of the column "w"
k, SUM(v) FROM e GROUP BY k|k, MAX(v) FROM e GROUP BY k|aggregate|it has not kept MAX of the column "v"
k, SUM(v) FROM e GROUP BY k|k, v FROM e|aggregate|the job no longer has it
l.v, COUNT(*) FROM e l JOIN e r ON l.k = r.k AND l.v < r.v GROUP BY l.v|r.v, COUNT(*) FROM e l JOIN e r ON l.k = r.k AND l.v < r.v GROUP BY r.v|aggregate|its key has changed
COUNT(*) $hop '4' SECOND) GROUP BY window_start, window_end|COUNT(*) $hop '5' SECOND) GROUP BY window_start, window_end|window aggregate|its window
k FROM e ORDER BY v LIMIT 3|k FROM e ORDER BY v LIMIT 4|top n|limit
n, COUNT(*) $count WHERE n > 1 GROUP BY n|n, COUNT(*) $count WHERE n > 2 GROUP BY n|aggregate|retractions would miss their rows
k, n $count|n, COUNT(*) $count GROUP BY n|aggregate|is new, and would get retractions of rows that it never saw
CASES
    sed -i "s/'path' = 'e'/'path' = 'f'/" job.sql
    mkdir f
    is_refused "the position in e cannot be used: the job no longer reads it"
}

@test "--drop-state drops the state that does not fit, and what rests on it, and keeps the rest" {
    local count="INSERT INTO a SELECT k, COUNT(*) FROM e GROUP BY k"
    script "$(table a)" "$(table b)" "$count" "INSERT INTO b SELECT s, COUNT(*) FROM (SELECT w, SUM(v) AS s FROM e GROUP BY w) GROUP BY s"
    feed 1,5,5
    script "$(table a)" "$(table b)" "$count" "INSERT INTO b SELECT s, COUNT(*) FROM (SELECT w, MAX(v) AS s FROM e GROUP BY w) GROUP BY s"
    is_refused "it has not kept MAX"
    run -0 "$ISOTOPE" check job.sql --state-dir state --drop-state
    cmp before state/checkpoint
    options=--drop-state feed 1,4,5
    [[ $(grep -c "was dropped" messages) == 2 ]]
    feed 1,3,6
    holds a +1,1 -1,1 +1,2 -1,2 +1,3
    holds b +5,1 +4,1 +3,1
}

@test "like operators keep their own state when statements move, come and change" {
    local odd="INSERT INTO a SELECT k, COUNT(*) FROM e WHERE v % 2 = 1 GROUP BY k" even="INSERT INTO b SELECT k, COUNT(*) FROM e WHERE v % 2 = 0 GROUP BY k"
    local tables=("$(table a)" "$(table b)" "$(table c)" "$(table d)")
    script "${tables[@]}" "$odd" "$even"
    feed 1,1,0
    feed 1,3,0
    script "${tables[@]}" "INSERT INTO c SELECT k, COUNT(*) FROM e GROUP BY k" "$even" "$odd"
    feed 1,4,0
    said "is new, and has only the rows from here on"
    script "${tables[@]}" "${odd/v % 2 = 1/v = 5}" "INSERT INTO c SELECT k, COUNT(*) FROM e GROUP BY k" "${even/v % 2 = 0/v > 4}"
    feed 1,5,0
    holds a +1,1 -1,1 +1,2 -1,2 +1,3
    holds b +1,1 -1,1 +1,2
    holds c +1,1 -1,1 +1,2
    script "${tables[@]}" "${odd/INTO a/INTO d}" "${even/INTO b/INTO d}" "INSERT INTO c SELECT k, COUNT(*) FROM e GROUP BY k"
    is_refused "it cannot be told from another like it"
}

@test "an input that comes to be read twice, and then once again, gives no row twice" {
    local count="INSERT INTO a SELECT k, COUNT(*) FROM e GROUP BY k" copy="INSERT INTO b SELECT k, v FROM e"
    script "$(table a)" "$(table b)" "$count" "$copy"
    feed 1,1,0
    script "$(table a)" "$(table b)" "$count" "SET 'pipeline.name' = 'twice'" "$copy"
    rows=2 && feed 1,2,0
    script "$(table a)" "$(table b)" "$count" "$copy"
    feed 1,3,0
    holds a +1,1 -1,1 +1,2 -1,2 +1,3
    holds b +1,1 +1,2 +1,3
}

@test "the table of a lookup join is read again when the job needs more of it" {
    local names="CREATE TABLE names (k INT, a INT, b INT) WITH ('connector' = 'filesystem', 'path' = 'names', 'format' = 'csv')"
    local from="FROM e JOIN names FOR SYSTEM_TIME AS OF e.clock AS n ON e.k = n.k"
    echo 1,7,8 >names
    script "$names" "SELECT v, n.a $from"
    rows=1 && feed 1,1,0
    script "$names" "SELECT v, n.a, n.b $from"
    rows=$((rows + 1)) && feed 1,2,0
    gave +2,7,8
}

@test "a sink that leaves after a crash is left as of the checkpoint, and a new one replaces no results" {
    events 0 300000 >in.jsonl
    for kind in file folder; do
        rm -rf state first second
        for sink in first second; do
            compile out=$sink copy=true
            job=plan.json
            [[ $kind == file ]] || {
                job=job.sql
                echo "CREATE TABLE i (k BIGINT, t BIGINT) WITH ('connector' = 'filesystem', 'path' = 'in.jsonl', 'format' = 'json');
                    CREATE TABLE o WITH ('connector' = 'filesystem', 'path' = '$sink', 'format' = 'json') AS SELECT * FROM i" >job.sql
            }
            [[ $sink == first ]] || break
            start --state-dir state --checkpoint 10ms --batch-bytes 50
            until [[ $(du --summarize --bytes first 2>/dev/null | cut -f 1) -gt 300000 ]]; do sleep 0.01; done
            kill_within 1 || true
        done
        "$ISOTOPE" run $job --state-dir state
        [[ -z $(find first second -type f -name '.*') ]]
        find first second -type f -exec cat {} + | sort | cmp - <(sort in.jsonl)
    done
    rm -r state
    compile out=first.jsonl copy=true
    "$ISOTOPE" run plan.json --state-dir state
    compile out=./first.jsonl copy=true
    refused "./first.jsonl is a new sink of this job, and holds results already"
    cmp in.jsonl first.jsonl
}

@test "jobs that run one after another cannot change places" {
    seq 3 >in
    local source="CREATE TABLE i (a BIGINT) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv')"
    printf '%s;\n' "$source" "$(table a)" "$(table b)" "INSERT INTO "{a,b}" SELECT a, a FROM i" >job.sql
    "$ISOTOPE" run job.sql --state-dir state
    printf '%s;\n' "$source" "$(table a)" "$(table b)" "INSERT INTO "{b,a}" SELECT a, a FROM i" >job.sql
    is_refused "a is now written by an earlier or a later job of the script"
}

@test "a job on Kafka goes on at another address, and to another topic and back" {
    local topic address sent=0
    for topic in moving one two; do "$CREATE_TOPIC" "$broker" $topic 2; done
    for step in "$broker one" "localhost:${broker#*:} one" "$broker two" "$broker one"; do
        read -r address topic <<<"$step"
        compile kafka="$address" topic=moving out_topic="$topic" bounded=false
        for partition in 0 1; do events $sent $((sent + 275)) | send moving $partition; done
        sent=$((sent + 275))
        rm -f messages
        start --state-dir state --checkpoint 50ms --metrics 127.0.0.1:0
        eventually said http
        eventually reports isotope_rows_in_total "== $((2 * sent))"
        if ((sent < 1100)); then ends 0 TERM; else drain; fi
    done
    committed two | tee out.jsonl | grep -q .
    committed one >>out.jsonl
    matches_sent out.jsonl
}
