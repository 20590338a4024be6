/* The sections that look across sizes and across runs. */
#include "harness/report/sections/sections.h"

#include <math.h>
#include <stdlib.h>

/* What the gate allows by default. */
#define NOTABLE_CHANGE 0.15

static double size_of(json_object *entry)
{
    double rows = assay_json_number(entry, "size");
    return isnan(rows) ? assay_json_number(entry, "events") : rows;
}

typedef struct {
    size_t curve, order;
    double size, millis;
    json_object *entry;
} Point;

static int by_curve_then_size(const void *left, const void *right)
{
    const Point *a = left, *b = right;
    if (a->curve != b->curve)
        return a->curve < b->curve ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Every timed result, sorted. The caller frees them. */
static Point *gather_points(const Runs *runs, size_t *count)
{
    OWNED_INDEX curves = {0};
    size_t capacity = 0;
    Point *points = assay_grow(NULL, &capacity, 1, sizeof *points);
    FOR_EACH_RUN (runs) {
        FOR_EACH_ENTRY (run) {
            double millis = assay_metric_get(entry, METRIC_MEDIAN_MS);
            if (!(millis > 0 && size_of(entry) > 0))
                continue;
            IdentityKey key = assay_identity_key((Measured){entry, run->environment}, SAME_BUT_SIZE);
            points = assay_grow(points, &capacity, *count + 1, sizeof *points);
            points[*count] =
                (Point){assay_index_add(&curves, key.text), *count, size_of(entry), millis, entry};
            ++*count;
        }
    }
    qsort(points, *count, sizeof *points, by_curve_then_size);
    return points;
}

static void add_curve(Chart *chart, Table *table, json_object *entry, Lane curve)
{
    if (curve.sizes.count < 2) {
        assay_samples_free(&curve.sizes);
        assay_samples_free(&curve.values);
        return;
    }
    Lane *lane = assay_chart_lane(chart, QUERY_OF(entry), assay_run_system(entry).text, false);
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
    size_t count = 0;
    OWNED Point *points = gather_points(document->runs, &count);
    Lane curve = {0};
    for (const Point *point = points; point < points + count; point++) {
        bool is_last = point + 1 == points + count || point[1].curve != point->curve;
        if (is_last || point[1].size != point->size) { /* A later time for one size replaces the earlier. */
            assay_samples_add(&curve.sizes, point->size);
            assay_samples_add(&curve.values, point->millis);
        }
        if (is_last) {
            add_curve(&chart, &table, point->entry, curve);
            curve = (Lane){0};
        }
    }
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
    Lane *lane = assay_chart_lane(chart, group, assay_run_system(entry).text, false);
    lane->colour = change > NOTABLE_CHANGE    ? COLOUR_ALARM
                   : change < -NOTABLE_CHANGE ? COLOUR_FIRST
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
    return alike ? assay_metric_get(entry, METRIC_P99) : NAN;
}

static Figure spell_change(double fraction)
{
    Figure figure;
    snprintf(figure.text, sizeof figure.text, fraction ? "%+.0f%%" : "%.0f", fraction * 100);
    return figure;
}

/* `positions` are those of the run's entries that one earlier run was the last to measure. */
static void compare_runs(Document *document, const StoredRun *run, const size_t *positions, size_t count)
{
    const StoredRun *earlier = &document->runs->items[run->before[positions[0]].run];
    OWNED char *title = assay_format("Change in time since run %d", earlier->number);
    Chart chart = assay_chart_new(CHART_CHANGE, title,
                                  "Left is faster. A change of more than 15% is in colour.", spell_change);
    Table table = NEW_TABLE("query", ">rows", "system", "measure", ">before ms", ">after ms", ">change");
    for (const size_t *at = positions; at < positions + count; at++) {
        json_object *entry = json_object_array_get_idx(run->entries, *at);
        json_object *before = json_object_array_get_idx(earlier->entries, run->before[*at].at);
        add_change(&chart, &table, entry, "median", assay_metric_get(before, METRIC_MEDIAN_MS),
                   assay_metric_get(entry, METRIC_MEDIAN_MS));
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

static int by_earlier_run(const void *left, const void *right, void *places)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const EntryPlace *before = places;
    if (before[a].run != before[b].run)
        return before[a].run < before[b].run ? -1 : 1;
    return (a > b) - (a < b);
}

void assay_section_change(Document *document)
{
    FOR_EACH_RUN (document->runs) {
        size_t entries = json_object_array_length(run->entries), count = 0;
        OWNED size_t *positions = assay_alloc(entries, sizeof *positions);
        for (size_t at = 0; at < entries; at++)
            if (run->before[at].exists)
                positions[count++] = at;
        qsort_r(positions, count, sizeof *positions, by_earlier_run, run->before);
        for (size_t start = 0, end = 0; start < count; start = end) {
            while (end < count && run->before[positions[end]].run == run->before[positions[start]].run)
                end++;
            compare_runs(document, run, positions + start, end - start);
        }
    }
}
