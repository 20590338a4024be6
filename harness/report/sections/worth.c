/* Whether a GPU is worth it: from which size the device wins, or what one could gain at most. */
#include "harness/report/break_even.h"
#include "harness/report/sections/sections.h"

#include <math.h>

static Figure break_even_of(const StoredRun *run, json_object *largest, MetricId id)
{
    OWNED SizedTimes *times = assay_alloc(json_object_array_length(run->entries), sizeof *times);
    size_t count = 0;
    FOR_EACH_ENTRY (run) {
        bool is_ours =
            assay_json_is(entry, "system", "gpu") && assay_json_is(entry, "query", QUERY_OF(largest));
        double speedup = is_ours ? assay_ratio_of(run, entry, "cpu", id).value : NAN,
               device_ms = assay_metric_get(entry, id);
        if (!isnan(speedup))
            times[count++] = (SizedTimes){assay_json_number(entry, "size"), device_ms * speedup, device_ms};
    }
    BreakEven point = assay_break_even(times, count);
    Figure figure = {"-"};
    double unit = pow(10, floor(log10(point.size)) - 1); /* Two digits are all that it can claim. */
    if (point.kind == BREAK_EVEN_AT_MOST)
        snprintf(figure.text, sizeof figure.text, "%.24s or fewer", assay_figure_count(point.size).text);
    else if (point.kind == BREAK_EVEN_BETWEEN)
        snprintf(figure.text, sizeof figure.text, "about %.24s",
                 assay_figure_count(round(point.size / unit) * unit).text);
    return point.kind == BREAK_EVEN_NONE ? (Figure){"none"} : figure;
}

static double share_of(json_object *entry, const char *name)
{
    return assay_json_is(entry, "status", "ok") ? assay_json_number(assay_json_object(entry, "shares"), name)
                                                : NAN;
}

static void add_exhibit(Document *document, const StoredRun *run, const char *text, Table *table)
{
    if (table->cells.count > table->columns)
        assay_document_text(document, BLOCK_TEXT, "At %s rows, %s",
                            assay_figure_count(run->largest_size).text, text);
    assay_document_table(document, BLOCK_TABLE, table);
}

void assay_section_worth(Document *document, const StoredRun *run)
{
    Table device = NEW_TABLE("query", ">transfers", ">break-even", ">cold: transfers", ">break-even");
    Table bound = NEW_TABLE("query", ">kernels", ">gain at most", ">cold: kernels", ">gain at most");
    bool has_gpu = false;
    FOR_EACH_ENTRY (run)
        has_gpu |= assay_json_is(entry, "path", "gpu") && assay_json_is(entry, "status", "ok");
    FOR_EACH_ENTRY (run) {
        if (!assay_json_is(entry, "system", "gpu") || assay_json_number(entry, "size") < run->largest_size)
            continue;
        if (assay_json_object(entry, "shares") && assay_json_is(entry, "status", "ok"))
            ADD_CELLS(&device, QUERY_OF(entry), assay_figure_percent(share_of(entry, "transfers")).text,
                      break_even_of(run, entry, METRIC_MEDIAN_MS).text,
                      assay_figure_percent(share_of(entry, "cold_transfers")).text,
                      break_even_of(run, entry, METRIC_COLD_MS).text);
        /* Amdahl's law: a device can take away the kernels' time, and nothing else. */
        json_object *cpu = assay_run_rival(run, entry, "cpu");
        double warm = share_of(cpu, "kernels"), cold = share_of(cpu, "cold_kernels");
        if (!has_gpu && !isnan(warm))
            ADD_CELLS(&bound, QUERY_OF(entry), assay_figure_percent(warm).text,
                      assay_figure_ratio(warm < 1 ? 1 / (1 - warm) : NAN).text,
                      assay_figure_percent(cold).text,
                      assay_figure_ratio(cold < 1 ? 1 / (1 - cold) : NAN).text);
    }
    add_exhibit(document, run,
                "the device's share of time in transfers; and the rows from which it beats the CPU path, "
                "within the sizes measured:",
                &device);
    add_exhibit(
        document, run,
        "with no GPU to run, the kernels' share of the CPU path's time bounds what one could gain:", &bound);
}
