#!/usr/bin/env bats
# Set-up on other systems, played by an os-release file and a PATH of stand-ins. Nothing is installed.

bats_require_minimum_version 1.5.0

setup() {
    scripts=$BATS_TEST_DIRNAME/..
    cd "$BATS_TEST_TMPDIR" || return
    mkdir bin
    ln -s "$(command -v dirname)" "$(command -v env)" "$(command -v sed)" "$(command -v tr)" bin
    stand_in sudo '"$@"'
    stand_in apt-get 'echo "apt-get $*"'
}

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# system KERNEL CPU [LINE OF OS-RELEASE]...
system() {
    stand_in uname "if [ \$1 = -s ]; then echo $1; else echo $2; fi"
    (($# == 2)) || printf '%s\n' "${@:3}" >os-release
}

# with_dpkg ARCHITECTURE [PACKAGE]: every package is installed but that one.
with_dpkg() {
    stand_in dpkg "echo $1"
    stand_in dpkg-query "sed '/^${2:-#}\$/d; s/ .*//; s/^/installed /' '$scripts/packages.txt'"
}

set_up() {
    PATH=$PWD/bin ASSAY_OS_RELEASE=$PWD/os-release "$scripts/packages"
}

@test "macOS is refused" {
    system Darwin arm64
    run -2 set_up
    [[ $output == "setup: Assay needs Linux, and this is macOS."* ]]
}

@test "another CPU is refused, and so is a 32-bit system on a 64-bit kernel" {
    system Linux s390x VERSION_CODENAME=bookworm
    run -2 set_up
    [[ $output == *"x86-64 or aarch64 system, and this is s390x." ]]
    system Linux aarch64 VERSION_CODENAME=bookworm
    with_dpkg armhf
    run -2 set_up
    [[ $output == *"this is armhf." ]]
}

@test "a distribution without dpkg is told what to install" {
    system Linux x86_64 'PRETTY_NAME="Fedora Linux 41"'
    run -2 set_up
    [[ $output == *"needs Debian 12, and this is Fedora Linux 41. Install what "*packages.txt* ]]
}

@test "another release is refused before apt runs, unless the user insists or nothing is missing" {
    system Linux x86_64 'PRETTY_NAME="Debian GNU/Linux 13 (trixie)"' VERSION_CODENAME=trixie
    with_dpkg amd64 jq
    run -2 set_up
    [[ $output == *"this is Debian GNU/Linux 13 (trixie). It lacks jq."* && $output != *apt-get* ]]
    ASSAY_ANY_DISTRIBUTION=1 run -0 set_up
    [[ $output == *apt-get*install*" jq" ]]
    with_dpkg amd64
    run -0 set_up
    [[ -z $output ]]
}

@test "Debian 12 on either CPU, and a distribution built on it, get what they lack" {
    system Linux aarch64 VERSION_CODENAME=bookworm
    with_dpkg arm64 jq
    run -0 set_up
    [[ $output == *apt-get*install*" jq" ]]
    system Linux x86_64 VERSION_CODENAME=faye DEBIAN_CODENAME=bookworm
    with_dpkg amd64 jq
    run -0 set_up
    [[ $output == *apt-get*install*" jq" ]]
}
