/* `assay nexmark run`: from its flags, through each query, to the table. */
#include "harness/compare/jsonl.h"
#include "harness/core/claims.h"
#include "harness/core/cleanup.h"
#include "harness/core/files.h"
#include "harness/core/machine.h"
#include "harness/core/progress.h"
#include "harness/nexmark/bench.h"
#include "harness/nexmark/engines/roster.h"
#include "harness/nexmark/kafka/broker.h"
#include "harness/nexmark/lineup.h"
#include "harness/nexmark/nexmark.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_THREADS 128
#define KAFKA_CHECKPOINT_MS 10000
#define LIVE_MS 15000
#define REPLAY_MS 5000

static const char *const apis[] = {[API_TSX] = "tsx", [API_GO] = "go", NULL};
static const char *const sources[] = {[SOURCE_FILES] = "files", [SOURCE_KAFKA] = "kafka", NULL};
static const char *const sinks[] = {[SINK_DIGEST] = "digest", [SINK_FILE] = "file", NULL};
static const char *const measurements[] = {"state", "checkpoints", "latency", NULL};

static const Option options[] = {
    {OPTION("queries", LIST, NexmarkSettings, queries), "NAME,...",
     "The queries to run, such as q0,q5, or a folder of your own (default: all)"},
    {OPTION("param", PAIRS, NexmarkSettings, params), "NAME=VALUE",
     "Set a parameter in each query that has it; q5.NAME=VALUE sets it in one"},
    {OPTION("engines", LIST, NexmarkSettings, engines), "NAME,...",
     "isotope, flink, duckdb, or your engine's YAML file (default: isotope,flink; isotope with --expected; "
     "the baseline's, but for flink, with --check-regression)"},
    {OPTION("api", CHOICE, NexmarkSettings, api), NULL, "The language of Isotope's pipelines",
     .preset = "tsx", .choices = apis},
    {OPTION("threads", COUNT, NexmarkSettings, threads), "N",
     "The threads and cores that each engine gets (default: all cores)", .min = 1, .max = MAX_THREADS},
    {OPTION("warmups", COUNT, NexmarkSettings, warmups), "N",
     "Untimed runs before the samples, besides the verified one", .preset = "1", .max = 1000},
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
     "Measurements to leave out: state, checkpoints, latency", .choices = measurements},
    {OPTION("expected", TEXT, NexmarkSettings, expected), "DIR",
     "Check against DIR/QUERY.jsonl in place of Flink"},
    {OPTION("save-output", TEXT, NexmarkSettings, save_output), "DIR",
     "Write each final answer to DIR/ENGINE/QUERY.jsonl"},
    {OPTION("input", TEXT, NexmarkSettings, input), "PATH",
     "A folder with person.jsonl, auction.jsonl and bid.jsonl, or one combined file (default: generate 1M "
     "events)"},
    {OPTION("bad-lines", TEXT, NexmarkSettings, bad_lines), "FILE",
     "Skip the lines of --input that cannot be read, count them, and keep them here", .output = true},
    {0},
};

static bool check_heap(const Catalog *catalog, const char *item, Error *error)
{
    const char *equals = strchr(item, '='), *size = equals ? equals + 1 : item;
    size_t digits = strspn(size, "0123456789");
    if (digits == 0 || strlen(size) != digits + 1 || !strchr("mMgG", size[digits]))
        return assay_fail(error, "--flink-heap takes sizes such as 512m or q4=2g, not \"%s\"", item);
    OWNED char *query = equals ? assay_format("%.*s", (int)(equals - item), item) : NULL;
    for (size_t i = 0; query && i < catalog->count; i++)
        if (strcasecmp(catalog->queries[i].name, query) == 0)
            return true;
    return !query || assay_fail(error, "--flink-heap: %s is not among the chosen queries", query);
}

static bool check_heaps(const Bench *bench, Error *error)
{
    bool ok = true;
    for (int i = 0; ok && i < bench->settings->flink_heaps.count; i++)
        ok = check_heap(&bench->catalog, bench->settings->flink_heaps.items[i], error);
    return ok;
}

/* The files in a folder whose names have this ending. */
static bool claim_inputs(const char *dir, const char *ending, const char *what, Error *error)
{
    OWNED_STRINGS names = {0};
    bool ok = assay_dir_list(dir, ending, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        OWNED char *path = assay_format("%s/%s", dir, names.items[i]);
        ok = assay_claim_input(path, what, error);
    }
    return ok;
}

/* A user's pipeline may import the modules beside it. */
static bool claim_modules(const TextList *queries, Error *error)
{
    static const char *const endings[] = {".ts", ".tsx", ".js", ".mjs"};
    for (int i = 0; i < queries->count; i++)
        for (size_t e = 0; assay_input_is_folder(queries->items[i]) && e < COUNT_OF(endings); e++)
            if (!claim_inputs(queries->items[i], endings[e], "the input", error))
                return false;
    return true;
}

/* The first query's answer is read before anything is timed in any case. */
static bool check_answers(const Bench *bench, Error *error)
{
    bool ok = true;
    for (size_t i = 1; bench->settings->expected && ok && i < bench->catalog.count; i++) {
        OWNED char *path =
            assay_format("%s/%s.jsonl", bench->settings->expected, bench->catalog.queries[i].name);
        ok = !assay_file_exists(path) || assay_file_is_stream(path) ||
             assay_jsonl_load(NULL, path, NUMBERS_EXACT, error);
    }
    return ok;
}

/* Everything that can be refused is, before any slow step. */
static bool plan(Bench *bench, const OptionParser *parser, Error *error)
{
    const NexmarkSettings *settings = bench->settings;
    if (settings->source == SOURCE_FILES && !assay_settings_refuse_kafka(parser, "use --source kafka", error))
        return false;
    if (settings->expected && !claim_inputs(settings->expected, ".jsonl", "the answers", error))
        return assay_fail_within(error, "--expected");
    return assay_suite_check(&settings->suite, error) && assay_gate_open(&bench->gate, error) &&
           assay_input_plan(&bench->input, settings, parser, error) &&
           assay_catalog_load(&bench->catalog, error) &&
           assay_catalog_select(&bench->catalog, &settings->queries, settings->expected, error) &&
           assay_catalog_set_params(&bench->catalog, &settings->params, error) && check_heaps(bench, error) &&
           claim_modules(&settings->queries, error) && check_answers(bench, error) &&
           assay_workdir_open(&bench->work, settings->suite.work_dir, error) &&
           assay_lineup_open(bench, error);
}

static void record_settings(const Bench *bench)
{
    const NexmarkSettings *settings = bench->settings;
    const Input *input = &bench->input;
    json_object *record = assay_json_child(bench->results.environment, "settings");
    assay_json_set_text(record, "api", apis[settings->api]);
    assay_json_set_number(record, "threads", (double)settings->threads);
    assay_json_set_number(record, "runs", (double)settings->suite.runs);
    assay_json_set_number(record, "warmups", (double)settings->warmups);
    assay_json_set_number(record, "events", (double)assay_census_total(&input->census));
    OWNED char *digest = assay_format("%016" PRIx64, input->census.digest);
    assay_json_set_text(record, "input_digest", digest);
    assay_json_set_number(record, "watermark_ms", (double)input->watermark_ms);
    assay_json_set_text(record, "source", sources[settings->source]);
    if (input->cluster) {
        assay_json_set_number(record, "partitions", input->partitions);
        assay_json_set_bool(record, "private_broker", bench->broker != NULL);
        assay_json_set_text(assay_json_child(bench->results.environment, "versions"), "librdkafka",
                            rd_kafka_version_str());
    }
    for (size_t i = 0; i < bench->catalog.count; i++)
        if (bench->catalog.queries[i].is_users)
            assay_json_set_bool(record, "own_queries", true);
    assay_json_set_bool(record, "generated", !input->origin.dir);
    if (settings->bad_lines)
        assay_json_set_number(record, "bad_lines", (double)input->bad_lines);
    if (input->origin.dir)
        return;
    assay_json_set_number(record, "rate", (double)input->origin.workload.rate);
    assay_json_set_text(record, "mix", settings->mix);
    assay_json_set_number(record, "disorder_ms", (double)settings->disorder_ms);
    json_object_object_add(record, "seed", json_object_new_int64(settings->seed));
}

static bool place_input(Bench *bench, Error *error)
{
    const NexmarkSettings *settings = bench->settings;
    if (settings->source == SOURCE_FILES)
        return assay_input_to_files(&bench->input, bench->work.path, error);
    OWNED char *dir = assay_format("%s/kafka", bench->work.path);
    OWNED char *address = settings->kafka ? assay_copy(settings->kafka) : NULL;
    if (!address && !(assay_dir_check_space(bench->work.path, 2 * assay_input_bytes(&bench->input),
                                            "the topics and the answers", error) &&
                      (bench->broker = assay_broker_start(dir, false, &address, error))))
        return false;
    if (!assay_cluster_open(&bench->cluster, address, settings->kafka_config, KAFKA_TIMEOUT_MS, error))
        return false;
    if (!bench->broker)
        bench->cluster.ledger_dir =
            settings->suite.work_dir ? settings->suite.work_dir : assay_temporary_dir();
    return assay_input_to_kafka(&bench->input, &bench->cluster, settings, error);
}

/* An engine whose broker has died gave no wrong answer. */
static bool check_broker(Bench *bench, Error *error)
{
    if (!bench->broker || !assay_process_wait(bench->broker, 0))
        return true;
    /* Its topics go with the scratch folder. */
    assay_cleanup_cancel(bench->input.topics.cleanup);
    bench->input.topics.cleanup = NULL;
    return assay_process_blame(bench->broker, "(the Kafka broker) stopped during the run", error);
}

/* A folder that cannot be written must show now, and not when the first answer is saved. */
static bool make_output_dir(const char *option, const char *dir, Error *error)
{
    OWNED char *probe = dir ? assay_format("%s/.assay", dir) : NULL;
    return !dir || (assay_dir_make(dir, error) && assay_file_check_writable(probe, error)) ||
           assay_fail_within(error, "%s", option);
}

static bool prepare(Bench *bench, const OptionParser *parser, Error *error)
{
    const NexmarkSettings *settings = bench->settings;
    if (!assay_input_check(&bench->input, settings->bad_lines, bench->work.path, parser, error) ||
        !place_input(bench, error))
        return false;
    record_settings(bench);
    return assay_lineup_complete(bench, error) &&
           make_output_dir("--save-output", settings->save_output, error) &&
           make_output_dir("--profile-dir", settings->profile ? settings->profile_dir : NULL, error);
}

/* If the run cannot go on, the queries that it has finished are still shown. */
static bool measure(Bench *bench, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < bench->catalog.count; i++) {
        size_t finished = bench->results.count;
        ok = assay_heat_run(bench, &bench->catalog.queries[i], error);
        ok = check_broker(bench, error) && ok;
        if (!ok)
            assay_results_truncate(&bench->results, finished);
        ok = ok && assay_results_save_so_far(&bench->results, bench->settings->suite.json, error);
    }
    if (bench->results.count)
        assay_bench_print(bench, stdout);
    return ok;
}

static void close_bench(Bench *bench)
{
    for (size_t i = 0; i < bench->engine_count; i++)
        assay_engine_free(bench->engines[i]);
    assay_input_free(&bench->input);
    assay_cluster_close(&bench->cluster);
    assay_process_stop(bench->broker);
    assay_workdir_close(&bench->work);
    assay_catalog_free(&bench->catalog);
    assay_gate_close(&bench->gate);
    assay_results_free(&bench->results);
}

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
    Bench bench = {.settings = settings};
    assay_results_init(&bench.results, "nexmark");
    bench.gate = (Gate){.settings = &settings->suite,
                        .results = &bench.results,
                        .queries = &settings->queries,
                        .skips_latency = assay_settings_skips(settings, "latency"),
                        .exempt = REFERENCE_ENGINE->name};
    ExitStatus status = EXIT_USAGE;
    if (plan(&bench, parser, error) && prepare(&bench, parser, error) && measure(&bench, error)) {
        status = assay_gate_conclude(&bench.gate, error);
        if (settings->suite.json && !assay_results_save(&bench.results, settings->suite.json, error))
            status = EXIT_USAGE;
    }
    close_bench(&bench);
    return status;
}

const Command assay_nexmark_run_command = {
    .name = "nexmark run",
    .summary = "Verify and time streaming queries on Isotope and Flink",
    .options = {options, assay_event_options, assay_suite_options},
    .settings_size = sizeof(NexmarkSettings),
    .run = run,
};
