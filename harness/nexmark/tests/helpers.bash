# shellcheck shell=bash
# shellcheck disable=SC2034 # the test files use these variables
# What the NEXMark suite's end-to-end tests share.

load ../../tests/common

checkout=$BATS_TEST_DIRNAME/../../..

# Fifteen events on the boundaries of the queries, with answers that were worked out without either engine.
fixture=$BATS_TEST_DIRNAME/fixture

# A larger set with Flink's answers, if it lies beside the checkout.
reference_set=$checkout/../shared/nexmark

setup_file() {
    isolate
}

teardown_file() {
    "$ASSAY" down
    rm -rf "$TMPDIR"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# nexmark STATUS OPTION...: a run with one sample that must exit with STATUS. Its results are in $json.
nexmark() {
    json=$BATS_TEST_TMPDIR/run.json
    run "-$1" "$ASSAY" nexmark run --runs 1 --warmups 0 --json "$json" "${@:2}"
}

# tamper_with_isotope before|after: makes $ASSAY a copy whose `isotope` also runs the shell code on standard input,
# before or after each job. That code has the job's arguments, $dir (the job's folder) and $isotope (the real one).
# shellcheck disable=SC2016 # for the script to expand
tamper_with_isotope() {
    local build
    build=$(dirname "$ASSAY")/..
    mkdir -p tree/bin tree/share/assay
    cp "$ASSAY" tree/bin
    ln -s "$build/share/assay/java" "$checkout/suites" tree/share/assay
    {
        printf '#!/bin/bash\nisotope=%q\n' "$build/bin/isotope"
        printf '%s\n' '[[ $1 == run ]] || exec "$isotope" "$@"' 'dir=$(dirname "$2")'
        [[ $1 == before ]] || echo '"$isotope" "$@" || exit'
        cat
        [[ $1 == after ]] || echo 'exec "$isotope" "$@"'
    } >tree/bin/isotope
    chmod +x tree/bin/isotope
    ASSAY=$PWD/tree/bin/assay
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -q '^State:.*zombie' "/proc/$1/status"
}

no_scratch_folder() {
    ! compgen -G "$TMPDIR/assay-??????"
}
