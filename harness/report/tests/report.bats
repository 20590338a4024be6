#!/usr/bin/env bats
# `assay report`.

load ../../tests/common
load runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    run_file 'race("q1"; 400), race("q2"; 1600)' >streams.json
    run_file 'trial("near", "far"; 1000, 10000)' >spatial.json
}

never_says() {
    [[ $output != *"$1"* ]]
}

@test "the page has the verdicts first, then every chart, and loads nothing" {
    run_file 'race("q1"; 500)' >later.json
    run -0 "$ASSAY" report streams.json spatial.json later.json --format html
    [[ $(grep -o '<h2[^<]*' <<<"$output" | cut -d'>' -f2 | paste -sd,) == \
        "Verdicts,Throughput,Latency,State and memory,Profiles,Spatial queries,CPU against GPU,Growth with size,Change between runs,Conditions" ]]
    [[ $(grep -c '<svg' <<<"$output") == 12 ]]
    says "<strong>8.00x</strong>"
    says "<strong>100x / 2.00x</strong>"
    says "flink median +25.0%"
    says "a CPU OpenCL driver, not a GPU"
    [[ ! $output =~ src=|url\(|@import|https?:|[\ \"]-?(nan|inf)[\ \"] ]]
}

@test "every format has the conditions, and no name of a user or a host" {
    run_file 'race("q1"; 400)' '.environment.hostname = "db7" | .environment.settings.dir = "/home/someone/work" |
        .results[0] += {status: "FAILED", reason: "/srv/someone/q1.jsonl: db7.example:9092, server at \"db7\""}' >run.json
    for format in md html csv; do
        run -0 "$ASSAY" report run.json --format $format
        says "Some CPU"
        says "assay=0.1.0"
        says "assay run --seed 77"
        says ".../q1.jsonl: HOST:PORT, server at NAME"
        never_says someone
        never_says db7
    done
}

@test "a wrong or unverified answer has no speed-up, and a wrong one no speed" {
    jq '.results[0].status = "FAILED" | .results[2].status = "unverified"' streams.json >run.json
    run -0 "$ASSAY" report run.json
    says "**1 of 4** answers FAILED"
    [[ ! $output =~ [0-9]x ]]
    [[ $(grep -c '10,000,000' <<<"$output") == 1 ]]
    run -0 "$ASSAY" report run.json --format csv
    says "nexmark,q1,isotope,FAILED,,"
}

@test "markup, quotes and formulas in a name stay text" {
    run_file 'race("=1+\"<script>|*"; 400)' '.environment.command = "```<script>" | .environment.cpu = "<script>\u0001" |
        .results[0].system = "@<script>" | .results[1] += {status: "unverified", reason: "</td><script>"}' >run.json
    for format in html svg md; do
        run -0 "$ASSAY" report run.json --format $format
        never_says "<script"
        never_says $'\x01'
    done
    says '| \=1+"&lt;script&gt;\|\* |'
    run -0 "$ASSAY" report run.json --format html
    says '<td>=1+&quot;&lt;script&gt;|*</td>'
    run -0 "$ASSAY" report run.json --format csv
    says "nexmark,\"'=1+\"\"<script>|*\",\"'@<script>\",ok,100,"
}

@test "a file with only the required fields, or with wrong types, still gives a report" {
    for change in '.environment = {} | .results[] |= {suite, query, system, status}' \
        '(.results[], .environment) |= with_entries(if .key | IN("suite", "query", "system", "status", "median_ms") then . else .value = "x" end)' \
        '(.results[] | .. | numbers) = 0'; do
        jq "$change" streams.json >a.json
        jq "$change" spatial.json >b.json
        for format in md html csv svg; do
            run -0 "$ASSAY" report a.json b.json a.json --format $format
            [[ ! $output =~ [\ \"]-?(nan|inf)[\ \"] ]]
        done
    done
}

@test "--out chooses the format, and a damaged file leaves it unwritten" {
    run -0 "$ASSAY" report streams.json --out page.html
    grep -q '<!DOCTYPE html>' page.html
    head -c 100 streams.json >cut.json
    run -2 "$ASSAY" report streams.json cut.json --out other.html
    says "cut.json is damaged"
    [[ ! -e other.html ]]
    run -2 "$ASSAY" report streams.json --out ./streams.json
    says "--out would replace the results file streams.json"
}

@test "a report names only what ran" {
    run_file 'stream("q1", "q2"; "isotope", "mine"; 100; 0.5)' >run.json
    run_file 'scan("near", "far"; "cpu"; 1000; 5; null), (scan("near"; "gpu"; 1000; 5; null) | .status = "skipped")' >alone.json
    for format in md html svg; do
        run -0 "$ASSAY" report run.json alone.json --format $format
        [[ ! ${output,,} =~ flink|stock|cold ]]
    done
    run -0 "$ASSAY" report streams.json --format svg
    says "times Flink"
}

@test "every engine has a headline, against the reference and under the title that the user chose" {
    run_file 'race("q1"; 400), stream("q1"; "mine"; 200; 0.5)' '.results[0].samples_ms = [100, 100, 100]' >run.json
    run -0 "$ASSAY" report run.json
    says "**4.00x** Isotope against Flink: 1 query, range 3.60–4.40."
    says "**2.00x** mine against Flink"
    run -0 "$ASSAY" report run.json --reference mine --title "<Ours>" --format html
    says "<title>&lt;Ours&gt;</title>"
    says "<strong>0.500x</strong><p>Flink against mine"
    jq 'del(.results[1])' run.json >without.json
    run -0 "$ASSAY" report without.json
    says "**0.500x** mine against Isotope"
    run -2 "$ASSAY" report run.json --reference mien
    says "no run has the system mien"
}

@test "an overhead whose interval holds zero is not measurable" {
    run_file 'race("q1"; 400)' '.results[] |= . + {checkpoint_overhead: 0.2, checkpoints: {overhead_high: 0.5,
        overhead_low: {isotope: -0.1, flink: 0.15}[.system]}}' >run.json
    run -0 "$ASSAY" report run.json
    says "| isotope | ok | not measurable (-10% to 50%)"
    says "| flink | ok | 20% (15% to 50%)"
}

@test "a cold time is set against the only time of a base that has no cache" {
    jq '(.results[] | select(.system == "stock")).cold_ms = null' spatial.json >run.json
    run -0 "$ASSAY" report run.json
    says "**100x / 2.00x**"
    jq '.results[].cold_ms = null' spatial.json >run.json
    run -0 "$ASSAY" report run.json
    says "**100x** pg_ecef against stock, warm only"
}

@test "engines that had different sinks get no ratio, and the report says why" {
    run_file 'race("q1"; 400), stream("q1"; "mine"; 200; 0.5)' '.results[] |= (.sink = ({mine: "file"}[.system] // "digest"))' >run.json
    run -0 "$ASSAY" report run.json
    says "These engines had different sinks"
    says "4.00x"
    never_says "2.00x"
    never_says ", to a file"
}

@test "a log that was stored in another encoding does not keep a results file from opening" {
    jq '.results[0] += {status: "FAILED", reason: "caf?"}' streams.json | sed 's/caf?/caf\xE9/' >run.json
    run -0 "$ASSAY" report run.json
    says "caf�"
}

# At this size, work that grew with the square would take minutes.
@test "a report copes with 10,000 results, whether they differ in query, system, size or run" {
    # shellcheck disable=SC2016 # the variable is jq's
    for result in 'scan("q\($i / 2 | floor)"; "cpu"; 1000 + $i % 2; 5; 9)' 'scan("q"; "s\($i)"; 1000; 5; 9)' \
        'scan("q"; "cpu"; 1e6 - $i; 5; 9)' 'scan("q"; "cpu"; 1000; 5; 9) + {environment: {cpu: $i}}'; do
        run_file "range(10000) as \$i | $result" >large.json
        capped 2000 "$ASSAY" report large.json large.json --out page.html
        (($(grep -c '^<tr>' page.html) > 20000))
    done
}
