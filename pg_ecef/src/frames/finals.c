/* Reads the text of an IERS finals2000A file, whose lines have fixed columns. */
#include "frames/eop.h"

#include <math.h>

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define FORMAT_HINT                                                                                          \
    "Give the text of finals2000A.all, .data or .daily as the IERS publishes it: not its name, and not the " \
    "CSV edition."

/* Columns count from 1, as in the format's description. */
typedef struct Field {
    const char *name;
    int first, last;
} Field;

static const Field year = {"the year", 1, 2}, month = {"the month", 3, 4}, date = {"the day", 5, 6},
                   mjd = {"the modified Julian date", 8, 15}, pole_flag = {"", 17, 17},
                   dut1_flag = {"", 58, 58}, all_values = {"", 16, 68};
static const Field rapid[] = {{"UT1-UTC", 59, 68}, {"xp", 19, 27}, {"yp", 38, 46}};
static const Field final[] = {{"UT1-UTC", 155, 165}, {"xp", 135, 144}, {"yp", 145, 154}};

typedef struct Line {
    const char *text;
    int length, number;
} Line;

typedef struct Row {
    DateADT day;
    EcefEop values;
} Row;

static char *text_of(const Line *line, Field field)
{
    int start = Min(field.first - 1, line->length);

    return pnstrdup(line->text + start, Min(field.last, line->length) - start);
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t")] == '\0';
}

static void refuse(const Line *line, const char *problem)
{
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("finals2000A line %d: %s", line->number, problem), errhint(FORMAT_HINT));
}

/* Numbers end in their last column, so a line that was cut short cannot pass. */
static double number_of(const Line *line, Field field)
{
    char *text = text_of(line, field), *end;
    double value = strtod(text, &end);

    if (end == text || *end || line->length < field.last)
        refuse(line, psprintf("columns %d to %d should hold %s", field.first, field.last, field.name));
    return value;
}

static DateADT day_of(const Line *line)
{
    double number = number_of(line, mjd);
    int y = 0, m = 0, d = 0;

    if (number >= 0 && number < 1e5 && number == floor(number))
        j2date((int)number - ECEF_MJD_2000 + POSTGRES_EPOCH_JDATE, &y, &m, &d);
    if (y == 0 || number_of(line, year) != y % 100 || number_of(line, month) != m ||
        number_of(line, date) != d)
        refuse(line, "the date and the modified Julian date disagree");
    return (DateADT)number - ECEF_MJD_2000;
}

static EcefEop values_of(const Line *line)
{
    const Field *fields = is_blank(text_of(line, (Field){"", 135, 165})) ? rapid : final;
    EcefEop values = {number_of(line, fields[0]), number_of(line, fields[1]), number_of(line, fields[2])};

    ecef_eop_check(values, psprintf("finals2000A line %d", line->number));
    return values;
}

/* Returns the rows that have values. The file ends in dates that have none yet. */
static List *read_rows(const char *text, DateADT *last_measured)
{
    Line line = {0};
    List *rows = NIL;

    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    while (*text) {
        CHECK_FOR_INTERRUPTS();
        line = (Line){text, (int)strcspn(text, "\r\n"), line.number + 1};
        text += line.length;
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0';
        if (strspn(line.text, " \t") >= (size_t)line.length)
            continue;

        DateADT day = day_of(&line);
        if (is_blank(text_of(&line, all_values)))
            continue;
        if (rows && day <= ((Row *)llast(rows))->day)
            refuse(&line, "its day does not come after that of the line before");

        Row *row = palloc(sizeof *row);
        *row = (Row){day, values_of(&line)};
        if (!rows)
            *last_measured = day - 1;
        if (*text_of(&line, pole_flag) != 'P' && *text_of(&line, dut1_flag) != 'P')
            *last_measured = day;
        rows = lappend(rows, row);
    }
    return rows;
}

PG_FUNCTION_INFO_V1(ecef_read_finals);
Datum ecef_read_finals(PG_FUNCTION_ARGS)
{
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;
    DateADT last_measured = 0;
    List *rows = PG_ARGISNULL(0) ? NIL : read_rows(text_to_cstring(PG_GETARG_TEXT_PP(0)), &last_measured);
    ListCell *cell;

    if (!rows)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("the finals2000A text has no values"),
                errhint(FORMAT_HINT));
    InitMaterializedSRF(fcinfo, 0);
    foreach (cell, rows) {
        const Row *row = lfirst(cell);
        Datum values[] = {DateADTGetDatum(row->day), DateADTGetDatum(Min(row->day, last_measured)),
                          Float8GetDatum(row->values.dut1), Float8GetDatum(row->values.xp),
                          Float8GetDatum(row->values.yp)};

        tuplestore_putvalues(result->setResult, result->setDesc, values, (bool[lengthof(values)]){0});
    }
    return 0;
}
