#!/usr/bin/env bats
# Jobs with known answers that are kept elsewhere. SQL_JOBS is a folder with tables.sql, queries/NAME.sql and
# expected/NAME.jsonl.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

@test "each job gives its expected table on one thread and on three" {
    [[ -n ${SQL_JOBS:-} ]] || skip "SQL_JOBS is not set"
    local query name threads wrong=()
    for query in "$SQL_JOBS"/queries/*.sql; do
        name=$(basename "$query" .sql)
        cat "$SQL_JOBS/tables.sql" "$query" >job.sql
        for threads in 1 3; do
            "$ISOTOPE" run job.sql --set dir="$SQL_JOBS" --threads $threads >out.jsonl &&
                "$ASSAY" diff "$SQL_JOBS/expected/$name.jsonl" out.jsonl || wrong+=("$name on $threads")
        done
    done
    printf '%s\n' "${wrong[@]}"
    ((${#wrong[@]} == 0))
}
