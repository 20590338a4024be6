# shellcheck shell=bash
# What every end-to-end test of the harness shares. CTest names the binary in ASSAY.

bats_require_minimum_version 1.5.0

# Tests run tiny jobs and assert no speed, so the optimising compiler would only take their CPU.
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:MetaspaceSize=256m"

# A temporary folder of the file's own keeps its `up`, `down` and `clean` away from anybody else's.
isolate() {
    TMPDIR=$(mktemp -d /tmp/harness-test.XXXXXX)
    chmod 755 "$TMPDIR"
    export TMPDIR
}

says() {
    # shellcheck disable=SC2154 # bats sets it
    [[ $output == *"$1"* ]]
}

eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.1
    done
    false
}

# Each result in $json that the jq filter $1 selects must satisfy $2, and there must be $3 of them.
results() {
    # shellcheck disable=SC2154 # the suite's helper sets it
    jq --exit-status "[.results[] | select($1)] | length == $3 and all($2)" "$json" ||
        ! jq --compact-output '.results[] | del(.plan, .cold_plan)' "$json"
}

# capped MIB PROGRAM ARGUMENT...: runs it with that much memory and CPU_SECONDS (10) of CPU, unless those of a
# sanitizer or an emulator would count.
capped() {
    if [[ -n ${EMULATED:-} ]] || ldd "$2" | grep -q 'lib[at]san'; then
        "${@:2}"
    else
        prlimit --cpu="${CPU_SECONDS:-10}" --data=$(($1 << 20)) "${@:2}"
    fi
}
