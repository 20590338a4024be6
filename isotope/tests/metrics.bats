#!/usr/bin/env bats
# --metrics: what a running job says of itself.

# shellcheck source=isotope/tests/engine.bash
source "$BATS_TEST_DIRNAME/engine.bash"

# The folder is watched, so the job runs until it is stopped. Its name needs escapes in a label.
write_job() {
    folder='in"\put' job=job.sql
    mkdir "$folder"
    cat >job.sql <<SQL
CREATE TABLE a (k BIGINT, t BIGINT, ts AS TO_TIMESTAMP_LTZ(t, 3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = '$folder', 'format' = 'csv', 'source.monitor-interval' = '20 ms');
SELECT COUNT(DISTINCT k) FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end;
SQL
}

deliver() {
    cat >new.csv
    mv new.csv "$folder/$1"
}

@test "a job reports its rows, watermarks, state, time and checkpoints" {
    write_job
    { seq -f '%g,60000' 100000 && echo oops; } | deliver 1.csv
    start --metrics 127.0.0.1:0 --state-dir state --checkpoint 50ms --dead-letters dead --threads 2 >out
    eventually reports 'isotope_rows_in_total' '== 100000'
    reports 'isotope_dead_rows_total' '== 1'
    reports 'isotope_rows_out_total' '== 0'
    reports 'isotope_watermark_timestamp_seconds.*kind="source"' '== 60.001'
    reports 'isotope_operator_state_bytes.*kind="window aggregate"' '> 1500000'
    reports 'isotope_operator_busy_seconds_total.*kind="window aggregate"' '> 0'
    reports 'isotope_source_lag_bytes' '== 0'
    grep -qF 'source="in\"\\put"' metrics
    eventually reports 'isotope_checkpoint_size_bytes' '> 1000000'
    reports 'isotope_checkpoint_age_seconds' '< 60'
    reports 'isotope_checkpoint_duration_seconds' '> 0'
    ! command -v promtool || promtool check metrics <./metrics

    printf '%s\n' 1,120500 1,5 | deliver 2.csv
    eventually reports 'isotope_rows_out_total' '== 1'
    reports 'isotope_late_rows_total' '== 1'
    reports 'isotope_watermark_timestamp_seconds.*kind="window aggregate"' '== 120.501'
    ends 0 TERM
}

@test "it listens only where it is told to, and serves one path" {
    write_job
    start --metrics 127.0.0.1:0 >out
    eventually reports 'isotope_rows_in_total' '== 0'
    local url port
    url=$(metrics_url) port=${url##*:} port=${port%/*}
    [[ $(curl --noproxy '*' --silent --output /dev/null --write-out '%{http_code}' "${url%metrics}") == 404 ]]
    grep -q " 0100007F:$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp
    run -2 "$ISOTOPE" run job.sql --metrics "127.0.0.1:$port"
    says "Address already in use"
    for address in 9249 :9249 127.0.0.1: 127.0.0.1:65536 127.0.0.1:http '[]:1'; do
        run -2 "$ISOTOPE" run job.sql --metrics "$address"
        says "it takes HOST:PORT"
    done
    ends 0 TERM
}
