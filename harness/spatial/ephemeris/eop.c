/* Values are those of midnight, and run in a straight line through each day, as in pg_ecef. */
#include "harness/spatial/ephemeris/eop.h"

#include "harness/spatial/ephemeris/decimal.h"
#include "harness/spatial/ephemeris/sheet.h"
#include "harness/spatial/ephemeris/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIELD_MJD,
    FIELD_DUT1,
    FIELD_XP,
    FIELD_YP,
    FIELDS
};

static const struct {
    int32_t dut1, xp, yp;
} SHIPPED[] = {
#include "pg_ecef/data/eop.inc"
};

static const struct {
    const char *name, *other_name;
    size_t column, final_column, width, final_width; /* from 1, in Bulletin A and in Bulletin B */
} LAYOUT[FIELDS] = {{"MJD", "MJD", 8, 8, 8, 8},
                    {"UT1-UTC", "DUT1", 59, 155, 10, 11},
                    {"x_pole", "X", 19, 135, 9, 10},
                    {"y_pole", "Y", 38, 145, 9, 10}};

/* A day without values is one of the dates that the file ends in. */
static bool add_day(EopSeries *series, const char *const texts[FIELDS], Error *error)
{
    double values[FIELDS];

    for (int f = 0; f < FIELDS; f++) {
        if (f == FIELD_DUT1 && !*texts[FIELD_DUT1] && !*texts[FIELD_XP] && !*texts[FIELD_YP])
            return true;
        if (!assay_decimal_parse_plain(texts[f], &values[f]))
            return assay_fail(error, "%s: expected a number, not \"%.20s\"; is it a finals2000A file?",
                              LAYOUT[f].name, texts[f]);
        if (f == FIELD_MJD ? values[f] < 1 || values[f] > 1e6 || values[f] != floor(values[f])
                           : fabs(values[f]) > 1)
            return assay_fail(
                error, "%s: %s is out of range; days are whole, and values are in seconds and arcseconds",
                LAYOUT[f].name, texts[f]);
    }
    if (series->count > 0 && values[FIELD_MJD] <= series->days[series->count - 1].mjd)
        return assay_fail(error, "its day does not come after that of the line before");
    series->days = assay_grow(series->days, &series->capacity, series->count + 1, sizeof(EopDay));
    series->days[series->count++] =
        (EopDay){(int)values[FIELD_MJD], {values[FIELD_DUT1], values[FIELD_XP], values[FIELD_YP]}};
    return true;
}

static bool read_fixed(EopSeries *series, char *text, int *line, Error *error)
{
    for (const char *row; (row = assay_text_next_line(&text, line));) {
        bool is_final =
            *assay_text_field(row, LAYOUT[FIELD_XP].final_column, LAYOUT[FIELD_XP].final_width).text;
        Field fields[FIELDS];

        for (int f = 0; f < FIELDS; f++) {
            size_t column = is_final ? LAYOUT[f].final_column : LAYOUT[f].column,
                   width = is_final ? LAYOUT[f].final_width : LAYOUT[f].width;

            fields[f] = assay_text_field(row, column, width);
            if (*fields[f].text && strlen(row) < column - 1 + width)
                return assay_fail(error, "the line is cut short");
        }
        if (!add_day(series, (const char *[]){fields[0].text, fields[1].text, fields[2].text, fields[3].text},
                     error))
            return false;
    }
    return true;
}

static bool read_rows(EopSeries *series, Sheet *sheet, int *line, Error *error)
{
    int columns[FIELDS];

    for (int f = 0; f < FIELDS; f++) {
        columns[f] = assay_sheet_column(sheet, LAYOUT[f].name);
        if (columns[f] < 0 && (columns[f] = assay_sheet_column(sheet, LAYOUT[f].other_name)) < 0)
            return assay_fail(error, "no heading is %s or %s", LAYOUT[f].name, LAYOUT[f].other_name);
    }
    while (assay_sheet_next(sheet)) {
        const char *texts[FIELDS];

        *line = sheet->line;
        for (int f = 0; f < FIELDS; f++)
            texts[f] = assay_sheet_cell(sheet, columns[f]);
        if (!add_day(series, texts, error))
            return false;
    }
    return assay_sheet_check(sheet, line, error);
}

bool assay_eop_parse(EopSeries *series, const char *path, const Buffer *bytes, Error *error)
{
    OWNED char *text = assay_text_decode(bytes, error);
    OWNED_SHEET sheet = {0};
    int line = 0;

    if (!text || !(assay_sheet_find(&sheet, text, "MJD") ? read_rows(series, &sheet, &line, error)
                                                         : read_fixed(series, text, &line, error)))
        return assay_text_blame(path, line, error);
    return series->count > 0 || assay_fail(error, "%s: it has no Earth-orientation values", path);
}

/* The last midnight up to that day's. Its day is 0 if there is none. */
static EopDay latest_up_to(const EopSeries *series, int mjd)
{
    int last = (int)COUNT_OF(SHIPPED) - 1,
        row = mjd - SHIPPED_FIRST_MJD < last ? mjd - SHIPPED_FIRST_MJD : last;
    EopDay shipped = {0};
    size_t after = 0;

    if (row >= 0)
        shipped = (EopDay){SHIPPED_FIRST_MJD + row,
                           {SHIPPED[row].dut1 / 1e7, SHIPPED[row].xp / 1e6, SHIPPED[row].yp / 1e6}};
    for (size_t count = series->count; count > 0; count /= 2)
        after += series->days[after + count / 2].mjd <= mjd ? count - count / 2 : 0;
    return after > 0 && series->days[after - 1].mjd >= shipped.mjd ? series->days[after - 1] : shipped;
}

Eop assay_eop_at(EopSeries *series, int64_t utc_micros)
{
    double days = (double)utc_micros / DAY_MICROS, share = days - floor(days);
    int mjd = (int)floor(days) + UNIX_EPOCH_MJD;
    EopDay start = latest_up_to(series, mjd), end = latest_up_to(series, mjd + 1);
    Eop a = start.values, b = end.values;

    if (start.mjd != mjd || (end.mjd != mjd + 1 && share > 0)) {
        series->unknown_mjd = series->unknown_mjd ? series->unknown_mjd : mjd;
        return a;
    }
    /* A leap second is a step at midnight. */
    return (Eop){a.dut1 + share * remainder(b.dut1 - a.dut1, 1), a.xp + share * (b.xp - a.xp),
                 a.yp + share * (b.yp - a.yp)};
}

void assay_eop_free(EopSeries *series)
{
    free(series->days);
    *series = (EopSeries){0};
}
