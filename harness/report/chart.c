/* Builds the data of a chart. */
#include "harness/report/chart.h"

#include <stdlib.h>
#include <string.h>

Chart assay_chart_new(ChartKind kind, const char *title, const char *caption, Figure (*spell_tick)(double))
{
    return (Chart){
        .kind = kind, .title = assay_copy(title), .caption = assay_copy(caption), .spell_tick = spell_tick};
}

static int colour_of(const Chart *chart, const char *system)
{
    static const struct {
        const char *system;
        int colour;
    } fixed[] = {{"isotope", COLOUR_OURS},    {"cpu", COLOUR_OURS},   {"flink", COLOUR_REFERENCE},
                 {"stock", COLOUR_REFERENCE}, {"gpu", COLOUR_DEVICE}, {"opencl-cpu", COLOUR_DEVICE}};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (strcmp(fixed[i].system, system) == 0)
            return fixed[i].colour;
    int colour = COLOUR_FIRST_FREE;
    for (const Lane *lane = chart->lanes; lane < chart->lanes + chart->count; lane++) {
        if (strcmp(lane->series, system) == 0)
            return lane->colour;
        if (lane->colour >= colour)
            colour = lane->colour + 1;
    }
    return colour % CHART_COLOURS;
}

Lane *assay_chart_lane(Chart *chart, const char *group, const char *system)
{
    Lane lane = {
        .group = assay_copy(group), .series = assay_copy(system), .colour = colour_of(chart, system)};
    size_t place = chart->count;
    for (size_t i = 0; i < chart->count; i++)
        if (strcmp(chart->lanes[i].group, group) == 0)
            place = i + 1;
    chart->lanes = assay_grow(chart->lanes, &chart->capacity, chart->count + 1, sizeof lane);
    memmove(chart->lanes + place + 1, chart->lanes + place, (chart->count++ - place) * sizeof lane);
    chart->lanes[place] = lane;
    return &chart->lanes[place];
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
