# docs/results.md, from the results files that scripts/publish passes under the names of its steps.
include "spell";
import "nexmark" as nexmark;
import "spatial" as spatial;

def run($step): $ARGS.named[$step][0] // empty;
def runs: run("files", "memory", "duckdb", "sink", "kafka", "spatial", "device");
def members: [paths(scalars != null) as $path | "\($path | join("."))=\(getpath($path))"] | join(", ") | plain;
def distinct(f): [runs | .environment | f | values] | unique | join("; ");

def conditions:
  "## Conditions",
  table(["", ""];
        ["Date", distinct(.date[:10])],
        ["Hardware", distinct("\(.cpu), \(.cores) cores, \(.memory_bytes | bytes)")],
        ["System", distinct("\(.os), \(.architecture)")],
        ["Versions", ([runs | .environment.versions | to_entries[] | select(.value) | "\(.key) \(.value)"] | unique | join(", ") | plain)],
        ["Seed", distinct(.settings.seed | tostring)],
        (run("files") | .environment.settings | (["Isotope", (.isotope | members)], ["Flink", (.flink | members)])),
        (run("spatial") | ["PostgreSQL", (.environment.settings.server | members)]));

def tally:
  [runs | .results[].status] | group_by(.) | sort_by(-length) | map("\(length) \(.[0])") | join(", ");

[
  "# Results",
  "`make publish` wrote this page from its runs' results files: see [reports.md](reports.md#publishing). Answers are\nchecked before they are timed, and a ratio is shown only between two that matched, in one run. The verdicts: \(tally).",
  "![Throughput of Isotope and Flink, and query times of pg_ecef and stock PostGIS](results.svg)",
  (run("files") | nexmark::on_files),
  (run("memory") | nexmark::memory(run("files"))),
  (run("duckdb") | nexmark::against_duckdb),
  (run("sink") | nexmark::to_a_file),
  (run("kafka") | nexmark::on_kafka),
  (run("files") | nexmark::departures),
  (run("spatial") | spatial::against_stock),
  (run("device") | spatial::against_device),
  ($ARGS.named.figures // empty | rtrimstr("\n")),
  conditions
] | join("\n\n")
