/* Prints a run's results for people. */
#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/nexmark/bench.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double figure(const Result *result, const char *name)
{
    return assay_json_number(result->fields, name);
}

static bool is_set(json_object *object, const char *name)
{
    return json_object_get_boolean(json_object_object_get(object, name));
}

/* How many times as fast as the reference. NaN unless both answers are verified, and went to the same sink.
 */
static double ratio_of(const Results *results, const Result *result)
{
    for (size_t i = 0; i < results->count; i++) {
        const Result *other = results->results[i];
        if (other != result && strcmp(other->query, result->query) == 0 &&
            strcmp(other->system, REFERENCE_ENGINE->name) == 0 && other->status == STATUS_OK &&
            result->status == STATUS_OK &&
            assay_json_is(other->fields, "sink", assay_json_text(result->fields, "sink")))
            return figure(result, "events_per_second") / figure(other, "events_per_second");
    }
    return NAN;
}

static bool any_has_sink(const Results *results, const char *sink)
{
    for (size_t i = 0; i < results->count; i++)
        if (results->results[i]->status != STATUS_SKIPPED &&
            assay_json_is(results->results[i]->fields, "sink", sink))
            return true;
    return false;
}

static void print_heading(const Bench *bench, FILE *out)
{
    const NexmarkSettings *settings = bench->settings;
    assay_progress_clear();
    fprintf(out, "NEXMark on %s%s: %s events, %" PRId64 " thread%s, median of %" PRId64 "\n\n",
            bench->input.cluster ? "Kafka" : "files",
            any_has_sink(&bench->results, "file") && !any_has_sink(&bench->results, "digest") ? ", to a file"
                                                                                              : "",
            assay_figure_count((double)assay_census_total(&bench->input.census)).text, settings->threads,
            settings->threads == 1 ? "" : "s", settings->suite.runs);
}

/* The query, the engine, a `third` column unless that is NULL, and `figures`, which end with NULL. */
static Table new_table(const char *third, const char *const *figures)
{
    Table table = {0};
    assay_table_column(&table, "query", ALIGN_LEFT);
    assay_table_column(&table, "engine", ALIGN_LEFT);
    if (third)
        assay_table_column(&table, third, ALIGN_LEFT);
    for (; *figures; figures++)
        assay_table_column(&table, *figures, ALIGN_RIGHT);
    return table;
}

static void begin_row(Table *table, const Result *result)
{
    assay_table_cell(table, "%s", result->query);
    assay_table_cell(table, "%s", result->system);
}

static void put(Table *table, Figure figure)
{
    assay_table_cell(table, "%s", figure.text);
}

/* Prints a table, if it has rows, and frees it. */
static void flush_table(Table *table, const char *title, FILE *out)
{
    if (table->cells.count > table->columns) {
        fputs(title, out);
        assay_table_print(table, out);
    }
    assay_table_free(table);
}

static void put_share(Table *table, double share)
{
    if (isnan(share))
        assay_table_cell(table, "-");
    else
        assay_table_cell(table, "%.*f%%", share < 0.0995, 100 * share);
}

/* The rate at which the same input can merely be read, from files or from the broker. */
static double limit_of(const Result *result)
{
    return fmin(figure(result, "read_events_per_second"), figure(result, "broker_events_per_second"));
}

static const char *note_on(const Result *result)
{
    if (result->status == STATUS_SKIPPED)
        return result->reason;
    if (result->status != STATUS_FAILED && is_set(result->fields, "broker_limited"))
        return "limited by the broker";
    return is_set(result->fields, "batch") ? "a batch engine" : "";
}

static void print_throughput(const Results *results, FILE *out)
{
    Table table =
        new_table("verdict", (const char *[]){"rows out", "events/s", "spread", "CPU s", "peak memory",
                                              "state", "of limit", "vs Flink", NULL});
    assay_table_column(&table, "sink", ALIGN_LEFT);
    assay_table_column(&table, "note", ALIGN_LEFT);
    bool mixed = any_has_sink(results, "file") && any_has_sink(results, "digest");
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        double rate = figure(result, "events_per_second"), ratio = ratio_of(results, result);
        begin_row(&table, result);
        assay_table_cell(&table, "%s", assay_status_name(result->status));
        put(&table, assay_figure_count(figure(result, "rows_out")));
        put(&table, assay_figure_count(rate));
        put(&table, assay_figure_spread(isnan(rate) ? NAN : assay_samples_spread(&result->samples_ms)));
        put(&table, assay_figure_number(figure(result, "cpu_seconds")));
        put(&table, assay_figure_bytes(figure(result, "peak_memory_bytes")));
        put(&table, assay_figure_bytes(figure(result, "state_bytes")));
        put_share(&table, rate / limit_of(result));
        put(&table, isnan(ratio) ? (Figure){""} : assay_figure_ratio(ratio));
        assay_table_cell(&table, "%s", mixed ? assay_json_text(result->fields, "sink") : "");
        assay_table_cell(&table, "%s", note_on(result));
    }
    flush_table(&table, "", out);
}

static void put_live_note(Table *table, json_object *live)
{
    OWNED_BUFFER note = {0};
    assay_buffer_print(&note, "%s", assay_json_text(live, "note") ? assay_json_text(live, "note") : "");
    const char *separator = note.length ? "; shortened to " : "shortened to ";
    json_object_object_foreach (json_object_object_get(live, "shortened"), name, value) {
        assay_buffer_print(&note, "%s%s=%s", separator, name, json_object_get_string(value));
        separator = " ";
    }
    assay_table_cell(table, "%s", note.bytes);
}

static void print_latency(const Results *results, FILE *out)
{
    Table table =
        new_table("verdict", (const char *[]){"events/s", "triggers", "p50 ms", "p95 ms", "p99 ms", NULL});
    assay_table_column(&table, "note", ALIGN_LEFT);
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        json_object *live = json_object_object_get(result->fields, "live");
        json_object *latency = json_object_object_get(result->fields, "latency_ms");
        if (!live)
            continue;
        begin_row(&table, result);
        assay_table_cell(&table, "%s",
                         assay_status_name(is_set(live, "verified") ? STATUS_OK : STATUS_UNVERIFIED));
        put(&table, assay_figure_count(assay_json_number(live, "rate")));
        put(&table, assay_figure_count(assay_json_number(live, "triggers")));
        put(&table, assay_figure_number(assay_json_number(latency, "p50")));
        put(&table, assay_figure_number(assay_json_number(latency, "p95")));
        put(&table, assay_figure_number(assay_json_number(latency, "p99")));
        put_live_note(&table, live);
    }
    flush_table(&table,
                "\nLive latency, from when a result's trigger was due to when the result was read\n\n", out);
}

static void print_checkpoints(const Bench *bench, FILE *out)
{
    OWNED char *scaled = assay_format("at one in %g s", (double)bench->settings->checkpoint_ms / 1000);
    Table table = new_table(
        NULL, (const char *[]){"every ms", "count", "size", "duration ms", "overhead", scaled, NULL});
    for (size_t i = 0; i < bench->results.count; i++) {
        const Result *result = bench->results.results[i];
        json_object *checkpoints = json_object_object_get(result->fields, "checkpoints");
        if (!checkpoints)
            continue;
        begin_row(&table, result);
        put(&table, assay_figure_count(assay_json_number(checkpoints, "interval_ms")));
        put(&table, assay_figure_count(assay_json_number(checkpoints, "count")));
        put(&table, assay_figure_bytes(assay_json_number(checkpoints, "bytes")));
        put(&table, assay_figure_number(assay_json_number(checkpoints, "duration_ms")));
        assay_table_cell(&table, "%.1f%%", 100 * figure(result, "checkpoint_overhead"));
        assay_table_cell(&table, "%.2f%%", 100 * assay_json_number(checkpoints, "scaled_overhead"));
    }
    flush_table(&table, "\nCheckpoints in one drain, and the throughput lost to them\n\n", out);
}

/* Timed runs that depend on the clock cannot be held to a digest, so they stay out of the mean. */
static void print_mean(const Results *results, const char *engine, FILE *out)
{
    Samples ratios = {0};
    OWNED_BUFFER left_out = {0};
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        double ratio = ratio_of(results, result);
        if (isnan(ratio) || strcmp(result->system, engine) != 0)
            continue;
        if (is_set(result->fields, "uses_clock"))
            assay_buffer_print(&left_out, "%s%s", left_out.length ? ", " : ", without ", result->query);
        else
            assay_samples_add(&ratios, ratio);
    }
    if (ratios.count > 1 && assay_results_exit_status(results) == EXIT_OK)
        fprintf(out, "\n%s against Flink: %s as a geometric mean of %zu queries%s; the least is %s.\n",
                engine, assay_figure_ratio(assay_samples_geometric_mean(&ratios)).text, ratios.count,
                left_out.length ? left_out.bytes : "",
                assay_figure_ratio(assay_samples_quantile(&ratios, 0)).text);
    assay_samples_free(&ratios);
}

static void explain_memory(const Results *results, FILE *out)
{
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        if (strcmp(result->system, assay_flink_engine.name) == 0 &&
            !isnan(figure(result, "events_per_second")) && isnan(figure(result, "peak_memory_bytes"))) {
            fputs("\nFlink's memory is left out where earlier queries shared its JVM; --flink-heap gives "
                  "each its "
                  "own.\n",
                  out);
            return;
        }
    }
}

static void print_profiles(const Bench *bench, FILE *out)
{
    Table table = new_table(NULL, (const char *[]){NULL});
    for (Work work = 0; work < WORK_COUNT; work++)
        assay_table_column(&table, assay_work_names[work], ALIGN_RIGHT);
    assay_table_column(&table, "flame graph", ALIGN_LEFT);
    for (size_t i = 0; i < bench->results.count; i++) {
        const Result *result = bench->results.results[i];
        json_object *shares = json_object_object_get(result->fields, "profile");
        if (!shares)
            continue;
        begin_row(&table, result);
        for (Work work = 0; work < WORK_COUNT; work++)
            put_share(&table, assay_json_number(shares, assay_work_names[work]));
        assay_table_cell(&table, "%s/%s/%s.svg", bench->settings->profile_dir, result->system, result->query);
    }
    flush_table(&table, "\nShares of CPU time\n\n", out);
}

void assay_bench_print(const Bench *bench, FILE *out)
{
    const Results *results = &bench->results;
    print_heading(bench, out);
    print_throughput(results, out);
    for (size_t i = 0; i < bench->engine_count; i++)
        print_mean(results, bench->engines[i]->type->name, out);
    explain_memory(results, out);
    print_profiles(bench, out);
    print_latency(results, out);
    print_checkpoints(bench, out);
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        if (result->status == STATUS_FAILED)
            fprintf(out, "\n%s on %s FAILED: %s\n", result->query, result->system, result->reason);
    }
}
