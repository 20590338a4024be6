#!/usr/bin/env bats
# --dead-letters: a record or a row that fails is kept once, and the rest go on.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# script COLUMNS FORMAT STATEMENTS: writes job.sql, over a table `a` in the file `in`.
script() {
    printf "CREATE TABLE a (%s) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = '%s');\n%s;\n" "$@" >job.sql
}

# letters FILTER EXPECTED: what jq makes of the letters, sorted.
letters() {
    diff <(jq --compact-output "$1" dead | sort -V) <(printf '%s\n' "${@:2}")
}

@test "a failed expression ends a job by default, and with dead letters only its record" {
    printf '%s\n' '{"v":"1"}' '{"v": "x\"y"}' 'not JSON' '' '[{"v":"2"},{"v":"z"}]' '{"v":"3"}' >in
    script "v STRING" json "SELECT CAST(v AS INT) AS n FROM a"
    run -2 "$ISOTOPE" run job.sql --bad-lines bad
    says "in:2"
    "$ISOTOPE" run job.sql --dead-letters dead --stats stats.json >out
    [[ $(jq .n out | xargs) == "1 2 3" ]]
    stats '.bad_lines == 3'
    letters '[.position, .source, .record]' '["in:2","in","{\"v\": \"x\\\"y\"}"]' '["in:3","in","not JSON"]' \
        '["in:5, object 2","in","[{\"v\":\"2\"},{\"v\":\"z\"}]"]'
    jq --exit-status --slurp 'map(select(.position == "in:2"))[0].reason | test("^cannot cast .* to INT")' dead
    run -2 "$ISOTOPE" run job.sql --dead-letters dead --bad-lines bad
    says "leave out --bad-lines"
    run -2 "$ISOTOPE" run job.sql --dead-letters in
    says "is also read or written"
}

@test "a row that an operator cannot take is a letter too" {
    local timed="v BIGINT, s STRING, ts AS TO_TIMESTAMP_LTZ(v, 3), WATERMARK FOR ts AS ts" query reason record rows
    printf '%s\n' 1,1 2, 3,x 4,2 >in
    while IFS='|' read -r query rows reason record; do
        script "$timed" csv "$query"
        run -2 "$ISOTOPE" run job.sql
        says "$reason"
        "$ISOTOPE" run job.sql --dead-letters dead --stats stats.json --threads 2
        stats ".bad_lines == 1 and .rows_out == $rows"
        grep -F "$reason" dead | jq --compact-output .record | grep -F "$record"
    done <<'CASES'
CREATE TABLE o (s STRING NOT NULL) WITH ('connector' = 'blackhole'); INSERT INTO o SELECT NULLIF(s, '') FROM a|3|is NOT NULL, but gets a null|"2,"
SELECT * FROM (SELECT * FROM a WHERE v <> 2) MATCH_RECOGNIZE (ORDER BY ts MEASURES A.v AS n PATTERN (A) DEFINE A AS CAST(s AS INT) > 0)|2|cannot cast|"s":"x"
CASES
    jq --null-input '{format: 1, nodes: [{kind: "FileSource", path: "in", schema: [{name: "t", type: "BIGINT"}]},
        {inputs: [0], on: "t"}, {kind: "Aggregate", inputs: [1], select: [{name: "n", expression: "COUNT(*)"}]},
        {kind: "ConsoleSink", inputs: [2]}]}' >plan.json
    for window in '{kind: "TumbleWindow", size: "1s"}|9000000000000000000|too far from 1970' '{kind: "SessionWindow", gap: "1s"}|null|has no session'; do
        IFS='|' read -r query record reason <<<"$window"
        printf '{"t":%s}\n' 1 "$record" 2 >in
        jq ".nodes[1] += $query" plan.json >window.json
        run -2 "$ISOTOPE" run window.json
        says "$reason"
        "$ISOTOPE" run window.json --dead-letters dead --threads 2 | tail -n 1 | grep '"n":2'
        [[ $(grep -c "$reason" dead) == 1 ]]
    done
}

@test "a letter holds all the lines of a CSV record, and bytes that are not UTF-8" {
    printf '1,a\n0,"b\n\nc"\n2,d\n0,\xff\n' >in
    script "n INT, s STRING" csv "SELECT s FROM a WHERE 4 / n > 0"
    [[ $("$ISOTOPE" run job.sql --dead-letters dead | jq -r .s | xargs) == "a d" ]]
    letters '[.position, .record, .record_base64]' '["in:2","0,\"b\n\nc\"",null]' '["in:6","0,�","MCz/"]'
}

@test "a record that fails in its time, or in many windows and branches, has one letter" {
    printf '%s\n' '2026-01-01 00:00:01,1' 'soon,2' ',3' '2026-01-01 00:00:02,0' '2026-01-01 00:00:03,5' >in
    script "s STRING, n INT, ts AS CAST(NULLIF(s, '') AS TIMESTAMP(3)), WATERMARK FOR ts AS ts" csv "
        SELECT 5 / n + SECOND(window_end) * 0 AS q FROM TABLE(HOP(TABLE a, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '3' SECOND))
        UNION ALL SELECT u FROM a CROSS JOIN UNNEST(ARRAY[10 / n]) AS t (u) WHERE ts IS NOT NULL"
    [[ $("$ISOTOPE" run job.sql --dead-letters dead | jq .q | sort -n | xargs) == "1 1 1 2 5 5 5 10" ]]
    letters '[.position, .record]' '["in:2","soon,2"]' '["in:3",",3"]' '["in:4","2026-01-01 00:00:02,0"]'
}

@test "after an aggregate or in a join, the record is the operator's row, and its retraction adds none" {
    { printf '%s\n' 1,5 2,0 && yes 3,0 | head -n 40 && echo 2,2; } | sed 's/^3,0/3,1/' >in
    script "k INT, n INT" csv "SELECT k, 40 / s AS q FROM (SELECT k, SUM(n) AS s FROM a GROUP BY k)"
    "$ISOTOPE" run job.sql --dead-letters dead --threads 1 --batch-bytes 4 >out
    printf '{"k":%d,"q":%d}\n' 1 8 2 20 3 1 >expected
    "$ASSAY" diff expected out
    letters '[.position, .record.k, ([.record[]] | last), (.source | test("^job.sql:2"))]' '[null,2,0,true]'

    printf '%s\n' 1,1 1,2 >in
    script "k INT, n INT" csv "SELECT l.n FROM a l JOIN a r ON l.k = r.k AND 4 / (l.n + r.n - 2) = 2"
    [[ $("$ISOTOPE" run job.sql --dead-letters dead --threads 2) == '{"n":2}' ]]
    letters .record '{"n":1,"n0":1}'
}

@test "a job in which every row fails needs no more memory as it goes on" {
    script "s STRING" csv "SELECT CAST(s AS INT), CAST(s AS DATE) FROM a"
    local peaks=() rows
    for rows in 10000 100000; do
        seq -f 'x%g' $rows >in
        "$ISOTOPE" run job.sql --dead-letters dead --threads 1 --batch-bytes 10000 --stats stats.json
        stats ".bad_lines == $rows"
        peaks+=("$(jq .peak_memory_bytes stats.json)")
    done
    ((peaks[1] < peaks[0] * 11 / 10))
}

@test "across kills, each letter and each result is there once" {
    seq 120000 | sed '0~1000s/^/?/' >in
    script "n BIGINT" csv "CREATE TABLE results (n BIGINT) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
        INSERT INTO results SELECT n FROM (SELECT DISTINCT n FROM a WHERE 9 / MOD(n - 1, 500) >= 0) WHERE 9 / MOD(n - 2, 600) >= 0"
    job=job.sql RANDOM=${SEED:-1}
    for ((kills = 0; kills < 6; kills++)); do
        start --state-dir state --checkpoint 2ms --batch-bytes 200 --dead-letters dead --threads $((1 + kills % 3))
        eventually test -e state/checkpoint
        kill_within 60 || break
    done
    "$ISOTOPE" run job.sql --state-dir state --dead-letters dead --stats stats.json
    stats '.restored and .bad_lines == 560'
    diff <({ jq -r '.record | .n? // ltrimstr("?")' dead && cat out/*; } | sort -n) <(seq 120000)
}
