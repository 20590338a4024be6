/* `assay nexmark generate`: writes the three event streams. */
#include "harness/core/claims.h"
#include "harness/core/clock.h"
#include "harness/core/progress.h"
#include "harness/nexmark/kafka/producer.h"
#include "harness/nexmark/nexmark.h"
#include "harness/nexmark/settings.h"
#include "harness/nexmark/tables.h"

static const Option options[] = {
    {OPTION("out", TEXT, NexmarkSettings, out), "DIR",
     "Write person.jsonl, auction.jsonl and bid.jsonl here"},
    {OPTION("config", TEXT, NexmarkSettings, suite.config), "FILE.yaml",
     "Read options from a file; flags win"},
    {0},
};

static void print_summary(const Origin *origin, double elapsed_ms)
{
    Table table = {0};
    assay_table_column(&table, "stream", ALIGN_LEFT);
    assay_table_column(&table, "events", ALIGN_RIGHT);
    assay_table_column(&table, "size", ALIGN_RIGHT);
    assay_table_column(&table, "written to", ALIGN_LEFT);
    for (size_t i = 0; i < origin->count; i++) {
        const SourceTable *stream = origin->tables[i];
        assay_table_cell(&table, "%s", stream->name);
        assay_table_cell(&table, "%s", assay_figure_count((double)stream->rows).text);
        assay_table_cell(&table, "%s", assay_figure_bytes((double)stream->bytes).text);
        assay_table_cell(&table, "%s", stream->topic ? stream->topic : stream->path);
    }
    assay_table_print(&table, stdout);
    assay_table_free(&table);
    double total = (double)assay_origin_events(origin);
    printf("%s events in %s s: %s events/s\n", assay_figure_count(total).text,
           assay_figure_number(elapsed_ms / 1000).text, assay_figure_count(total / elapsed_ms * 1000).text);
}

static bool to_files(const NexmarkSettings *settings, const Origin *origin, Error *error)
{
    for (size_t i = 0; i < origin->count; i++) {
        OWNED char *path = assay_format("%s/%s.jsonl", settings->out, origin->tables[i]->name);
        if (!assay_claim_output(path, "--out", UNFINISHED_DISCARD, error))
            return false;
    }
    double start = assay_clock_ms();
    if (!assay_origin_save(origin, settings->out, NULL, error))
        return false;
    print_summary(origin, assay_clock_ms() - start);
    return true;
}

static bool to_kafka(const NexmarkSettings *settings, const Origin *origin, Error *error)
{
    Cluster cluster;
    Pace pace = {.rate = origin->model->rate};
    bool ok = assay_cluster_open(&cluster, settings->kafka, settings->kafka_config, KAFKA_TIMEOUT_MS, error);

    ok = ok &&
         assay_topics_claim(&cluster, settings->topic_prefix, origin,
                            settings->partitions ? (int)settings->partitions : DEFAULT_PARTITIONS, error) &&
         assay_topics_fill(&cluster, origin, assay_settings_packing(settings), &pace, NULL, error);
    assay_cluster_close(&cluster);
    int64_t events = assay_origin_events(origin);
    if (ok)
        print_summary(origin, (double)events / pace.achieved_rate * 1000);
    if (ok && !assay_pace_kept(&pace, events))
        assay_warn("could not keep up with --rate %s: the broker confirmed %s events/s",
                   assay_figure_count((double)pace.rate).text, assay_figure_count(pace.achieved_rate).text);
    return ok;
}

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    const NexmarkSettings *settings = values;
    Tables tables = {0};
    ModelSpec model;
    bool ok =
        (settings->out || settings->kafka ||
         assay_fail(error, "say where to write, with --out DIR or --kafka HOST:PORT")) &&
        (!settings->out || assay_settings_refuse_kafka(parser, "give --out or --kafka, not both", error)) &&
        assay_settings_workload(settings, settings->out ? FILE_RATE : LIVE_RATE, 0, &model, error) &&
        assay_tables_open(&tables, error) &&
        (settings->out ? to_files : to_kafka)(settings,
                                              &(Origin){.tables = tables.items, STREAM_COUNT, &model}, error);
    return ok ? EXIT_OK : EXIT_USAGE;
}

const Command assay_nexmark_generate_command = {
    .name = "nexmark generate",
    .summary = "Generate the people, auctions and bids of an online auction",
    .options = {options, assay_event_options},
    .settings_size = sizeof(NexmarkSettings),
    .run = run,
};
