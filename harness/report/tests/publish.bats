#!/usr/bin/env bats
# scripts/publish, on results files that are already there.

load ../../tests/common
load runs

publish=$BATS_TEST_DIRNAME/../../../scripts/publish

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PUBLISH_DIR=$PWD/kept PUBLISH_DOCS=$PWD/docs
    mkdir kept
    run_file 'race("q1"; 400), race("q2"; 1600), race("q6"; 6400)' | tee kept/kafka.json >kept/files.json
    run_file 'trial("near"; 1000, 10000)' '(.results[] | select(.system == "stock")).cold_ms = null' | tee kept/device.json >kept/spatial.json
}

@test "the page's figures follow from the results files" {
    echo "## Figures of the engine" >kept/figures.md
    run -0 "$publish" page
    says "leaves out the step duckdb"
    grep -q '<svg xmlns' docs/results.svg
    run -0 cat docs/results.md
    says "| With q4w and q6 | 3 | 16.0x | 4.00x | 64.0x |"
    says "| Without q4w and q6 | 2 | 8.00x | 4.00x | 16.0x |"
    says "| q1 | 800 | 200 | state: 600 against 40 |"
    says "| 4.00x | 25% |"
    says "| 1.00 / 2.00 / 5.00 | 4.00 / 8.00 / 20.0 | 4.00x |"
    says "| 10.0 / 500 | 100x / 2.00x |"
    says "No GPU was measured"
    says "## Figures of the engine"
}

@test "an uncompressed table is refused" {
    run_file 'trial("near"; 1000)' '.results[].compressed = false' >kept/spatial.json
    run -1 "$publish" page
    says "is of an uncompressed table"
    [[ ! -e docs/results.md ]]
}

@test "a step that fails loses nothing, and one query can be measured again" {
    export ASSAY EVENTS=0
    cp kept/files.json before.json
    run -1 "$publish" files page
    says "failed: files;"
    cmp before.json kept/files.json
    [[ -s docs/results.md ]]

    run_file 'race("q2"; 800)' >again.json
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/bash\ncp %q "${*: -1}"\n' "$PWD/again.json" >assay
    chmod +x assay
    ASSAY=$PWD/assay run -0 "$publish" files:q2
    [[ $(jq -c '[.results[] | select(.system == "flink") | .median_ms]' kept/files.json) == "[400,800,6400]" ]]
}

@test "Flink's heap is doubled until it survives and collects no more than before" {
    run_file 'race("q1"; 400), race("q6"; 200000)' '.results[].gc_share = 0.1' >kept/files.json
    export -f run_file
    cat >assay <<'EOF'
#!/bin/bash
while [[ $1 != --queries ]]; do shift; done
echo "$2 $4" >>"$BATS_TEST_TMPDIR/tried"
case "$2 $4" in
"q6 256m") change='.results[1].status = "FAILED"' status=1 ;;
"q6 512m") change='.results[1].gc_share = 0.25' ;;
*) change='.results[1].gc_share = 0.15' ;;
esac
run_file "race(\"$2\"; 400)" "$change | .results[0].peak_memory_bytes = 8388608
    | .results[1] += {flink_heap: \"$4\", peak_memory_bytes: (${4%m} * 1048576)}" >"${*: -1}"
exit "${status:-0}"
EOF
    chmod +x assay
    ASSAY=$PWD/assay run -0 "$publish" memory
    [[ $(xargs <tried) == "q1 128m q6 256m q6 512m q6 1024m" ]]
    run -0 "$publish" page
    run -0 cat docs/results.md
    says "| q6 | ok | 8.00 MiB | 1.00 GiB | 128x | 1024m | 15% | 10% |"
}
