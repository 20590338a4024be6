/* Feeds libcsv a line at a time, so that each row knows its line. */
#include "harness/spatial/ephemeris/sheet.h"

#include <string.h>

#define MAX_ROW_BYTES 65536
#define NO_BREAK_SPACE "\u00A0"

void assay_sheet_open(Sheet *sheet, const char *text, char delimiter)
{
    *sheet = (Sheet){.rest = text};
    csv_init(&sheet->parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&sheet->parser, delimiter);
}

static size_t space_length(const char *text)
{
    if (*text == ' ' || *text == '\t')
        return 1;
    return strncmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static void end_cell(void *bytes, size_t length, void *context)
{
    const char *start = length ? bytes : "";
    while (space_length(start))
        start += space_length(start);
    const char *end = start;
    for (const char *at = start; *at;) {
        size_t space = space_length(at);
        at += space ? space : 1;
        end = space ? end : at;
    }
    assay_strings_add(&((Sheet *)context)->cells, "%.*s", (int)(end - start), start);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((Sheet *)context)->row_ended = true;
}

static bool read_row(Sheet *sheet)
{
    assay_strings_free(&sheet->cells);
    sheet->line = sheet->lines_read + 1;
    sheet->row_ended = false;
    for (const char *start = sheet->rest; !sheet->row_ended; sheet->lines_read++) {
        size_t length = strcspn(sheet->rest, "\n") + 1;
        sheet->broken = !*sheet->rest || sheet->rest + length - start > MAX_ROW_BYTES ||
                        csv_parse(&sheet->parser, sheet->rest, length, end_cell, end_row, sheet) != length;
        if (sheet->broken)
            return false;
        sheet->rest += length;
    }
    return true;
}

bool assay_sheet_next(Sheet *sheet)
{
    while (*sheet->rest && read_row(sheet))
        for (size_t i = 0; i < sheet->cells.count; i++)
            if (*sheet->cells.items[i])
                return true;
    return false;
}

void assay_sheet_close(Sheet *sheet)
{
    assay_strings_free(&sheet->cells);
    csv_free(&sheet->parser);
}

bool assay_sheet_find(Sheet *sheet, const char *text, const char *heading)
{
    for (const char *delimiter = SHEET_DELIMITERS; *delimiter; delimiter++) {
        assay_sheet_close(sheet);
        assay_sheet_open(sheet, text, *delimiter);
        for (int row = 0; row <= SHEET_MOST_TITLE_ROWS && assay_sheet_next(sheet); row++)
            if (sheet->cells.count > 1 && assay_sheet_column(sheet, heading) >= 0)
                return true;
    }
    return false;
}

int assay_sheet_column(const Sheet *sheet, const char *heading)
{
    for (size_t i = 0; i < sheet->cells.count; i++)
        if (strcasecmp(sheet->cells.items[i], heading) == 0)
            return (int)i;
    return -1;
}

const char *assay_sheet_cell(const Sheet *sheet, int column)
{
    return column >= 0 && (size_t)column < sheet->cells.count ? sheet->cells.items[column] : "";
}

bool assay_sheet_fits(const Sheet *sheet, size_t width, Error *error)
{
    for (size_t i = width; i < sheet->cells.count; i++)
        if (*sheet->cells.items[i])
            return assay_fail(error, "expected %zu fields, not %zu", width, sheet->cells.count);
    return true;
}

bool assay_sheet_check(const Sheet *sheet, int *line, Error *error)
{
    *line = sheet->broken ? sheet->line : 0;
    return !sheet->broken || assay_fail(error, "a quote is never closed, or the row is longer than 64 KiB");
}
