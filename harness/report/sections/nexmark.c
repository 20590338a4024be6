/* The streaming suite's sections. */
#include "harness/report/sections/sections.h"

#include <math.h>

/* Less than this is copied in about the time that a checkpoint takes to start. */
#define TELLING_STATE_BYTES (16 << 20)

static void add_rate_lane(Chart *chart, const StoredRun *run, json_object *entry, const Samples *times,
                          double ratio)
{
    double rate = assay_metric_get(entry, METRIC_RATE), median = assay_metric_get(entry, METRIC_MEDIAN_MS);
    Lane *lane = assay_rows_lane(chart, run, entry);
    if (isnan(rate)) {
        lane->label = assay_copy(STATUS_OF(entry));
        return;
    }
    assay_samples_add(&lane->values, rate);
    for (int end = 1; times->count > 1 && end >= 0; end--)
        assay_samples_add(&lane->values, rate * median / assay_samples_quantile(times, end ? 0.75 : 0.25));
    lane->label = assay_format("%s%s%s", assay_tick_count(rate).text,
                               assay_json_is(entry, "status", "ok") ? "" : ", unverified",
                               assay_json_flag(entry, "broker_limited") ? ", limited by the broker" : "");
    lane->note = isnan(ratio) ? NULL : assay_copy(assay_figure_ratio(ratio).text);
}

void assay_section_throughput(Document *document, const StoredRun *run)
{
    Chart chart = assay_chart_new(CHART_BARS, "Events a second",
                                  "Medians, with the middle half of the samples.", assay_tick_count);
    chart.headline = run->title;
    ResultTable rows = assay_rows_begin(METRICS(METRIC_RATE, METRIC_MEDIAN_MS, METRIC_CPU_SECONDS));
    assay_rows_ratio_columns(&rows, "", run->reference);
    ADD_COLUMNS(&rows.table, ">spread", ">of limit", ">rows out", "sink", "note");
    bool has_ratios = false;
    FOR_EACH_ENTRY (run) {
        double rate = assay_metric_get(entry, METRIC_RATE);
        double limit = fmin(assay_json_number(entry, "broker_events_per_second"),
                            assay_json_number(entry, "read_events_per_second"));
        Ratio ratio = assay_ratio_of(run, entry, run->reference, METRIC_MEDIAN_MS);
        Samples times =
            assay_samples_from_json(isnan(rate) ? NULL : json_object_object_get(entry, "samples_ms"));
        if (!assay_json_is(entry, "status", "skipped"))
            add_rate_lane(&chart, run, entry, &times, ratio.value);
        assay_rows_add(&rows, entry, NULL);
        assay_rows_add_ratio(&rows, ratio);
        ADD_CELLS(&rows.table, assay_figure_spread(assay_samples_spread(&times)).text,
                  assay_figure_percent(rate / limit).text,
                  assay_figure_count(assay_json_number(entry, "rows_out")).text,
                  run->has_both_sinks ? assay_text_in(entry, "sink") : "",
                  !isnan(rate) && assay_json_flag(entry, "broker_limited") ? "limited by the broker"
                  : assay_json_flag(entry, "batch")                        ? "a batch engine"
                                                                           : "");
        assay_samples_free(&times);
        has_ratios |= !isnan(ratio.value);
    }
    OWNED char *legend = assay_format("At the right, times %s's rate.", assay_system_title(run->reference));
    if (has_ratios)
        assay_chart_explain(&chart, legend);
    if (run->has_both_sinks)
        assay_chart_explain(&chart, "Only some wrote to a file.");
    assay_document_exhibit(document, run, &chart, &rows.table);
    if (run->sinks_differ)
        assay_document_text(
            document, BLOCK_TEXT,
            "These engines had different sinks. Those with \"file\" were timed writing their results, and "
            "those with \"digest\" were not, so the two kinds cannot be compared.");
}

void assay_section_latency(Document *document, const StoredRun *run)
{
    Chart chart =
        assay_chart_new(CHART_DOTS, "From a trigger being due to its result being read",
                        "Rings are p50 and p95; the dot is p99. Further left is better.", assay_tick_millis);
    ResultTable rows = assay_rows_begin(METRICS(METRIC_P50, METRIC_P95, METRIC_P99));
    assay_rows_ratio_columns(&rows, "p99 ", run->reference);
    ADD_COLUMNS(&rows.table, ">round trip p99", ">p99 above it", ">at events/s", ">triggers", "shortened to",
                "note");
    FOR_EACH_ENTRY (run) {
        json_object *live = assay_json_object(entry, "live");
        double p[] = {assay_metric_get(entry, METRIC_P99), assay_metric_get(entry, METRIC_P95),
                      assay_metric_get(entry, METRIC_P50)};
        if ((!live && isnan(p[2])) || assay_json_is(entry, "status", "FAILED"))
            continue;
        const char *note = assay_text_in(live, "note");
        Lane *lane = assay_rows_lane(&chart, run, entry);
        for (size_t i = 0; i < COUNT_OF(p); i++)
            assay_samples_add(&lane->values, p[i]);
        lane->label = isnan(p[2])
                          ? assay_copy(*note ? note : "not measured")
                          : assay_format("%s / %s / %s ms", assay_figure_number(p[2]).text,
                                         assay_figure_number(p[1]).text, assay_figure_number(p[0]).text);
        OWNED char *shortened = assay_spell_members(assay_json_object(live, "shortened"));
        assay_rows_add(&rows, entry, assay_json_flag(live, "verified") ? "ok" : "unverified");
        assay_rows_add_ratio(&rows, assay_ratio_of(run, entry, run->reference, METRIC_P99));
        double trip = assay_json_number(assay_json_object(live, "round_trip_ms"), "p99");
        ADD_CELLS(&rows.table, assay_figure_number(trip).text, assay_figure_number(p[0] - trip).text,
                  assay_figure_count(assay_json_number(live, "rate")).text,
                  assay_figure_count(assay_json_number(live, "triggers")).text, shortened, note);
    }
    assay_document_exhibit(document, run, &chart, &rows.table);
}

void assay_section_sustained(Document *document, const StoredRun *run)
{
    ResultTable rows = assay_rows_begin(METRICS(METRIC_SUSTAINED_RATE));
    ADD_COLUMNS(&rows.table, ">limit, events/s", "set by");
    FOR_EACH_ENTRY (run) {
        json_object *search = assay_json_object(entry, "sustained");
        if (!search || assay_json_is(entry, "status", "FAILED"))
            continue;
        assay_rows_add(&rows, entry, assay_json_flag(search, "verified") ? "ok" : "unverified");
        ADD_CELLS(&rows.table, assay_figure_count(assay_json_number(search, "limit")).text,
                  assay_text_in(search, "set_by"));
    }
    assay_document_exhibit(document, run, &(Chart){0}, &rows.table);
}

void assay_section_state(Document *document, const StoredRun *run)
{
    Chart chart = assay_chart_new(CHART_DOTS, "The size of a full snapshot",
                                  "After the last event, before the final watermark. Further left is better.",
                                  assay_figure_bytes);
    chart.tick_base = 32;
    ResultTable rows = assay_rows_begin(METRICS(METRIC_STATE, METRIC_PEAK_MEMORY));
    ADD_COLUMNS(&rows.table, "text", "heap");
    FOR_EACH_ENTRY (run) {
        double bytes = assay_metric_get(entry, METRIC_STATE);
        if (!isnan(bytes)) {
            Lane *lane = assay_rows_lane(&chart, run, entry);
            assay_samples_add(&lane->values, bytes);
            lane->label = assay_copy(assay_figure_bytes(bytes).text);
        }
        if (isnan(bytes) && isnan(assay_metric_get(entry, METRIC_PEAK_MEMORY)))
            continue;
        assay_rows_add(&rows, entry, NULL);
        ADD_CELLS(&rows.table, assay_json_flag(entry, "lean") ? "lean" : "",
                  assay_text_in(entry, "flink_heap"));
    }
    assay_document_exhibit(document, run, &chart, &rows.table);
}

/* An overhead that the noise could have made is no figure. */
static char *spell_overhead(json_object *checkpoints, double overhead, const char *low, const char *high)
{
    Range range = {assay_json_number(checkpoints, low), assay_json_number(checkpoints, high)};
    if (isnan(range.low))
        return assay_format("%s (no interval)",
                            overhead > 0 ? assay_figure_percent(overhead).text : "not measurable");
    return assay_format("%s (%s to %s)",
                        range.low > 0 ? assay_figure_percent(overhead).text : "not measurable",
                        assay_figure_percent(range.low).text, assay_figure_percent(range.high).text);
}

void assay_section_checkpoints(Document *document, const StoredRun *run)
{
    ResultTable rows = assay_rows_begin((const MetricId[]){METRIC_COUNT});
    ADD_COLUMNS(&rows.table, ">every ms", ">count", ">size", ">duration ms", ">overhead (95% interval)",
                ">scaled", ">to one in s", "note");
    FOR_EACH_ENTRY (run) {
        json_object *checkpoints = assay_json_object(entry, "checkpoints");
        double bytes = assay_json_number(checkpoints, "bytes"),
               overhead = assay_metric_get(entry, METRIC_CHECKPOINT_OVERHEAD);
        if (isnan(overhead))
            continue;
        OWNED char *measured = spell_overhead(checkpoints, overhead, "overhead_low", "overhead_high");
        OWNED char *scaled = spell_overhead(checkpoints, assay_json_number(checkpoints, "scaled_overhead"),
                                            "scaled_low", "scaled_high");
        assay_rows_add(&rows, entry, NULL);
        ADD_CELLS(&rows.table, assay_figure_count(assay_json_number(checkpoints, "interval_ms")).text,
                  assay_figure_count(assay_json_number(checkpoints, "count")).text,
                  assay_figure_bytes(bytes).text,
                  assay_figure_number(assay_json_number(checkpoints, "duration_ms")).text, measured, scaled,
                  assay_figure_number(assay_json_number(checkpoints, "scaled_interval_ms") / 1000).text,
                  bytes < TELLING_STATE_BYTES ? "too little state to matter" : "");
    }
    assay_document_exhibit(document, run, &(Chart){0}, &rows.table);
}

void assay_section_profiles(Document *document, const StoredRun *run)
{
    static const char *const shares[] = {"reading", "decoding", "operators", "state",
                                         "output",  "gc",       "other"};
    Chart chart =
        assay_chart_new(CHART_SHARES, "Where the CPU time goes",
                        "Shares of each engine's own time; at the right, that time.", assay_figure_percent);
    ResultTable rows = assay_rows_begin(METRICS(METRIC_CPU_SECONDS));
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        assay_table_column(&rows.table, shares[i], ALIGN_RIGHT);
        assay_strings_add(&chart.keys, "%s", shares[i]);
    }
    FOR_EACH_ENTRY (run) {
        json_object *profile = assay_json_object(entry, "profile");
        if (!profile || assay_json_is(entry, "status", "FAILED"))
            continue;
        Lane *lane = assay_rows_lane(&chart, run, entry);
        lane->label = assay_format("%s, %s s", lane->series,
                                   assay_figure_number(assay_metric_get(entry, METRIC_CPU_SECONDS)).text);
        assay_rows_add(&rows, entry, NULL);
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            assay_samples_add(&lane->values, assay_json_number(profile, shares[i]));
            ADD_CELLS(&rows.table, assay_figure_percent(lane->values.values[i]).text);
        }
    }
    assay_document_exhibit(document, run, &chart, &rows.table);
}
