#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# Both engines give the known answers, and agree with each other.

load helpers

@test "Isotope gives the fixture's answers, from both SDKs" {
    for api in tsx go; do
        nexmark 0 --input "$fixture" --expected "$fixture/expected" --api $api
        results true '.system == "isotope" and .status == "ok"' 13
    done
}

@test "Isotope gives the reference set's answers on one thread and on two" {
    [[ -d $reference_set ]] || skip "there is no reference set beside the checkout"
    for threads in 1 2; do
        nexmark 0 --input "$reference_set" --expected "$reference_set/expected" --threads $threads
        results true '.status == "ok" and .late_rows == 0' 13
    done
}

# Each of the other queries is compared with Isotope's answer below, or in kafka.bats or limits.bats.
@test "Flink gives the answers of the reference set, or else of the fixture" {
    local queries=(--queries "q2,q3,q4,q4w,q7,q11") count=6
    [[ -z ${LONG:-} ]] || queries=(--param q12.window_size=1s) count=13
    [[ -d $reference_set ]] || reference_set=$fixture
    nexmark 0 --input "$reference_set" --expected "$reference_set/expected" --engines flink --skip state "${queries[@]}"
    results true '.system == "flink" and .status == "ok"' $count
}

@test "the engines agree on generated events, and the results are complete" {
    local runs=1
    [[ -z ${LONG:-} ]] || runs=2
    nexmark 0 --events 300K --rate 15K --threads 2 --queries q5,q6 --param top_n=3 --param slide=5s --runs $runs \
        --save-output "the 'answers'" --work-dir "it's #1 at 100%"
    says "geometric mean of 2 queries"
    results true '.status == "ok" and .rows_out > 0 and .read_events_per_second > 0
        and .peak_memory_bytes > 0
        and (.events_per_second * .median_ms / 1000 - .events | fabs) < 1
        and .state_bytes > 10000 and .checkpoint_overhead == null
        and .latency_ms == {p50: null, p95: null, p99: null}' 4
    results true "(.samples_ms | length) == $runs" 4
    results '.query == "q5"' '.events == 255000 and .params.top_n == "3"' 2
    results '.query == "q6" and .system == "flink"' '.lean and .state_bytes > 5 * 1024 * 1024 and .peak_memory_bytes < 8e8' 1
    jq --exit-status '.format == 1 and (.environment.versions.flink | startswith("2.2."))' "$json"
    run -0 "$ASSAY" diff "the 'answers'"/{flink,isotope}/q6.jsonl
    run -1 grep _retract "the 'answers'"/{flink,isotope}/q6.jsonl
    [[ -z $(ls -A "it's #1 at 100%") ]]
}

@test "an answer with nothing to check it against is unverified" {
    nexmark 0 --events 1000 --queries q0 --engines isotope --runs 2
    says "warning: q0 on isotope is unverified"
    results true '.status == "unverified" and (.samples_ms | length) == 2' 1
    nexmark 0 --events 100 --queries q2 --engines isotope --save-output saved
    nexmark 0 --events 100 --queries q2 --expected saved/isotope
    says "the reference is empty"
}

@test "the watermark allows for the input's disorder, unless --disorder fixes it" {
    "$ASSAY" nexmark generate --out events --events 5000 --rate 100 --disorder 20s
    nexmark 0 --input events --queries q5 --engines isotope --save-output saved
    says "so the watermark stays"
    results true '.late_rows == 0' 1
    nexmark 0 --input events --queries q5 --engines isotope --disorder 1s
    says "came too late"
    results true '.late_rows > 0' 1
    nexmark 1 --input events --queries q5 --engines isotope --disorder 1s --expected saved/isotope
    says "in the window from 202"
    [[ $output =~ late\ rows:\ [1-9][0-9,]*\ in\ isotope ]]
}

@test "a pipeline's window closes at the same event as that of the query in SQL" {
    mkdir events
    touch events/{person,auction}.jsonl
    # The watermark is two seconds behind. The third bid is on time, and the fifth is late.
    printf '{"auction":1,"bidder":1,"price":1,"channel":"","url":"","dateTime":"2026-01-01 00:00:%s","extra":""}\n' \
        01.000 11.998 09.000 11.999 09.001 >events/bid.jsonl
    for api in tsx go; do
        nexmark 0 --input events --queries q5 --param q5.slide=10s --engines isotope --disorder 1s --threads 1 --api $api
        results true '.late_rows == 1' 1
    done
}

@test "the same seed gives the same bytes" {
    "$ASSAY" nexmark generate --out a --events 20K --seed 5
    "$ASSAY" nexmark generate --out b --duration 2s --seed 5
    "$ASSAY" nexmark generate --out c --events 20K --seed 6
    diff -r a b
    run -1 cmp a/bid.jsonl c/bid.jsonl
}

@test "checkpoints are measured over at least five, or not at all" {
    # Tiny batches make a drain long enough for five, even on a slow disk.
    tamper_with_isotope before <<<'set -- "$@" --batch-bytes 300'
    nexmark 0 --events 500K --queries q11 --engines isotope --threads 1 --checkpoint 10s --skip state
    # shellcheck disable=SC2016 # a variable of jq
    results true '.checkpoint_overhead as $mean | .checkpoints | (.overhead_low < $mean and $mean < .overhead_high and
        .measurable == (.overhead_low > 0) and .pairs == 5 and .count >= 5 and .bytes > 1000 and .interval_ms < 10000)' 1
    nexmark 0 --events 100 --queries q11 --engines isotope --checkpoint 10s
    says "fewer than 5 checkpoints"
    results true '.checkpoint_overhead == null' 1
}
