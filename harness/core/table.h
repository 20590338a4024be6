/* Aligned tables for the terminal, and the spelling of the figures in them. */
#pragma once

#include "harness/core/memory.h"

#include <stdio.h>

/* Starts zeroed. Add the columns, then the cells, row by row. A column with no text in any row is left out.
 */
typedef struct {
    Strings cells; /* the headings first */
    size_t columns;
    unsigned long long right_aligned;
} Table;

typedef enum {
    ALIGN_LEFT,
    ALIGN_RIGHT,
} Alignment;

void assay_table_column(Table *table, const char *heading, Alignment alignment);
#define assay_table_cell(table, ...) assay_strings_add(&(table)->cells, __VA_ARGS__)
void assay_table_print(const Table *table, FILE *out);
void assay_table_free(Table *table);

/* Returned by value, for use within one call: assay_table_cell(&t, "%s", assay_figure_bytes(n).text). */
typedef struct {
    char text[40];
} Figure;

/* Each spells NaN, a figure that was not measured, as "-". */
Figure assay_figure_count(double count);      /* 1,234,567 */
Figure assay_figure_number(double number);    /* three digits or the whole part: 0.0123, 12.3, 1,234 */
Figure assay_figure_bytes(double bytes);      /* 12.3 MiB */
Figure assay_figure_ratio(double ratio);      /* 12.3x */
Figure assay_figure_spread(double fraction);  /* ±4% */
Figure assay_figure_percent(double fraction); /* 1.2%, 12% */
Figure assay_figure_change(double fraction);  /* +12.3% */
