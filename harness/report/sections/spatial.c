/* The spatial suite's sections. A warm figure stands with its cold one, where that was measured. */
#include "harness/report/sections/sections.h"

#include <math.h>
#include <string.h>

static void add_lane(Chart *chart, const StoredRun *run, json_object *entry, const char *base)
{
    if (assay_json_is(entry, "status", "skipped") || assay_json_number(entry, "size") < run->largest_size)
        return;
    double warm = assay_metric_get(entry, METRIC_MEDIAN_MS), cold = assay_metric_get(entry, METRIC_COLD_MS);
    double ratio = assay_ratio_of(run, entry, base, METRIC_MEDIAN_MS).value;
    Lane *lane = assay_rows_lane(chart, run, entry);
    assay_samples_add(&lane->values, warm);
    if (isnan(warm)) {
        lane->label = assay_copy(STATUS_OF(entry));
    } else if (isnan(cold) || cold == warm) {
        lane->label = assay_format("%s ms", assay_figure_number(warm).text);
    } else {
        assay_samples_add(&lane->values, cold);
        lane->label =
            assay_format("%s / %s ms", assay_figure_number(warm).text, assay_figure_number(cold).text);
    }
    double cold_ratio = assay_ratio_of(run, entry, base, METRIC_COLD_MS).value;
    if (!isnan(ratio))
        lane->note = assay_format("%s%s%s", assay_figure_ratio(ratio).text, isnan(cold_ratio) ? "" : " / ",
                                  isnan(cold_ratio) ? "" : assay_figure_ratio(cold_ratio).text);
}

static ResultTable begin_rows(const MetricId *metrics, const char *base)
{
    ResultTable rows = assay_rows_begin(metrics);
    assay_rows_ratio_columns(&rows, "warm ", base);
    assay_rows_ratio_columns(&rows, "cold ", base);
    return rows;
}

static void add_row(ResultTable *rows, Chart *chart, const StoredRun *run, json_object *entry,
                    const char *base)
{
    add_lane(chart, run, entry, base);
    assay_rows_add(rows, entry, NULL);
    assay_rows_add_ratio(rows, assay_ratio_of(run, entry, base, METRIC_MEDIAN_MS));
    assay_rows_add_ratio(rows, assay_ratio_of(run, entry, base, METRIC_COLD_MS));
}

static Chart new_chart(const StoredRun *run)
{
    OWNED char *title =
        assay_format("Time of a query at %s rows", assay_figure_count(run->largest_size).text);
    return assay_chart_new(CHART_DOTS, title, "", assay_tick_millis);
}

/* The caption speaks only of what the lanes show. */
static void explain(Chart *chart, const char *base)
{
    bool cold = false, ratios = false, cold_ratios = false;
    for (const Lane *lane = chart->lanes; lane < chart->lanes + chart->count; lane++) {
        cold |= lane->values.count > 1;
        ratios |= lane->note != NULL;
        cold_ratios |= lane->note && strchr(lane->note, '/');
    }
    assay_chart_explain(chart, cold ? "Dots are warm, rings cold." : "Warm times.");
    OWNED char *more =
        assay_format("At the right, the speed-up over %s%s.", base, cold_ratios ? ", warm / cold" : "");
    if (ratios)
        assay_chart_explain(chart, more);
}

void assay_section_spatial(Document *document, const StoredRun *run)
{
    Chart chart = new_chart(run);
    chart.headline = run->title;
    ResultTable rows =
        begin_rows(METRICS(METRIC_MEDIAN_MS, METRIC_COLD_MS, METRIC_CPU_SECONDS), run->reference);
    ADD_COLUMNS(&rows.table, ">spread", ">rows processed", "path", "note");
    FOR_EACH_ENTRY (run) {
        if (assay_json_is(entry, "system", "gpu"))
            continue;
        add_row(&rows, &chart, run, entry, run->reference);
        Samples times = assay_samples_from_json(json_object_object_get(entry, "samples_ms"));
        OWNED char *scales = assay_spell_members(assay_json_object(entry, "scales"));
        OWNED char *read = assay_format("%s%s", assay_json_flag(entry, "rows_rounded") ? "~" : "",
                                        assay_figure_count(assay_json_number(entry, "rows_processed")).text);
        const char *note = assay_text_in(entry, "note");
        ADD_CELLS(&rows.table, assay_figure_spread(assay_samples_spread(&times)).text, read,
                  assay_text_in(entry, "path"));
        assay_table_cell(&rows.table, "%s%s%s%s", note, *note && *scales ? "; " : "",
                         *scales ? "errors are relative to a scale of at least " : "", scales);
        assay_samples_free(&times);
    }
    explain(&chart, run->reference);
    assay_document_exhibit(document, run, &chart, &rows.table);
}

void assay_section_device(Document *document, const StoredRun *run)
{
    Chart chart = new_chart(run);
    ResultTable rows = begin_rows(METRICS(METRIC_MEDIAN_MS, METRIC_COLD_MS, METRIC_CPU_SECONDS,
                                          METRIC_SESSION_MEMORY, METRIC_DEVICE_MEMORY),
                                  "cpu");
    json_object *on_device = NULL;
    FOR_EACH_ENTRY (run) {
        json_object *pair[] = {assay_run_rival(run, entry, "cpu"), entry};
        if (!assay_json_is(entry, "system", "gpu"))
            continue;
        if (!isnan(assay_metric_get(entry, METRIC_MEDIAN_MS)))
            on_device = entry;
        for (size_t i = !pair[0]; i < COUNT_OF(pair); i++)
            add_row(&rows, &chart, run, pair[i], "cpu");
    }
    explain(&chart, "cpu");
    bool compared = rows.table.cells.count > rows.table.columns;
    assay_document_exhibit(document, run, &chart, &rows.table);
    const char *name = assay_json_text(on_device, "device");
    if (on_device)
        assay_document_text(document, BLOCK_TEXT, "Device: %s%s", name ? name : "unnamed",
                            assay_json_is(on_device, "path", "opencl-cpu")
                                ? " (a CPU OpenCL driver, not a GPU). These times say nothing of a GPU's."
                                : ".");
    else if (compared)
        assay_document_text(document, BLOCK_TEXT, "No device gave a time.");
}
