#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# A wrong, crashing or hanging engine is caught, and an interrupted run leaves nothing behind.

load helpers

@test "one wrong value in a stored answer fails, and shows the row" {
    cp -r "$fixture/expected" expected
    sed -i 's/9007199254740993/9007199254740992/' expected/q4.jsonl
    nexmark 1 --input "$fixture" --expected expected --queries q4,q2
    says "q4 on isotope FAILED"
    says '{"category":11,"avg_price":9007199254740992}'
    says "column avg_price: 9007199254740992 against 9007199254740993"
    results '.query == "q4"' '.status == "FAILED" and .median_ms == null and .events_per_second == null' 1
    results '.query == "q2"' '.status == "ok"' 1
}

@test "one wrong value against Flink fails, with no speed-up" {
    tamper_with_isotope after <<'EOF'
sed -i 's/"price":900/"price":901/' "$dir/output"
EOF
    nexmark 1 --input "$fixture" --queries q2 --skip state
    says "column price: 900 against 901"
    says "gives a third answer, which is that of flink"
    [[ ! $output =~ [0-9]x ]]
    results true '.status == {isotope: "FAILED", flink: "ok"}[.system]' 2
}

@test "a timed run that computes something else fails" {
    tamper_with_isotope after <<'EOF'
[[ $* != *--discard* ]] || sed -i -E 's/("digest": *")/\1f/' "$dir/stats.json"
EOF
    nexmark 1 --input "$fixture" --expected "$fixture/expected" --queries q2
    says "a timed run gave another answer"
}

@test "a crash or a hang fails its query, and the others still run" {
    tamper_with_isotope after <<'EOF'
! grep -q '"q0"' "$2" || kill -KILL $$
! grep -q '"q1"' "$2" || exec sleep 600
! grep -q '"q3"' "$2" || exit 139
EOF
    nexmark 1 --input "$fixture" --expected "$fixture/expected" --queries q0,q1,q3,q2 --timeout 3s
    says "q3 on isotope FAILED: isotope exited with status 139"
    says "q0 on isotope FAILED: isotope was ended by signal 9"
    says "q1 on isotope FAILED: isotope timed out"
    results '.query == "q2"' '.status == "ok"' 1
}

@test "a disk that is too small is refused, and one that fills is no fault of the engine's" {
    nexmark 2 --engines isotope --events 1e12
    says "is needed for the events and the answers"
    unshare --mount mount -t tmpfs none "$TMPDIR" || skip "this machine allows no private mounts"
    tamper_with_isotope before <<'EOF'
! grep -q '"q1"' "$2" || cat /dev/zero >"$dir/ballast"
EOF
    # shellcheck disable=SC2016 # the inner shell expands them
    run -2 unshare --mount sh -c 'mount -t tmpfs -o size=4m none "$TMPDIR" && "$@"' - \
        "$ASSAY" nexmark run --events 1000 --engines isotope --queries q0,q1 --runs 1 --json "$json"
    says "q1 on isotope ran out of disk"
    [[ $output =~ q0\ +isotope\ +unverified && ! $output =~ q1\ +isotope ]]
    results true '.query == "q0"' 1
}

@test "a killed broker ends the run with 2, and is named as the cause" {
    tamper_with_isotope before <<'EOF'
broker=$(grep -hs "(java) . $PPID " /proc/[0-9]*/stat | cut -d ' ' -f 1)
kill -KILL "$broker"
exec sleep 3600
EOF
    # The engine never gives up, so this returns only if the harness sees the broker end.
    nexmark 2 --source kafka --events 100 --engines isotope --queries q0 --timeout 1h
    says "(the Kafka broker) stopped during the run"
    [[ $output != *"left on the broker"* && ! -e $json ]]
    no_scratch_folder
}

# Starts a run whose engine hangs in its second query, and sets $harness and $engine to their pids.
start_hanging_run() {
    tamper_with_isotope after <<EOF
grep -q '"q1"' "\$2" || exit 0
echo \$\$ >"$PWD/pid"
exec sleep 600
EOF
    env --default-signal=INT "$ASSAY" nexmark run --events 1000 --engines isotope --queries q0,q1 --runs 1 --json run.json 3>&- &
    harness=$!
    eventually test -s pid
    engine=$(<pid)
}

@test "Ctrl-C stops the engine, removes the scratch folder, and leaves the finished query's result" {
    start_hanging_run
    kill -INT "$harness"
    wait "$harness" || [[ $? == 130 ]]
    is_gone "$engine"
    no_scratch_folder
    json=run.json results true '.query == "q0" and .median_ms > 0' 1
}

@test "after kill -9 the engine ends too, and clean removes only what was abandoned" {
    start_hanging_run
    mkdir "$TMPDIR/assay-not-ours"
    run -0 "$ASSAY" clean
    says "nothing to clean"
    kill -KILL "$harness"
    eventually is_gone "$engine"
    run -0 "$ASSAY" clean
    says "removed"
    no_scratch_folder
    [[ -d $TMPDIR/assay-not-ours ]]
}
