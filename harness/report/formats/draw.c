/* Draws a chart as SVG elements. Colours and type are in chart.css. */
#include "harness/report/formats/formats.h"

#include <math.h>
#include <string.h>

#define MARGIN 24.0
#define LANE 17.0
#define GROUP_GAP 12.0
#define LETTER 6.9 /* the width of one, near enough to leave room */
#define MAX_LETTERS 36
#define PANELS_ACROSS 4
#define PANEL_HEIGHT 210.0

typedef struct {
    double low, high; /* in values */
    double from, to;  /* in pixels */
    double step;      /* between ticks: a factor if logarithmic */
    bool logarithmic;
} Axis;

static double place(const Axis *axis, double value)
{
    double share = axis->logarithmic ? log(fmax(value, axis->low) / axis->low) / log(axis->high / axis->low)
                                     : (value - axis->low) / (axis->high - axis->low);
    return axis->from + share * (axis->to - axis->from);
}

static int tick_count(const Axis *axis)
{
    double steps = axis->logarithmic ? log(axis->high / axis->low) / log(axis->step)
                                     : (axis->high - axis->low) / axis->step;
    return steps >= 0 && steps < 40 ? (int)(steps + 1.001) : 0;
}

static double tick(const Axis *axis, int index)
{
    return axis->logarithmic ? axis->low * pow(axis->step, index) : axis->low + axis->step * index;
}

static Range range_of(const Chart *chart, bool of_sizes, bool positive)
{
    Range range = {INFINITY, -INFINITY};
    for (const Lane *lane = chart->lanes; lane < chart->lanes + chart->count; lane++) {
        const Samples *samples = of_sizes ? &lane->sizes : &lane->values;
        for (size_t i = 0; i < samples->count; i++)
            if (isfinite(samples->values[i]) && (!positive || samples->values[i] > 0))
                range = (Range){fmin(range.low, samples->values[i]), fmax(range.high, samples->values[i])};
    }
    return range.low <= range.high ? range : (Range){1, 1};
}

static Axis value_axis(const Chart *chart, double from, double to)
{
    bool logarithmic = chart->kind == CHART_DOTS || chart->kind == CHART_LINES;
    Range range = range_of(chart, false, logarithmic);
    if (logarithmic) {
        double base = chart->tick_base ? chart->tick_base : 10,
               low = pow(base, floor(log(range.low) / log(base)));
        return (Axis){low, fmax(range.high, low * base), from, to, base, true};
    }
    if (chart->kind == CHART_SHARES)
        return (Axis){0, 1, from, to, 0.25, false};
    bool is_change = chart->kind == CHART_CHANGE;
    double low = is_change ? fmin(range.low, -0.2) : 0, high = fmax(range.high, is_change ? 0.2 : 1);
    double step = pow(10, floor(log10((high - low) / 6)));
    step *= (high - low) / step > 30 ? 10 : (high - low) / step > 12 ? 5 : 2;
    return (Axis){floor(low / step) * step, high, from, to, step, false};
}

static void write_text(FILE *out, const char *class, double x, double y, const char *text)
{
    fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
    assay_write_escaped(text, out);
    fputs("</text>\n", out);
}

static void write_name(FILE *out, const char *class, double x, double y, const char *name)
{
    int length = (int)strnlen(name, MAX_LETTERS);
    while (length > 0 && ((unsigned char)name[length] & 0xC0) == 0x80)
        length--;
    OWNED char *shown = assay_format("%.*s%s", length, name, name[length] ? "…" : "");
    write_text(out, class, x, y, shown);
}

static void write_line(FILE *out, const char *class, double x1, double y1, double x2, double y2)
{
    fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, x1, y1, x2, y2);
}

static void write_bar(FILE *out, size_t colour, double x1, double x2, double y)
{
    fprintf(out, "<rect class=\"c%zu\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"13\" rx=\"2\"/>\n",
            colour, fmin(x1, x2), y - 6.5, fmax(fabs(x2 - x1), 1.5));
}

static void write_dot(FILE *out, bool filled, double x, double y)
{
    fprintf(out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"/>\n", filled ? "dot" : "ring", x, y);
}

static void draw_key(FILE *out, double *x, size_t colour, const char *name)
{
    *x -= LETTER * (double)strnlen(name, MAX_LETTERS) + 30;
    write_bar(out, colour, *x + 12, *x + 25, 30);
    write_name(out, "label", *x + 30, 34, name);
}

/* From the right, so the last comes first. */
static void draw_legend(const Chart *chart, FILE *out)
{
    double x = CHART_WIDTH - MARGIN;
    for (size_t i = chart->keys.count; i-- > 0;)
        draw_key(out, &x, i, chart->keys.items[i]);
    OWNED_INDEX series = {0};
    OWNED const Lane **firsts = assay_alloc(chart->count, sizeof *firsts);
    for (size_t i = 0; !chart->keys.count && chart->kind != CHART_CHANGE && i < chart->count; i++) {
        size_t known = series.count;
        if (assay_index_add(&series, chart->lanes[i].series) == known)
            firsts[known] = &chart->lanes[i];
    }
    for (size_t i = series.count; i-- > 0;)
        draw_key(out, &x, (size_t)firsts[i]->colour, firsts[i]->series);
}

/* Each of these three gives the right end of what it drew. */
static double draw_bar(const Lane *lane, const Axis *axis, double y, FILE *out)
{
    const double *values = lane->values.values;
    double zero = place(axis, 0), end = place(axis, values[0]);
    write_bar(out, (size_t)lane->colour, zero, end, y);
    if (lane->values.count < 3 || !isfinite(values[1] + values[2]))
        return fmax(zero, end);
    write_line(out, "whisker", place(axis, values[1]), y, place(axis, values[2]), y);
    return fmax(end, place(axis, values[2]));
}

static double draw_dots(const Lane *lane, const Axis *axis, double y, FILE *out)
{
    double left = axis->to, right = axis->from;
    for (size_t i = 0; i < lane->values.count; i++) {
        if (isfinite(lane->values.values[i])) {
            left = fmin(left, place(axis, lane->values.values[i]));
            right = fmax(right, place(axis, lane->values.values[i]));
        }
    }
    if (left > right)
        return axis->from;
    write_line(out, "stem", axis->from, y, left, y);
    write_line(out, "curve", left, y, right, y);
    for (size_t i = lane->values.count; i-- > 0;)
        if (isfinite(lane->values.values[i]))
            write_dot(out, i == 0, place(axis, lane->values.values[i]), y);
    return right + 4;
}

static double draw_shares(const Lane *lane, const Axis *axis, double y, FILE *out)
{
    double sum = 0;
    for (size_t i = 0; i < lane->values.count; i++) {
        double share = lane->values.values[i];
        if (!(share >= 0.003 && share <= 1))
            continue;
        write_bar(out, i, place(axis, sum), place(axis, sum + share) - 1, y);
        sum += share;
    }
    return axis->to;
}

static void draw_lane(const Chart *chart, const Lane *lane, const Axis *axis, double y, FILE *out)
{
    fprintf(out, "<g class=\"c%d\"><title>", lane->colour);
    OWNED char *tip = assay_format("%s on %s: %s", lane->group, lane->series, lane->label);
    assay_write_escaped(tip, out);
    fputs("</title>\n", out);
    double end = lane->values.count == 0       ? axis->from
                 : chart->kind == CHART_DOTS   ? draw_dots(lane, axis, y, out)
                 : chart->kind == CHART_SHARES ? draw_shares(lane, axis, y, out)
                                               : draw_bar(lane, axis, y, out);
    write_name(out, strcmp(lane->label, "FAILED") == 0 ? "label alarm" : "label", end + 7, y + 4,
               lane->label);
    if (lane->note)
        write_text(out, "note", CHART_WIDTH - MARGIN, y + 4.5, lane->note);
    fputs("</g>\n", out);
}

/* How many lanes, from this one on, are in its group. */
static size_t group_size(const Chart *chart, size_t first)
{
    size_t end = first;
    while (end < chart->count && strcmp(chart->lanes[end].group, chart->lanes[first].group) == 0)
        end++;
    return end - first;
}

static double draw_rows(const Chart *chart, double top, FILE *out)
{
    double names = 0, labels = 0, notes = 0, bottom = top;
    for (const Lane *lane = chart->lanes; lane < chart->lanes + chart->count; lane++) {
        names = fmax(names, (double)strnlen(lane->group, MAX_LETTERS));
        labels = fmax(labels, (double)strnlen(lane->label, MAX_LETTERS));
        notes = fmax(notes, lane->note ? (double)strlen(lane->note) + 4 : 0);
    }
    for (size_t i = 0; i < chart->count; i += group_size(chart, i))
        bottom += LANE * (double)group_size(chart, i) + GROUP_GAP;
    Axis axis =
        value_axis(chart, MARGIN + 7.6 * names + 18, CHART_WIDTH - MARGIN - LETTER * (labels + notes) - 8);
    for (int i = 0; i < tick_count(&axis); i++) {
        double value = tick(&axis, i), x = place(&axis, value);
        write_line(out, "grid", x, top, x, bottom);
        write_text(out, "tick", x, bottom + 17, chart->spell_tick(fabs(value) < 1e-12 ? 0 : value).text);
    }
    double y = top + GROUP_GAP / 2;
    for (size_t i = 0; i < chart->count; y += GROUP_GAP) {
        size_t lanes = group_size(chart, i);
        if (i > 0)
            write_line(out, "grid", MARGIN, y - GROUP_GAP / 2, CHART_WIDTH - MARGIN, y - GROUP_GAP / 2);
        write_name(out, "name", MARGIN, y + LANE * (double)lanes / 2 + 4.5, chart->lanes[i].group);
        for (; lanes > 0; lanes--, y += LANE)
            draw_lane(chart, &chart->lanes[i++], &axis, y + LANE / 2, out);
    }
    return bottom + 38;
}

static void draw_curve(const Lane *lane, const Axis *across, const Axis *up, FILE *out)
{
    const double *sizes = lane->sizes.values, *values = lane->values.values;
    fprintf(out, "<g class=\"c%d\">\n", lane->colour);
    for (size_t i = 0; i < lane->values.count; i++) {
        double x = place(across, sizes[i]), y = place(up, values[i]);
        if (i > 0)
            write_line(out, "curve", place(across, sizes[i - 1]), place(up, values[i - 1]), x, y);
        write_dot(out, true, x, y);
    }
    fputs("</g>\n", out);
}

static double draw_panels(const Chart *chart, double top, FILE *out)
{
    double width = (CHART_WIDTH - 2 * MARGIN - 36) / PANELS_ACROSS, y = top;
    Range sizes = range_of(chart, true, true);
    Axis up = value_axis(chart, 0, 0);
    for (size_t first = 0, panel = 0; first < chart->count; first += group_size(chart, first), panel++) {
        size_t column = panel % PANELS_ACROSS, row = panel / PANELS_ACROSS;
        double x = MARGIN + 52 + width * (double)column;
        y = top + PANEL_HEIGHT * (double)row;
        up.from = y + PANEL_HEIGHT - 40;
        up.to = y + 32;
        Axis across = {sizes.low, sizes.high, x + 16, x + width - 40, 10, true};
        const Lane *lanes = &chart->lanes[first];
        write_name(out, "name", x, y + 14, lanes->group);
        for (int i = 0; i < tick_count(&up); i++) {
            double level = place(&up, tick(&up, i));
            write_line(out, "grid", x, level, x + width - 24, level);
            if (column == 0)
                write_text(out, "tick end", x - 8, level + 4, chart->spell_tick(tick(&up, i)).text);
        }
        for (size_t i = 0; i < lanes->sizes.count; i++)
            write_text(out, "tick", place(&across, lanes->sizes.values[i]), up.from + 19,
                       assay_tick_count(lanes->sizes.values[i]).text);
        for (size_t i = 0, count = group_size(chart, first); i < count; i++)
            draw_curve(&lanes[i], &across, &up, out);
    }
    return y + PANEL_HEIGHT;
}

double assay_chart_draw(const Chart *chart, FILE *out)
{
    write_text(out, "title", MARGIN, 35, chart->title);
    write_text(out, "caption", MARGIN, 56, chart->caption);
    draw_legend(chart, out);
    return chart->kind == CHART_LINES ? draw_panels(chart, 74, out) : draw_rows(chart, 74, out);
}
