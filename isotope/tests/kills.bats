#!/usr/bin/env bats
# Kills the official NEXMark queries, from files and from Kafka. KILLS is the number for each query and input.
# q12 is left out, since its answer depends on the clock.

# shellcheck source=isotope/tests/kafka.bash
source "$BATS_TEST_DIRNAME/kafka.bash"

suite=$BATS_TEST_DIRNAME/../../suites/nexmark
queries=(q{0..11} q{13..23})

# Prints a query with the values of its @param lines. Its durations are whole seconds.
with_defaults() {
    awk '$2 == "@param" { value[$3] = $5 ~ /s$/ ? "INTERVAL \047" $5 + 0 "\047 SECOND" : $5 }
        { for (name in value) gsub("\\$\\{" name "}", value[name]); print }' "$1"
}

# script QUERY SOURCE SINK: writes job.sql. NAME in the source's options stands for each table's name.
script() {
    job=job.sql
    {
        awk -v options="$2" '/^CREATE TABLE/ { name = $3 }
            /^\);/ { with = name == "side_input" ? "\047connector\047 = \047filesystem\047, \047path\047 = \047side_input\047, \047format\047 = \047csv\047" : options
                     gsub(/NAME/, name, with); $0 = ") WITH (" with ");" }
            { sub(/\$\{watermark\}/, "INTERVAL \0474\047 SECOND"); print }' "$suite/tables.sql"
        echo "CREATE TABLE results WITH ($3, 'format' = 'debezium-json') AS"
        with_defaults "$suite/sql/$1.sql"
    } >job.sql
}

generate() {
    "$ASSAY" nexmark generate --out . --events "$1" --rate 2000 >/dev/null
    seq 0 9999 | sed 's/.*/&,&/' >side_input
}

# The table that changes leave, with each row's count.
fold_changes() {
    awk -F '^{"before":|,"after":|,"op":' '{ n[$2]--; n[$3]++ } END { for (row in n) if (row != "null" && n[row]) print row, n[row] }' | sort
}

has_new_checkpoint() {
    [[ state/checkpoint -nt started ]] || ! kill -0 "$engine" 2>/dev/null
}

# survives QUERY PREPARE RESULTS: PREPARE writes the job with a new sink, and RESULTS prints what that has got.
# Most kills come soon after a checkpoint, so that the job gets on; the others may come at any time in its start.
survives() {
    local kills=0
    "$2" "$1"
    "$ISOTOPE" run job.sql
    "$3" | fold_changes >expected
    [[ -s expected ]]
    while ((kills < ${KILLS:-22})); do
        rm -rf state
        "$2" "$1"
        while :; do
            touch started
            start --state-dir state --checkpoint "$((1 + RANDOM % 20))ms" --batch-bytes $((500 + RANDOM % 4000)) --threads $((1 + RANDOM % 3))
            ((kills < ${KILLS:-22})) || { wait "$engine" && break; }
            ((RANDOM % 5 == 0)) || until has_new_checkpoint; do sleep 0.005; done
            kill_within 40 || break
            kills=$((kills + 1))
        done
        "$3" | fold_changes | cmp expected -
    done
    echo "# $1: $kills kills" >&3
}

prepare_files() {
    rm -rf results
    script "$1" "'connector' = 'filesystem', 'path' = 'NAME.jsonl', 'format' = 'json'" "'connector' = 'filesystem', 'path' = 'results'"
}

results_in_files() {
    cat results/*
}

prepare_topics() {
    local kafka="'connector' = 'kafka', 'properties.bootstrap.servers' = '$broker'"
    "$CREATE_TOPIC" "$broker" "results-$((++topics))" 2
    script "$1" "$kafka, 'topic' = 'NAME', 'format' = 'json', 'properties.group.id' = 'job', \
        'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'" "$kafka, 'topic' = 'results-$topics'"
}

results_in_topic() {
    committed "results-$topics"
}

@test "from files to a folder, no query loses or repeats a row" {
    RANDOM=${SEED:-1}
    generate 100K
    for query in "${queries[@]}"; do survives "$query" prepare_files results_in_files; done
}

@test "from topics to a topic, no query loses or repeats a row" {
    RANDOM=${SEED:-1}
    generate 100K
    for name in person auction bid; do
        "$CREATE_TOPIC" "$broker" $name 1
        send $name 0 <$name.jsonl
    done
    for query in "${queries[@]}"; do survives "$query" prepare_topics results_in_topic; done
}
