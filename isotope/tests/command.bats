#!/usr/bin/env bats
# The isotope command on files and pipes.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

@test "runs a TSX file from another folder, with parameters" {
    events 0 1000 >"my 'events'.jsonl"
    run -0 "$ISOTOPE" run "$counts" --set "in=my 'events'.jsonl" --set typo=1
    says "1000 rows in, 30 out"
    says 'never reads the parameter "typo"'
    events 0 1000 | counted >expected
    "$ASSAY" diff expected out.jsonl
}

@test "keeps the order of a file on any number of threads, whatever ends its lines" {
    compile copy=true
    events 0 5000 >expected
    { printf '\xef\xbb\xbf' && sed 's/$/\r\n/' expected | head -c -3; } >in.jsonl
    "$ISOTOPE" run plan.json --threads 5 --batch-bytes 300
    cmp expected out.jsonl
}

@test "reads lines that are longer than a batch" {
    compile copy=true
    printf '{"k":1,"pad":"%0100000d","t":2}\n{"k":3,"t":4}\n' 0 >in.jsonl
    "$ISOTOPE" run plan.json --threads 2 --batch-bytes 5000
    [[ $(<out.jsonl) == $'{"k":1,"t":2}\n{"k":3,"t":4}' ]]
}

@test "a computed string or a plan past its limit is refused at once, in little memory" {
    local long="REPEAT('a', 60000)" expression
    events 0 1 >in.jsonl
    for expression in "REPEAT($long, 60000)" "REPLACE($long, 'a', $long)" "REGEXP_REPLACE($long, 'a', $long)" \
        "CONCAT_WS(REPEAT($long, 100)$(printf ", ''%.0s" {1..100}))"; do
        compile "measure=MAX($expression)"
        run -2 capped 200 "$ISOTOPE" run plan.json --threads 2
        says "${expression%%(*} would make a string of over 256 MiB"
    done
    run -2 capped 400 "$ISOTOPE" check /dev/zero
    says "a plan has at most 64 MiB"
    jq -n '{format: 1, nodes: [range(1001) | {kind: "Union"}]}' >plan.json
    run -2 capped 200 "$ISOTOPE" check plan.json
    says "a plan has at most 1000 nodes"
}

@test "an expression past a limit is refused at once, in little memory" {
    # check_chain STATUS BEFORE MIDDLE AFTER: a condition with 100,000 of each around its middle.
    check_chain() {
        jq -n --arg a "$2" --arg b "$3" --arg c "$4" '{format: 1, nodes: [
            {kind: "FileSource", path: "in", schema: [{name: "k", type: "INT"}]},
            {kind: "Filter", inputs: [0], condition: ($a * 100000 + $b + $c * 100000 + ")")},
            {kind: "ConsoleSink", inputs: [1]}]}' >plan.json
        CPU_SECONDS=5 run "-$1" capped 200 "$ISOTOPE" check plan.json
    }
    check_chain 2 "(" "(k > 0" ")"
    says "nests more than 200 deep"
    check_chain 2 "NOT " "(k > 0" ""
    says "nests more than 200 deep"
    check_chain 2 "" "0 < (k" " + k"
    says "chains more than 2000 operators"
    check_chain 2 "" "0 < COALESCE(k" ", k"
    says "more than 10000 operators and operands"
    check_chain 0 "" "k IN (0" ", 1"
}

@test "export quotes names and text, and refuses by name what Flink cannot run" {
    # plan NODE...: a source, these nodes in a chain, and a sink.
    plan() {
        jq -n '{format: 1, nodes: ([{kind: "FileSource", path: "it\u0027s", schema: [{name: "a`;b", type: "BIGINT"}]}] +
            ($ARGS.positional + [{kind: "ConsoleSink"}] | to_entries | map(.value + {inputs: [.key]})))}' \
            --jsonargs "$@" >plan.json
    }
    plan '{"kind": "Map", "select": [{"name": "s", "expression": "\u0027o\u0027\u0027; --\u0027"}]}'
    run -0 "$ISOTOPE" export plan.json
    says "'path' = 'it''s'"
    says "\`a\`\`;b\` BIGINT"
    says "'o''; --'"
    plan '{"kind": "SessionWindow", "gap": "1s", "on": "a`;b"}' \
        '{"kind": "Aggregate", "select": [{"name": "n", "expression": "COUNT(*)"}]}'
    "$ISOTOPE" check plan.json
    run -2 "$ISOTOPE" export plan.json
    says "node 1: <SessionWindow>: Flink cannot run sessions here"
}

@test "each file of a folder has a watermark of its own" {
    compile in=parts
    mkdir -p parts/deeper
    events 5000 6000 >parts/1
    events 0 1000 >parts/deeper/2
    echo broken >parts/_SUCCESS
    "$ISOTOPE" run plan.json --batch-bytes 500
    cat parts/1 parts/deeper/2 | counted >expected
    "$ASSAY" diff expected out.jsonl
}

@test "emits a window while its pipe is still open" {
    compile in=pipe
    mkfifo pipe
    start
    exec 7>pipe
    events 0 151 >&7
    eventually has_lines out.jsonl 3
    exec 7>&-
    wait "$engine"
    stats '.rows_out == 6'
}

@test "reports late rows" {
    compile
    { events 0 1000 && events 0 2; } >in.jsonl
    run -0 "$ISOTOPE" run plan.json
    says "2 late rows were left out"
}

@test "warns of event times that look like epoch seconds" {
    compile
    echo '{"k":1,"t":1700000000}' >in.jsonl
    run -0 "$ISOTOPE" run plan.json
    says 'the event times in "t" of in.jsonl are all in early 1970'
    echo '{"k":1,"t":1700000000000}' >in.jsonl
    run -0 "$ISOTOPE" run plan.json
    [[ $output != *warning* ]]
}

@test "warns of a column that never has a value" {
    compile
    events 0 10 | sed 's/"k"/"key"/' >in.jsonl
    run -0 "$ISOTOPE" run plan.json
    says '"k" is missing or null in every row of in.jsonl'
    events 10 11 >>in.jsonl
    run -0 "$ISOTOPE" run plan.json
    [[ $output != *warning* ]]
}

@test "a bad line leaves no partial result, and an earlier one as it was" {
    compile copy=true
    { events 0 5000 && echo '{"k":1,'; } >in.jsonl
    run -2 "$ISOTOPE" run plan.json --batch-bytes 1000
    says "in.jsonl:5001: malformed JSON"
    [[ ! -e out.jsonl ]]
    echo earlier >out.jsonl
    run -2 "$ISOTOPE" run plan.json --batch-bytes 1000
    [[ $(<out.jsonl) == earlier && $(find . -type f | wc -l) == 3 ]]
}

@test "/dev/stdout takes its turn in a file that others write too" {
    compile copy=true out=/dev/stdout
    events 1 2 >in.jsonl
    { events 0 1 && "$ISOTOPE" run plan.json && events 2 3; } >all
    events 0 3 | cmp - all
}

@test "never writes over its input" {
    compile out=./in.jsonl
    events 0 10 >in.jsonl
    run -2 "$ISOTOPE" run plan.json
    says "is also read or written by another element"
    events 0 10 | cmp - in.jsonl
}

@test "mistakes name their place and cause" {
    run -2 "$ISOTOPE" check "$counts" --set 'measure=SUM(kk)'
    [[ $output == *counts.tsx:[0-9]*'<Aggregate>'*'unknown column "kk"; did you mean "k"?'* ]]
    compile
    run -2 "$ISOTOPE" run plan.json
    says "cannot read in.jsonl: No such file"
    run -2 "$ISOTOPE" run plan.json --thread 2
    says "--threads"
    run -2 "$ISOTOPE" run plan.json --set in=other
    says "was compiled with in=in.jsonl"
    sed -i 's/"format": *1/"format": 99/' plan.json
    run -2 "$ISOTOPE" check plan.json
    says "format 99"
}

@test "explains what frees state" {
    run -0 "$ISOTOPE" explain "$counts"
    says "emits and frees a window at the watermark"
}

@test "explains where a filter stands, if it starts with BETWEEN too" {
    echo "CREATE TABLE t (v INT) WITH ('connector' = 'datagen');
        SELECT v FROM t WHERE v BETWEEN 1 AND 2" >job.sql
    run -0 "$ISOTOPE" explain job.sql
    [[ $output =~ filter\ of\ [a-z]+\ [0-9]+,\ at\ job.sql ]]
}

@test "a full sink is an error, and a stalled one stops the reading" {
    events 0 500000 >in.jsonl
    compile copy=true out=/dev/full
    run -2 "$ISOTOPE" run plan.json
    says "No space left on device"

    mkfifo pipe
    compile copy=true out=pipe
    start --threads 2
    exec 7<pipe
    read -r -u 7
    sleep 0.5
    [[ $(awk '/^rchar/ { print $2 }' "/proc/$engine/io") -lt 2000000 ]]
    [[ $(wc -l <&7) == 499999 ]]
    wait "$engine"
}

@test "reads gzip from a file, a folder or a pipe, and refuses a damaged one" {
    events 0 20000 >expected
    { head -n 7000 expected | gzip && tail -n +7001 expected | head -c -1 | gzip; } >in.gz
    mkdir parts
    cp in.gz parts
    for in in in.gz parts -; do
        compile copy=true in=$in
        "$ISOTOPE" run plan.json --batch-bytes 5000 < <(cat in.gz)
        cmp expected out.jsonl
    done
    run -2 "$ISOTOPE" run plan.json < <(head -c 9000 in.gz)
    says "standard input: the gzip data is damaged: it ends too early"
}

@test "a key may differ from its column in case and underscores, unless that is ambiguous" {
    compile copy=true
    printf '%s\n' '{"K":1,"T_":2}' '{"K":9,"k":3,"_t":9,"t":4}' >in.jsonl
    "$ISOTOPE" run plan.json
    [[ $(<out.jsonl) == $'{"k":1,"t":2}\n{"k":3,"t":4}' ]]
    echo '{"K":1,"k_":2,"t":3}' >>in.jsonl
    run -2 "$ISOTOPE" run plan.json
    says 'in.jsonl:3: fields "K" and "k_" could both mean the column "k"'
}

@test "--bad-lines skips, counts and keeps what cannot be read" {
    compile copy=true
    events 0 9000 | sed -e '3~7s/,/;/' -e '5~7s/"k":/"k":true,"x":/' >in.jsonl
    run -0 "$ISOTOPE" run plan.json --bad-lines bad --batch-bytes 70000 --threads 3 --stats stats.json
    says "2572 bad lines were skipped, and kept in bad; this run's first is in.jsonl:3: malformed JSON"
    stats '.bad_lines == 2572 and .rows_in == 6428'
    grep -v -e ';' -e true in.jsonl | cmp - out.jsonl
    grep -e ';' -e true in.jsonl | cmp - bad
    run -2 "$ISOTOPE" run plan.json --bad-lines in.jsonl
    says "is also read or written by another element"
}

@test "a line or a state past its limit is refused at once" {
    compile
    truncate --size 1G in.jsonl
    run -2 capped 400 "$ISOTOPE" run plan.json --threads 2
    says "in.jsonl: a line near byte 262144 is longer than 64 MiB"
    compile in=-
    run -2 capped 400 "$ISOTOPE" run plan.json --threads 2 < <(gzip -1 </dev/zero)
    says "is longer than 64 MiB"
    run -2 capped 400 "$ISOTOPE" run plan.json --threads 2 </dev/zero
    says "is longer than 64 MiB"
    run -2 capped 400 "$ISOTOPE" run plan.json --threads 2 < <(printf '{"k":' && yes [ | head -n 99999 | tr -d '\n')
    says "values nest more than 1000 deep"
    run -2 capped 400 "$ISOTOPE" run plan.json --threads 2 --memory-limit 20MiB < <(seq -f '{"k":%.0f,"t":0}' 1e9)
    says "the job needs more than its 20 MiB of memory"
    [[ ! -e out.jsonl ]]
}

@test "a pipeline reads CSV with its options and a log of changes, and writes both" {
    printf '1;a,b\r\n\r\n2;c\r\n' >in.csv
    # plan SOURCE_FORMAT PATH SINK_FORMAT OPTIONS
    plan() {
        jq -n --arg from "$1" --arg path "$2" --arg to "$3" --argjson options "$4" '{format: 1, nodes: [
            {kind: "FileSource", path: $path, format: $from, formatOptions: $options,
             schema: [{name: "n", type: "TINYINT"}, {name: "s", type: "STRING"}]},
            {kind: "Aggregate", inputs: [0], groupBy: [], select: [{name: "n", expression: "SUM(n)"}, {name: "s", expression: "MIN(s)"}]},
            {kind: "ConsoleSink", inputs: [1], format: $to}]}' >plan.json
    }
    plan csv in.csv debezium-json '[{"name": "field-delimiter", "value": ";"}]'
    "$ISOTOPE" run plan.json >changes.jsonl
    [[ $(tail -n 1 changes.jsonl) == '{"before":null,"after":{"n":3,"s":"a,b"},"op":"c"}' ]]
    printf '%s\n' '{"after":{"n":9,"s":"a"},"op":"c"}' '{"before":{"n":9,"s":"a"},"after":{"n":4,"s":"z"},"op":"u"}' >>changes.jsonl
    "$ISOTOPE" export plan.json | grep -qF "'csv.field-delimiter' = ';'"

    plan debezium-json changes.jsonl json '[]'
    [[ $("$ISOTOPE" run plan.json) == '{"n":7,"s":"a,b"}' ]]
    plan debezium-json changes.jsonl csv '[]'
    run -2 "$ISOTOPE" check plan.json
    says 'the format "csv" cannot take a row back'
    plan csv in.csv json '[{"name": "field-delimeter", "value": ";"}]'
    run -2 "$ISOTOPE" check plan.json
    says "did you mean 'csv.field-delimiter'?"
}

@test "a script's parameters stay text, and a compiled script runs" {
    cat >job.sql <<'END'
SELECT '${text}' AS s, ${number} + 1 AS n;
END
    "$ISOTOPE" compile job.sql --set "text=it's; --" --set number=2 >plan.json
    [[ $("$ISOTOPE" run plan.json) == '{"s":"it'\''s; --","n":3}' ]]
    run -2 "$ISOTOPE" run job.sql --set text=a
    says 'job.sql:1:24:'
    head -c 4200000 /dev/zero | tr '\0' ' ' >>job.sql
    run -2 "$ISOTOPE" check job.sql
    says 'larger than 4 MiB'
}
