/* The fields have fixed columns. Any line that does not start as one of the two is a name or a comment. */
#include "harness/spatial/ephemeris/tle.h"

#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/decimal.h"
#include "harness/spatial/ephemeris/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LINE_LENGTH 69
#define MOST_LEADING_LINES 100
#define DIGITS "0123456789"

/* 1 or 2 for a line such as "1 25544U", and 0 for any other. */
static int number_of_line(const char *line)
{
    bool has_object = strnlen(line, 7) == 7 && line[1] == ' ' && strspn(line + 3, DIGITS " ") >= 4 &&
                      isdigit((unsigned char)line[6]);

    return has_object && (*line == '1' || *line == '2') ? *line - '0' : 0;
}

bool assay_tle_recognise(const char *text)
{
    for (int line = 0; *text && line < MOST_LEADING_LINES; line++, text += strcspn(text, "\n")) {
        text += strspn(text, " \t\n");
        if (number_of_line(text) && strcspn(text, ",;\n") > LINE_LENGTH / 2)
            return true;
    }
    return false;
}

/* The last digit of the sum of its digits, with 1 for each minus sign. */
static bool check_line(const char *line, Error *error)
{
    int sum = 0;

    if (strlen(line) < LINE_LENGTH)
        return assay_fail(
            error, "the line has %zu of its %d characters; it is cut short, or has lost some of its spaces",
            strlen(line), LINE_LENGTH);
    for (int i = 0; i < LINE_LENGTH - 1; i++)
        sum += isdigit((unsigned char)line[i]) ? line[i] - '0' : line[i] == '-';
    return line[LINE_LENGTH - 1] == '0' + sum % 10 ||
           assay_fail(error, "bad checksum: the line of object %.5s ends in %.1s, and its digits give %d",
                      line + 2, line + LINE_LENGTH - 1, sum % 10);
}

static bool read_number(const char *line, size_t column, size_t width, const char *name, double *value,
                        Error *error)
{
    Field field = assay_text_field(line, column, width);

    return assay_decimal_parse_plain(field.text, value) ||
           assay_fail(error, "%s: expected a number, not \"%s\"", name, field.text);
}

/* "-11606-4" is -0.11606e-4. A field of spaces is zero. */
static bool read_drag(const char *line, double *drag, Error *error)
{
    Field field = assay_text_field(line, 54, 8);
    const char *digits = field.text + (*field.text == '-' || *field.text == '+'),
               *power = digits + strspn(digits, DIGITS);
    OWNED char *spelled = assay_format("%.*s0.%.*se%s", (int)(digits - field.text), field.text,
                                       (int)(power - digits), digits, *power ? power + (*power == ' ') : "0");

    return assay_decimal_parse_plain(spelled, drag) ||
           assay_fail(error, "B*: expected a number such as 12345-4, not \"%s\"", field.text);
}

static bool read_first(const char *line, ElementSet *set, Error *error)
{
    double year, day;

    if (!check_line(line, error) ||
        !assay_catalogue_number_parse(assay_text_field(line, 3, 5).text, &set->number, error) ||
        !read_number(line, 19, 2, "the epoch's year", &year, error) ||
        !read_number(line, 21, 12, "the epoch's day", &day, error))
        return false;
    if (year < 0 || day < 0 || day >= 367)
        return assay_fail(error, "the epoch \"%.14s\" is no day of a year", line + 18);
    assay_calendar_day((int)year + (year < 57 ? 2000 : 1900), 1, 1, &set->epoch);
    set->epoch += llround((day - 1) * DAY_MICROS);
    return read_drag(line, &set->drag, error) && assay_ephemeris_type_check(line + 62, error);
}

static bool read_second(const char *line, ElementSet *set, Error *error)
{
    Elements *e = &set->values;
    int32_t number;

    if (!check_line(line, error) ||
        !assay_catalogue_number_parse(assay_text_field(line, 3, 5).text, &number, error))
        return false;
    if (number != set->number)
        return assay_fail(error, "line 2 is of object %d, and the line 1 before it of %d", number,
                          set->number);
    if (!read_number(line, 9, 8, "the inclination", &e->inclination, error) ||
        !read_number(line, 18, 8, "the node", &e->node, error) ||
        !read_number(line, 27, 7, "the eccentricity", &e->eccentricity, error) ||
        !read_number(line, 35, 8, "the perigee", &e->perigee, error) ||
        !read_number(line, 44, 8, "the mean anomaly", &e->anomaly, error) ||
        !read_number(line, 53, 11, "the mean motion", &e->motion, error))
        return false;
    e->eccentricity /= 1e7;
    return true;
}

bool assay_tle_read(char **text, Readings *readings, Error *error)
{
    for (const char *line; (line = assay_text_next_line(text, &readings->line));) {
        ElementSet set = {.line = readings->line};

        line += strspn(line, " \t");
        if (number_of_line(line) == 2)
            return assay_fail(error, "line 2 of object %.5s has no line 1 before it", line + 2);
        if (number_of_line(line) == 0)
            continue;
        if (!read_first(line, &set, error))
            return false;
        line = assay_text_next_line(text, &readings->line);
        if (!line || number_of_line(line += strspn(line, " \t")) != 2) {
            readings->line = set.line;
            return assay_fail(error, "line 1 of object %d has no line 2 after it", set.number);
        }
        if (!read_second(line, &set, error) || !assay_readings_add_set(readings, set, error))
            return false;
    }
    return true;
}
