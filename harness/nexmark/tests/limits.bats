#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# The private servers within the memory that the process may use, on the smallest of jobs.

load helpers

@test "Kafka and Flink run in 3 GB of addresses, and a job of a few events has its figures" {
    json=run.json
    run -0 prlimit --as=3000000000 "$ASSAY" nexmark run --source kafka --events 20 --queries q0 --runs 1 --warmups 0 \
        --skip checkpoints,latency --json $json
    results true '.status == "ok" and .events_per_second > 0 and .cpu_seconds > 0 and .peak_memory_bytes > 0
        and .state_bytes > 0' 2
    jq --exit-status '.environment.memory_limit_bytes == 3000000000' $json
}

@test "a limit that is too low for a server is named" {
    run -2 prlimit --data=$((300 << 20)) "$ASSAY" nexmark run --events 20
    says "Flink needs about 574 MiB of memory, and this process may use 300 MiB"
    run -2 prlimit --data=$((300 << 20)) "$ASSAY" up kafka
    says "Kafka needs about"
    run -2 prlimit --data=$((2 << 30)) "$ASSAY" nexmark run --events 20 --flink-heap 2g
    says "--flink-heap 2g: the memory that this process may use leaves room for"
}
