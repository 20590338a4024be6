#!/usr/bin/env bats
# The command table, configuration files and `assay diff`.

load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a mistyped command or flag gets the nearest name" {
    run -2 "$ASSAY" nexmark rn
    says 'did you mean "nexmark run"?'
    run -2 "$ASSAY" diff a b --tolerence 1
    says "did you mean --tolerance?"
    run -0 "$ASSAY" nexmark run --help
    says "--save-output DIR"
}

@test "diff ignores order and spelling, and folds retractions" {
    printf '\xEF\xBB\xBF{"id":1,"x":1.50}\r\n\r\n{"id":2,"x":NaN}' >expected
    printf '%s\n' '{"x":"NaN","id":2}' '{"id":1,"x":7}' '{"_retract":true,"id":1,"x":7}' '{"id":1,"x":15e-1}' >actual
    run -0 "$ASSAY" diff expected actual
    says "2 rows match"
}

@test "diff shows the first divergent row beside its nearest counterpart" {
    printf '%s\n' '{"id":1,"x":1.0}' '{"id":2,"x":2.0}' '{"id":3,"x":3.0}' >expected
    printf '%s\n' '{"id":3,"x":3.3}' '{"id":2,"x":2.000001}' '{"id":1,"x":1.0}' >actual
    run -1 "$ASSAY" diff expected actual
    says "FAILED"
    says $'at line 2:\n  {"id":2,"x":2.0}'
    says "column x: 2.0 against 2.000001, relative error 5e-07"
    run -0 "$ASSAY" diff expected actual --tolerance 0.1
}

@test "diff compares results that are larger than its memory" {
    ! ldd "$ASSAY" | grep -q libasan || skip "the sanitizer needs more memory than the cap"
    rows() { seq "$@" | awk '{ printf "{\"id\":%d,\"x\":%d.5,\"text\":\"%0400d\"}\n", $1, $1, $1 }'; }
    rows 100000 >expected
    rows 100000 -1 1 | sed 's/"x":777.5,/"x":777.6,/; s/"x":9.5,/"x":9.5000000000001,/' >actual
    mkdir spill
    run -1 prlimit --data=$((32 << 20)) "$ASSAY" diff expected actual --work-dir spill
    says "rows different: expected has 100000 rows and actual has 100000: 1 missing, 1 extra"
    says "column x: 777.5 against 777.6"
    rmdir spill
    run -2 prlimit --data=$((32 << 20)) "$ASSAY" diff expected actual --work-dir spill
    says "cannot make a file in spill"
}

@test "diff names the line that it cannot read" {
    for bad in '{"a":1' '{"a":}' '[1]' '{"a":1} {"a":2}' '{"a":1} 2' '{"a":1} "}' '7'; do
        printf '%s\n' '{"a":1}' "$bad" '{"a":1}' >bad
        run -2 "$ASSAY" diff bad bad
        says "bad:2: "
    done
    run -2 "$ASSAY" diff absent bad
    says "cannot read absent"
}

@test "diff refuses an endless line at once, in little memory" {
    echo '{"a":1}' | tee short >endless
    truncate --size 4G endless
    run -2 capped 200 "$ASSAY" diff short endless
    says "endless:2: the line is longer than 64 MiB"
    run -2 capped 200 "$ASSAY" diff short <(gzip -1 </dev/zero)
    says ":1: the line is longer than 64 MiB"
    run -0 capped 200 "$ASSAY" diff short <(printf '%40000000s\n' '' '' && cat short)
}

@test "a configuration file sets options, and flags win" {
    printf '%s\n' 'events: 2K' 'mix: "1:1:2"' 'out: from file' >run.yaml
    run -0 "$ASSAY" nexmark generate --config run.yaml --events 400
    [[ $(wc -l <"from file/bid.jsonl") == 200 ]]
    printf '%s\n' 'events: 10' 'rat: 5' >run.yaml
    run -2 "$ASSAY" nexmark generate --config run.yaml
    says "run.yaml:2: unknown option --rat; did you mean --rate?"
}

@test "a configuration file may come from Windows, but may not set an option twice" {
    printf '\xEF\xBB\xBFevents: 1e2\r\nout: events\r\n' >run.yaml
    run -0 "$ASSAY" nexmark generate --config run.yaml
    [[ $(wc -l <events/bid.jsonl) == 85 ]]
    echo 'events: 5' >>run.yaml
    run -2 "$ASSAY" nexmark generate --config run.yaml
    says "run.yaml:3: this option is already set"
}
