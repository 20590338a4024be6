# Which systems set-up knows. Needs messages.sh, and must parse in the bash 3.2 of macOS.
# shellcheck shell=bash

os_release=${ASSAY_OS_RELEASE:-/etc/os-release}

release_field() {
    [[ ! -r $os_release ]] || sed -n "s/^$1=//p" "$os_release" | tr -d "\"'"
}

require_linux() {
    local kernel
    kernel=$(uname -s)
    [[ $kernel != Darwin ]] || kernel=macOS
    [[ $kernel == Linux ]] || fail "Assay needs Linux, and this is $kernel. Use Debian 12 in a virtual machine."
}

# dpkg knows better than uname: a 64-bit kernel may run a 32-bit system.
require_cpu() {
    local cpu
    cpu=$(dpkg --print-architecture 2>/dev/null || uname -m)
    case $cpu in
    amd64 | x86_64 | arm64 | aarch64) ;;
    *) fail "Assay needs an x86-64 or aarch64 system, and this is $cpu." ;;
    esac
}

# Distributions built on Debian 12 have its packages, and name it in one of these fields.
is_debian_12() {
    [[ $(release_field VERSION_CODENAME) == bookworm || $(release_field DEBIAN_CODENAME) == bookworm ]]
}

# refuse_distribution ADVICE
refuse_distribution() {
    local name
    name=$(release_field PRETTY_NAME)
    fail "set-up needs Debian 12, and this is ${name:-an unknown distribution}. $1"
}
