#!/usr/bin/env bats
# shellcheck disable=SC2154 # the helpers set the variables
# The gate on the NEXMark suite, and the life of a baseline file.

# shellcheck source=harness/tests/common.bash
source "$BATS_TEST_DIRNAME/../../tests/common.bash"
load helpers

fixture=$BATS_TEST_DIRNAME/../../nexmark/tests/fixture

# gate STATUS OPTION...: Go compiles a plan faster than Node does.
gate() {
    json=run.json
    run "-$1" "$ASSAY" nexmark run --input "$fixture" --api go --threads 1 --runs 1 --warmups 0 --skip state \
        --sample-time 0s --json $json "${@:2}"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    gate 0 --create-baseline --expected "$fixture/expected" --queries q2,q4
    make_generous
}

@test "a check needs no reference, and names only the query that regressed" {
    gate 0 --check-regression --queries q2,q4,q0
    says "The check passed: 2 compared"
    results '.query != "q0"' '.system == "isotope" and .status == "ok" and .gate.median.verdict == "passed"' 2
    results '.query == "q0"' '.status == "unverified" and .gate.median.verdict == "new"' 1

    rewrite '.query == "q4"' '.median_ms = 0.00001'
    gate 1 --check-regression --queries q2,q4
    [[ $output =~ "REGRESSED q4 on isotope: median "[0-9.]+" ms, baseline 1.00e-05 ms" ]]
    [[ $output != *"REGRESSED q2"* ]]
    results '.query == "q4"' '.samples_ms | length == 5' 1
}

@test "an answer that is not the stored one fails, and is never stored" {
    rewrite '.query == "q4"' '.answer_digest |= . + "0"'
    gate 1 --check-regression --queries q2,q4
    says "FAILED q4 on isotope: its answer (2 rows) is not the verified one"
    cp "$baseline" before
    gate 1 --create-baseline --engines isotope --queries q2,q4
    says "an answer FAILED, so $baseline is not written"
    cmp before "$baseline"
}

@test "a query that is gone fails, unless it was not selected" {
    rewrite '.query == "q4"' '.query = "q99"'
    gate 0 --check-regression --queries q2
    gate 1 --check-regression --param q12.window_size=10ms
    says "MISSING q99 on isotope"
}

@test "a new baseline keeps the entries that it did not measure, with their environment" {
    jq '.environment.cpu = "Older CPU"' "$baseline" >rewritten && mv rewritten "$baseline"
    gate 0 --create-baseline --engines isotope --queries q2
    says "1 measured, 1 kept"
    json=$baseline
    results '.query == "q2"' '.median_ms < 1e6 and .status == "ok" and .environment == null' 1
    results '.query == "q4"' '.median_ms == 1e6' 1
    gate 0 --check-regression --queries q4
    says "another machine or version (cpu: Older CPU, now "
}

@test "only like is compared with like" {
    gate 2 --check-regression --queries q2 --threads 2
    says "nothing in common with this run; its nearest entry has threads: 1, now 2"
    cp -r "$fixture" changed
    sed -i 's/"price":900/"price":901/' changed/bid.jsonl
    gate 2 --check-regression --queries q2 --input changed
    says "input_digest: "
}

@test "a missing or damaged baseline is refused, and left as it is" {
    gate 2 --check-regression --baseline absent.json
    says "there is no baseline at absent.json"
    local whole
    whole=$(<"$baseline")
    for damaged in "" "${whole:0:200}" "$whole]" '[]' "${whole/\"format\": 1/\"format\": 2}" \
        "${whole/\"median_ms\": /\"median_ms\": -}" "${whole/\"query\"/\"qurey\"}"; do
        printf %s "$damaged" >"$baseline"
        gate 2 --check-regression
        says "$baseline is damaged"
        gate 2 --create-baseline
        [[ $(<"$baseline") == "$damaged" ]]
    done
}

@test "the recorded command has the file's options, and no path from outside" {
    printf '%s\n' 'param: {gap: 2 s}' 'timeout: 120s' >run.yaml
    gate 0 --config run.yaml --engines isotope --queries q11
    run -0 jq -r .environment.command run.json
    says "assay nexmark run --queries q11 --param 'gap=2 s' "
    says " --input PATH"
    says " --timeout 2min"
    [[ $output != */* ]]
}

# own_engine [NAME]: one that copies the fixture's answer, less its first row if the file `bug` exists.
own_engine() {
    mkdir -p engines
    # shellcheck disable=SC2016 # for the script to expand
    echo 'if [ -e bug ]; then sed 1d; else cat; fi <"$1" >"$2"' >engines/mine.sh
    printf '%s\n' "name: ${1:-mine}" "run: [sh, '{dir}/mine.sh', '$fixture/expected/{query}.jsonl', '{output}']" \
        >"engines/${1:-mine}.yaml"
}

@test "a check runs every engine of the baseline, and fails without one" {
    own_engine
    gate 0 --create-baseline --engines isotope,engines/mine.yaml --queries q2
    run -1 grep engine_file run.json
    make_generous
    gate 0 --check-regression --queries q2
    says "The check passed: 2 compared"
    touch bug
    gate 1 --check-regression --queries q2 --engines engines/mine.yaml,isotope
    results true '.gate.median.verdict == {isotope: "passed", mine: "FAILED"}[.system]' 2
    rm bug
    gate 1 --check-regression --queries q2 --engines isotope
    says "MISSING q2 on mine: this run did not measure it"
    rm engines/mine.yaml
    gate 1 --check-regression --queries q2,q4
    results true '.gate.median.verdict == {isotope: "passed", mine: "MISSING"}[.system]' 3
    run -0 "$ASSAY" report run.json
    says "| mine | MISSING |"
    gate 0 --check-regression --queries q4
}

@test "each engine is checked with the sink that it has in the baseline" {
    own_engine
    gate 0 --create-baseline --engines engines/mine.yaml --queries q2
    make_generous
    gate 0 --check-regression --queries q2
    results true '.gate.median.verdict == "passed" and .sink == {isotope: "digest", mine: "file"}[.system]' 2
    [[ $output =~ q2\ +isotope.*digest ]]
}

@test "a changed answer fails a check though another engine agrees, or the baseline was unverified" {
    own_engine
    own_engine other
    for engines in engines/mine.yaml engines/mine.yaml,engines/other.yaml; do
        rm -f bug "$baseline"
        gate 0 --create-baseline --engines $engines --queries q2
        make_generous
        touch bug
        gate 1 --check-regression --engines $engines --queries q2
        says "FAILED q2 on mine: its answer (4 rows) is not the"
    done
    gate 0 --create-baseline --engines "$engines" --queries q2
}

@test "work that changed without being asked to is missing, not new" {
    gate 0 --create-baseline --expected "$fixture/expected" --queries q11
    make_generous
    gate 0 --check-regression --queries q2,q11 --param gap=1s
    says "New, and so not checked: 1"
    rewrite '.query == "q11"' '.params.gap = "9s"'
    gate 1 --check-regression --queries q2,q11
    says "MISSING q11 on isotope: the baseline has other work (params: "
}

@test "a baseline, results and an engine's YAML in format 1 still serve" {
    cp "$BATS_TEST_DIRNAME"/format-1/* "$fixture/expected/q2.jsonl" .
    baseline=baseline.json
    make_generous
    gate 0 --check-regression --baseline $baseline --engines isotope,mine.yaml --queries q2,q4,q5
    results '.gate.median.verdict == "passed"' '.status == "ok"' 4
    run -0 "$ASSAY" nexmark run --events 10K --threads 1 --queries q3 --sample-time 0s --check-regression --baseline $baseline
    says "The check passed: 1 compared"
    run -0 "$ASSAY" report "$BATS_TEST_DIRNAME/format-1/baseline.json" results.json
    says "**12 of 13** answers match"
    says "**2.09x / 1.61x** pg_ecef against stock"
}
