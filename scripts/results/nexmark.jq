# The NEXMark sections of docs/results.md. Each takes a results file, and gives paragraphs.
include "spell";

def gain: speedup("isotope"; "flink"; "median_ms");
def rate: if .events_per_second == null then "-" else (.events_per_second | millions) + (.samples_ms | spread) end;
def share_of_limit: (.broker_events_per_second // .read_events_per_second) as $limit | .events_per_second | over($limit);
def workload: .environment.settings | "\(.events | count) events, \(.threads) threads, the median of \(.runs)";

def mean_of($name; keep):
  [heats[] | select((.isotope.uses_clock | not) and keep) | gain | numbers]
  | [$name, (length | count), (geometric_mean | ratio), (min | ratio), (max | ratio)];

def means:
  if any_failed then "An answer FAILED in this run, so it has no mean."
  else table(["Isotope against Flink", ">queries", ">geometric mean", ">least", ">greatest"];
             mean_of("With q4w and q6"; true), mean_of("Without q4w and q6"; .query | IN("q4w", "q6") | not))
  end;

def throughput($limit):
  table(["query", "verdict", ">Isotope, M events/s", ">Flink", ">ratio", ">Isotope's share of \($limit)"];
        heats[] | [.query, verdict, (.isotope | rate), (.flink | rate), (gain | ratio), (.isotope | share_of_limit | percent)]);

# Nanoseconds of CPU time that an event costs, in all or in one kind of work.
def cost: .cpu_seconds * 1e9 / .events;
def cost($work): cost * .profile[$work];

def work_name:
  {reading: "reading", decoding: "decoding JSON", operators: "operators", state: "state", output: "output",
   gc: "garbage collection", other: "other work"}[.];

def gap:
  . as $heat
  | [.flink.profile | keys[] | . as $work
     | {work: work_name, flink: ($heat.flink | cost($work)), isotope: ($heat.isotope | cost($work))}] as $costs
  | ($costs | sort_by(.isotope - .flink) | .[:2] | map(select(.flink > .isotope))
     | map("\(.work): \(.flink | count) against \(.isotope | count)")) as $causes
  | ($costs | max_by(.isotope)) as $own
  | [.query, (.flink, .isotope | cost | count), ($causes[0, 1] // "-"), "\($own.work), \($own.isotope / (.isotope | cost) | percent)"];

def gaps:
  [heats[] | select(gain and .isotope.profile and .flink.profile) | gap]
  | select(length > 0)
  | "### Where the gap comes from",
    "Each engine's nanoseconds of CPU time for an event, split by its [profile](nexmark.md#profiles). The split is sampled, so take\nit as rough. Other work is Flink's JIT compiler and kernel time, and Isotope's threads waiting for their turn.",
    table(["query", ">Flink", ">Isotope", "largest difference", "next", "Isotope's largest cost"]; .[]);

def on_files:
  "## NEXMark on files",
  "\(workload). Rates count the events of the streams that a query reads, and ± is half\nthe range of the samples. Timed runs end in a digest of every value. The limit is the rate at which the same threads\nmerely read the same files.",
  command, throughput("the limit"), means,
  "q12 depends on the clock, so it is in neither mean. State is the size of a full snapshot after the last event. Flink's\nq3, q4, q4w, q6 and q7 are regular joins, which keep every row; Isotope frees the rows of all but q3 at the watermark.",
  table(["query", ">Isotope, CPU s", ">Flink", ">Isotope's state", ">Flink's", ">rows out"];
        heats[] | [.query, (.isotope, .flink | .cpu_seconds | number), (.isotope, .flink | .state_bytes | bytes), (.isotope.rows_out | count)]),
  gaps;

def memory($files):
  "### Memory",
  "Peak resident memory over a timed run of the same input, from `scripts/flink-memory`. Flink has a JVM for each query, with\n[the smallest heap that keeps its speed](nexmark.md#flinks-memory). The last columns are the share of its time that is\ngarbage collection, with that heap and in the run above.",
  table(["query", "verdict", ">Isotope", ">Flink", ">ratio", ">Flink's heap", ">collecting", ">above"];
        heats[] | . as $heat
        | [.query, verdict, (.isotope, .flink | .peak_memory_bytes | bytes), (speedup("isotope"; "flink"; "peak_memory_bytes") | ratio),
           .flink.flink_heap, (., ($files | heats[] | select(.query == $heat.query)) | .flink.gc_share | percent)]);

def against_duckdb:
  "### Against a batch engine",
  "DuckDB reads the same files as one batch: it keeps no watermark, and gives nothing before the end of its input.\n\(workload).",
  command,
  table(["query", "verdict", ">Isotope, M events/s", ">DuckDB (batch)", ">Isotope against DuckDB"];
        heats[] | [.query, verdict, (.isotope, .duckdb | rate), (speedup("isotope"; "duckdb"; "median_ms") | ratio)]);

def to_a_file:
  "### Writing the results",
  "Both engines also encode each result as JSON and write it to a file. \(workload).",
  command,
  table(["query", "verdict", ">Isotope, M events/s", ">Flink", ">ratio"]; heats[] | [.query, verdict, (.isotope, .flink | rate), (gain | ratio)]);

def percentiles: .latency_ms | if .p50 == null then "-" else [.p50, .p95, .p99 | number] | join(" / ") end;

def live_notes:
  [(.isotope.live.shortened // {} | to_entries[] | "\(.key)=\(.value)"),
   (.isotope, .flink | select(.live) | "\(.system): \(.live.note // if .live.verified then empty else "unverified" end | split(":")[0])")]
  | join("; ") | plain;

def checkpoint_cells:
  (.checkpoint_overhead | percent),
  (.checkpoints | if . then "\(.count | count) at \(.interval_ms | count) ms" else "-" end),
  (.checkpoints.scaled_overhead | measured(100 * . | fixed(2) + "%"));

def on_kafka:
  "## NEXMark on Kafka",
  "\(workload), drained from a broker on the same cores. The broker's rate is that of a\nclient that only reads the same topics. A share near or over 100% says more about the broker than about the engine.",
  command, throughput("the broker's rate"), means,
  "### Latency",
  "Milliseconds from when a result's [trigger](nexmark-kafka.md#latency) was due to be sent until the result was read, with\ntwo trips through the broker. The notes name the windows that were shortened to get enough triggers.",
  table(["query", ">events/s", ">triggers", ">Isotope, p50 / p95 / p99", ">Flink", ">ratio of p99", "notes"];
        heats[] | [.query, (.isotope.live | .rate, .triggers | count), (.isotope, .flink | percentiles),
                   (.isotope.latency_ms.p99 as $own | .flink.latency_ms.p99 | over($own) | ratio), live_notes]),
  "### Checkpoints",
  "The share of throughput lost when a drain takes checkpoints. A drain is short, so they come far more often than in\nproduction; the scaled figure is the time lost to one, as a share of \([.results[].checkpoints.scaled_interval_ms | numbers] | first | over(1000) | count) s. Noise can make a small overhead negative.\nA dash means that fewer than five completed.",
  table(["query", ">Isotope, overhead", ">checkpoints", ">scaled", ">Flink, overhead", ">checkpoints", ">scaled"];
        heats[] | [.query, (.isotope, .flink | checkpoint_cells)]);

def departures:
  "## Where this departs from official NEXMark",
  ([
    "- It has q0 to q8, q11 and q12 of the official queries, with the [meanings and parameters](nexmark.md#queries) given here.",
    "- q4w is not official. Streaming Flink refuses the official q6, so ours takes a seller's last ten auctions by expiry and id.",
    "- Events are read as JSON, from files or Kafka, and parsing is timed. Rates from an in-process generator do not compare.",
    "- The mix of people, auctions and bids is \(.environment.settings.mix), some events come out of order, and every id that an event refers to exists.",
    "- Timed runs end in a digest of every value, not in a sink that drops them, and must match the verified answer.",
    "- Each engine runs in one process, on one machine. Nothing here measures a cluster."
  ] | join("\n"));
