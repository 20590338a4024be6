/* Reads SP3's epochs and position records. Its fields have fixed columns, and may touch each other. */
#include "harness/spatial/ephemeris/sp3.h"

#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/headings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COORDINATE_COLUMN 5
#define COORDINATE_WIDTH 14
#define UNKNOWN_COORDINATE 999999.0 /* and above: meant for clocks, but some writers use it for positions */

typedef struct {
    Readings *readings;
    long declared_epochs, epochs;
    int64_t micros;
    bool ended;
} Sp3;

typedef struct {
    char text[COORDINATE_WIDTH + 1];
} Field;

/* Columns count from 1, as in the standard. Spaces are left out. */
static Field field_of(const char *line, size_t column, size_t width)
{
    Field field = {0};
    size_t end = strnlen(line, column - 1 + width), length = 0;
    for (size_t i = column - 1; i < end; i++)
        if (line[i] != ' ' || length > 0)
            field.text[length++] = line[i];
    while (length > 0 && field.text[length - 1] == ' ')
        field.text[--length] = '\0';
    return field;
}

bool assay_sp3_recognise(const char *text)
{
    text += strspn(text, " \t\n");
    return text[0] == '#' && isalpha((unsigned char)text[1]) && text[2] && strchr("PV ", text[2]) &&
           strspn(text + 3, "0123456789") == 4;
}

static bool read_first_line(Sp3 *sp3, const char *line, Error *error)
{
    if (!strchr("abcd", line[1]))
        return assay_fail(error, "this is SP3 version %c; versions a to d can be read", line[1]);
    Field frame = field_of(line, 47, 5);
    if (assay_headings_is_inertial(frame.text))
        return assay_fail(error, "the coordinate system %s is inertial; positions must be Earth-fixed",
                          frame.text);
    sp3->declared_epochs = strtol(field_of(line, 33, 7).text, NULL, 10);
    return true;
}

static bool read_time_system(Sp3 *sp3, const char *line, Error *error)
{
    Field name = field_of(line, 10, 3);
    if (!*name.text || strcmp(name.text, "ccc") == 0)
        return true;
    sp3->readings->scale = assay_timescale_find(name.text);
    return sp3->readings->scale != SCALE_UNSTATED ||
           assay_fail(error, "unknown time system \"%s\"", name.text);
}

/* Some writers round up to second 60, minute 60 or hour 24, and mean the start of the next. */
static bool read_epoch(Sp3 *sp3, const char *line, Error *error)
{
    static const double most[] = {9999, 12, 31, 24, 60, 60};
    double parts[COUNT_OF(most)];
    const char *at = line + 1;
    bool valid = true;
    for (size_t i = 0; i < COUNT_OF(most) && valid; i++) {
        char *end;
        parts[i] = strtod(at, &end);
        valid = end > at && parts[i] >= 0 && parts[i] <= most[i] && (i == 5 || parts[i] == floor(parts[i]));
        at = end;
    }
    if (!valid || !assay_calendar_day((int)parts[0], (int)parts[1], (int)parts[2], &sp3->micros))
        return assay_fail(error, "expected an epoch as \"*  YYYY MM DD hh mm ss.ss\", not \"%.40s\"", line);
    sp3->micros += llround((parts[3] * 3600 + parts[4] * 60 + parts[5]) * MICROS);
    sp3->epochs++;
    return true;
}

static bool read_position(Sp3 *sp3, const char *line, Error *error)
{
    if (sp3->epochs == 0)
        return assay_fail(error, "a position comes before the first epoch");
    if (strlen(line) < COORDINATE_COLUMN - 1 + 3 * COORDINATE_WIDTH)
        return assay_fail(error, "the position record is cut short");
    double xyz[3];
    for (size_t axis = 0; axis < 3; axis++) {
        Field field = field_of(line, COORDINATE_COLUMN + axis * COORDINATE_WIDTH, COORDINATE_WIDTH);
        char *end;
        xyz[axis] = strtod(field.text, &end);
        if (end == field.text || *end || isinf(xyz[axis]))
            return assay_fail(error, "%c: expected kilometres, not \"%s\"", "xyz"[axis], field.text);
        if (xyz[axis] >= UNKNOWN_COORDINATE)
            xyz[axis] = NAN;
    }
    /* Version a writes G01 as "  1". */
    char name[] = {line[1], line[2], line[3], '\0'};
    for (size_t i = 0; i < 3; i++) {
        if (name[i] == ' ')
            name[i] = "G00"[i];
        if (!isalnum((unsigned char)name[i]))
            return assay_fail(error, "expected a satellite such as G01, not \"%.3s\"", line + 1);
    }
    assay_readings_add(sp3->readings, sp3->micros, name, xyz);
    return true;
}

static bool read_record(Sp3 *sp3, const char *line, Error *error)
{
    if (sp3->ended)
        return assay_fail(error, "there is text after EOF; give one SP3 file at a time");
    if (strncmp(line, "EOF", 3) == 0)
        return sp3->ended = true;
    if (strncmp(line, "%c", 2) == 0 && sp3->readings->scale == SCALE_UNSTATED)
        return read_time_system(sp3, line, error);
    if (*line == '*')
        return read_epoch(sp3, line, error);
    if (*line == 'P')
        return read_position(sp3, line, error);
    /* Comments, velocities, correlations, and the rest of the header. */
    return strchr(sp3->epochs ? "/VE" : "/#+%", *line) || assay_fail(error, "unknown record \"%.20s\"", line);
}

bool assay_sp3_read(char *text, Readings *readings, Error *error)
{
    Sp3 sp3 = {.readings = readings};
    readings->units = UNITS_KM;
    for (bool first = true; text;) {
        const char *line = strsep(&text, "\n"), *content = line + strspn(line, " \t");
        readings->line++;
        if (!*content)
            continue;
        if (!(first ? read_first_line(&sp3, content, error) : read_record(&sp3, content, error)))
            return false;
        first = false;
    }
    readings->line = 0;
    return sp3.ended || sp3.epochs >= sp3.declared_epochs ||
           assay_fail(error, "it is cut short: it has %ld of its %ld epochs, and no EOF", sp3.epochs,
                      sp3.declared_epochs);
}
