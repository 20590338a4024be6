/* Aligned tables for the terminal, and the spelling of the figures in them. */
#include "harness/core/table.h"

#include "harness/core/progress.h"

#include <math.h>
#include <string.h>

#define GAP 2

static const Figure unmeasured = {"-"};

void assay_table_column(Table *table, const char *heading, Alignment alignment)
{
    table->right_aligned |= (unsigned long long)(alignment == ALIGN_RIGHT) << table->columns++;
    assay_table_cell(table, "%s", heading);
}

static int width_of(const char *utf8)
{
    int width = 0;
    for (; *utf8; utf8++)
        width += ((unsigned char)*utf8 & 0xC0) != 0x80;
    return width;
}

/* Zero for a column that has rows, all of them empty. */
static int column_width(const Table *table, size_t column)
{
    int width = 0;
    for (size_t i = table->columns + column; i < table->cells.count; i += table->columns)
        if (width_of(table->cells.items[i]) > width)
            width = width_of(table->cells.items[i]);
    int heading = width_of(table->cells.items[column]);
    return (width || table->cells.count == table->columns) && heading > width ? heading : width;
}

static void print_row(const Table *table, char *const *cells, const int *widths, FILE *out)
{
    int owed = 0; /* Spaces wait for the next text, so that no line ends with any. */
    for (size_t column = 0; column < table->columns; column++) {
        if (widths[column] == 0)
            continue;
        int padding = widths[column] - width_of(cells[column]);
        int before = table->right_aligned >> column & 1 ? padding : 0;
        owed += before;
        if (*cells[column]) {
            fprintf(out, "%*s%s", owed, "", cells[column]);
            owed = 0;
        }
        owed += padding - before + GAP;
    }
    fputc('\n', out);
}

void assay_table_print(const Table *table, FILE *out)
{
    assay_progress_clear();
    OWNED int *widths = assay_alloc(table->columns, sizeof *widths);
    for (size_t column = 0; column < table->columns; column++)
        widths[column] = column_width(table, column);
    for (size_t i = 0; table->columns && i + table->columns <= table->cells.count; i += table->columns)
        print_row(table, table->cells.items + i, widths, out);
}

void assay_table_free(Table *table)
{
    assay_strings_free(&table->cells);
    *table = (Table){0};
}

Figure assay_figure_count(double count)
{
    if (!isfinite(count))
        return unmeasured;
    char digits[24];
    snprintf(digits, sizeof digits, "%.0f", fabs(count));
    Figure figure = {""};
    char *at = figure.text;
    if (count <= -0.5)
        *at++ = '-';
    for (size_t i = 0, length = strlen(digits); i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return figure;
}

Figure assay_figure_number(double number)
{
    if (!isfinite(number) || number == 0 || fabs(number) >= 99.95)
        return assay_figure_count(number);
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%#.3g", number);
    return figure;
}

static Figure with_unit(const char *prefix, Figure number, const char *unit)
{
    if (strcmp(number.text, unmeasured.text) == 0)
        return unmeasured;
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%s%.30s%s", prefix, number.text, unit);
    return figure;
}

Figure assay_figure_bytes(double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return with_unit("", unit ? assay_figure_number(bytes) : assay_figure_count(bytes), units[unit]);
}

Figure assay_figure_ratio(double ratio)
{
    return with_unit("", assay_figure_number(ratio), "x");
}

Figure assay_figure_spread(double fraction)
{
    return with_unit("±", assay_figure_count(fraction * 100), "%");
}

Figure assay_figure_change(double fraction)
{
    Figure figure = unmeasured;
    if (isfinite(fraction))
        snprintf(figure.text, sizeof figure.text, "%+.1f%%", fraction * 100);
    return figure;
}

Figure assay_figure_percent(double fraction)
{
    Figure figure = unmeasured;
    if (isfinite(fraction))
        snprintf(figure.text, sizeof figure.text, "%.*f%%", fraction != 0 && fabs(fraction) < 0.0995,
                 fraction * 100);
    return figure;
}
