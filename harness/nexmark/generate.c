/* `assay nexmark generate`: writes the three event streams. */
#include "harness/core/claims.h"
#include "harness/core/clock.h"
#include "harness/core/progress.h"
#include "harness/nexmark/kafka/producer.h"
#include "harness/nexmark/nexmark.h"
#include "harness/nexmark/settings.h"

static const Option options[] = {
    {OPTION("out", TEXT, NexmarkSettings, out), "DIR",
     "Write person.jsonl, auction.jsonl and bid.jsonl here"},
    {OPTION("config", TEXT, NexmarkSettings, suite.config), "FILE.yaml",
     "Read options from a file; flags win"},
    {0},
};

static void print_summary(const Census *census, char *const places[STREAM_COUNT], double elapsed_ms)
{
    Table table = {0};
    assay_table_column(&table, "stream", ALIGN_LEFT);
    assay_table_column(&table, "events", ALIGN_RIGHT);
    assay_table_column(&table, "size", ALIGN_RIGHT);
    assay_table_column(&table, "written to", ALIGN_LEFT);
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        assay_table_cell(&table, "%s", assay_stream_names[stream]);
        assay_table_cell(&table, "%s", assay_figure_count((double)census->rows[stream]).text);
        assay_table_cell(&table, "%s", assay_figure_bytes((double)census->bytes[stream]).text);
        assay_table_cell(&table, "%s", places[stream]);
    }
    assay_table_print(&table, stdout);
    assay_table_free(&table);
    double total = (double)assay_census_total(census);
    printf("%s events in %s s: %s events/s\n", assay_figure_count(total).text,
           assay_figure_number(elapsed_ms / 1000).text, assay_figure_count(total / elapsed_ms * 1000).text);
}

static bool to_files(const NexmarkSettings *settings, const OptionParser *parser, Error *error)
{
    if (!assay_settings_refuse_kafka(parser, "give --out or --kafka, not both", error))
        return false;
    OWNED_STRINGS paths = {0};
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        OWNED char *path = assay_stream_path(settings->out, stream);
        if (!assay_claim_output(path, "--out", UNFINISHED_DISCARD, error))
            return false;
        assay_strings_add(&paths, "%s", path);
    }
    Origin origin = {0};
    Census census;
    double start = assay_clock_ms();
    if (!assay_settings_workload(settings, FILE_RATE, 0, &origin.workload, error) ||
        !assay_origin_save(&origin, settings->out, &census, error))
        return false;
    print_summary(&census, paths.items, assay_clock_ms() - start);
    return true;
}

static bool send_events(const Topics *topics, const Origin *origin, Error *error)
{
    Pace pace = {.rate = origin->workload.rate};
    Census census;
    if (!assay_topics_fill(topics, origin, &pace, &census, error))
        return false;
    int64_t events = assay_census_total(&census);
    print_summary(&census, topics->names, (double)events / pace.achieved_rate * 1000);
    if (!assay_pace_kept(&pace, events))
        assay_warn("could not keep up with --rate %s: the broker confirmed %s events/s",
                   assay_figure_count((double)pace.rate).text, assay_figure_count(pace.achieved_rate).text);
    return true;
}

static bool to_kafka(const NexmarkSettings *settings, Error *error)
{
    Origin origin = {0};
    Cluster cluster = {0};
    Topics topics = {0};
    int partitions = settings->partitions ? (int)settings->partitions : DEFAULT_PARTITIONS;
    bool ok =
        assay_settings_workload(settings, LIVE_RATE, 0, &origin.workload, error) &&
        assay_cluster_open(&cluster, settings->kafka, settings->kafka_config, KAFKA_TIMEOUT_MS, error) &&
        assay_topics_claim(&topics, &cluster, settings->topic_prefix, partitions, error) &&
        send_events(&topics, &origin, error);
    assay_topics_close(&topics);
    assay_cluster_close(&cluster);
    return ok;
}

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    const NexmarkSettings *settings = values;
    if (!settings->out && !settings->kafka) {
        assay_error_set(error, "say where to write, with --out DIR or --kafka HOST:PORT");
        return EXIT_USAGE;
    }
    bool ok = settings->out ? to_files(settings, parser, error) : to_kafka(settings, error);
    return ok ? EXIT_OK : EXIT_USAGE;
}

const Command assay_nexmark_generate_command = {
    .name = "nexmark generate",
    .summary = "Generate the people, auctions and bids of an online auction",
    .options = {options, assay_event_options},
    .settings_size = sizeof(NexmarkSettings),
    .run = run,
};
