#!/usr/bin/env bats
# What the isotope command writes: never over an input or an earlier result, and never in vain without an error.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# clashes SHELL_COMMAND: it is refused, and changes no file.
clashes() {
    local before
    before=$(find . -type f -exec cksum {} + | sort)
    run -2 bash -c "\"\$ISOTOPE\" $1"
    says "is also read or written by"
    [[ $(find . -type f -exec cksum {} + | sort) == "$before" ]]
}

@test "no output goes over an input or another output, by any name" {
    mkdir parts
    events 0 10 >parts/a
    ln parts/a hard
    ln -s parts/a soft
    ln -s out.jsonl dangling
    touch client.properties
    compile in=parts
    for option in --stats --bad-lines; do
        for path in parts/a hard soft plan.json ./out.jsonl dangling client.properties; do
            clashes "run plan.json --kafka-config client.properties $option $path"
        done
    done
    clashes "run plan.json --stats both --bad-lines ./both"
    for command in compile export explain check; do
        clashes "$command plan.json >>plan.json"
        clashes "$command plan.json >>hard"
    done
    "$ISOTOPE" run plan.json --state-dir state --stats state/stats.json
    clashes "run plan.json --state-dir state --stats state/checkpoint"

    edit '.nodes[-1].path = "plan.json"'
    clashes "run plan.json"
    edit '.nodes[0].path = "-" | .nodes[-1].path = "hard"'
    clashes "run plan.json <parts/a"
    edit '.nodes[0].path = "parts" | .nodes[-1] |= {kind: "ConsoleSink", inputs}'
    clashes "run plan.json >>parts/a"
}

@test "results and statistics may share standard output" {
    events 0 2 >in.jsonl
    compile copy=true out=/dev/fd/1
    "$ISOTOPE" run plan.json --stats /dev/stdout >all
    head -n 2 all | cmp - in.jsonl
    [[ $(tail -n +3 all | jq .rows_out) == 2 ]]
}

@test "a replaced file keeps its mode, and a link to it stays a link" {
    events 0 10 >in.jsonl
    compile copy=true
    echo earlier | tee real bad >stats.json
    chmod 666 real bad stats.json
    ln -s real out.jsonl
    (umask 077 && "$ISOTOPE" run plan.json --stats stats.json --bad-lines bad)
    cmp in.jsonl real
    [[ -L out.jsonl && ! -s bad && $(stat -c %a real bad stats.json | xargs) == "666 666 666" ]]
}

@test "a write that fails is an error, and costs no earlier result" {
    events 0 1000 >in.jsonl
    compile copy=true
    for words in {compile,export,explain,check}" plan.json" --version --help "run --help" "--generate man"; do
        for redirection in '>/dev/full' '>&-'; do
            run -2 bash -c "\"\$ISOTOPE\" $words $redirection"
            says "cannot write standard output"
        done
    done
    run -2 "$ISOTOPE" run plan.json --stats /dev/full
    says "cannot write /dev/full: No space left on device"
    echo earlier >out.jsonl
    run -2 "$ISOTOPE" run plan.json --stats missing/stats.json
    says "cannot write missing/stats.json"
    run -2 prlimit --fsize=2000 "$ISOTOPE" run plan.json
    says "File too large"
    echo broken >>in.jsonl
    run -2 "$ISOTOPE" run plan.json --bad-lines /dev/full
    says "No space left on device"
    run -2 "$ISOTOPE" run plan.json --state-dir state
    [[ $(<out.jsonl) == earlier ]]
    compile copy=true out=/dev/stdout
    events 0 1 >in.jsonl
    run -2 bash -c "\"\$ISOTOPE\" run plan.json >&-"
}

# feed FROM TO FILE: starts a copy from a pipe, and waits until those events are in FILE.
feed() {
    [[ -p pipe ]] || mkfifo pipe
    start --threads 2 7>&-
    exec 7>pipe
    events "$1" "$2" | tee fed >&7
    eventually cmp -s fed "$3"
}

@test "a run that is stopped or killed leaves a finished result as it was" {
    compile copy=true in=pipe
    echo finished >out.jsonl
    feed 0 10 .out.jsonl.partial
    ends 0 TERM
    said "the new ones are in $(pwd -P)/.out.jsonl.partial"
    feed 10 20 .out.jsonl.partial
    ends 137 KILL
    [[ $(<out.jsonl) == finished ]]
    feed 20 30 .out.jsonl.partial
    exec 7>&-
    ends 0
    cmp fed out.jsonl
    [[ -z $(find . -name '.out*') ]]
}

@test "a stopped run's file is replaced at once, but comes back if the new run fails" {
    compile copy=true in=pipe
    feed 0 10 out.jsonl
    ends 0 TERM
    feed 10 20 out.jsonl
    echo broken >&7
    ends 2
    events 0 10 | cmp - out.jsonl
    feed 20 30 out.jsonl
    ends 0 TERM
    cmp fed out.jsonl
}

@test "two jobs cannot share an output" {
    events 0 10 >in.jsonl
    compile copy=true out=other
    mv plan.json other.json
    compile copy=true
    mv plan.json same.json
    compile copy=true in=pipe
    for written in out.jsonl .out.jsonl.partial; do
        feed 100 110 $written
        for second in same.json "other.json --bad-lines out.jsonl" "other.json --stats out.jsonl"; do
            # shellcheck disable=SC2086 # several words
            run -2 "$ISOTOPE" run $second
            says "another job is writing"
        done
        exec 7>&-
        ends 0
        cmp fed out.jsonl
    done
}
