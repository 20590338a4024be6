#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# Bad input and bad usage are refused with their place and cause, and leave nothing behind.

load helpers

# refused MESSAGE OPTION...
refused() {
    nexmark 2 --engines isotope --save-output saved "${@:2}"
    says "$1"
    [[ ! -e $json && ! -e saved ]]
    no_scratch_folder
}

# bad_bid LINE MESSAGE
bad_bid() {
    cp -r "$fixture/." events
    printf '%s\n' "$1" >>events/bid.jsonl
    refused "events/bid.jsonl:9: $2" --input events
}

@test "a bad event" {
    bad_bid '{"auction":1,"price":' "malformed JSON"
    bad_bid '{"auction":1}' 'field "dateTime" is missing'
    bad_bid '{"dateTime":"yesterday"}' 'field "dateTime": expected a timestamp'
    bad_bid '{"price":"much","dateTime":"2026-01-01 00:01:00"}' 'field "price": expected a 64-bit integer, found "much"'
    bad_bid '{"price":9223372036854775808,"dateTime":"2026-01-01 00:01:00"}' 'field "price": expected a 64-bit integer'
    bad_bid '[{"dateTime":"2026-01-01 00:01:00"}, {"price":1}]' 'item 2: field "dateTime" is missing'
    bad_bid '[{"dateTime":"2026-01-01 00:01:00"},]' "item 2: expected one JSON object"
    bad_bid '[{"dateTime":"2026-01-01 00:01:00"}' "malformed JSON: the line ends before its array does"
    bad_bid '[] []' "expected one JSON array on the line"
    bad_bid '{"dateTime":"2026-01-01 00:01:00"} {"dateTime":"2026-01-01 00:01:01"}' "expected one JSON object on each line, found more"
    bad_bid '{"_retract":true,"dateTime":"2026-01-01 00:01:00"}' 'the line has "_retract":true'
    for seconds in 1767225600 1767225600.5 '"1767225600"' 1.7e9; do
        bad_bid "{\"dateTime\":$seconds}" 'field "dateTime": expected epoch milliseconds or a timestamp, not epoch seconds'
    done
    rm events/person.jsonl
    refused "cannot read events/person.jsonl" --input events
}

@test "bad options" {
    refused 'unknown query "q24"' --queries q24
    refused "did you mean window_size?" --param windowsize=5s
    refused "takes a positive duration" --param "slide=2'); DROP"
    refused "did you mean flink?" --engines flnk
    refused "takes sizes such as 512m" --flink-heap 512
    refused "--mix takes three whole numbers" --mix 5:95
    refused "not both" --events 10 --duration 1s
    refused "cannot go with --input" --input "$fixture" --events 10
    refused "--bad-lines needs --input" --bad-lines bad.jsonl
    refused "--expected: cannot read" --expected nowhere
    refused "--json: cannot write" --json nowhere/run.json
    refused "use --source kafka" --partitions 3
}

@test "no output replaces what the run reads" {
    cp -r "$fixture" events
    mkdir answers
    mv events/expected answers/isotope
    echo '{}' >baseline.json
    refused "--bad-lines would replace the input events/bid.jsonl" --input events --bad-lines ./events/bid.jsonl
    refused "--save-output would replace the answers" --input events --expected answers/isotope --save-output answers
    refused "--json would replace the baseline" --check-regression --baseline baseline.json --json ./baseline.json
    cmp {events,"$fixture"}/bid.jsonl
}

@test "an empty query, and a damaged answer of a later query" {
    cp -r "$BATS_TEST_DIRNAME/busy-channels" own
    for text in '' $'-- @streams bid\n/* to do */ ;\n'; do
        printf %s "$text" >own/query.sql
        refused "own/query.sql: the query is empty" --queries own
    done
    cp "$BATS_TEST_DIRNAME/busy-channels/query.sql" own
    echo '// to do' >own/pipeline.tsx
    refused "own/pipeline.tsx: the query is empty" --queries own
    cp -r "$fixture/expected" expected
    echo '{' >>expected/q4.jsonl
    refused "expected/q4.jsonl:3: malformed JSON" --queries q2,q4 --expected expected
}
