#!/usr/bin/env bats
# `assay spatial --compare`, with PoCL as the device.
# shellcheck source=harness/spatial/tests/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
    # Only PoCL, so that the tests hold on a machine with a GPU too.
    OCL_ICD_VENDORS=pocl.icd start_server
}

teardown_file() {
    stop_server
}

@test "every template matches on the device, which is not called a GPU" {
    spatial 0 --compare --device any --size 5000,10000
    results true '.status == "ok"' 24
    results '.system == "gpu"' '.path == "opencl-cpu" and .peak_device_bytes > 0 and .cold_ms != .median_ms' 8
    results '.system == "cpu"' '.path == "cpu" and .peak_device_bytes == null' 8
    says "(a CPU OpenCL driver, not a GPU)"
    says "break-even"
    [[ $output != *"GPU ms"* && $output != *"GPU memory"* ]]
}

@test "with no GPU there is no ratio, but CPU times and a bound on the gain" {
    spatial 0 --compare --queries range_distance
    results '.system == "gpu"' '.status == "skipped" and .median_ms == null and .cold_ms == null' 1
    results '.system == "cpu"' '.status == "ok" and .median_ms > 0' 1
    says "range_distance on gpu skipped: the device did not run"
    [[ $output != *"GPU ms"* ]]
    grep -E '^range_distance( +[0-9.]+% +[0-9.,]+x){2}$' <<<"$output"
}

@test "a query that never reaches the device gets no ratio" {
    template listing <<<"SELECT ST_AsText(geom) FROM positions WHERE object_id = 1"
    spatial 0 --compare --device any --templates "$templates"
    says "the device did not run: EXPLAIN shows PostgreSQL's own plan"
    results '.system == "gpu"' '.status == "skipped" and .median_ms == null' 1
}

@test "a wrong kernel gives FAILED, the first divergent row and exit 1" {
    sed 's/return dx \* dx + dy \* dy + dz \* dz;/return 1.000000002 * (dx * dx + dy * dy + dz * dz);/' "$(dirname "$ASSAY")"/../pg_ecef/stage/usr/share/postgresql/*/extension/pg_ecef.cl \
        >"$TMPDIR/wrong.cl"
    chmod 644 "$TMPDIR/wrong.cl"
    PGOPTIONS="-c pg_ecef.kernel_file=$TMPDIR/wrong.cl" spatial 1 --compare --device any --queries range_distance
    says "range_distance on gpu FAILED"
    says "closest_m"
    results '.system == "gpu"' '.status == "FAILED" and .median_ms == null' 1
    results '.system != "gpu"' '.status == "ok"' 2
}

@test "the gate does not pass a device that it did not run" {
    local options=(--queries proximity_search --baseline "$BATS_TEST_TMPDIR/baseline.json" --sample-time 0s)
    spatial 0 "${options[@]}" --compare --device any --create-baseline
    for lacking in --compare --runs=1; do
        spatial 1 "${options[@]}" "$lacking" --check-regression --threshold 1e6
        says "MISSING proximity_search on gpu"
    done
}

@test "--device alone is refused" {
    spatial 2 --device any
    says "--compare"
}
