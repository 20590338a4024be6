/* Finds the header, learns from the whole file how it writes numbers and dates, and then reads its rows. */
#include "harness/spatial/ephemeris/delimited.h"

#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/decimal.h"
#include "harness/spatial/ephemeris/headings.h"
#include "harness/spatial/ephemeris/sheet.h"

#include <string.h>

typedef struct {
    char delimiter, decimal_mark;
    DateOrder date_order;
    Headings headings;
    Strings header; /* empty if the file has none */
    size_t width;
    int first_line; /* of the data */
} Layout;

static void free_layout(Layout *layout)
{
    assay_strings_free(&layout->header);
}

/* Without a header, only "time, id, x, y, z" or "time, x, y, z" can be meant. */
static bool assume_headings(Layout *layout, const char *text)
{
    for (const char *delimiter = SHEET_DELIMITERS; *delimiter; delimiter++) {
        OWNED_SHEET sheet;
        Instant instant;
        Error other;
        assay_sheet_open(&sheet, text, *delimiter);
        int width = assay_sheet_next(&sheet) ? (int)sheet.cells.count : 0;
        if ((width != 4 && width != 5) ||
            !(assay_calendar_parse(sheet.cells.items[0], ORDER_DAY_FIRST, &instant, &other) ||
              assay_calendar_parse(sheet.cells.items[0], ORDER_MONTH_FIRST, &instant, &other)))
            continue;
        *layout = (Layout){.delimiter = *delimiter, .width = sheet.cells.count, .first_line = sheet.line};
        layout->headings = (Headings){.columns = {[ROLE_TIME] = 0,
                                                  [ROLE_OBJECT] = width == 5 ? 1 : -1,
                                                  [ROLE_X] = width - 3,
                                                  [ROLE_Y] = width - 2,
                                                  [ROLE_Z] = width - 1},
                                      .date_column = -1};
        return true;
    }
    return false;
}

/* On failure, `error` and `line` are about the row that came closest to being a header. */
static bool find_header(Layout *layout, const char *text, const ColumnNames *given, int *line, Error *error)
{
    int closest = 0;
    assay_error_set(error,
                    "it is not SP3, OEM, OMM, element sets, or a CSV file with the columns time, x, y and z");
    for (const char *delimiter = SHEET_DELIMITERS; *delimiter; delimiter++) {
        OWNED_SHEET sheet;
        assay_sheet_open(&sheet, text, *delimiter);
        for (int row = 0; row <= SHEET_MOST_TITLE_ROWS && assay_sheet_next(&sheet); row++) {
            *layout = (Layout){.delimiter = *delimiter, .width = sheet.cells.count, .first_line = sheet.line};
            Error objection;
            if (assay_headings_read(&layout->headings, &sheet.cells, given, &objection)) {
                layout->header = sheet.cells;
                sheet.cells = (Strings){0};
                if (assay_sheet_next(&sheet) && assay_headings_read_units(&layout->headings, &sheet.cells))
                    layout->first_line = sheet.line + 1;
                return true;
            }
            if (layout->headings.found > closest) {
                closest = layout->headings.found;
                *error = objection;
                *line = sheet.line;
            }
        }
    }
    return false;
}

/* Titles, comments and the header, which joined files repeat, are not data. */
static bool next_data_row(Sheet *sheet, const Layout *layout)
{
    while (assay_sheet_next(sheet)) {
        const Strings *cells = &sheet->cells;
        bool is_header = layout->header.count == cells->count;
        for (size_t i = 0; is_header && i < cells->count; i++)
            is_header = strcmp(cells->items[i], layout->header.items[i]) == 0;
        bool is_comment = *cells->items[0] == '#' && cells->count != layout->width;
        if (sheet->line >= layout->first_line && !is_header && !is_comment)
            return true;
    }
    return false;
}

static char *time_of(const Sheet *sheet, const Headings *headings)
{
    const char *time = assay_sheet_cell(sheet, headings->columns[ROLE_TIME]);
    bool lacks_date = headings->date_column >= 0 && time[strspn(time, "0123456789")] == ':';
    return lacks_date ? assay_format("%s %s", assay_sheet_cell(sheet, headings->date_column), time)
                      : assay_copy(time);
}

/* One value may not tell "1,234" from 1.234, or 01/02 from 02/01, where another in the file does. */
static void learn_habits(Layout *layout, const char *text)
{
    OWNED_SHEET sheet;
    assay_sheet_open(&sheet, text, layout->delimiter);
    while (!(layout->decimal_mark && layout->date_order) && next_data_row(&sheet, layout)) {
        for (Role role = ROLE_X; role <= ROLE_Z && !layout->decimal_mark; role++)
            layout->decimal_mark =
                assay_decimal_mark(assay_sheet_cell(&sheet, layout->headings.columns[role]));
        OWNED char *time = time_of(&sheet, &layout->headings);
        if (!layout->date_order)
            layout->date_order = assay_calendar_order(time);
    }
    /* A wrong guess here puts every position inside the Earth, which is refused later. */
    if (!layout->decimal_mark)
        layout->decimal_mark = '.';
}

static bool check_width(const Sheet *sheet, const Layout *layout, Error *error)
{
    for (Role role = 0; role < ROLES; role++)
        if (layout->headings.columns[role] >= (int)sheet->cells.count)
            return assay_fail(error, "expected %zu fields, not %zu", layout->width, sheet->cells.count);
    return assay_sheet_fits(sheet, layout->width, error);
}

static bool read_time(const Sheet *sheet, const Layout *layout, Readings *readings, Instant *instant,
                      Error *error)
{
    OWNED char *time = time_of(sheet, &layout->headings);
    if (!assay_calendar_parse(time, layout->date_order, instant, error))
        return false;
    if (instant->scale && readings->scale && instant->scale != readings->scale)
        return assay_fail(error, "\"%s\" is in %s, but the file is in %s", time,
                          assay_timescale_names[instant->scale], assay_timescale_names[readings->scale]);
    readings->scale = instant->scale ? instant->scale : readings->scale;
    return true;
}

static bool read_row(const Sheet *sheet, const Layout *layout, Readings *readings, Error *error)
{
    Instant instant;
    if (!check_width(sheet, layout, error))
        return false;
    if (!read_time(sheet, layout, readings, &instant, error))
        return assay_fail_within(error, "time");
    int id_column = layout->headings.columns[ROLE_OBJECT];
    const char *name = id_column < 0 ? readings->object : assay_sheet_cell(sheet, id_column);
    if (!*name)
        return assay_fail(error, "object_id: it is empty");
    double xyz[3];
    for (Role role = ROLE_X; role <= ROLE_Z; role++) {
        const char *cell = assay_sheet_cell(sheet, layout->headings.columns[role]);
        if (!assay_decimal_parse(cell, layout->decimal_mark, &xyz[role - ROLE_X]))
            return assay_fail(error, "%s: expected a number with \"%c\" as its decimal mark, not \"%.60s\"",
                              assay_role_name(role), layout->decimal_mark, cell);
    }
    assay_readings_add(readings, assay_clock_showing(instant.micros, instant.leap), name, xyz);
    return true;
}

bool assay_delimited_read(char **whole, Readings *readings, Error *error)
{
    const char *text = strsep(whole, "");
    __attribute__((cleanup(free_layout))) Layout layout = {0};
    Error objection;
    if (!find_header(&layout, text, readings->columns, &readings->line, &objection) &&
        !assume_headings(&layout, text))
        return assay_fail(error, "%s", objection.text);
    learn_habits(&layout, text);
    readings->omissions.ids += layout.headings.columns[ROLE_OBJECT] < 0;
    readings->units = layout.headings.units;
    readings->scale = layout.headings.scale;

    OWNED_SHEET sheet;
    assay_sheet_open(&sheet, text, layout.delimiter);
    while (next_data_row(&sheet, &layout)) {
        readings->line = sheet.line;
        if (!read_row(&sheet, &layout, readings, error))
            return false;
    }
    return assay_sheet_check(&sheet, &readings->line, error);
}
