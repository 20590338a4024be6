# Holds a download to its pinned SHA-256. Needs messages.sh.
# shellcheck shell=bash

# verify FILE SHA256 ADVICE
verify() {
    local actual
    actual=$(sha256sum <"$1")
    actual=${actual%% *}
    [[ $actual == "$2" ]] || fail "${1##*/} has the SHA-256 $actual, but is pinned to $2. $3"
}
