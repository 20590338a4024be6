#!/usr/bin/env bats
# Operators take other paths when rows are many. Here awk and sort say what seeded page views must give.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# script QUERY [SETTINGS]: writes job.sql, over a folder `e` that is watched. View number i has the time i ms.
script() {
    job=job.sql
    mkdir -p e
    echo "${2:-} CREATE TABLE e (i BIGINT, site INT, visitor STRING, ms INT,
        ts AS TO_TIMESTAMP_LTZ(i, 3), WATERMARK FOR ts AS ts - INTERVAL '1' HOUR)
        WITH ('connector' = 'filesystem', 'path' = 'e', 'format' = 'json', 'source.monitor-interval' = '5 ms'); $1" >job.sql
}

# add_views COUNT SITES: also keeps them in `views`, as words. A tenth have no ms.
add_views() {
    local first=$((${rows:-0} + 1))
    rows=$((first + $1 - 1))
    awk -v first=$first -v last=$rows -v sites="$2" 'BEGIN {
        srand(first)
        for (i = first; i <= last; i++)
            print i, int(rand() * sites), substr("v-------------------", 1, 1 + i % 19) int(rand() ^ 3 * 300),
                rand() < 0.1 ? "null" : int(rand() * 400) - 200
    }' | tee -a views | awk '{ printf "{\"i\":%d,\"site\":%d,\"visitor\":\"%s\",\"ms\":%s}\n", $1, $2, $3, $4 }' >new
    mv new "e/$rows"
}

measures="COUNT(*) AS n, COUNT(ms) AS known, SUM(ms) AS total, MIN(ms) AS least, MAX(visitor) AS greatest,
    COUNT(DISTINCT ms) AS times, COUNT(DISTINCT visitor) AS visitors,
    COUNT(DISTINCT visitor) FILTER (WHERE ms > 100) AS slow, COUNT(DISTINCT CAST(ms AS DECIMAL(30, 2))) AS decimals"

# measured MILLISECONDS: those measures for each site and window of that length.
measured() {
    LC_ALL=C awk -v size="$1" '{
        g = $2 ",\"period\":" int($1 / size)
        n[g]++
        if ($3 > greatest[g]) greatest[g] = $3
        visitors[g] += !seen[g, $3]++
        if ($4 == "null") next
        if (!known[g]++ || $4 < least[g]) least[g] = $4
        total[g] += $4
        times[g] += !seen[g, $4]++
        if ($4 > 100) slow[g] += !seen[g, $3, "slow"]++
    } END {
        for (g in n)
            printf "{\"site\":%s,\"n\":%d,\"known\":%d,\"total\":%s,\"least\":%s,\"greatest\":\"%s\",\"times\":%d,\"visitors\":%d,\"slow\":%d,\"decimals\":%d}\n",
                g, n[g], known[g], known[g] ? total[g] : "null", known[g] ? least[g] : "null", greatest[g], times[g], visitors[g], slow[g], times[g]
    }' views
}

few_then_many_then_few() {
    add_views 30000 3
    go_on TERM --threads 2
    add_views 10000 2000
    add_views 30000 3
    go_on TERM --threads 5
    add_views 100 3
    go_on USR1 --threads 1
}

@test "groups are right while their keys are few, many, and few again" {
    script "SELECT site, i / 1000000 AS \`period\`, $measures FROM e GROUP BY site, i / 1000000"
    few_then_many_then_few
    measured 1000000 >expected
    "$ASSAY" diff expected out
}

@test "so are those of windows" {
    script "SELECT site, MIN(i) / 20000 AS \`period\`, $measures FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '20' SECOND)
        GROUP BY site, window_start, window_end" "SET 'table.local-time-zone' = 'UTC';"
    few_then_many_then_few
    measured 20000 >expected
    "$ASSAY" diff expected out
}

@test "distinct values that never repeat are counted on several threads, within a limit on the data's size" {
    script "SELECT site, COUNT(DISTINCT i) AS n FROM e GROUP BY site"
    sed -i "s/, 'source.monitor-interval' = '5 ms'//" job.sql
    add_views 300000 3
    local kilobytes=100000
    ! ldd "$ISOTOPE" | grep -q 'lib.san' || kilobytes=unlimited
    (ulimit -d $kilobytes && "$ISOTOPE" run job.sql --threads 4 >out)
    diff <(jq --slurp --raw-output 'group_by(.site)[] | "\(.[0].site) \(map(.n) | max)"' out) \
        <(awk '{ n[$2]++ } END { for (site in n) print site, n[site] }' views | sort)
}

@test "of 0.0 and -0.0, the earlier is the least on any number of threads" {
    local first threads
    for first in 0.0 -0.0; do
        { yes 1.5 | head -n 20000 && echo "$first" && yes $'0.0\n-0.0\n2.5' | head -n 60000; } >e.csv
        echo "CREATE TABLE e (x DOUBLE) WITH ('connector' = 'filesystem', 'path' = 'e.csv', 'format' = 'csv');
            SELECT CAST(MIN(x) AS STRING) AS least FROM e" >job.sql
        for threads in 1 2 4; do
            [[ $("$ISOTOPE" run job.sql --threads $threads --batch-bytes 4000 | tail -n 1) == "{\"least\":\"$first\"}" ]]
        done
    done
}

# A time to live turns a short list into a tree, and more than 16 rows are one anyway.
@test "a top n is right, with its numbers, as it changes between a list and a tree" {
    local n query
    for n in 1 3 16 17; do
        rm -rf e state views out
        rows=0
        query="SELECT * FROM (SELECT site, visitor, i, ROW_NUMBER() OVER (PARTITION BY site
            ORDER BY ms / 50 DESC NULLS FIRST, visitor, i DESC) AS place FROM e) WHERE place <= $n"
        for settings in '' "SET 'table.exec.state.ttl' = '1 d';" '' ''; do
            script "$query" "$settings"
            add_views 3000 $((rows ? 200 : 20))
            go_on TERM --threads $((1 + rows / 3000 % 3))
        done
        awk '{ print $2, $4 == "null" ? 1000 : int($4 / 50) + 0, $3, $1 }' views | LC_ALL=C sort -k1,1n -k2,2nr -k3,3 -k4,4nr |
            awk -v n=$n '++place[$1] <= n { printf "{\"site\":%d,\"visitor\":\"%s\",\"i\":%d,\"place\":%d}\n", $1, $3, $4, place[$1] }' >expected
        "$ASSAY" diff expected out
    done
}
