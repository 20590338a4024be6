#!/usr/bin/env bats
# Checkpoints on files. KILLS is the number of kills per query.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

setup_file() {
    "$ASSAY" nexmark generate --out "$BATS_FILE_TMPDIR/events" --events 400K >/dev/null
}

# Leaves a checkpoint from the middle of in.jsonl: the job blocks on a pipe until it has been told to stop.
stop_halfway() {
    events 0 300000 >in.jsonl
    mkfifo out.jsonl
    compile
    start --state-dir state --batch-bytes 1000 --threads 2
    exec 7<out.jsonl
    head -c 1 <&7 >results
    kill -TERM "$engine"
    cat <&7 >>results
    wait "$engine"
    stats '.stopped and .rows_in > 0 and .rows_in < 300000'
}

finish_from_checkpoint() {
    start --state-dir state --threads 3
    cat out.jsonl >>results
    wait "$engine"
    stats '.restored and .rows_in == 300000'
    counted <in.jsonl >expected
    "$ASSAY" diff expected results
}

# kill_repeatedly CHECK: runs the job to its end through KILLS kills, or several times if it ends sooner, and checks each.
kill_repeatedly() {
    local kills=0
    RANDOM=${SEED:-1}
    while :; do
        start --state-dir state --checkpoint 3ms --batch-bytes $((RANDOM % 2 ? 4000 : 400)) --threads $((1 + RANDOM % 3))
        if ((kills >= ${KILLS:-5})); then
            wait "$engine"
        elif kill_within 80; then
            kills=$((kills + 1))
            continue
        fi
        "$1"
        ((kills < ${KILLS:-5})) || break
        rm -r state
    done
}

file_is_expected() {
    "$ASSAY" diff expected out.jsonl
}

survives_kills() {
    local events=$BATS_FILE_TMPDIR/events
    "$ISOTOPE" compile "$BATS_TEST_DIRNAME/../../suites/nexmark/tsx/$1.tsx" --set person="$events/person.jsonl" \
        --set auction="$events/auction.jsonl" --set bid="$events/bid.jsonl" >plan.json 2>/dev/null
    "$ISOTOPE" run plan.json
    mv out.jsonl expected
    [[ -s expected ]]
    kill_repeatedly file_is_expected
}

@test "q3 loses and repeats no row when killed" { survives_kills q3; }
@test "q4 loses and repeats no row when killed" { survives_kills q4; }
@test "q5 loses and repeats no row when killed" { survives_kills q5; }
@test "q11 loses and repeats no row when killed" { survives_kills q11; }

# sql_inputs ROWS: writes what fixtures/kills/tables.sql reads.
sql_inputs() {
    awk -v rows="$1" 'BEGIN {
        for (i = 0; i < rows; i++) {
            k = int(rand() * 50); v = int(rand() * 1000)
            printf "{\"id\":%d,\"k\":%d,\"v\":%d,\"tags\":[\"t%d\",\"u%d\"],\"ms\":%d}\n", i, k, v, v % 7, v % 3,
                1000 + i * 10 - i % 3 * 53 >"events.jsonl"
            before = k in held ? held[k] : "null"
            after = before != "null" && v % 5 == 0 ? "null" : sprintf("{\"k\":%d,\"v\":%d}", k, v)
            printf "{\"before\":%s,\"after\":%s,\"op\":\"%s\"}\n", before, after,
                before == "null" ? "c" : after == "null" ? "d" : "u" >"accounts.jsonl"
            held[k] = after
        }
        for (k = 0; k < 40; k++) printf "%d,label %d\n", k, k >"labels.csv"
    }'
}

# Takes the folder of results away, and prints the table that its changes leave, with each row's count.
take_results() {
    [[ -z $(find results -name '.*' -type f) ]]
    find results -type f -exec cat {} + | awk -F '^{"before":|,"after":|,"op":' '{ n[$2]--; n[$3]++ }
        END { for (row in n) if (row != "null" && n[row]) print row, n[row] }' | sort
    rm -r results
}

folder_is_expected() {
    take_results >actual
    diff expected actual
}

# sql_survives_kills QUERY...: one job inserts them all.
sql_survives_kills() {
    job=job.sql
    {
        cat "$BATS_TEST_DIRNAME/fixtures/kills/tables.sql"
        echo 'EXECUTE STATEMENT SET BEGIN'
        printf 'INSERT INTO results %s;\n' "$@"
        echo 'END;'
    } >job.sql
    "$ISOTOPE" run job.sql
    take_results >expected
    [[ $(cut -d , -f 1 expected | uniq | wc -l) == "$#" ]]
    kill_repeatedly folder_is_expected
}

@test "a SQL job with every operator loses and repeats no row when killed" {
    local queries
    mapfile -t queries <"$BATS_TEST_DIRNAME/fixtures/kills/queries.txt"
    sql_inputs 10000
    KILLS=${KILLS:-12} sql_survives_kills "${queries[@]}"
}

@test "each SQL operator by itself loses and repeats no row when killed" {
    [[ -n ${LONG:-} ]] || skip "runs with LONG=1"
    local queries query
    mapfile -t queries <"$BATS_TEST_DIRNAME/fixtures/kills/queries.txt"
    sql_inputs 100000
    for query in "${queries[@]}"; do
        echo "$query"
        KILLS=${KILLS:-30} sql_survives_kills "$query"
        rm -r state
    done
}

@test "SIGTERM ends with a checkpoint" {
    stop_halfway
    finish_from_checkpoint
}

@test "a full disk leaves the previous checkpoint usable" {
    stop_halfway
    cp state/checkpoint before
    ln -s /dev/full state/checkpoint.partial
    cat out.jsonl >/dev/null 3>&- &
    run -2 "$ISOTOPE" run plan.json --state-dir state --checkpoint 1ms
    says "No space left on device"
    wait $!
    cmp before state/checkpoint
    finish_from_checkpoint
}

@test "a checkpoint that does not fit is refused and left in place" {
    events 0 1000 | tee original >in.jsonl
    compile
    "$ISOTOPE" run plan.json --state-dir state
    cp state/checkpoint good
    cp out.jsonl expected

    printf x | dd of=state/checkpoint bs=1 seek=60 conv=notrunc status=none
    refused "its checksum does not match"
    head -c 100 good >state/checkpoint
    refused "it has 100 bytes"
    cp good state/checkpoint
    printf '\x09' | dd of=state/checkpoint bs=1 seek=8 conv=notrunc status=none
    refused "it has format 9"
    cp good state/checkpoint
    events 1 1001 >in.jsonl
    refused "no longer the file that it read"
    cp original in.jsonl
    compile 'measure=SUM(t)'
    refused "another plan"
    cmp expected out.jsonl

    compile
    truncate -s 10 out.jsonl
    refused "out.jsonl has 10 bytes"
}

@test "one job at a time uses a state folder" {
    events 0 10 >in.jsonl
    compile
    mkdir state
    run -2 flock state "$ISOTOPE" run plan.json --state-dir state
    says "another job is using the state folder"
}

@test "a gzip input and the file of bad lines resume too" {
    events 0 300000 | sed '0~1000s/^/?/' >plain
    gzip -1 <plain >in.gz
    compile in=in.gz
    RANDOM=${SEED:-1}
    for ((kills = 0; kills < 5; kills++)); do
        start --state-dir state --checkpoint 2ms --batch-bytes 500 --bad-lines bad
        eventually test -e state/checkpoint
        kill_within 60 || break
    done
    "$ISOTOPE" run plan.json --state-dir state --bad-lines bad --stats stats.json
    stats '.restored and .bad_lines == 300'
    grep '?' plain | cmp - bad
    grep -v '?' plain | counted >expected
    "$ASSAY" diff expected out.jsonl
    refused "give it the same --bad-lines again"
}

# Stops a copy of in.jsonl in the middle. A second sink, a pipe, holds the job back until then.
stop_copy_halfway() {
    compile copy=true "$@"
    edit '.nodes += [.nodes[1] | .path = "pipe"] | del(.locations)'
    mkfifo pipe
    start --state-dir state --batch-bytes 1000 --threads 2
    exec 7<pipe
    head -c 100000 <&7 >/dev/null
    kill -TERM "$engine"
    cat <&7 >/dev/null
    ends 0
    stats .stopped
    exec 7<&-
    ln -sf /dev/null pipe
}

# flip FILE OFFSET: changes one byte, and keeps the file's size and time.
flip() {
    touch -r "$1" stamp
    printf X | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
    touch -r stamp "$1"
}

@test "an edit anywhere in what was read or written is refused, and one further on is not" {
    events 0 50000 | tee original >in.jsonl
    stop_copy_halfway
    cp out.jsonl written
    local reach offset
    reach=$(stat -c %s written)
    for offset in 5000 65535 65536 $((reach - 4097)) $((reach - 1)); do
        flip in.jsonl "$offset"
        refused "in.jsonl is no longer the file that it read"
        cp original in.jsonl
        flip out.jsonl "$offset"
        refused "out.jsonl is no longer the file that it wrote"
        cp written out.jsonl
    done
    rm out.jsonl
    refused "out.jsonl, which holds its results so far, is gone"
    [[ ! -e out.jsonl ]]
    cp written out.jsonl
    sed -i '$s/"k":./"k":7/' in.jsonl
    "$ISOTOPE" run plan.json --state-dir state --batch-bytes 70001
    cmp in.jsonl out.jsonl
    "$ISOTOPE" check plan.json --state-dir state
}

@test "an edit in a gzip input is refused" {
    events 0 50000 | gzip -1 >in.gz
    stop_copy_halfway in=in.gz
    events 0 50000 | sed '4000s/"k":./"k":7/' | gzip -1 >in.gz
    refused "in.gz is no longer the file that it read"
}

@test "an earlier run's file stays until a job with checkpoints is complete" {
    events 0 50000 >in.jsonl
    echo earlier >out.jsonl
    chmod 640 out.jsonl
    stop_copy_halfway
    [[ $(<out.jsonl) == earlier ]]
    for _ in complete again; do
        "$ISOTOPE" run plan.json --state-dir state
        cmp in.jsonl out.jsonl
    done
    [[ $(stat -c %a out.jsonl) == 640 && -z $(find . -name '.out*') ]]
}

@test "an input that grew after its end is read on, unless windows have closed" {
    mkdir parts
    events 0 10 | head -c -1 >parts/b
    compile in=parts copy=true
    "$ISOTOPE" run plan.json --state-dir state
    events 10 20 >>parts/b
    events 20 30 >parts/a
    for _ in grown same; do
        "$ISOTOPE" run plan.json --state-dir state
        events 0 30 | sort | cmp - <(sort out.jsonl)
    done
    rm parts/a
    refused "parts had 2 files or partitions, and now has 1"

    rm -r state
    events 0 10 >in.jsonl
    compile
    "$ISOTOPE" run plan.json --state-dir state
    events 10 20 >>in.jsonl
    refused "in.jsonl has grown since the job reached its end and closed its windows"
}

# These fixtures come from the first release too.
@test "a checkpoint of format 1 over a folder, gzip and bad lines resumes" {
    cp -r "$BATS_TEST_DIRNAME"/fixtures/format-1-folder/* .
    mkdir state
    mv checkpoint state
    cp out.jsonl expected
    for from in 300 400; do
        events $from $((from + 100)) | tee -a expected >>parts/b
        "$ISOTOPE" run plan.json --state-dir state --bad-lines bad
        cmp expected out.jsonl
    done
    [[ $(wc -l <bad) == 6 ]]
}

# The fixture was stopped halfway by the first release. It must never be made again.
@test "a checkpoint of format 1 resumes" {
    cp "$BATS_TEST_DIRNAME"/fixtures/format-1/* .
    mkdir state
    cp "$BATS_TEST_DIRNAME/corpus/checkpoints/format-1" state/checkpoint
    run -0 "$ISOTOPE" check plan.json --state-dir state
    says "a run would resume"
    "$ISOTOPE" run plan.json --state-dir state --threads 3 --stats stats.json
    stats '.restored and .rows_in == 40'
    mv out.jsonl resumed
    "$ISOTOPE" run plan.json
    "$ASSAY" diff out.jsonl resumed
}

# The same job, stopped later. State is found by hashes of its meaning, so this also fails if those change.
@test "a checkpoint of format 2 resumes, in a job that has changed" {
    cp "$BATS_TEST_DIRNAME"/fixtures/format-1/* "$BATS_TEST_TMPDIR"
    cp "$BATS_TEST_DIRNAME"/fixtures/format-2/* "$BATS_TEST_TMPDIR"
    mkdir state
    cp "$BATS_TEST_DIRNAME/corpus/checkpoints/format-2" state/checkpoint
    edit '.nodes[0].watermark.expression = "t - 250 - 250"'
    "$ISOTOPE" run plan.json --state-dir state --threads 3 --stats stats.json
    stats '.restored and .rows_in == 40'
    mv out.jsonl resumed
    "$ISOTOPE" run plan.json
    "$ASSAY" diff out.jsonl resumed
}

# The first release read a part of this input, with a copy of each row for each window. Its files must never be made again.
@test "a released checkpoint of sliding windows resumes into shared panes" {
    cp "$BATS_TEST_DIRNAME"/fixtures/format-1-panes/* .
    mkdir state && mv checkpoint state
    awk 'BEGIN { for (i = 0; i < 8000; i++) printf "{\"k\":%d,\"v\":%d,\"t\":%d}\n", i % 2, i, 5000 + i * 10 - i * 37 % 1300 }' >a
    run -0 "$ISOTOPE" explain plan.json
    says "sharing slices"
    "$ISOTOPE" run plan.json --state-dir state --stats stats.json
    stats '.restored and .rows_in == 8000'
    mv out resumed
    edit '.nodes[2].condition += " AND window_start < window_end"'
    run -0 "$ISOTOPE" explain plan.json
    [[ $output != *"sharing slices"* ]]
    "$ISOTOPE" run plan.json
    "$ASSAY" diff out resumed
}
