# shellcheck shell=bash
# Results files with made-up round figures, so that a test can work out what a page must say.

# run_file RESULTS [CHANGE]: the file for a jq expression of results, after an optional jq filter.
# shellcheck disable=SC2016 # the variables are jq's
run_file() {
    jq --null-input '
        def timed($query; $system; $ms): {$query, $system, status: "ok", median_ms: $ms, samples_ms: [$ms * 0.9, $ms, $ms * 1.1]};
        def stream($query; $system; $ms; $decoding): timed($query; $system; $ms) + {
            suite: "nexmark", source: "files", threads: 2, events: 1e6, events_per_second: (1e9 / $ms),
            read_events_per_second: 4e7, cpu_seconds: ($ms / 500), state_bytes: ($ms * 1024),
            latency_ms: {p50: ($ms / 100), p95: ($ms / 50), p99: ($ms / 20)}, live: {rate: 1000, verified: true},
            profile: {decoding: $decoding, state: (1 - $decoding)}};
        def race($query; $ms): stream($query; "isotope"; 100; 0.8), stream($query; "flink"; $ms; 0.25);
        def scan($query; $system; $size; $ms; $cold): timed($query; $system; $ms) + {
            suite: "spatial", $size, compressed: true, cold_ms: $cold, path: ({gpu: "opencl-cpu"}[$system] // $system)};
        def trial($query; $size): scan($query; "stock"; $size; $size / 10; $size / 10),
            scan($query; "cpu"; $size; $size / 1000; $size / 20),
            scan($query; "gpu"; $size; $size / 500; $size / 10) + {device: "PoCL"};
        {format: 1, results: ['"$1"'], environment: {
            date: "2026-01-01T00:00:00Z", cpu: "Some CPU", cores: 2, memory_bytes: 8589934592, os: "Some OS",
            versions: {assay: "0.1.0"}, command: "assay run --seed 77",
            settings: {seed: 77, events: 1e6, threads: 2, runs: 3, mix: "5:10:85"}}} | '"${2:-.}"
}
