#!/usr/bin/env bats
# scripts/publish, on results files that are already there.

load ../../tests/common
load runs

publish=$BATS_TEST_DIRNAME/../../../scripts/publish

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PUBLISH_DIR=$PWD/kept PUBLISH_DOCS=$PWD/docs PUBLISH_README=$PWD/README.md
    mkdir kept
    printf '%s\n' before '<!-- figures -->' '- **1.00x** stale' '<!-- end -->' '- after' >README.md
    run_file 'race("q1"; 400), race("q2"; 1600), race("q6"; 6400)' >kept/sql.json
    run_file 'trial("near"; 1000, 10000)' '(.results[] | select(.system == "stock")).cold_ms = null' >kept/spatial.json
}

@test "the page's figures follow from the results files" {
    echo "## Figures of the engine" >kept/figures.md
    run -0 "$publish" page
    says "leaves out the step kafka"
    grep -q '<svg xmlns' docs/results.svg
    run -0 cat README.md
    [[ ${#lines[@]} == 6 && ${lines[2]} == "- **100x / 2.00x** pg_ecef against stock"* && ${lines[5]} == "- after" ]]
    says "- **16.0x** Isotope against Flink: geometric mean of 3 queries, range 16.0–16.0."
    run -0 cat docs/results.md
    says "| q1 | isotope | ok | 10,000,000 | 100 | 0.200 | 4.00x | 4.00–4.00 |"
    says "a CPU OpenCL driver, not a GPU"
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
    cp kept/sql.json before.json
    run -1 "$publish" sql page
    says "failed: sql;"
    cmp before.json kept/sql.json
    [[ -s docs/results.md ]]

    run_file 'race("q2"; 800)' >again.json
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/bash\ncp %q "${*: -1}"\n' "$PWD/again.json" >assay
    chmod +x assay
    ASSAY=$PWD/assay run -0 "$publish" sql:q2
    [[ $(jq -c '[.results[] | select(.system == "flink") | .median_ms]' kept/sql.json) == "[400,800,6400]" ]]
}
