/* Builds the data of a chart. */
#include "harness/report/chart.h"

#include <stdlib.h>
#include <string.h>

Chart assay_chart_new(ChartKind kind, const char *title, const char *caption, Figure (*spell_tick)(double))
{
    return (Chart){
        .kind = kind, .title = assay_copy(title), .caption = assay_copy(caption), .spell_tick = spell_tick};
}

/* The reference has a colour of its own. The others take the rest, in the order in which they come. */
static int colour_of(Chart *chart, const char *system, bool is_reference)
{
    size_t place = is_reference ? 0 : assay_index_add(&chart->other_systems, system) % (CHART_COLOURS - 1);
    return is_reference ? COLOUR_REFERENCE : (int)place + (place >= COLOUR_REFERENCE);
}

Lane *assay_chart_lane(Chart *chart, const char *group, const char *system, bool is_reference)
{
    chart->lanes = assay_grow(chart->lanes, &chart->capacity, chart->count + 1, sizeof(Lane));
    chart->lanes[chart->count] = (Lane){.group = assay_copy(group),
                                        .series = assay_copy(system),
                                        .colour = colour_of(chart, system, is_reference),
                                        .group_number = assay_index_add(&chart->groups, group),
                                        .number = chart->count};
    return &chart->lanes[chart->count++];
}

static int by_group(const void *left, const void *right)
{
    const Lane *a = left, *b = right;
    if (a->group_number != b->group_number)
        return a->group_number < b->group_number ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void assay_chart_arrange(Chart *chart)
{
    if (chart->count)
        qsort(chart->lanes, chart->count, sizeof(Lane), by_group);
}

void assay_chart_explain(Chart *chart, const char *more)
{
    OWNED char *start = chart->caption;
    chart->caption = assay_format("%s%s%s", start, *start ? " " : "", more);
}

void assay_chart_free(Chart *chart)
{
    for (Lane *lane = chart->lanes; lane < chart->lanes + chart->count; lane++) {
        free(lane->group);
        free(lane->series);
        free(lane->label);
        free(lane->note);
        assay_samples_free(&lane->values);
        assay_samples_free(&lane->sizes);
    }
    free(chart->lanes);
    free(chart->title);
    free(chart->caption);
    assay_strings_free(&chart->keys);
    assay_index_free(&chart->groups);
    assay_index_free(&chart->other_systems);
    *chart = (Chart){0};
}

Figure assay_tick_count(double count)
{
    static const char *const units[] = {"", "K", "M", "G"};
    size_t unit = 0;
    for (; count >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        count /= 1000;
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%.3g%s", count, units[unit]);
    return figure;
}

Figure assay_tick_millis(double millis)
{
    Figure figure;
    snprintf(figure.text, sizeof figure.text, millis < 1000 ? "%g ms" : "%g s",
             millis < 1000 ? millis : millis / 1000);
    return figure;
}
