/* `assay nexmark run`: its options, and their defaults. */
#include "harness/core/machine.h"
#include "harness/nexmark/nexmark.h"
#include "harness/nexmark/suite.h"

#define MAX_THREADS 128
#define KAFKA_CHECKPOINT_MS 10000
#define LIVE_MS 15000
#define REPLAY_MS 5000

static const char *const apis[] = {[API_TSX] = "tsx", [API_GO] = "go", [API_SQL] = "sql", NULL};
static const char *const sources[] = {[SOURCE_FILES] = "files", [SOURCE_KAFKA] = "kafka", NULL};
static const char *const sinks[] = {[SINK_DIGEST] = "digest", [SINK_FILE] = "file", NULL};
static const char *const measurements[] = {"state", "checkpoints", "latency", "sustained", NULL};

static const Option options[] = {
    {OPTION("engines", LIST, NexmarkSettings, engines), "NAME,...",
     "isotope, flink, duckdb, or your engine's YAML file (default: isotope,flink; isotope with --expected; "
     "the baseline's, but for flink, with --check-regression)"},
    {OPTION("api", CHOICE, NexmarkSettings, api), NULL,
     "What Isotope runs: a query's pipeline where it has one, or the SQL that Flink runs", .preset = "tsx",
     .choices = apis},
    {OPTION("threads", COUNT, NexmarkSettings, threads), "N",
     "The threads and cores that each engine gets (default: all cores)", .min = 1, .max = MAX_THREADS},
    {OPTION("source", CHOICE, NexmarkSettings, source), NULL,
     "Where the engines read; kafka starts a private broker unless --kafka names one (default: files)",
     .choices = sources},
    {OPTION("sink", CHOICE, NexmarkSettings, sink), NULL,
     "Where timed runs end: in a digest of the results, or also in a file of JSON Lines (default: digest, "
     "unless an engine has none)",
     .choices = sinks},
    {OPTION("flink-heap", LIST, NexmarkSettings, flink_heaps), "SIZE,...",
     "Give each query a new JVM with this heap, such as 512m or q4=2g (default: one JVM, from 2g up)"},
    {OPTION("profile", FLAG, NexmarkSettings, profile), NULL,
     "Also sample where Isotope and Flink spend their time, and draw flame graphs"},
    {OPTION("profile-dir", TEXT, NexmarkSettings, profile_dir), "DIR",
     "Write the flame graphs to DIR/ENGINE/QUERY.svg", .preset = "profiles"},
    {OPTION("checkpoint", DURATION, NexmarkSettings, checkpoint_ms), "TIME",
     "Measure the cost of checkpoints at this interval (default: 10s on Kafka, none on files)", .min = 10},
    {OPTION("live", DURATION, NexmarkSettings, live_ms), "TIME",
     "The length of each latency run on Kafka (default: --duration, or 15s)", .min = 1},
    {OPTION("skip", LIST, NexmarkSettings, skip), "NAME,...",
     "Measurements to leave out: state (with Flink's memory), checkpoints, latency, sustained",
     .choices = measurements},
    {OPTION("input", TEXT, NexmarkSettings, input), "PATH",
     "A folder with a file for each table, such as bid.jsonl, or the auction's combined file (default: "
     "generate 1M events)"},
    {OPTION("bad-lines", TEXT, NexmarkSettings, bad_lines), "FILE",
     "Skip the lines of the input that cannot be read, count them, and keep them here", .output = true},
    {0},
};

/* The defaults that depend on the machine, or on other options. */
static void fill_defaults(NexmarkSettings *settings, const OptionParser *parser)
{
    if (settings->threads == 0)
        settings->threads = assay_machine_cores() < MAX_THREADS ? assay_machine_cores() : MAX_THREADS;
    if (!common_options_given(parser, "sink"))
        settings->sink = SINK_UNSTATED;
    settings->profile |= common_options_given(parser, "profile-dir");
    if (settings->kafka && !common_options_given(parser, "source"))
        settings->source = SOURCE_KAFKA;
    if (settings->source == SOURCE_KAFKA && settings->checkpoint_ms == 0)
        settings->checkpoint_ms = KAFKA_CHECKPOINT_MS;
    if (settings->live_ms == 0)
        settings->live_ms = settings->duration_ms ? settings->duration_ms
                            : settings->input     ? REPLAY_MS
                                                  : LIVE_MS;
}

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    NexmarkSettings *settings = values;
    fill_defaults(settings, parser);
    return assay_nexmark_run(settings, apis[settings->api], parser, error);
}

const Command assay_nexmark_run_command = {
    .name = "nexmark run",
    .summary = "Verify and time streaming queries on Isotope, Flink and your own engines",
    .options = {assay_suite_options, options, assay_event_options},
    .settings_size = sizeof(NexmarkSettings),
    .run = run,
};
