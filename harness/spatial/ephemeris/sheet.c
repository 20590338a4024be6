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
