# How the set-up scripts report progress and failure.
# shellcheck shell=bash

say() {
    printf 'setup: %s\n' "$*" >&2
}

fail() {
    say "$@"
    exit 2
}

# logged LOG COMMAND...: runs a noisy command, and shows its output only if it fails.
logged() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 && return
    tail -n 40 "$log" >&2
    fail "this command failed: $*"
}
