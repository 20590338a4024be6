/* What the runner gets: a workload for each query, an engine for each system, and the measurements after
 * timing. */
#include "harness/nexmark/suite.h"

#include "harness/core/cleanup.h"
#include "harness/core/resources.h"
#include "harness/core/workdir.h"
#include "harness/nexmark/catalog.h"
#include "harness/nexmark/engines/lineup.h"
#include "harness/nexmark/measure/clock_check.h"
#include "harness/nexmark/measure/measure.h"
#include "harness/runner/run.h"

#include <inttypes.h>
#include <xxhash.h>

static bool plan(Run *run, Error *error)
{
    Bench *bench = (Bench *)run;
    const NexmarkSettings *settings = bench->input.settings;
    run->gate.skips_latency = assay_settings_skips(settings, "latency");
    bench->suite_dir =
        assay_keep(assay_resource_require("suites/nexmark", "the installation is incomplete", error));
    if (!bench->suite_dir ||
        (settings->source == SOURCE_FILES &&
         !assay_settings_refuse_kafka(run->parser, "use --source kafka", error)) ||
        !assay_catalog_load(run, bench->suite_dir, &bench->input.tables, error) ||
        !assay_input_plan(&bench->input, run, error) ||
        !assay_workdir_open(&bench->work, settings->suite.work_dir, error))
        return false;
    run->spill_dir = bench->input.dir = bench->work.path;
    return assay_lineup_open(bench, error);
}

static void set_digest(json_object *object, const char *key, uint64_t digest)
{
    OWNED char *text = assay_format("%016" PRIx64, digest);
    assay_json_set_text(object, key, text);
}

static void record_auction(const Input *input, json_object *record)
{
    assay_json_set_number(record, "events", (double)assay_origin_events(&input->auction));
    set_digest(record, "input_digest", input->digest);
    assay_json_set_number(record, "watermark_ms", (double)input->auction.tables[0]->delay_ms);
    if (!input->auction.model)
        return;
    assay_json_set_number(record, "rate", (double)input->model.rate);
    assay_json_set_text(record, "mix", input->settings->mix);
    assay_json_set_number(record, "disorder_ms", (double)input->model.disorder_ms);
    json_object_object_add(record, "seed", json_object_new_int64(input->settings->seed));
}

static void record_settings(const Bench *bench)
{
    const Input *input = &bench->input;
    json_object *record = assay_run_conditions(&bench->run);
    assay_json_set_text(record, "api", bench->api);
    if (input->settings->api == API_SQL)
        assay_json_set_bool(record, "sql", true);
    assay_json_set_number(record, "threads", (double)input->settings->threads);
    assay_json_set_text(record, "source", input->cluster ? "kafka" : "files");
    assay_json_set_bool(record, "generated", input->auction.model != NULL);
    if (input->auction.count)
        record_auction(input, record);
    else
        assay_json_set_bool(record, "own_tables", true);
    if (input->settings->bad_lines)
        assay_json_set_number(record, "bad_lines", (double)input->bad_lines);
    if (input->cluster) {
        assay_json_set_number(record, "partitions", input->partitions);
        if (input->settings->compression)
            assay_json_set_text(record, "kafka_compression", assay_settings_packing(input->settings).codec);
        if (input->settings->transaction_events)
            assay_json_set_number(record, "kafka_transactions", (double)input->settings->transaction_events);
        assay_json_set_bool(record, "private_broker", input->broker != NULL);
        assay_json_set_text(assay_json_child(bench->run.results.environment, "versions"), "librdkafka",
                            rd_kafka_version_str());
    }
}

static void describe(const Bench *bench, Query *query)
{
    json_object *fields = query->base.fields;
    assay_json_set_text(fields, "source", bench->input.cluster ? "kafka" : "files");
    json_object_object_add(fields, "params", json_object_get(query->params));
    assay_json_set_number(fields, "threads", (double)bench->input.settings->threads);
    assay_json_set_bool(fields, "uses_clock", query->base.varies);
    assay_json_set_number(fields, "events", (double)assay_query_events(query));
    json_object_object_add(fields, "rows_out", NULL);
    json_object_object_add(fields, "late_rows", NULL);
    uint64_t own_data = 0;
    FOR_EACH_TABLE (query)
        own_data += table->digest;
    if (own_data)
        set_digest(fields, "data_digest", own_data);
    if (query->file.is_users)
        assay_json_set_bool(assay_run_conditions(&bench->run), "own_queries", true);
    query->base.obstacle = assay_query_events(query) ? NULL : "the streams that it reads are empty";
}

static bool open_suite(Run *run, Error *error)
{
    Bench *bench = (Bench *)run;
    const NexmarkSettings *settings = bench->input.settings;
    if (!assay_input_place(&bench->input, run, error))
        return false;
    record_settings(bench);
    for (size_t i = 0; i < run->workload_count; i++)
        describe(bench, (Query *)run->workloads[i]);
    assay_lineup_complete(bench);
    return assay_output_dir_make("--profile-dir", settings->profile ? settings->profile_dir : NULL, error);
}

static bool check_broker(Run *run, bool suspect, Error *error)
{
    (void)suspect;
    Input *input = &((Bench *)run)->input;
    if (!input->broker || !assay_process_wait(input->broker, 0))
        return true;
    /* Its topics go with the scratch folder. */
    assay_cleanup_cancel(input->topics.cleanup);
    input->topics.cleanup = NULL;
    return assay_process_blame(input->broker, "(the Kafka broker) stopped during the run", error);
}

static void close_suite(Run *run)
{
    Bench *bench = (Bench *)run;
    assay_lineup_close(bench);
    assay_input_close(&bench->input);
    assay_workdir_close(&bench->work);
}

static void (*const measurements[])(Trial *) = {
    assay_measure_rate,        assay_measure_footprint, assay_measure_profile,
    assay_measure_checkpoints, assay_measure_live,      NULL,
};

static const Suite suite = {
    .name = "nexmark",
    .command = "nexmark run",
    .reference = "flink",
    .unguarded = "flink",
    .how_to_add = "this run did not measure it; name it in --engines",
    .plan = plan,
    .open = open_suite,
    .check_servers = check_broker,
    .close = close_suite,
    .judge = assay_clock_judge,
    .witnesses = assay_lineup_witnesses,
    .measurements = measurements,
};

ExitStatus assay_nexmark_run(const NexmarkSettings *settings, const char *api, const OptionParser *parser,
                             Error *error)
{
    Bench bench = {.run = {.suite = &suite, &settings->suite, parser},
                   api,
                   .input = {settings, .tables.input = settings->input}};
    return assay_run(&bench.run, error);
}
