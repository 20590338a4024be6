#!/usr/bin/env bats
# A checkpoint writes what has changed. Bytes are counted, not timed.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# script QUERY: writes job.sql, over a folder `e` that is watched. Row number v has the time v seconds.
script() {
    job=job.sql rows=0
    rm -rf e state
    mkdir e
    echo "CREATE TABLE e (v BIGINT, ts AS TO_TIMESTAMP_LTZ(v * 1000, 3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'filesystem', 'path' = 'e', 'format' = 'csv', 'source.monitor-interval' = '5 ms'); $1" >job.sql
}

add_rows() {
    seq "$@" >new
    rows=$((rows + $(wc -l <new)))
    mv new "e/$rows"
}

size() {
    stat --format %s state/checkpoint
}

@test "after a hundredth more rows, a twentieth of the state is more than a checkpoint adds, in every operator" {
    local query whole inode
    while read -r query; do
        echo "$query"
        script "$query"
        add_rows 20000
        go_on TERM --discard --threads 2 --checkpoint 1h
        whole=$(size) inode=$(stat --format %i state/checkpoint)
        ((whole > 400000))
        add_rows 20001 20200
        go_on TERM --discard --threads 3 --checkpoint 1h
        (($(size) > whole && $(size) < whole * 21 / 20 && $(stat --format %i state/checkpoint) == inode))
    done <<'QUERIES'
SELECT v % 15000, COUNT(*) FROM e GROUP BY v % 15000
SELECT v % 2, COUNT(DISTINCT v), CARDINALITY(ARRAY_AGG(v)) FROM e GROUP BY v % 2
SELECT MAX(v) FROM (SELECT v, COUNT(*) AS n FROM e GROUP BY v) WHERE n = 1
SELECT l.v, r.v FROM e l LEFT JOIN e r ON l.v = r.v - 20000
SELECT v, COUNT(*) FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '100' SECOND(3), INTERVAL '10' HOUR) GROUP BY v, window_start, window_end
SELECT v, COUNT(*) FROM SESSION(TABLE e PARTITION BY v, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY v, window_start, window_end
SELECT v FROM (SELECT v, COUNT(*) AS n FROM e GROUP BY v) ORDER BY n, v LIMIT 5
SELECT v FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY v ORDER BY ts) = 1
SELECT MAX(v) OVER (ORDER BY ts RANGE INTERVAL '1' DAY PRECEDING) FROM e
SELECT LEAD(v) OVER (ORDER BY v) FROM e
SELECT * FROM e MATCH_RECOGNIZE (PARTITION BY v ORDER BY ts MEASURES B.v AS b PATTERN (A B) DEFINE B AS v > 0)
QUERIES
}

@test "the file stays near the size of the state, however often that changes" {
    script "SELECT v % 5000 AS k, COUNT(*) AS n FROM e GROUP BY v % 5000"
    add_rows 5000
    go_on TERM --checkpoint 1h
    local whole round
    whole=$(size)
    for round in {1..12}; do
        add_rows $((round * 2000 + 3001)) $((round * 2000 + 5000))
        go_on TERM --checkpoint 1h
        (($(size) < whole * 5 / 2))
    done
    seq "$rows" | awk '{ n[$1 % 5000]++ } END { for (k in n) printf "{\"k\":%d,\"n\":%d}\n", k, n[k] }' >expected
    "$ASSAY" diff expected out
}

@test "an append that did not finish is ignored, a damaged one refused, and a linked copy left alone" {
    script "SELECT COUNT(DISTINCT v) AS n FROM e"
    add_rows 5000
    go_on TERM
    cp state/checkpoint first
    add_rows 4001 6000
    go_on TERM
    cp state/checkpoint second
    cmp --ignore-initial 32 --bytes $(($(stat --format %s first) - 32)) first second

    printf x | dd of=state/checkpoint bs=1 seek=$(($(size) - 100)) conv=notrunc status=none
    run -2 "$ISOTOPE" check job.sql --state-dir state
    says "its checksum does not match"

    head -c 32 first | dd of=state/checkpoint conv=notrunc status=none
    cp state/checkpoint torn
    ln state/checkpoint linked
    rm out
    go_on TERM
    cmp torn linked
    [[ $(head -n 1 out) == '{"_retract":true,"n":5000}' && $(tail -n 1 out) == '{"n":6000}' ]]
}

@test "a disk that fills during an append leaves the checkpoint before it" {
    script "SELECT COUNT(DISTINCT v) AS n FROM e"
    add_rows 5000
    go_on TERM
    add_rows 5001 50000
    run -2 prlimit --fsize=$(($(size) + 5000)) "$ISOTOPE" run job.sql --state-dir state --batch-bytes 20000 --checkpoint 200ms
    says "the previous one is intact"
    go_on TERM
    [[ $(tail -n 1 out) == '{"n":50000}' ]]
}
