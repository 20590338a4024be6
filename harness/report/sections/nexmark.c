/* The streaming suite's sections: throughput, latency, state and profiles. */
#include "harness/report/sections/sections.h"

#include <math.h>

static Lane *lane_for(Chart *chart, json_object *entry)
{
    return assay_chart_lane(chart, QUERY_OF(entry), assay_run_system(entry).text);
}

static void add_rate_lane(Chart *chart, json_object *entry, const Samples *times, double ratio)
{
    double rate = assay_run_figure(entry, "events_per_second"), median = assay_run_figure(entry, "median_ms");
    Lane *lane = lane_for(chart, entry);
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

static Figure percent(double fraction)
{
    Figure figure = {""};
    if (isfinite(fraction))
        snprintf(figure.text, sizeof figure.text, "%.0f%%", fraction * 100);
    return figure;
}

void assay_section_throughput(Document *document, const Run *run)
{
    Chart chart = assay_chart_new(CHART_BARS, "Events a second",
                                  "Medians, with the middle half of the samples.", assay_tick_count);
    chart.headline = run->title;
    Table table = NEW_TABLE("query", "engine", "verdict", ">events/s", ">median ms", ">spread", ">vs Flink",
                            ">of the reading limit", ">CPU s", ">peak memory", "sink");
    bool has_ratios = false;
    FOR_EACH_ENTRY (run) {
        double rate = assay_run_figure(entry, "events_per_second"),
               median = assay_run_figure(entry, "median_ms");
        double ratio = assay_run_speedup(run, entry, "flink", "median_ms");
        double limit =
            assay_json_number(entry, assay_json_is(entry, "source", "kafka") ? "broker_events_per_second"
                                                                             : "read_events_per_second");
        const char *sink = assay_json_text(entry, "sink");
        Samples times =
            assay_samples_from_json(isnan(median) ? NULL : json_object_object_get(entry, "samples_ms"));
        if (!assay_json_is(entry, "status", "skipped"))
            add_rate_lane(&chart, entry, &times, ratio);
        ADD_CELLS(&table, QUERY_OF(entry), assay_run_system(entry).text, STATUS_OF(entry),
                  assay_figure_count(rate).text, assay_figure_number(median).text,
                  assay_figure_spread(assay_samples_spread(&times)).text, assay_figure_ratio(ratio).text,
                  percent(rate / limit).text,
                  assay_figure_number(assay_run_figure(entry, "cpu_seconds")).text,
                  assay_figure_bytes(assay_run_figure(entry, "peak_memory_bytes")).text,
                  run->sinks_differ && sink ? sink : "");
        assay_samples_free(&times);
        has_ratios |= !isnan(ratio);
    }
    if (has_ratios)
        assay_chart_explain(&chart, "At the right, times Flink's rate.");
    if (run->sinks_differ)
        assay_chart_explain(&chart, "Only some wrote to a file.");
    assay_document_exhibit(document, run, &chart, &table);
    if (run->sinks_differ)
        assay_document_text(
            document, BLOCK_TEXT,
            "These engines had different sinks. Those with \"file\" were timed writing their results, and "
            "those with \"digest\" were not, so the two kinds cannot be compared.");
}

void assay_section_latency(Document *document, const Run *run)
{
    Chart chart =
        assay_chart_new(CHART_DOTS, "From a trigger being due to its result being read",
                        "Rings are p50 and p95; the dot is p99. Further left is better.", assay_tick_millis);
    Table table = NEW_TABLE("query", "engine", ">p50 ms", ">p95 ms", ">p99 ms", ">events/s", ">triggers",
                            "shortened to", "note");
    FOR_EACH_ENTRY (run) {
        json_object *live = assay_json_object(entry, "live"),
                    *latency = assay_json_object(entry, "latency_ms");
        double p[] = {assay_json_number(latency, "p99"), assay_json_number(latency, "p95"),
                      assay_json_number(latency, "p50")};
        if ((!live && isnan(p[2])) || assay_json_is(entry, "status", "FAILED"))
            continue;
        const char *note = assay_json_text(live, "note");
        Lane *lane = lane_for(&chart, entry);
        for (size_t i = 0; i < COUNT_OF(p); i++)
            assay_samples_add(&lane->values, p[i]);
        lane->label = isnan(p[2])
                          ? assay_copy(note ? note : "not measured")
                          : assay_format("%s / %s / %s ms", assay_figure_number(p[2]).text,
                                         assay_figure_number(p[1]).text, assay_figure_number(p[0]).text);
        OWNED char *shortened = assay_spell_members(assay_json_object(live, "shortened"));
        ADD_CELLS(&table, QUERY_OF(entry), assay_run_system(entry).text, assay_figure_number(p[2]).text,
                  assay_figure_number(p[1]).text, assay_figure_number(p[0]).text,
                  assay_figure_count(assay_json_number(live, "rate")).text,
                  assay_figure_count(assay_json_number(live, "triggers")).text, shortened,
                  note                                         ? note
                  : live && !assay_json_flag(live, "verified") ? "unverified"
                                                               : "");
    }
    assay_document_exhibit(document, run, &chart, &table);
}

void assay_section_state(Document *document, const Run *run)
{
    Chart chart = assay_chart_new(CHART_DOTS, "The size of a full snapshot",
                                  "After the last event, before the final watermark. Further left is better.",
                                  assay_figure_bytes);
    chart.tick_base = 32;
    Table table = NEW_TABLE("query", "engine", ">state", ">checkpoint overhead", ">checkpoints", ">every ms");
    FOR_EACH_ENTRY (run) {
        double bytes = assay_run_figure(entry, "state_bytes"),
               overhead = assay_run_figure(entry, "checkpoint_overhead");
        json_object *checkpoints = assay_json_object(entry, "checkpoints");
        if (!isnan(bytes)) {
            Lane *lane = lane_for(&chart, entry);
            assay_samples_add(&lane->values, bytes);
            lane->label = assay_copy(assay_figure_bytes(bytes).text);
        }
        if (!isnan(bytes) || !isnan(overhead))
            ADD_CELLS(&table, QUERY_OF(entry), assay_run_system(entry).text, assay_figure_bytes(bytes).text,
                      percent(overhead).text,
                      assay_figure_count(assay_json_number(checkpoints, "count")).text,
                      assay_figure_count(assay_json_number(checkpoints, "interval_ms")).text);
    }
    assay_document_exhibit(document, run, &chart, &table);
}

void assay_section_profiles(Document *document, const Run *run)
{
    static const char *const shares[] = {"reading", "decoding", "operators", "state",
                                         "output",  "gc",       "other"};
    Chart chart = assay_chart_new(CHART_SHARES, "Where the CPU time goes",
                                  "Shares of each engine's own time; at the right, that time.", percent);
    Table table = NEW_TABLE("query", "engine");
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        assay_table_column(&table, shares[i], ALIGN_RIGHT);
        assay_strings_add(&chart.keys, "%s", shares[i]);
    }
    FOR_EACH_ENTRY (run) {
        json_object *profile = assay_json_object(entry, "profile");
        if (!profile || assay_json_is(entry, "status", "FAILED"))
            continue;
        Lane *lane = lane_for(&chart, entry);
        lane->label = assay_format("%s, %s s", lane->series,
                                   assay_figure_number(assay_json_number(entry, "cpu_seconds")).text);
        ADD_CELLS(&table, QUERY_OF(entry), lane->series);
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            assay_samples_add(&lane->values, assay_json_number(profile, shares[i]));
            ADD_CELLS(&table, percent(lane->values.values[i]).text);
        }
    }
    assay_document_exhibit(document, run, &chart, &table);
}
