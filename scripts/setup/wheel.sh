# Takes a tool from its makers' Python package. Needs messages.sh and checksums.sh.
# shellcheck shell=bash

# fetch_from_wheel TITLE REQUIREMENT SHA256 MEMBER TARGET: puts a file or a folder of the package at TARGET, once.
fetch_from_wheel() (
    local title=$1 requirement=$2 sha256=$3 member=$4 target=$5
    [[ ! -e $target ]] || return 0
    say "fetching $title into $target"
    mkdir -p "${target%/*}"
    work=$(mktemp -d "$target.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    logged "$work/log" python3 -m pip download --no-deps --only-binary :all: --dest "$work" "$requirement"
    verify "$work"/*.whl "$sha256" "Try another Python package index, or put $title at $target."
    python3 -m zipfile --extract "$work"/*.whl "$work"
    chmod -R 755 "$work/$member"
    mv "$work/$member" "$target"
)
