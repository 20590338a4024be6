#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helpers.bash sets the variables; ${name} is SQL's
# A folder of SQL files, with its own tables and data, is a suite.
load helpers

# Readings whose sum cancels to near zero, with a nested column, and the sites that they belong to.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p plant/data
    jq -nc 'range(4000) | {sensor: (. % 4), drift: ((. / 8 | floor | . * 1234.5678 | sin) * (if . % 8 < 4 then 1e9 else -1e9 end)),
        load: (. % 7 / 10), tags: {line: (. % 3)}, at: (1767225600 + . | strftime("%Y-%m-%d %H:%M:%S"))}
        | .sensor %= 2' >plant/data/readings.jsonl
    printf '%s\n' 0,north 1,'"south, lower"' >plant/sites.csv
    cat >plant/tables.sql <<'EOF'
CREATE TABLE readings (
    sensor INT, drift DOUBLE, `load` FLOAT, tags ROW<line INT>, `at` TIMESTAMP(3),
    WATERMARK FOR `at` AS `at` - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'data/readings.jsonl', 'format' = 'json');
CREATE TABLE sites (sensor INT, site STRING);
EOF
    echo 'SELECT site, AVG(drift) AS mean, SUM(`load`) AS total FROM readings JOIN sites USING (sensor) GROUP BY site' >plant/q1.sql
    cat >plant/hourly.sql <<'EOF'
-- @param size = 1h
CREATE TABLE sink (w TIMESTAMP(3), line INT, n BIGINT) WITH ('connector' = 'blackhole');
CREATE VIEW lines AS SELECT `at`, tags.line FROM readings;
INSERT INTO sink
SELECT window_start, line, COUNT(*) AS n FROM TUMBLE(TABLE lines, DESCRIPTOR(`at`), ${size}) GROUP BY window_start, window_end, line;
EOF
}

@test "every engine runs it, and a mean of doubles that cancels matches" {
    nexmark 0 --queries plant --engines isotope,flink,duckdb --skip state --runs 2 --title "Our plant"
    results '.system != "duckdb" or .query == "q1"' '.status == "ok" and .events >= 4000' 5
    results '.query == "q1"' '.sink == "file" and .rows_out == 2' 3
    says "hourly on duckdb skipped: it cannot run the query as Flink spells it; give it plant/duckdb/hourly.sql"
    run -0 "$ASSAY" report "$json" --reference isotope
    [[ ${lines[0]} == "# Our plant" ]]
    says "Flink against Isotope"
    says "DuckDB against Isotope"
}

@test "an engine's own text stands in for the query, and a float that is wrong still fails" {
    mkdir plant/duckdb
    echo 'SELECT time_bucket(${size}, "at") AS window_start, tags.line::INT AS line, count(*) AS n FROM readings GROUP BY ALL' \
        >plant/duckdb/hourly.sql
    sed 's/AVG(drift)/AVG(drift) + 0.01/' plant/q1.sql >plant/duckdb/q1.sql
    nexmark 1 --queries plant --engines isotope,duckdb --param size=10min
    results '.query == "hourly"' '.status == "ok" and .rows_out == 21' 2
    says "q1 on duckdb FAILED"
    says "column mean"
}

@test "a CSV file as a spreadsheet saves it gives the same answer as a clean one" {
    nexmark 0 --queries plant/q1.sql --engines isotope --save-output clean
    for text in 'Sites of the plant\r\n\r\nSITE;Sensor\r\nnorth;0\r\n;\r\nsouth, lower;1' '\xEF\xBB\xBFsensor\tsite\n0\tnorth\n1\tsouth, lower\n'; do
        printf '%b' "$text" >plant/sites.csv
        nexmark 0 --queries plant/q1.sql --expected clean/isotope
        results true '.status == "ok"' 1
    done
}

@test "numbers, times and headings as a spreadsheet spells them give the same answer too" {
    table() {
        echo "CREATE TABLE sales (order_id INT, amount DOUBLE, due DATE, paid TIMESTAMP(3), note STRING)
            WITH ('path' = 'sales.csv'$1); SELECT * FROM sales" >sales.sql
    }
    table ""
    echo '{"order_id":1,"amount":2.5,"due":"2026-01-02","paid":"2026-01-03 10:30:00","note":" a"}
        {"order_id":2,"paid":"2026-01-04 00:00:00"}' >sales.jsonl
    nexmark 0 --queries sales.sql --input . --engines isotope --save-output clean
    table ", 'csv.null-literal' = 'n/a'"
    printf '%s\n' 'Order ID; Amount;Due;Paid;Note;amount.tax' '1; 2,5;2026/01/02;2026/01/03 10:30; a;9' '2;n/a;;2026-01-04;n/a;9' >sales.csv
    nexmark 0 --queries sales.sql --expected clean/isotope
    results true '.status == "ok" and .rows_out == 2' 1

    sed -i '1s/amount.tax/AMOUNT/' sales.csv
    nexmark 2 --queries sales.sql --engines isotope
    says "sales.csv:1: two headings stand for amount"
    table ", 'csv.escape-character' = '!'"
    nexmark 2 --queries sales.sql --engines isotope
    says "does not follow 'csv.escape-character'"
}

@test "bad rows and missing data are named with their place" {
    refused() {
        nexmark 2 --queries plant/q1.sql --engines isotope "${@:2}"
        says "$1"
    }
    printf '%s\n' 0,north '1,"two' 'lines"' x,south >plant/sites.csv
    refused 'plant/sites.csv:4: field "sensor": expected a 64-bit integer, found "x"'
    printf '%s\n' 0,north 1,south,lower >plant/sites.csv
    refused "plant/sites.csv:2: expected 2 fields, found 3"
    refused "cannot go with queries that read only their own tables" --events 10
    refused "--json would replace" --json plant/sites.csv
    rm plant/sites.csv
    refused "plant/tables.sql:5: the table sites: it has no rows"
    echo 'SELECT * FROM readngs' >plant/q1.sql
    refused "the query reads no table that is defined"
}

@test "a user's table joins the suite's, and takes its path from a parameter that the results do not show" {
    echo '{"auction":123,"label":"a"}' >"it's.json"
    cat >labels.sql <<'EOF'
CREATE TABLE labels (auction BIGINT, label STRING) WITH ('connector' = 'filesystem', 'path' = '${in}', 'format' = 'json');
SELECT label, COUNT(*) AS bids FROM bid JOIN labels USING (auction) GROUP BY label
EOF
    nexmark 0 --input "$fixture" --queries labels.sql,q2 --api sql --param "in=$PWD/it's.json" --engines isotope,duckdb
    results true '.status == "ok" and .params == {}' 4
}

@test "the gate knows a user's data, and tells a user's q1 from the suite's" {
    local gate=(--engines isotope --sample-time 0s --skip state --threshold 1e6)
    nexmark 0 --queries plant "${gate[@]}" --create-baseline
    nexmark 0 --queries plant/q1.sql "${gate[@]}" --check-regression
    says "The check passed: 1 compared"
    echo 2,east >>plant/sites.csv
    nexmark 1 --queries plant "${gate[@]}" --check-regression
    says "MISSING q1 on isotope: the baseline has other work (data_digest"
}
