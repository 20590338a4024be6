/* What was proved, the headline ratios, and every result that is not ok. */
#include "harness/report/sections/sections.h"

#include <math.h>

static const char *const statuses[] = {"ok", "FAILED", "unverified", "skipped"};
enum {
    OK,
    FAILED,
    UNVERIFIED,
    SKIPPED
};

static void count_statuses(const Run *run, double counts[])
{
    FOR_EACH_ENTRY (run)
        for (size_t i = 0; i < COUNT_OF(statuses); i++)
            counts[i] += assay_json_is(entry, "status", statuses[i]);
}

static void add_count_tile(Table *tiles, const Runs *runs)
{
    double counts[COUNT_OF(statuses)] = {0}, total = 0;
    FOR_EACH_RUN (runs) {
        count_statuses(run, counts);
        total += (double)json_object_array_length(run->entries);
    }
    double ran = total - counts[SKIPPED];
    OWNED char *figure = assay_format("%.0f of %.0f", counts[FAILED] ? counts[FAILED] : counts[OK], ran);
    ADD_CELLS(tiles,
              counts[FAILED]             ? "FAILED"
              : ran && counts[OK] == ran ? "ok"
                                         : "unverified",
              figure, counts[FAILED] ? "answers FAILED, and have no speed" : "answers match their reference");
}

/* Queries that depend on the clock cannot be held to a digest, so they stay out. */
static Samples speedups(const Run *run, const char *system, const char *base, const char *key)
{
    Samples ratios = {0};
    double largest = assay_run_largest_size(run);
    FOR_EACH_ENTRY (run) {
        double ratio = assay_run_speedup(run, entry, base, key);
        if (assay_json_is(entry, "system", system) && !assay_json_flag(entry, "uses_clock") && ratio > 0 &&
            isfinite(ratio) && !(assay_json_number(entry, "size") < largest))
            assay_samples_add(&ratios, ratio);
    }
    return ratios;
}

static void add_spatial_mean(Table *tiles, const Run *run, const Samples *warm)
{
    Samples cold = speedups(run, "cpu", "stock", "cold_ms");
    bool has_cold = cold.count == warm->count;
    assay_table_cell(tiles, "%s%s%s", assay_figure_ratio(assay_samples_geometric_mean(warm)).text,
                     has_cold ? " / " : "",
                     has_cold ? assay_figure_ratio(assay_samples_geometric_mean(&cold)).text : "");
    assay_table_cell(tiles, "pg_ecef against stock, %s: geometric mean of %zu queries at %s rows. %s.",
                     has_cold ? "warm / cold" : "warm only", warm->count,
                     assay_figure_count(assay_run_largest_size(run)).text, run->title);
    assay_samples_free(&cold);
}

/* A mean that left out a wrong answer would flatter, so such a run gets none. */
static void add_ratio_tile(Table *tiles, const Run *run)
{
    double counts[COUNT_OF(statuses)] = {0};
    count_statuses(run, counts);
    bool spatial = assay_run_is(run, "spatial");
    Samples warm = speedups(run, spatial ? "cpu" : "isotope", spatial ? "stock" : "flink", "median_ms");
    if (warm.count > 1 && !counts[FAILED] && !run->superseded) {
        assay_table_cell(tiles, "%s", "");
        if (spatial) {
            add_spatial_mean(tiles, run, &warm);
        } else {
            assay_table_cell(tiles, "%s", assay_figure_ratio(assay_samples_geometric_mean(&warm)).text);
            assay_table_cell(tiles, "Isotope against Flink: geometric mean of %zu queries, the least %s. %s.",
                             warm.count, assay_figure_ratio(assay_samples_quantile(&warm, 0)).text,
                             run->title);
        }
    }
    assay_samples_free(&warm);
}

static void add_run_row(Table *table, const Run *run)
{
    double counts[COUNT_OF(statuses)] = {0};
    count_statuses(run, counts);
    assay_table_cell(table, "%d", run->number);
    ADD_CELLS(table, run->title,
              counts[FAILED]                      ? "FAILED"
              : counts[UNVERIFIED] || !counts[OK] ? "unverified"
                                                  : "ok");
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        ADD_CELLS(table, counts[i] ? assay_figure_count(counts[i]).text : "");
}

static void add_problem(Table *table, const Run *run, json_object *entry, const char *verdict,
                        const char *why)
{
    assay_table_cell(table, "%d", run->number);
    ADD_CELLS(table, QUERY_OF(entry), assay_run_system(entry).text,
              assay_figure_count(assay_json_number(entry, "size")).text, verdict, why ? why : "");
}

static void add_problems(Table *table, const Run *run)
{
    static const char *const measures[] = {"median", "p99"};
    FOR_EACH_ENTRY (run) {
        if (!assay_json_is(entry, "status", "ok") && !assay_json_flag(entry, "absent"))
            add_problem(table, run, entry, STATUS_OF(entry), assay_json_text(entry, "reason"));
        for (size_t i = 0; i < COUNT_OF(measures); i++) {
            json_object *gate = assay_json_object(assay_json_object(entry, "gate"), measures[i]);
            if (!assay_json_flag(gate, "fails") || assay_json_is(gate, "verdict", "FAILED"))
                continue;
            double now = i ? assay_json_number(assay_json_object(entry, "latency_ms"), "p99")
                           : assay_json_number(entry, "median_ms");
            OWNED char *why =
                assay_format("%s %s ms, baseline %s ms", measures[i], assay_figure_number(now).text,
                             assay_figure_number(assay_json_number(gate, "baseline_ms")).text);
            add_problem(table, run, entry, assay_json_text(gate, "verdict"),
                        assay_json_flag(entry, "absent") ? assay_json_text(entry, "reason") : why);
        }
    }
}

void assay_section_verdicts(Document *document)
{
    Table tiles = NEW_TABLE("", "", "");
    Table summary = NEW_TABLE(">run", "workload", "verdict", ">ok", ">FAILED", ">unverified", ">skipped");
    Table problems = NEW_TABLE(">run", "query", "system", ">rows", "verdict", "why");
    add_count_tile(&tiles, document->runs);
    FOR_EACH_RUN (document->runs) {
        add_ratio_tile(&tiles, run);
        add_run_row(&summary, run);
        add_problems(&problems, run);
    }
    assay_document_table(document, BLOCK_TILES, &tiles);
    assay_document_table(document, BLOCK_TABLE, &summary);
    assay_document_table(document, BLOCK_TABLE, &problems);
}
