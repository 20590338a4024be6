#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helpers.bash sets the variables; the engines' scripts expand their own
# Users' own engines and queries are verified and measured like ours.

load helpers

# engine [LINE]...: describes an engine whose script, on standard input, has the job in $query, $mode and $output.
engine() {
    { echo 'query=$1 mode=$2 output=$3 answers=$4 metrics=$5' && cat; } >mine.sh
    printf '%s\n' "name: mine" "ready: up" "$@" \
        "run: [bash, '{dir}/mine.sh', '{query}', '{mode}', '{output}', '$fixture/expected', '{metrics}']" >mine.yaml
}

on_fixture() {
    nexmark "$1" --input "$fixture" --expected "$fixture/expected" "${@:2}"
}

@test "DuckDB gives the known answers, as a batch engine" {
    [[ -d $reference_set ]] || reference_set=$fixture
    nexmark 0 --input "$reference_set" --expected "$reference_set/expected" --engines duckdb
    says "a batch engine"
    results '.status != "skipped"' '.status == "ok" and .batch and .sink == "digest" and .state_bytes == null' 12
    results '.status == "skipped"' '.query == "q12"' 1
}

@test "a wrong row, a crash and a hang are each reported, and the other queries still run" {
    engine "timeout: 1s" <<'EOF'
echo up
case $query-$mode in
q0-*) echo "out of cheese" >&2 && kill -SEGV $$ ;;
q1-*) sleep 600 ;;
q2-*) sed 's/"price":900/"price":901/' "$answers/q2.jsonl" >"$output" ;;
q3-time) head -n 1 "$answers/q3.jsonl" >"$output" ;;
q4-*) ;;
q6-*) echo "not JSON" >"$output" ;;
*) cp "$answers/$query.jsonl" "$output" ;;
esac
EOF
    on_fixture 1 --engines mine.yaml --queries q0,q1,q2,q3,q4,q6,q7
    says "q0 on mine FAILED: bash was ended by signal 11"
    says "out of cheese"
    says "q1 on mine FAILED: bash timed out after 1 s"
    says "column price: 900 against 901"
    says "q3 on mine FAILED: a timed run gave another answer"
    says "q4 on mine FAILED: it wrote nothing"
    results '.query != "q7"' '.status == "FAILED" and .events_per_second == null' 6
    results '.query == "q7"' '.status == "ok" and .sink == "file"' 1
}

@test "a server is started and stopped, the clock runs from ready to done, and retractions fold" {
    engine "done: finished" "start: [sh, -c, 'echo start >>calls; echo listening; exec sleep 600']" \
        "started: listening" "stop: [sh, -c, 'echo stop >>calls']" "version: echo 1.2.3" <<'EOF'
echo up
read -r _
sleep 0.1
printf '%s\n' '{"auction":1,"price":2}' '{"_retract":true,"auction":1,"price":2}' | cat - "$answers/q2.jsonl" >"$output"
echo '{"state_bytes":77}' >"$metrics"
echo finished
sleep 600
EOF
    nexmark 0 --input "$fixture" --engines isotope,./mine.yaml --queries q2
    results true '.status == "ok"' 2
    results '.system == "mine"' '.state_bytes == 77 and .cpu_seconds == null and .median_ms >= 100' 1
    jq --exit-status '.environment.versions.mine == "1.2.3"' "$json"
    [[ $(<calls) == $'start\nstop' ]]
}

@test "a faulty description is refused with its line" {
    for case in 'redy: x|mine.yaml:3: unknown key "redy"; did you mean ready?' \
        'stop: x {bids}|unknown placeholder "bids"; did you mean bid?' 'stop: x > y|no shell reads this' \
        'format: 2|expected 1, not "2"' 'timeout: soon|expected a time' 'name: ../up|letters, digits' \
        'start: no-such-server|cannot start no-such-server'; do
        engine "${case%|*}" </dev/null
        on_fixture 2 --engines mine.yaml --queries q2
        says "${case#*|}"
    done
    no_scratch_folder
}

@test "a user's folder is a query, with a profile, a file sink and a heap of its own" {
    ((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "perf needs root, or kernel.perf_event_paranoid=2"
    cp -r "$BATS_TEST_DIRNAME/busy-channels" .
    nexmark 0 --events 200K --queries busy-channels --param size=5s --skip state --sink file --flink-heap 300m --profile
    results true '.query == "busy-channels" and .status == "ok" and .sink == "file" and .peak_memory_bytes > 0
        and (.profile | length == 7 and (add - 1 | fabs) < 0.01 and .decoding > 0.02 and .operators > 0)' 2
    results '.system == "flink"' '.flink_heap == "300m" and .profile.gc > 0' 1
    grep -q '(json/' profiles/isotope/busy-channels.svg
    grep -q 'formats.json' profiles/flink/busy-channels.folded
    }

@test "if one engine must write its results, all do, and a very short job has its figures" {
    engine "done: finished" <<'EOF'
echo up
read -r _
cp "$answers/$query.jsonl" "$output"
printf finished
EOF
    tamper_with_isotope before <<<'[[ $* != *--discard* ]] || exit'
    on_fixture 0 --engines isotope,mine.yaml,kcat --queries q2 --skip state
    says "NEXMark on files, to a file"
    results '.system != "kcat"' '.status == "ok" and .sink == "file" and .events_per_second > 0 and .cpu_seconds > 0' 2
}

@test "a query or an engine that cannot start is refused before anything is measured" {
    mkdir own
    for name in a b; do
        cp "$BATS_TEST_DIRNAME/busy-channels/query.sql" own/$name.sql
        cp "$BATS_TEST_DIRNAME/busy-channels/pipeline.tsx" own/$name.tsx
    done
    sed -i 's/, channel,/, chanel,/' own/b.sql
    on_fixture 2 --engines flink --queries own
    says "b on flink: Flink refuses the query: Column 'chanel' not found"
    sed -i 's/"channel"/"chanel"/' own/b.tsx
    on_fixture 2 --queries own
    says "b on isotope: "
    says "chanel"
    printf '%s\n' 'name: mine' 'run: ./absent' 'queries: [q3]' >mine.yaml
    on_fixture 2 --engines isotope,mine.yaml --queries q2,q3
    says "q3 on mine: cannot start ./absent"
    [[ ! -e $json ]]
}

@test "an engine that is wrong, crashes or cannot start again costs the others nothing, even if named first" {
    engine "start: [sh, -c, 'mkdir started']" <<'EOF'
echo up
[[ $query == q2 ]] && head -n 1 "$answers/q2.jsonl" >"$output"
EOF
    printf '%s\n' 'name: right' "run: [cp, '$fixture/expected/{query}.jsonl', '{output}']" >right.yaml
    nexmark 1 --input "$fixture" --engines mine.yaml,isotope,right.yaml --api go --queries q2,q3,q4 --skip state
    results '.system == "mine"' '.status == "FAILED"' 3
    results '.system != "mine"' '.status == "ok" and .events_per_second > 0' 6
}

@test "work that is done before the ready signal is still timed" {
    engine <<<'sleep 0.2; cp "$answers/$query.jsonl" "$output"; echo up'
    on_fixture 0 --engines mine.yaml --queries q2
    says 'mine wrote results before "go"'
    results true '.median_ms >= 200' 1
}

@test "an engine's peak memory is its own, with all its children, and none of the harness's" {
    engine <<'EOF'
echo up
read -r _
hold() { dd if=/dev/zero bs=60M count=1 status=none | { sleep 0.7 && cat >/dev/null; }; }
[[ $query == q0 ]] || { hold & hold && wait; }
cp "saved/isotope/$query.jsonl" "$output"
EOF
    nexmark 0 --events 300K --queries q0,q2 --api sql --engines isotope --skip state --save-output saved
    nexmark 0 --events 300K --queries q0,q2 --engines mine.yaml --expected saved/isotope
    results '.query == "q0"' '.peak_memory_bytes > 0 and .peak_memory_bytes < 2e7' 1
    results '.query == "q2"' '.peak_memory_bytes > 1.2e8 and .peak_memory_bytes < 1.6e8' 1
}
