#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# Events as people have them give the same answers as clean ones.

load helpers

# gives_the_answers INPUT OPTION...: these queries read every stream, and show times, numbers and text.
gives_the_answers() {
    nexmark 0 --input "$1" --expected "$fixture/expected" --queries q0,q3,q4 --skip state "${@:2}"
    results true '.status == "ok"' 3
}

# rewrite SED-SCRIPT: the fixture, changed by the script, in the folder "events".
rewrite() {
    mkdir -p events
    for stream in person auction bid; do
        sed -E "$1" "$fixture/$stream.jsonl" >"events/$stream.jsonl"
    done
    ! cmp -s {events,"$fixture"}/bid.jsonl
}

@test "a byte-order mark, CRLF, blank lines and gzip" {
    rewrite '1s/^/\xef\xbb\xbf/; s/$/\r\n\r/'
    gzip events/bid.jsonl
    gives_the_answers events
    says "no person has a value for emailAddress, creditCard, extra"
    truncate -s -12 events/bid.jsonl.gz
    nexmark 2 --input events --engines isotope
    says "events/bid.jsonl.gz: its gzip data is damaged or cut short"
}

@test "other spellings of names, numbers and times" {
    rewrite 's/"dateTime":"2026-01-01 00:00:20"/"DATETIME":1767225620000/
        s/"dateTime":"2026-01-01 00:(00:10.001)"/"dateTime":"2026-01-01T05:30:10.001999999+05:30"/
        s/"dateTime":"2026-01-01 00:(00:25)"/"dateTime":"2025-12-31 16:\1-0800"/
        s/"dateTime":"(2026-01-01) ([0-9:.]+)"/"date_time":"\1T\2Z"/
        s/"price":([0-9]+)/"Price":\1.0/; s/"(auction|seller)":([0-9]+)/"\1":"\2"/; s/"category":10/"category":1e1/'
    gives_the_answers events
}

@test "one file in the combined form, also on standard input" {
    {
        sed 's/.*/{"event_type":0,"person":&,"auction":null,"bid":null}/' "$fixture/person.jsonl"
        sed 's/.*/{"person":null,"auction":&,"event_type":1}/' "$fixture/auction.jsonl"
        sed 's/.*/{"event_type":"BID","bid":&}/' "$fixture/bid.jsonl"
    } >all.json
    gives_the_answers all.json
    gives_the_answers - < <(gzip <all.json)
    nexmark 2 --input "$fixture/bid.jsonl" --engines isotope
    says 'bid.jsonl:1: field "event_type" is missing'
}

@test "what is ambiguous is refused with its line and field" {
    refuses() {
        rewrite "3s/^\\{/{$1,/; 3s/\"(price|dateTime)\":[^,]*,\"(dateTime\":[^,]*,\")?extra/\"extra/"
        cp "$fixture"/{person,auction}.jsonl events
        nexmark 2 --input events --engines isotope
        says "events/bid.jsonl:3: $2"
    }
    refuses '"price":12.5' 'field "price": expected a 64-bit integer, found 12.5'
    refuses '"price":1e19' 'field "price": expected a 64-bit integer'
    refuses '"price":[1]' 'field "price": expected one value, found an array'
    refuses '"Bidder":1' 'fields "Bidder" and "bidder" both stand for bidder'
    refuses '"dateTime":1767225620000000' 'field "dateTime": expected a timestamp'
    refuses '"dateTime":"2026-01-01T00:00:00 CET"' 'field "dateTime": expected a timestamp'
}

@test "--bad-lines skips bad lines, counts them and keeps them" {
    cp -r "$fixture" events
    printf '%s\n' '{"auction":1,"extra":"cut sh' '{"price":"much","dateTime":"2026-01-01 00:01:00"}' 'null' >bad
    sed -i '2r bad' events/bid.jsonl
    nexmark 2 --input events --engines isotope
    says "--bad-lines FILE skips such lines"
    gives_the_answers events --bad-lines kept
    says "bad lines left out: 3, kept in kept; the first is events/bid.jsonl:3: malformed JSON"
    cmp bad kept
    jq --exit-status '.environment.settings.bad_lines == 3' "$json"
    nexmark 2 --input bad --engines isotope --bad-lines kept
    says "every line of bad is bad"
}

@test "a user's query may be saved by Windows" {
    cp -r "$BATS_TEST_DIRNAME/busy-channels" .
    sed -i '1s/^/\xef\xbb\xbf/; s/$/ \r/' busy-channels/*
    nexmark 0 --input "$fixture" --engines isotope --queries ./busy-channels --skip state
    results true '.rows_out > 0 and .params == {size: "10s"}' 1
}

@test "--json takes a descriptor that the shell points at a file" {
    "$ASSAY" nexmark run --input "$fixture" --expected "$fixture/expected" --queries q0,q2 --runs 1 --skip state \
        --json /dev/fd/1 >output
    grep -q '^q2 ' output
    sed -n '/^{/,$p' output | jq --exit-status --slurp 'map(.results | length) == [2]'
}

@test "a line may be an array of events, and a bad one is left out whole" {
    cp -r "$fixture" events
    local bad='[{"dateTime":"2026-01-01 00:00:01"},7]'
    {
        head -n 3 "$fixture/bid.jsonl" | sed 's/}$/,"other":["],\\"",{}]}/' | paste -sd, | sed 's/.*/ [ & ]/'
        printf '%s\n' '[ ]' "$bad"
        sed '1,3d; 4,5s/.*/[&]/' "$fixture/bid.jsonl"
    } >events/bid.jsonl
    nexmark 0 --input events --expected events/expected --queries q0,q4 --api go --skip state --bad-lines kept
    results true '.status == "ok"' 2
    [[ $(<kept) == "$bad" ]]
}
