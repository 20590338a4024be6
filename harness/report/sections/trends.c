/* The sections that look across sizes and across runs. */
#include "harness/report/sections/sections.h"

#include <math.h>

/* What the gate allows by default. */
#define NOTABLE_CHANGE 0.15

static double size_of(json_object *entry)
{
    double rows = assay_json_number(entry, "size");
    return isnan(rows) ? assay_json_number(entry, "events") : rows;
}

/* Keeps the points in order of size. A later time for one size replaces the earlier. */
static void add_point(Lane *curve, double size, double millis)
{
    size_t place = 0;
    while (place < curve->sizes.count && curve->sizes.values[place] < size)
        place++;
    if (place == curve->sizes.count || curve->sizes.values[place] != size) {
        assay_samples_add(&curve->sizes, 0);
        assay_samples_add(&curve->values, 0);
        for (size_t i = curve->sizes.count - 1; i > place; i--) {
            curve->sizes.values[i] = curve->sizes.values[i - 1];
            curve->values.values[i] = curve->values.values[i - 1];
        }
    }
    curve->sizes.values[place] = size;
    curve->values.values[place] = millis;
}

/* The curve that starts at `start`: empty if an earlier result lies on it too. */
static Lane trace(const Runs *runs, Measured start)
{
    Lane curve = {0};
    FOR_EACH_RUN (runs) {
        FOR_EACH_ENTRY (run) {
            double millis = assay_run_figure(entry, "median_ms");
            if (!(millis > 0 && size_of(entry) > 0) ||
                !assay_identity_alike(start, (Measured){entry, run->environment}, SAME_BUT_SIZE))
                continue;
            if (curve.sizes.count == 0 && entry != start.entry)
                return curve;
            add_point(&curve, size_of(entry), millis);
        }
    }
    return curve;
}

static void add_curve(Chart *chart, Table *table, json_object *entry, Lane curve)
{
    if (curve.sizes.count < 2) {
        assay_samples_free(&curve.sizes);
        assay_samples_free(&curve.values);
        return;
    }
    Lane *lane = assay_chart_lane(chart, QUERY_OF(entry), assay_run_system(entry).text);
    lane->sizes = curve.sizes;
    lane->values = curve.values;
    size_t last = curve.sizes.count - 1;
    const double *sizes = curve.sizes.values, *times = curve.values.values;
    ADD_CELLS(table, lane->group, lane->series, assay_figure_count(sizes[0]).text,
              assay_figure_number(times[0]).text, assay_figure_count(sizes[last]).text,
              assay_figure_number(times[last]).text);
    assay_table_cell(table, "%.2f", log(times[last] / times[0]) / log(sizes[last] / sizes[0]));
}

void assay_section_growth(Document *document)
{
    Chart chart =
        assay_chart_new(CHART_LINES, "Warm time against rows or events",
                        "Both axes are logarithmic, and every panel has the same.", assay_tick_millis);
    Table table = NEW_TABLE("query", "system", ">least size", ">ms", ">greatest size", ">ms", ">exponent");
    FOR_EACH_RUN (document->runs)
        FOR_EACH_ENTRY (run)
            add_curve(&chart, &table, entry, trace(document->runs, (Measured){entry, run->environment}));
    assay_document_chart(document, &chart);
    assay_document_table(document, BLOCK_FIGURES, &table);
}

static void add_change(Chart *chart, Table *table, json_object *entry, const char *measure, double before,
                       double now)
{
    double change = now / before - 1, size = assay_json_number(entry, "size");
    if (!isfinite(change))
        return;
    OWNED char *group = isnan(size) ? assay_copy(QUERY_OF(entry))
                                    : assay_format("%s, %s", QUERY_OF(entry), assay_tick_count(size).text);
    Lane *lane = assay_chart_lane(chart, group, assay_run_system(entry).text);
    lane->colour = change > NOTABLE_CHANGE    ? COLOUR_ALARM
                   : change < -NOTABLE_CHANGE ? COLOUR_OURS
                                              : COLOUR_REFERENCE;
    lane->label = assay_format("%s %s %s", lane->series, measure, assay_figure_change(change).text);
    assay_samples_add(&lane->values, change);
    ADD_CELLS(table, QUERY_OF(entry), assay_figure_count(size).text, lane->series, measure,
              assay_figure_number(before).text, assay_figure_number(now).text,
              assay_figure_change(change).text);
}

static double p99_at(json_object *entry, json_object *other)
{
    bool alike = assay_json_number(assay_json_object(entry, "live"), "rate") ==
                 assay_json_number(assay_json_object(other, "live"), "rate");
    return alike ? assay_json_number(assay_json_object(entry, "latency_ms"), "p99") : NAN;
}

static bool is_measured_between(const Run *earlier, const Run *run, json_object *entry)
{
    for (const Run *between = earlier + 1; between < run; between++)
        if (assay_run_find(between, (Measured){entry, run->environment}))
            return true;
    return false;
}

static Figure spell_change(double fraction)
{
    Figure figure;
    snprintf(figure.text, sizeof figure.text, fraction ? "%+.0f%%" : "%.0f", fraction * 100);
    return figure;
}

static void compare_runs(Document *document, const Run *earlier, const Run *run)
{
    OWNED char *title = assay_format("Change in time since run %d", earlier->number);
    Chart chart = assay_chart_new(CHART_CHANGE, title,
                                  "Left is faster. A change of more than 15% is in colour.", spell_change);
    Table table = NEW_TABLE("query", ">rows", "system", "measure", ">before ms", ">after ms", ">change");
    FOR_EACH_ENTRY (run) {
        json_object *before = assay_run_find(earlier, (Measured){entry, run->environment});
        if (!before || is_measured_between(earlier, run, entry))
            continue;
        add_change(&chart, &table, entry, "median", assay_run_figure(before, "median_ms"),
                   assay_run_figure(entry, "median_ms"));
        add_change(&chart, &table, entry, "p99", p99_at(before, entry), p99_at(entry, before));
    }
    bool compared = chart.count > 0;
    assay_document_exhibit(document, run, &chart, &table);
    OWNED char *differences = assay_identity_machine_differences(earlier->environment, run->environment);
    if (compared)
        assay_document_text(document, BLOCK_TEXT, "Against run %d%s%s.", earlier->number,
                            *differences ? ", which had another machine or version: "
                                         : ", on the same hardware and versions",
                            differences);
}

void assay_section_change(Document *document)
{
    FOR_EACH_RUN (document->runs)
        for (const Run *earlier = document->runs->items; earlier < run; earlier++)
            compare_runs(document, earlier, run);
}
