/* The spatial suite's sections. A warm figure stands with its cold one, where that was measured. */
#include "harness/report/sections/sections.h"

#include <math.h>
#include <string.h>

double assay_run_largest_size(const Run *run)
{
    double largest = NAN;
    FOR_EACH_ENTRY (run)
        largest = fmax(largest, assay_json_number(entry, "size"));
    return largest;
}

static void add_lane(Chart *chart, const Run *run, json_object *entry, const char *base)
{
    if (assay_json_is(entry, "status", "skipped"))
        return;
    double warm = assay_run_figure(entry, "median_ms"), cold = assay_run_figure(entry, "cold_ms");
    double ratio = assay_run_speedup(run, entry, base, "median_ms");
    Lane *lane = assay_chart_lane(chart, QUERY_OF(entry), assay_run_system(entry).text);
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
    double cold_ratio = assay_run_speedup(run, entry, base, "cold_ms");
    if (!isnan(ratio))
        lane->note = assay_format("%s%s%s", assay_figure_ratio(ratio).text, isnan(cold_ratio) ? "" : " / ",
                                  isnan(cold_ratio) ? "" : assay_figure_ratio(cold_ratio).text);
}

static void add_row(Table *table, const Run *run, json_object *entry, const char *base)
{
    const char *path = assay_json_text(entry, "path");
    ADD_CELLS(table, QUERY_OF(entry), assay_figure_count(assay_json_number(entry, "size")).text,
              assay_run_system(entry).text, STATUS_OF(entry), path ? path : "",
              assay_figure_number(assay_run_figure(entry, "median_ms")).text,
              assay_figure_number(assay_run_figure(entry, "cold_ms")).text,
              assay_figure_ratio(assay_run_speedup(run, entry, base, "median_ms")).text,
              assay_figure_ratio(assay_run_speedup(run, entry, base, "cold_ms")).text);
}

static Chart new_chart(const Run *run)
{
    OWNED char *title =
        assay_format("Time of a query at %s rows", assay_figure_count(assay_run_largest_size(run)).text);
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

void assay_section_spatial(Document *document, const Run *run)
{
    Chart chart = new_chart(run);
    chart.headline = run->title;
    Table table = NEW_TABLE("query", ">rows", "system", "verdict", "path", ">warm ms", ">cold ms",
                            ">warm speed-up", ">cold speed-up", ">rows processed", "error scales");
    double largest = assay_run_largest_size(run);
    FOR_EACH_ENTRY (run) {
        if (assay_json_is(entry, "system", "gpu"))
            continue;
        if (!(assay_json_number(entry, "size") < largest))
            add_lane(&chart, run, entry, "stock");
        add_row(&table, run, entry, "stock");
        OWNED char *scales = assay_spell_members(assay_json_object(entry, "scales"));
        ADD_CELLS(&table, assay_figure_count(assay_json_number(entry, "rows_processed")).text, scales);
    }
    explain(&chart, "stock");
    assay_document_exhibit(document, run, &chart, &table);
}

void assay_section_device(Document *document, const Run *run)
{
    Chart chart = new_chart(run);
    Table table = NEW_TABLE("query", ">rows", "system", "verdict", "path", ">warm ms", ">cold ms",
                            ">warm speed-up", ">cold speed-up", ">peak device memory");
    double largest = assay_run_largest_size(run);
    json_object *on_device = NULL;
    FOR_EACH_ENTRY (run) {
        json_object *pair[] = {assay_run_rival(run, entry, "cpu"), entry};
        if (!assay_json_is(entry, "system", "gpu"))
            continue;
        if (!isnan(assay_run_figure(entry, "median_ms")))
            on_device = entry;
        for (size_t i = !pair[0]; i < COUNT_OF(pair); i++) {
            if (!(assay_json_number(entry, "size") < largest))
                add_lane(&chart, run, pair[i], "cpu");
            add_row(&table, run, pair[i], "cpu");
            ADD_CELLS(&table, assay_figure_bytes(assay_run_figure(pair[i], "peak_device_bytes")).text);
        }
    }
    explain(&chart, "cpu");
    bool compared = table.cells.count > table.columns;
    assay_document_exhibit(document, run, &chart, &table);
    const char *name = assay_json_text(on_device, "device");
    if (on_device)
        assay_document_text(
            document, BLOCK_TEXT, "Device: %s.%s", name ? name : "unnamed",
            assay_json_is(on_device, "path", "opencl-cpu")
                ? " That is a CPU OpenCL driver, not a GPU: these times say nothing of a GPU's."
                : "");
    else if (compared)
        assay_document_text(document, BLOCK_TEXT, "No device gave a time.");
}
