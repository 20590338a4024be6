/* What was proved, the headline ratios, and every result that is not ok. */
#include "harness/report/sections/sections.h"

#include <math.h>
#include <string.h>

static const char *const statuses[] = {"ok", "FAILED", "unverified", "skipped"};
enum {
    OK,
    FAILED,
    UNVERIFIED,
    SKIPPED
};

static void count_statuses(const StoredRun *run, double counts[])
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

/* One system against the reference, over the queries of the largest size. */
typedef struct {
    json_object *entry; /* one of its */
    Mean warm, cold;
    size_t queries;
    bool failed;
} Headline;

static void add_ratio_tile(Table *tiles, const StoredRun *run, const Headline *headline)
{
    size_t count = headline->warm.values.count;
    bool has_cold = headline->cold.values.count == count;
    Ratio warm = assay_mean_of(&headline->warm), cold = assay_mean_of(&headline->cold);
    OWNED char *figure = assay_format("%s%s%s", assay_figure_ratio(warm.value).text, has_cold ? " / " : "",
                                      has_cold ? assay_figure_ratio(cold.value).text : "");
    const char *system = assay_json_is(headline->entry, "path", "opencl-cpu") ? "opencl-cpu"
                         : assay_json_is(headline->entry, "path", "cpu")
                             ? "pg_ecef"
                             : assay_json_text(headline->entry, "system");
    OWNED_BUFFER text = {0};
    assay_buffer_print(&text, "%s against %s%s: ", assay_system_title(system),
                       assay_system_title(run->reference),
                       has_cold                       ? ", warm / cold"
                       : assay_run_is(run, "spatial") ? ", warm only"
                                                      : "");
    if (count < headline->queries)
        assay_buffer_print(&text, "geometric mean of %zu of %zu queries", count, headline->queries);
    else
        assay_buffer_print(&text, count == 1 ? "%zu query" : "geometric mean of %zu queries", count);
    if (!isnan(run->largest_size))
        assay_buffer_print(&text, " at %s rows", assay_figure_count(run->largest_size).text);
    if (!isnan(warm.range.low))
        assay_buffer_print(&text, ", range %s%s%s", assay_ratio_range(warm).text, has_cold ? " / " : "",
                           has_cold ? assay_ratio_range(cold).text : "");
    assay_buffer_print(&text, ". %s.", run->title);
    ADD_CELLS(tiles, "", figure, text.bytes);
}

/* Queries that depend on the clock cannot be held to a digest, so they stay out. A mean that left out the
 * system's own wrong answer would flatter, so it then gets none. */
static void add_ratio_tiles(Table *tiles, const StoredRun *run)
{
    OWNED_INDEX systems = {0};
    OWNED Headline *headlines = assay_alloc(json_object_array_length(run->entries), sizeof *headlines);
    FOR_EACH_ENTRY (run) {
        Headline *headline = &headlines[assay_index_add(&systems, assay_json_text(entry, "system"))];
        headline->failed |= assay_json_is(entry, "status", "FAILED");
        if (assay_json_flag(entry, "uses_clock") || assay_json_number(entry, "size") < run->largest_size)
            continue;
        size_t before = headline->warm.values.count;
        headline->queries++;
        assay_mean_add(&headline->warm, run, entry, run->reference, METRIC_MEDIAN_MS);
        assay_mean_add(&headline->cold, run, entry, run->reference, METRIC_COLD_MS);
        headline->entry = headline->warm.values.count > before ? entry : headline->entry;
    }
    for (Headline *headline = headlines; headline < headlines + systems.count; headline++) {
        if (headline->entry && !headline->failed && !run->superseded)
            add_ratio_tile(tiles, run, headline);
        assay_mean_free(&headline->warm);
        assay_mean_free(&headline->cold);
    }
}

static void add_run_row(Table *table, const StoredRun *run)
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

static void add_problem(Table *table, const StoredRun *run, json_object *entry, const char *verdict,
                        const char *why)
{
    assay_table_cell(table, "%d", run->number);
    ADD_CELLS(table, QUERY_OF(entry), assay_run_system(entry).text,
              assay_figure_count(assay_json_number(entry, "size")).text, verdict, why ? why : "");
}

static void add_problems(Table *table, const StoredRun *run)
{

    FOR_EACH_ENTRY (run) {
        if (!assay_json_is(entry, "status", "ok") && !assay_json_flag(entry, "absent"))
            add_problem(table, run, entry, STATUS_OF(entry), assay_json_text(entry, "reason"));
        json_object *findings = assay_json_object(entry, "gate");

        if (!findings)
            continue;
        json_object_object_foreach (findings, measure, gate) {
            if (!assay_json_flag(gate, "fails") || assay_json_is(gate, "verdict", "FAILED"))
                continue;
            bool is_median = strcmp(measure, "median") == 0;
            double now = is_median || strcmp(measure, "p99") == 0
                             ? assay_metric_get(entry, is_median ? METRIC_MEDIAN_MS : METRIC_P99)
                             : assay_json_number(gate, "actual_ms");
            OWNED char *why = assay_format("%s %s ms, baseline %s ms", measure, assay_figure_number(now).text,
                                           assay_figure_number(assay_json_number(gate, "baseline_ms")).text);
            add_problem(table, run, entry, assay_json_text(gate, "verdict"),
                        assay_json_flag(entry, "absent") ? assay_json_text(entry, "reason") : why);
        }
    }
}

/* A reason may have several lines, which a terminal's table cannot hold. Warnings have told of the
 * unverified. */
static void tell_problems(Document *document, const StoredRun *run)
{
    OWNED_BUFFER skipped = {0};
    FOR_EACH_ENTRY (run) {
        double size = assay_json_number(entry, "size");
        OWNED char *at_size = size < run->largest_size
                                  ? assay_format(" at %s rows", assay_figure_count(size).text)
                                  : assay_copy("");
        OWNED char *text =
            assay_format("%s on %s%s %s: %s", QUERY_OF(entry), assay_json_text(entry, "system"), at_size,
                         STATUS_OF(entry), assay_text_in(entry, "reason"));
        if (assay_json_is(entry, "status", "FAILED"))
            assay_document_text(document, BLOCK_TEXT, "%s", text);
        else if (assay_json_is(entry, "status", "skipped"))
            assay_buffer_print(&skipped, "%s%s", skipped.length ? "\n" : "", text);
    }
    if (skipped.length)
        assay_document_text(document, BLOCK_TEXT, "%s", skipped.bytes);
}

void assay_section_verdicts(Document *document)
{
    Table tiles = NEW_TABLE("", "", "");
    Table summary = NEW_TABLE(">run", "workload", "verdict", ">ok", ">FAILED", ">unverified", ">skipped");
    Table problems = NEW_TABLE(">run", "query", "system", ">rows", "verdict", "why");
    if (!document->is_brief)
        add_count_tile(&tiles, document->runs);
    FOR_EACH_RUN (document->runs) {
        add_ratio_tiles(&tiles, run);
        if (document->is_brief) {
            tell_problems(document, run);
        } else {
            add_run_row(&summary, run);
            add_problems(&problems, run);
        }
    }
    assay_document_table(document, BLOCK_TILES, &tiles);
    assay_document_table(document, BLOCK_TABLE, &summary);
    assay_document_table(document, BLOCK_TABLE, &problems);
}
