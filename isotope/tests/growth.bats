#!/usr/bin/env bats
# A job's work and memory follow what it computes. Work is counted, not timed.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# script ROWS QUERY: writes job.sql, over a table `a` whose row number v has the time v seconds.
script() {
    seq "$1" | sed 's/.*/0,&/' >a.csv
    cat >job.sql <<SQL
CREATE TABLE a (k BIGINT, v BIGINT, ts AS TO_TIMESTAMP_LTZ(v * 1000, 3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = 'a.csv', 'format' = 'csv');
$2;
SQL
}

# gives LINES OPTION...: job.sql ends with that table.
gives() {
    "$ISOTOPE" run job.sql --stats stats.json "${@:2}" >out.jsonl
    printf '%s\n' "$1" >expected.jsonl
    "$ASSAY" diff expected.jsonl out.jsonl
}

@test "ten times the rows on one key are about ten times the work" {
    ! ldd "$ISOTOPE" | grep -q 'lib[at]san' || skip "Valgrind cannot run a sanitized program"
    local cases=(join-of-updates interval-join-shuffled lookup-in-updates top-n-of-ties hop sessions-that-merge sessions-shuffled)
    [[ -z ${LONG:-} ]] || cases=()
    "$BATS_TEST_DIRNAME/../bench/growth/run" --work "${cases[@]}"
}

@test "the pairs of a join wait in little memory, after a small input or a large one" {
    script 3000 "SELECT MOD(l.v, 2) AS g, SUM(r.v) AS s FROM a l JOIN a r ON l.k = r.k GROUP BY MOD(l.v, 2)"
    for options in "--threads 2" "--threads 3 --batch-bytes 1000"; do
        # shellcheck disable=SC2086
        gives "$(printf '{"g":%d,"s":6752250000}\n' 0 1)" --memory-limit 48MiB $options
    done
}

@test "rows that a lookup or UNNEST multiplies wait in little memory too" {
    script 4000 "SELECT MOD(l.v, 2) AS g, SUM(r.v) AS s FROM (SELECT *, PROCTIME() AS p FROM a) l
        JOIN a FOR SYSTEM_TIME AS OF l.p AS r ON l.k = r.k GROUP BY MOD(l.v, 2)"
    gives "$(printf '{"g":%d,"s":16004000000}\n' 0 1)" --memory-limit 48MiB --threads 2
    script 4000 "SELECT MOD(v, 2) AS g, SUM(v) AS s FROM a CROSS JOIN UNNEST(SPLIT(REPEAT('x', CAST(k AS INT) + 2000), '')) GROUP BY MOD(v, 2)"
    gives $'{"g":0,"s":8004000000}\n{"g":1,"s":8000000000}' --memory-limit 48MiB --threads 2
}

@test "joins that multiply each other's pairs lose and repeat none" {
    script 400 "CREATE VIEW pairs AS SELECT l.v + r.v AS s, l.v AS v FROM a l JOIN a r ON l.k = r.k;
        CREATE VIEW triples AS SELECT p.v, a.v AS w FROM pairs p JOIN a ON MOD(p.s, 20) = MOD(a.v, 20);
        SELECT COUNT(*) AS n, SUM(c) AS c FROM (
            SELECT x, COUNT(*) AS c FROM (SELECT v AS x FROM triples UNION ALL SELECT w FROM triples UNION ALL SELECT v FROM pairs)
            GROUP BY x)"
    for threads in 1 2 5; do
        for bytes in 200 262144; do
            gives '{"n":400,"c":6560000}' --threads $threads --batch-bytes $bytes --memory-limit 96MiB
        done
    done
}

@test "a checkpoint adds under a tenth to memory, and so does restoring it" {
    script 40000 "SELECT COUNT(*) AS n FROM (SELECT MAX(RPAD(CAST(v AS STRING), 900, 'x')) AS m FROM a GROUP BY v) WHERE m <> ''"
    gives '{"n":40000}' --threads 2 --batch-bytes 4000
    local most=$(($(jq .peak_memory_bytes stats.json) * 11 / 10))
    gives '{"n":40000}' --threads 2 --batch-bytes 4000 --state-dir state --checkpoint 5ms
    stats ".peak_memory_bytes < $most and .checkpoints > 0"
    (($(stat --format %s state/checkpoint) > 36000000))
    "$ISOTOPE" run job.sql --stats stats.json --threads 3 --state-dir state
    stats ".peak_memory_bytes < $most and .restored"
}

# The second query reads a bound on the way, so each of its windows gets a copy of the row.
@test "overlapping windows share their panes across what reads no bound, with the same results" {
    local window copied
    for window in "HOP(TABLE a, DESCRIPTOR(ts), INTERVAL '7' SECOND, INTERVAL '28' SECOND)" \
        "CUMULATE(TABLE a, DESCRIPTOR(ts), INTERVAL '7' SECOND, INTERVAL '28' SECOND)"; do
        local query="SELECT window_start, window_end, MOD(w, 3) AS g, SUM(w + part) AS s, COUNT(DISTINCT w) AS d, MIN(w) AS m
            FROM (SELECT window_start, window_end, MOD(v * v, 11) AS w FROM TABLE($window))
            CROSS JOIN UNNEST(ARRAY[w, 1]) AS u (part) WHERE w + part <> 4 MORE GROUP BY window_start, window_end, MOD(w, 3)"
        script 300 "${query/MORE/AND window_start < window_end}"
        run -0 "$ISOTOPE" explain job.sql
        [[ $output != *"sharing slices"* ]]
        copied=$("$ISOTOPE" run job.sql)
        script 300 "${query/MORE/}"
        run -0 "$ISOTOPE" explain job.sql
        says "sharing slices"
        gives "$copied" --threads 2 --batch-bytes 100
        stats '.rows_out > 100'
    done
}

# A query that reads the rows' numbers goes through all that are shown.
@test "a long top n follows its changes, and ends as one that is numbered" {
    local function input query
    for function in ROW_NUMBER RANK; do
        for input in "SELECT v AS id, MOD(v * 7919, 701) AS score FROM a" \
            "SELECT MOD(v * 31, 401) AS id, MOD(SUM(v), 53) AS score FROM a GROUP BY MOD(v * 31, 401)" \
            "SELECT 0 AS id, MOD(SUM(v), 307) AS score FROM a GROUP BY MOD(v * 31, 401)"; do
            query="SELECT id, score FROM (SELECT *, $function() OVER (ORDER BY score) AS n FROM ($input)) WHERE n <= 150"
            script 6000 "${query/score FROM/score, n FROM}"
            "$ISOTOPE" run job.sql --threads 1 | jq --compact-output 'del(.n)' >numbered.jsonl
            script 6000 "$query"
            gives "$(<numbered.jsonl)" --threads 1 --batch-bytes 40
            stats '.rows_out - .retractions >= 150 and .retractions > 100'
        done
    done
}
