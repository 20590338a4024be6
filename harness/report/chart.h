/* A chart as data. Its lanes, each one system's figures, stand in groups, each one query. */
#pragma once

#include "harness/core/index.h"
#include "harness/core/samples.h"
#include "harness/core/table.h"

/* Each says what a lane's values are. */
typedef enum {
    CHART_BARS,   /* a length from zero; then, if there are more, the two ends of its range */
    CHART_DOTS,   /* points on a logarithmic axis, the first one filled */
    CHART_SHARES, /* fractions of a whole, one for each key */
    CHART_CHANGE, /* a signed fraction */
    CHART_LINES,  /* a curve over `sizes`, with a panel for each group; both axes are logarithmic */
} ChartKind;

#define CHART_COLOURS 7
enum {
    COLOUR_FIRST,
    COLOUR_REFERENCE,

    COLOUR_ALARM = 6,
};

typedef struct {
    char *group, *series;
    char *label; /* its figures in words */
    char *note;  /* stands out in the right margin, or NULL */
    int colour;
    Samples values, sizes;
    size_t group_number, number; /* in the order of adding */
} Lane;

typedef struct {
    ChartKind kind;
    char *title, *caption;
    Figure (*spell_tick)(double value);
    double tick_base;     /* of a logarithmic axis; 10 if 0 */
    const char *headline; /* if not NULL, --format svg draws it, under this subject */
    Strings keys;         /* the legend, in the order of the colours; if empty, it names the series */
    Lane *lanes;
    size_t count, capacity;

    /* Private. */
    TextIndex groups, other_systems;
} Chart;

Chart assay_chart_new(ChartKind kind, const char *title, const char *caption, Figure (*spell_tick)(double));

/* Adds a lane, in its system's colour. It is valid until the next is added. */
Lane *assay_chart_lane(Chart *chart, const char *group, const char *system, bool is_reference);

/* Adds a sentence to the caption. */
void assay_chart_explain(Chart *chart, const char *more);

/* After the last lane: brings those of each group together. */
void assay_chart_arrange(Chart *chart);
void assay_chart_free(Chart *chart);

Figure assay_tick_count(double count);   /* 2.5M */
Figure assay_tick_millis(double millis); /* 10 ms, 1 s */
