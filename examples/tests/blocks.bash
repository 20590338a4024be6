# shellcheck shell=bash
# Takes the code blocks out of Markdown pages, and keeps count of those that no test has claimed.

# extract ROOT PAGE...: writes each block to $blocks/PAGE/LINE.LANGUAGE, with a twin that ends in .unclaimed.
extract() {
    local page
    for page in "${@:2}"; do
        # shellcheck disable=SC2154 # the test file sets it
        mkdir -p "$blocks/$page"
        awk -v folder="$blocks/$page" '
            !file && match($0, /^ *(```|~~~)/) {
                indent = RLENGTH - 3
                language = substr($0, RLENGTH + 1)
                file = sprintf("%s/%04d.%s", folder, NR, language ? language : "text")
                printf "" > (file ".unclaimed")
                next
            }
            file && /^ *(```|~~~)$/ { file = ""; next }
            file { print substr($0, indent + 1) > file }' "$1/$page"
    done
}

unclaimed() {
    find "$blocks" -name '*.unclaimed' -printf '%P\n' | sed -E 's|/0*([0-9]+)\.[^/]*$|:\1|' | sort
}

# block PHRASE: claims and prints the one block of $page that has PHRASE.
block() {
    local files
    mapfile -t files < <(grep --files-with-matches --fixed-strings -- "$1" "$blocks/$page"/*)
    ((${#files[@]} == 1)) || { echo "$page has ${#files[@]} blocks with \"$1\"" >&2 && return 1; }
    rm -f "${files[0]}.unclaimed"
    cat "${files[0]}"
}

# not_run PHRASE REASON: marks a block that cannot be run.
not_run() {
    [[ $2 ]] && block "$1" >/dev/null
}

# without COMMAND REASON: marks a command that this test's shell blocks leave out.
without() {
    [[ $2 ]] && eval "$1() { :; }" && export -f "${1?}"
}

# Claims and runs each shell block of $page that is still unclaimed. There must be one.
run_shell_blocks() {
    local mark
    for mark in "$blocks/$page"/*.sh.unclaimed; do
        rm "$mark" || return
        # Under -e, a failure on the left of && would pass unseen.
        bash -e -o pipefail -x -O inherit_errexit <(sed 's/ && /; /g' "${mark%.unclaimed}") </dev/null 3>&- || return
    done
}
