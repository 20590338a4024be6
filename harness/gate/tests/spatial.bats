#!/usr/bin/env bats
# shellcheck disable=SC2154 # the helpers set the variables
# The gate on the spatial suite.

# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/../../spatial/tests/helpers.bash"
load helpers

setup_file() {
    start_server
}

teardown_file() {
    stop_server
}

gate() {
    spatial "$1" --size 2000 --queries proximity_search --sample-time 0s "${@:2}"
}

@test "a slower query fails, and so does one on another path" {
    cd "$BATS_TEST_TMPDIR"
    gate 0 --create-baseline
    [[ $(jq -r .environment.command "$baseline") == *"--dsn CONNINFO"* ]]
    make_generous
    gate 0 --check-regression
    says "The check passed: 2 compared"

    rewrite '.system == "stock"' '.median_ms = 0.00001'
    rewrite '.system == "cpu"' '.path = "gpu"'
    gate 1 --check-regression
    says "REGRESSED proximity_search on stock at 2,000 rows"
    says "OTHER PATH proximity_search on cpu at 2,000 rows: it took the path cpu, not gpu"

    gate 2 --check-regression --seed 2
    says "seed: 1, now 2"
}
