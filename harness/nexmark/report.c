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

/* How many times as fast as the reference. NaN unless both answers are verified. */
static double ratio_of(const Results *results, const Result *result)
{
    for (size_t i = 0; i < results->count; i++) {
        const Result *other = results->results[i];
        if (other != result && strcmp(other->query, result->query) == 0 &&
            strcmp(other->system, REFERENCE_ENGINE->name) == 0 && other->status == STATUS_OK &&
            result->status == STATUS_OK)
            return figure(result, "events_per_second") / figure(other, "events_per_second");
    }
    return NAN;
}

static void print_heading(const Bench *bench, FILE *out)
{
    const NexmarkSettings *settings = bench->settings;
    assay_progress_clear();
    fprintf(out, "NEXMark on files: %s events, %" PRId64 " thread%s, median of %" PRId64 "\n\n",
            assay_figure_count((double)assay_census_total(&bench->input.census)).text, settings->threads,
            settings->threads == 1 ? "" : "s", settings->suite.runs);
}

static void print_throughput(const Results *results, FILE *out)
{
    static const char *const figures[] = {"rows out", "events/s",    "spread",
                                          "CPU s",    "peak memory", "vs Flink"};
    Table table = {0};
    assay_table_column(&table, "query", ALIGN_LEFT);
    assay_table_column(&table, "engine", ALIGN_LEFT);
    assay_table_column(&table, "verdict", ALIGN_LEFT);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assay_table_column(&table, figures[i], ALIGN_RIGHT);
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        double rate = figure(result, "events_per_second"), ratio = ratio_of(results, result);
        assay_table_cell(&table, "%s", result->query);
        assay_table_cell(&table, "%s", result->system);
        assay_table_cell(&table, "%s", assay_status_name(result->status));
        assay_table_cell(&table, "%s", assay_figure_count(figure(result, "rows_out")).text);
        assay_table_cell(&table, "%s", assay_figure_count(rate).text);
        assay_table_cell(
            &table, "%s",
            assay_figure_spread(isnan(rate) ? NAN : assay_samples_spread(&result->samples_ms)).text);
        assay_table_cell(&table, "%s", assay_figure_number(figure(result, "cpu_seconds")).text);
        assay_table_cell(&table, "%s", assay_figure_bytes(figure(result, "peak_memory_bytes")).text);
        assay_table_cell(&table, "%s", isnan(ratio) ? "" : assay_figure_ratio(ratio).text);
    }
    assay_table_print(&table, out);
    assay_table_free(&table);
}

/* Timed runs that depend on the clock cannot be held to a digest, so they stay out of the mean. */
static void print_mean(const Results *results, FILE *out)
{
    Samples ratios = {0};
    OWNED_BUFFER left_out = {0};
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        double ratio = ratio_of(results, result);
        if (isnan(ratio))
            continue;
        if (json_object_get_boolean(json_object_object_get(result->fields, "uses_clock")))
            assay_buffer_print(&left_out, "%s%s", left_out.length ? ", " : ", without ", result->query);
        else
            assay_samples_add(&ratios, ratio);
    }
    if (ratios.count > 1 && assay_results_exit_status(results) == EXIT_OK)
        fprintf(out, "\nAgainst Flink: %s as a geometric mean of %zu queries%s; the least is %s.\n",
                assay_figure_ratio(assay_samples_geometric_mean(&ratios)).text, ratios.count,
                left_out.length ? left_out.bytes : "",
                assay_figure_ratio(assay_samples_quantile(&ratios, 0)).text);
    assay_samples_free(&ratios);
}

void assay_bench_print(const Bench *bench, FILE *out)
{
    const Results *results = &bench->results;
    print_heading(bench, out);
    print_throughput(results, out);
    print_mean(results, out);
    for (size_t i = 0; i < results->count; i++) {
        const Result *result = results->results[i];
        if (result->status == STATUS_FAILED)
            fprintf(out, "\n%s on %s FAILED: %s\n", result->query, result->system, result->reason);
    }
}
