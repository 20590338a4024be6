#!/usr/bin/env bats
# The offline bundle, unpacked where there is nothing else: no shell, no C library, no users and no /proc.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
    [[ $(uname -m) == x86_64 ]] || return 0
    isolate
    export JAIL=$TMPDIR/jail
    mkdir -p "$JAIL"/{tmp,dev,"my files"}
    install --mode 666 /dev/null "$JAIL/dev/null"
    chmod 755 "$JAIL" "$JAIL/dev" "$JAIL/my files"
    chmod 1777 "$JAIL/tmp"
    "$BATS_TEST_DIRNAME/../../../scripts/bundle" "$(dirname "$ASSAY")/.." "$TMPDIR/bundle.tar.gz"
    tar --extract --preserve-permissions --file "$TMPDIR/bundle.tar.gz" --directory "$JAIL/my files"
}

teardown_file() {
    [[ -z ${JAIL:-} ]] || rm -rf "$TMPDIR"
}

setup() {
    [[ ${JAIL:-} ]] || skip "the bundle is for x86-64"
}

# compare_in_jail COMMAND...: the command enters the jail, and runs the arguments that follow it.
compare_in_jail() {
    # The same command on / tells whether it is permitted here.
    "${@/"$JAIL"//}" true || skip "this machine allows no such chroot"
    run -0 env --unset=TMPDIR --unset=ASSAY_TIMESCALEDB "$@" "/my files/assay/bin/assay" \
        spatial --size 5000 --runs 1 --compare --json /tmp/run.json
    json=$BATS_TEST_TMPDIR/run.json
    mv "$JAIL/tmp/run.json" "$json"
    results '.system != "gpu"' '.status == "ok"' 8
    results '.system == "gpu"' '.status == "skipped"' 4
    [[ -z $(ls -A "$JAIL/tmp") ]]
}

@test "it runs in an empty chroot as root, from a folder that is closed to others" {
    ((EUID == 0)) || skip "needs root"
    chmod 700 "$JAIL/my files"
    compare_in_jail chroot "$JAIL"
}

@test "it runs in an empty chroot as an ordinary user" {
    chmod 755 "$JAIL/my files"
    if ((EUID == 0)); then
        compare_in_jail chroot --userspec=4242:4242 "$JAIL"
    else
        compare_in_jail unshare --map-current-user --root="$JAIL"
    fi
}

@test "outside the chroot it finds the host's OpenCL driver" {
    json=$BATS_TEST_TMPDIR/run.json
    OCL_ICD_VENDORS=pocl.icd run -0 "$JAIL/my files/assay/bin/assay" \
        spatial --size 5000 --runs 1 --queries proximity_search --compare --device any --json "$json"
    results '.system == "gpu"' '.status == "ok" and .path == "opencl-cpu"' 1
}
