/* Gets the events ready: generated, or the user's own after a check of every line. */
#include "harness/nexmark/input.h"

#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/core/workdir.h"
#include "harness/nexmark/events/csv.h"
#include "harness/nexmark/kafka/broker.h"
#include "harness/nexmark/kafka/producer.h"

#include <math.h>
#include <string.h>

#define DEFAULT_EVENTS 1000000
#define EVENT_BYTES 300
#define SIDE_INPUT_KEYS 10000
/* Engines differ on an event that is exactly at the watermark, so none comes near it. */
#define WATERMARK_MARGIN_MS 1000

static bool refuse_options(const Run *run, const char *const *names, const char *reason, Error *error)
{
    for (; *names; names++)
        if (common_options_given(run->parser, *names))
            return assay_fail(error, "--%s describes generated events, so it cannot go with %s", *names,
                              reason);
    return true;
}

bool assay_input_plan(Input *input, const Run *run, Error *error)
{
    static const char *const for_generating[] = {"events", "duration", "mix", "seed", NULL};
    const NexmarkSettings *settings = input->settings;
    for (size_t i = 0; i < run->workload_count; i++)
        if (((Query *)run->workloads[i])->origin.tables[0]->is_auction)
            input->auction = (Origin){.tables = input->tables.items, STREAM_COUNT};
    if (settings->input || !input->auction.count) {
        const char *reason = settings->input ? "--input" : "queries that read only their own tables";
        if (settings->input && !assay_dir_exists(settings->input))
            input->auction.combined = strcmp(settings->input, "-") == 0 ? "/dev/stdin" : settings->input;
        if (input->auction.combined && !input->auction.count)
            return assay_fail(error, "--input must be a folder with a file for each table, such as %s.jsonl",
                              input->tables.items[STREAM_COUNT]->name);
        if (settings->rate && settings->source == SOURCE_FILES)
            return assay_fail(error, "--rate cannot go with %s, except for a replay with --source kafka",
                              reason);
        return refuse_options(run, for_generating, reason, error);
    }
    if (settings->bad_lines && input->tables.count == STREAM_COUNT)
        return assay_fail(error, "--bad-lines needs --input");
    input->auction.model = &input->model;
    for (size_t i = 0; i < run->workload_count; i++)
        if (((Query *)run->workloads[i])->origin.tables[0]->is_auction)
            ((Query *)run->workloads[i])->origin.model = &input->model;
    return assay_settings_workload(settings, FILE_RATE, DEFAULT_EVENTS, &input->model, error);
}

/* A reference that dropped late rows is no reference, so the watermark gives way unless --disorder fixed it.
 */
static void fit_watermark(const Input *input, const Run *run)
{
    int64_t disorder_ms = 0, delay_ms = input->settings->disorder_ms + WATERMARK_MARGIN_MS;
    for (size_t i = 0; i < input->auction.count; i++)
        disorder_ms = input->auction.tables[i]->disorder_ms > disorder_ms
                          ? input->auction.tables[i]->disorder_ms
                          : disorder_ms;
    if (disorder_ms >= delay_ms && common_options_given(run->parser, "disorder")) {
        assay_warn(
            "the input is up to %g s out of order, so rows will be late; drop --disorder to allow for that",
            (double)disorder_ms / 1000);
    } else if (disorder_ms >= delay_ms) {
        delay_ms = disorder_ms + WATERMARK_MARGIN_MS;
        assay_say("the input is up to %g s out of order, so the watermark stays %g s behind",
                  (double)disorder_ms / 1000, (double)delay_ms / 1000);
    }
    for (size_t i = 0; i < input->auction.count; i++)
        input->auction.tables[i]->delay_ms = delay_ms;
}

static void warn_of(const SourceTable *table)
{
    OWNED_BUFFER names = {0};
    for (size_t i = 0; i < table->count; i++)
        if (!table->columns[i].filled)
            assay_buffer_print(&names, "%s%s", names.length ? ", " : "", table->columns[i].name);
    if (names.length && table->rows)
        assay_warn("no %s has a value for %s", table->name, names.bytes);
    if (!table->is_auction && table->delay_ms >= 0 && table->disorder_ms > table->delay_ms)
        assay_warn("%s is up to %g s out of order and its watermark allows %g s, so rows may be late",
                   table->name, (double)table->disorder_ms / 1000, (double)table->delay_ms / 1000);
}

/* A combined file may be a pipe, and a bad line is to be kept once, so such input is read only once. */
static bool check(Input *input, Origin origin, BadLines *bad, uint64_t *digest, Error *error)
{
    OWNED char *dir = assay_format("%s/tables/%zu", input->dir, origin.tables[0]->number);
    bool converts = bad || origin.combined;
    origin.bad_lines = bad;
    for (size_t i = 0; i < origin.count; i++) {
        OWNED char *copies = assay_format("%s/%zu", dir, i);
        if (origin.tables[i]->is_csv && !assay_csv_convert(origin.tables[i], copies, error))
            return false;
        converts |= origin.tables[i]->is_csv || assay_file_is_stream(origin.tables[i]->path);
    }
    if (!converts && !assay_origin_play(&origin, "checking the input", NULL, NULL, digest, error))
        return false;
    for (size_t i = 0; i < origin.count; i++)
        converts |= origin.tables[i]->needs_rewriting;
    int64_t bad_before = bad ? bad->count : 0;
    const char *name = origin.tables[0]->is_auction ? input->settings->input : origin.tables[0]->path;
    if (converts && !assay_origin_save(&origin, dir, digest, error))
        return false;
    for (size_t i = 0; i < origin.count; i++) {
        assay_table_set_file(origin.tables[i], assay_keep(assay_path_resolve(origin.tables[i]->path)));
        input->bytes += (double)origin.tables[i]->bytes;
        warn_of(origin.tables[i]);
    }
    return !bad || bad->count == bad_before || assay_origin_events(&origin) > 0 ||
           (assay_bad_lines_commit(bad, error) && assay_fail(error, "every line of %s is bad", name));
}

/* As the official suite has it: each key with itself as text. */
static bool write_side_input(const Input *input, SourceTable *table, Error *error)
{
    OWNED_BUFFER lines = {0};
    for (int key = 0; key < SIDE_INPUT_KEYS; key++)
        assay_buffer_print(&lines, "{\"%s\":%d,\"%s\":\"%d\"}\n", table->columns[0].name, key,
                           table->columns[1].name, key);
    assay_table_set_file(table, KEEP_FORMAT("%s/%s.jsonl", input->dir, table->name));
    return assay_file_write(table->path, lines.bytes, error);
}

static bool check_all(Input *input, const Run *run, Error *error)
{
    OWNED_BAD_LINES kept = {0};
    BadLines *bad = input->settings->bad_lines ? &kept : NULL;
    bool ok = (!bad || assay_bad_lines_open(bad, input->settings->bad_lines, error)) &&
              (!input->auction.count || input->auction.model ||
               check(input, input->auction, bad, &input->digest, error));
    input->auction.combined = NULL;
    for (size_t i = STREAM_COUNT; ok && i < input->tables.count; i++) {
        SourceTable *table = input->tables.items[i];
        ok = (table->path || write_side_input(input, table, error)) &&
             check(input, (Origin){.tables = &table, 1}, bad, &table->digest, error);
    }
    if (!ok || (bad && !assay_bad_lines_commit(bad, error)))
        return false;
    input->bad_lines = kept.count;
    fit_watermark(input, run);
    if (!input->auction.model)
        return true;
    SourceTable *auction = input->auction.tables[AUCTION];
    for (Column *column = auction->columns; column < auction->columns + auction->count; column++)
        if (column->kind == COLUMN_TIME && column != auction->time)
            column->largest = (double)assay_model_longest_auction_ms(&input->model);
    input->bytes += EVENT_BYTES * (double)input->model.events;
    return true;
}

static bool fill_topics(Input *input, Error *error)
{
    const NexmarkSettings *settings = input->settings;
    int64_t even_share = (DEFAULT_PARTITIONS + settings->threads - 1) / settings->threads * settings->threads;
    input->partitions = (int)(settings->partitions ? settings->partitions : even_share);
    size_t first = STREAM_COUNT - input->auction.count;
    Origin all = {.tables = input->tables.items + first, input->tables.count - first};
    Pace pace = {0};
    bool ok = assay_topics_borrow(&input->topics, input->cluster, settings->topic_prefix, &all,
                                  input->partitions, false, error) &&
              (!input->auction.count ||
               assay_topics_fill(input->cluster, &input->auction, assay_settings_packing(input->settings),
                                 &pace, &input->digest, error));
    for (size_t i = STREAM_COUNT; ok && i < input->tables.count; i++) {
        input->send_rate = fmax(input->send_rate, pace.achieved_rate);
        ok = input->tables.items[i]->is_lookup ||
             assay_topics_fill(input->cluster, &(Origin){.tables = &input->tables.items[i], 1},
                               assay_settings_packing(input->settings), &pace, NULL, error);
    }
    input->send_rate = fmax(input->send_rate, pace.achieved_rate);
    return ok;
}

static bool reach_kafka(Input *input, Error *error)
{
    const NexmarkSettings *settings = input->settings;
    OWNED char *dir = assay_format("%s/kafka", input->dir);
    OWNED char *address = settings->kafka ? assay_copy(settings->kafka) : NULL;
    if (!address &&
        !(assay_dir_check_space(input->dir, 2 * input->bytes, "the topics and the answers", error) &&
          (input->broker = assay_broker_start(dir, false, &address, error))))
        return false;
    input->cluster = KEEP_NEW(1, Cluster);
    if (!assay_cluster_open(input->cluster, address, settings->kafka_config, KAFKA_TIMEOUT_MS, error))
        return false;

    if (!input->broker)
        input->cluster->ledger_dir =
            settings->suite.work_dir ? settings->suite.work_dir : assay_temporary_dir();
    return true;
}

bool assay_input_place(Input *input, const Run *run, Error *error)
{
    if (!check_all(input, run, error))
        return false;
    if (input->settings->source == SOURCE_KAFKA)
        return reach_kafka(input, error) && fill_topics(input, error);
    /* The largest answers are about the size of the input. */
    bool generates = input->auction.model != NULL;
    return assay_dir_check_space(input->dir, (1 + generates) * input->bytes,
                                 generates ? "the events and the answers" : "the answers", error) &&
           (!generates || assay_origin_save(&input->auction, input->dir, &input->digest, error));
}

void assay_input_close(Input *input)
{
    assay_topics_close(&input->topics);
    if (input->cluster)
        assay_cluster_close(input->cluster);
    assay_process_stop(input->broker);
}
