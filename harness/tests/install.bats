#!/usr/bin/env bats
# An installed tree, moved, and used by an ordinary user from another folder. The jars are left out for their size.

load common

setup_file() {
    isolate
    cmake --build "$BUILD" --target manuals
    cmake --install "$BUILD" --component programs --prefix "$TMPDIR/first"
    export tree="$TMPDIR/moved tree"
    mv "$TMPDIR/first" "$tree"
    cp -r "$BATS_TEST_DIRNAME/../nexmark/tests/fixture" "$TMPDIR"
    mkdir -m 777 "$TMPDIR/home"
}

teardown_file() {
    rm -rf "$TMPDIR"
}

setup() {
    cd "$TMPDIR/home" || return
}

as_user() {
    local user=()
    ((EUID != 0)) || user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    "${user[@]}" env -i HOME="$PWD" TMPDIR="$PWD" PATH="$tree/bin:$PATH" "$@"
}

@test "both suites run" {
    run -0 as_user assay nexmark run --input ../fixture --expected ../fixture/expected --queries q5 --runs 1
    [[ $output =~ q5\ +isotope\ +ok ]]
    run -0 as_user assay spatial --size 2000 --queries timebucket_spatial_agg --runs 1
    [[ $output =~ cpu\ +ok ]]
}

@test "doctor finds the installed parts, and misses only the jars" {
    run -2 as_user assay doctor
    [[ $(awk '/MISSING/ { print $1 }' <<<"$output" | xargs) == "Flink Flink Kafka" ]]
}

@test "a C program finds the library through pkg-config" {
    printf '#include <isotope.h>\n#include <stdio.h>\nint main(void) { return puts(iso_version()) < 0; }\n' >version.c
    PKG_CONFIG_PATH=$tree/lib/pkgconfig pkg-config --cflags --libs isotope | xargs cc version.c -o version
    LD_LIBRARY_PATH=$tree/lib run -0 ./version
    [[ "isotope $output" == "$("$tree/bin/isotope" --version)" ]]
}

@test "the man page and the completions come from the option tables" {
    grep -qF 'fB\-\-check\-regression' "$tree/share/man/man1/assay.1"
    grep -qF -- "--state-dir=[" "$tree/share/zsh/vendor-completions/_isotope"
    grep -qF -- "-l format -x -a 'md html csv svg'" "$tree/share/fish/vendor_completions.d/assay.fish"

    # shellcheck source=/dev/null
    source "$tree/share/bash-completion/completions/assay"
    offers() {
        COMP_WORDS=(assay "$@") COMP_CWORD=$#
        _assay assay "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    [[ $(offers re) == report ]]
    [[ $(offers nexmark "") == "run generate" ]]
    [[ $(offers nexmark run --check-) == --check-regression ]]
    [[ $(offers spatial --size 10 --orbit M) == MEO ]]
}
