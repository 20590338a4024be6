# The spatial sections of docs/results.md. Each takes a results file, and gives paragraphs.
include "spell";

def warm_and_cold(figure): [("median_ms", "cold_ms") | figure] | join(" / ");
def times: . as $result | warm_and_cold($result[.] | number);
def gains($system; $base): . as $heat | warm_and_cold(. as $time | $heat | speedup($system; $base; $time) | ratio);
def by_query: heats | sort_by(.query, .size)[];

def means:
  if any_failed then "An answer FAILED in this run, so it has no mean."
  else table([">rows", ">queries", ">geometric mean, warm / cold", ">compression"];
             heats | group_by(.size)[] | . as $heats
             | [(.[0].size | count), (map(speedup("cpu"; "stock"; "median_ms") | numbers) | length | count),
                warm_and_cold(. as $time | $heats | map(speedup("cpu"; "stock"; $time) | numbers) | geometric_mean | ratio),
                (.[0].stock.compression_ratio | ratio)])
  end;

def against_stock:
  "## Spatial queries",
  "pg_ecef's CPU path against stock PostGIS on a compressed hypertable, the median of \(.environment.settings.runs). A cold run starts with pg_ecef's\ncolumn cache empty; PostgreSQL's own buffers are warm for both.",
  command,
  table(["query", ">rows", "verdict", ">stock, ms", ">pg_ecef, warm / cold ms", ">speed-up, warm / cold", ">rows processed"];
        by_query | [.query, (.size | count), verdict, (.stock | (.median_ms | number) + (.samples_ms | spread)),
                    (.cpu | times), gains("cpu"; "stock"), (.cpu.rows_processed | count)]),
  means;

def against_device:
  ([.results[] | select(.system == "gpu" and .median_ms)] | first) as $ran
  | (if $ran.path == "gpu" then "GPU" else "opencl-cpu" end) as $name
  | "### CPU against \(if $ran.path == "gpu" then "GPU" else "an OpenCL device" end)",
    (if $ran == null then "No device ran."
     elif $ran.path == "gpu" then "The device is \($ran.device | plain)."
     else "No GPU was measured. The device is \($ran.device | plain), a CPU OpenCL driver on the same cores:\nit checks the kernels' answers, and its times say nothing of a GPU's." end),
    command,
    table(["query", ">rows", "verdict", ">CPU path, warm / cold ms", ">\($name), warm / cold ms", ">speed-up, warm / cold", ">peak device memory"];
          by_query | [.query, (.size | count), verdict, (.cpu, .gpu | times), gains("gpu"; "cpu"), (.gpu.peak_device_bytes | bytes)]);
