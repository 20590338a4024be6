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

@test "standard output that cannot be written is an error, and it may not be an input" {
    echo '{"a":1}' >rows
    for words in --version --help '--generate man' 'diff --help' 'diff rows rows'; do
        for redirection in '>/dev/full' '>&-'; do
            run -2 bash -c "\"\$0\" $words $redirection" "$ASSAY"
            says "cannot write to standard output"
        done
    done
    # shellcheck disable=SC2016 # the inner shell expands it
    run -2 bash -c '"$0" diff rows rows >>rows' "$ASSAY"
    [[ $(<rows) == '{"a":1}' ]]
}

repeat() {
    yes -- "$2" | head -n "$1" | tr -d '\n'
}

@test "deep or endless YAML and JSON are refused at once" {
    for open in '[' '{a: ' '- '; do
        { printf 'param:\n  ' && repeat 500000 "$open"; } >deep.yaml
        run -2 capped 200 "$ASSAY" nexmark generate --config deep.yaml
        says "deep.yaml:2: values are nested more than 16 deep"
        run -2 capped 200 "$ASSAY" nexmark run --engines deep.yaml
        says "deep.yaml:2: values are nested more than 16 deep"
    done
    { echo 'queries:' && seq -f '- &a%g x' 200000; } >wide.yaml
    run -2 capped 200 "$ASSAY" nexmark run --config wide.yaml
    says "more than 10000 values"
    run -2 capped 200 "$ASSAY" nexmark run --config /dev/zero
    says "larger than the limit of 4 MiB"
    printf '%s\n' 'events: 1' --- 'events: 2' >two.yaml
    run -2 "$ASSAY" nexmark run --config two.yaml
    says "two.yaml:3: the file has a second YAML document"
    repeat 500000 '{"a":' >deep.json
    run -2 capped 200 "$ASSAY" diff deep.json deep.json
    says "nested more than 64 deep"
    run -2 capped 200 "$ASSAY" report deep.json
    says "nested more than 256 deep"
}

@test "JSON and YAML that are not UTF-8 are refused as that" {
    echo '{"a":"é😀"}' >good
    run -0 "$ASSAY" diff good good
    for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32 LATIN1; do
        iconv -c -f UTF-8 -t $encoding good >bad || true
        for words in 'diff good' report 'nexmark run --config' 'nexmark run --engines isotope --input'; do
            # shellcheck disable=SC2086 # several words
            run -2 "$ASSAY" $words bad
            [[ $output == *"bad:"*"not UTF-8"* ]]
        done
    done
    for bytes in '\xC0\x80' '\xED\xA0\x80' '\xF4\x90\x80\x80'; do
        printf '{"a":"%b"}\n' "$bytes" >bad
        run -2 "$ASSAY" diff good bad
        says "bad:1: not UTF-8 text: byte 7"
    done
}

# At these sizes, work that grew with the square would take minutes.
@test "diff copes with 100,000 columns, in one row or spread over many" {
    wide() { seq 100000 -1 1 | awk -v x="$1" '{ printf "%s\"c%d\":%s", (NR > 1 ? "," : "{"), $1, ($1 == 7 ? x : 1.5) } END { print "}" }'; }
    sparse() { seq 100000 | awk -v x="$1" '{ printf "{\"c%d\":%s}\n", $1, x }'; }
    wide 1.5 >expected
    wide 2.5 >actual
    run -1 capped 1000 "$ASSAY" diff expected actual
    says "column c7: 1.5 against 2.5"
    sparse 1.5 >narrow
    run -1 capped 1000 "$ASSAY" diff expected narrow
    says "1 missing, 100000 extra"
    run -0 capped 1000 "$ASSAY" diff narrow <(sparse 1.50000000000001)
}

@test "diff copes with 100,000 rows whose columns each have only two values" {
    bits() { seq "$@" | awk '{ for (i = 0; i < 17; i++) printf "%s\"%c\":%d.5", (i ? "," : "{"), 97 + i, $1 / 2 ^ i % 2; print "}" }'; }
    run -1 capped 1000 "$ASSAY" diff <(bits 100000) <(bits 100001 -1 2)
    says "1 missing, 1 extra"
}

@test "diff copes with 200,000 rows that are all within the tolerance of each other" {
    run -1 capped 1000 "$ASSAY" diff <(seq -f '{"x":1.0000000000000%06g}' 200000) \
        <(seq -f '{"x":1.0000000000001%06g}' 199999 && echo '{"x":2.0}')
    says "1 missing, 1 extra"
}
