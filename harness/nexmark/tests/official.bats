#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# The 24 official queries in SQL, their lean texts, and a third answer where two differ.
load helpers

@test "Isotope and DuckDB agree on all 24, over generated events and over the boundary cases" {
    [[ -d $reference_set ]] || reference_set=$fixture
    for input in --events=20K "--input=$reference_set"; do
        nexmark 0 --api sql "$input" --engines isotope,duckdb --skip state --reference duckdb
        results '.system == "isotope"' '.status == "ok" or (.rows_out == 0 and .status == "unverified")' 24
    done
    says "Isotope against DuckDB: geometric mean of"
}

@test "the SQL gives the known answers, from its lean texts too" {
    nexmark 0 --api sql --input "$fixture" --expected "$fixture/expected"
    results '.status == "ok"' '.state_bytes > 0' 13
    results .lean '.query | IN("q4", "q4w", "q6", "q7", "q9")' 5
}

@test "Flink runs the same texts" {
    local queries=(--queries "q9,q13,q16,q18" --skip state) count=8
    [[ -z ${LONG:-} ]] || queries=(--param q12.window_size=1s) count=48
    nexmark 0 --api sql --events 20K "${queries[@]}"
    results true '.status == "ok"' $count
}

@test "Flink's state and memory are those of the lean text" {
    [[ ${LONG:-} ]] || skip "nexmark_answers has q6"
    nexmark 0 --api sql --events 100K --rate 1000 --queries q7
    results '.system == "flink"' '.lean and .state_bytes < 4e6 and .peak_memory_bytes > 1e8 and .peak_memory_bytes < 8e8' 1
}

@test "a lean text that is wrong on this input is not used" {
    mkdir -p own/lean
    echo 'SELECT auction FROM bid' >own/all.sql
    echo 'SELECT auction FROM bid WHERE price > 1000' >own/lean/all.sql
    nexmark 0 --events 1000 --queries own --engines isotope
    says "the lean text is not used: it gave another answer"
    results true '.lean == false and .state_bytes > 0' 1
}

@test "where Flink's top 1 is wrong, a third answer clears Isotope" {
    sed 's/place BETWEEN 0 AND 1/place <= 1/; /@set/d' "$checkout/suites/nexmark/sql/q9.sql" >top1.sql
    nexmark 1 --events 100K --queries top1.sql --skip state
    says "Flink's batch mode gives a third answer, which is that of isotope"
    results true '.status == {isotope: "ok", flink: "FAILED"}[.system]' 2
}

@test "of two engines that differ, the wrong one fails though it is named first" {
    printf '%s\n' 'name: mine' "run: [sed, -n, '1w {output}', '$fixture/expected/q2.jsonl']" >mine.yaml
    nexmark 1 --input "$fixture" --engines mine.yaml,isotope --api sql --queries q2 --skip state
    says "DuckDB gives a third answer"
    results true '.status == {isotope: "ok", mine: "FAILED"}[.system]' 2
}
