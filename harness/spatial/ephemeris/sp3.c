/* Reads SP3's epochs and position records. Its fields have fixed columns, and may touch each other. */
#include "harness/spatial/ephemeris/sp3.h"

#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/headings.h"
#include "harness/spatial/ephemeris/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COORDINATE_COLUMN 5
#define COORDINATE_WIDTH 14

typedef struct {
    Readings *readings;
    long declared_epochs, epochs;
    long records, records_before; /* the positions of this epoch, and of the one before it */
    Clock clock;                  /* of this epoch; in the header, just before the first */
    bool ended;
} Sp3;

/* Without a version letter, only the second line tells a header from a comment such as "#  2024". */
static bool is_first_line(const char *line)
{
    if (line[0] != '#' || !line[1] || !line[2] || !strchr("PVpv ", line[2]) ||
        strspn(line + 3, "0123456789") != 4)
        return false;
    const char *next = line + strcspn(line, "\n");
    return isalpha((unsigned char)line[1]) ||
           (line[1] == ' ' && strncmp(next + strspn(next, " \t\n"), "##", 2) == 0);
}

bool assay_sp3_recognise(const char *text)
{
    return is_first_line(text + strspn(text, " \t\n"));
}

/*
 * Reads "YYYY MM DD hh mm ss.ss", with the slips of real writers. They round up to second 60, minute 60 or
 * hour 24, and may have moved the date on already. One writes the last day of a year as day 0 of the next.
 */
static bool read_clock(const char *text, Clock previous, Clock *clock)
{
    static const double limits[] = {10000, 13, 32, 25, 61, 61};
    double parts[COUNT_OF(limits)];
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        char *end;
        parts[i] = strtod(text, &end);
        if (end == text || !(parts[i] >= 0 && parts[i] < limits[i]) || (i < 5 && parts[i] != floor(parts[i])))
            return false;
        text = end;
    }
    int64_t micros;
    if (!assay_calendar_day((int)parts[0], (int)parts[1], (int)fmax(parts[2], 1), &micros))
        return false;
    micros += llround((parts[3] * 3600 + parts[4] * 60 + parts[5]) * MICROS);
    if (parts[2] == 0 || (parts[3] == 24 && micros - DAY_MICROS > previous.micros))
        micros -= DAY_MICROS;
    *clock = assay_clock_showing(micros, llround(parts[5] * MICROS) / MICROS == 60 && parts[5] >= 60);
    return true;
}

static bool read_first_line(Sp3 *sp3, const char *line, Error *error)
{
    if (!strchr(" abcd", tolower((unsigned char)line[1])))
        return assay_fail(error, "this is SP3 version %c; versions up to d can be read", line[1]);
    /* Writers let the coordinate system stray from its columns, or outgrow them. */
    for (const char *word = line; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        Field name = assay_text_field(word, 1, length < COORDINATE_WIDTH ? length : COORDINATE_WIDTH);
        if (assay_headings_is_inertial(name.text))
            return assay_fail(error, "the coordinate system %s is inertial; positions must be Earth-fixed",
                              name.text);
        word += length;
    }
    sp3->declared_epochs = strtol(assay_text_field(line, 33, 7).text, NULL, 10);
    if (read_clock(line + 3, sp3->clock, &sp3->clock))
        sp3->clock.micros--;
    return true;
}

static bool read_time_system(Sp3 *sp3, const char *line, Error *error)
{
    Field name = assay_text_field(line, 10, 3);
    if (!*name.text || strcmp(name.text, "ccc") == 0)
        return true;
    sp3->readings->scale = assay_timescale_find(name.text);
    return sp3->readings->scale != SCALE_UNSTATED ||
           assay_fail(error, "unknown time system \"%s\"", name.text);
}

static bool read_epoch(Sp3 *sp3, const char *line, Error *error)
{
    if (!read_clock(line + 1, sp3->clock, &sp3->clock))
        return assay_fail(error, "expected an epoch as \"*  YYYY MM DD hh mm ss.ss\", not \"%.40s\"", line);
    sp3->epochs++;
    sp3->records_before = sp3->records;
    sp3->records = 0;
    return true;
}

/* Fortran fills a field with stars when its number does not fit. */
static bool read_columns(const char *line, double xyz[3], Error *error)
{
    for (size_t axis = 0; axis < 3; axis++) {
        Field field = assay_text_field(line, COORDINATE_COLUMN + axis * COORDINATE_WIDTH, COORDINATE_WIDTH);
        char *end;
        xyz[axis] = strtod(field.text, &end);
        if (strspn(field.text, "*") == COORDINATE_WIDTH)
            xyz[axis] = NAN;
        else if (end == field.text || *end || isinf(xyz[axis]))
            return assay_fail(error, "%c: expected kilometres, not \"%s\"", "xyz"[axis], field.text);
    }
    return true;
}

/* For writers whose extra digits push the fields out of their columns. */
static bool read_words(const char *line, double xyz[3])
{
    const char *at = line + COORDINATE_COLUMN - 1;
    for (size_t axis = 0; axis < 3; axis++) {
        char *end;
        xyz[axis] = strtod(at, &end);
        if (end == at || (*end && *end != ' ') || isinf(xyz[axis]))
            return false;
        at = end;
    }
    return true;
}

/* The standard has 999999.999999 for an unknown clock, and some writers use it for positions too. */
static bool is_unknown(double coordinate)
{
    return fabs(coordinate) >= 999999 && fabs(coordinate) <= 1000000;
}

static bool read_position(Sp3 *sp3, const char *line, Error *error)
{
    if (sp3->epochs == 0)
        return assay_fail(error, "a position comes before the first epoch");
    if (strlen(line) < COORDINATE_COLUMN - 1 + 3 * COORDINATE_WIDTH)
        return assay_fail(error, "the position record is cut short");
    double xyz[3];
    Error misfit;
    if (!read_columns(line, xyz, &misfit) && !read_words(line, xyz))
        return assay_fail(error, "%s", misfit.text);
    if (is_unknown(xyz[0]) || is_unknown(xyz[1]) || is_unknown(xyz[2]))
        xyz[0] = NAN;
    /* Up to version a, G01 is "  1". */
    char name[] = {line[1], line[2], line[3], '\0'};
    for (size_t i = 0; i < 3; i++) {
        if (name[i] == ' ')
            name[i] = "G00"[i];
        if (!isalnum((unsigned char)name[i]))
            return assay_fail(error, "expected a satellite such as G01, not \"%.3s\"", line + 1);
    }
    assay_readings_add(sp3->readings, sp3->clock, name, xyz);
    sp3->records++;
    return true;
}

static bool read_record(Sp3 *sp3, const char *line, Error *error)
{
    if (sp3->ended)
        return !strchr("*P", *line) || !strpbrk(line, "0123456789") ||
               assay_fail(error, "there are records after EOF, without a header");
    if (strncmp(line, "EOF", 3) == 0)
        return sp3->ended = true;
    if (strncmp(line, "%c", 2) == 0 && sp3->readings->scale == SCALE_UNSTATED)
        return read_time_system(sp3, line, error);
    if (*line == '*')
        return read_epoch(sp3, line, error);
    if (*line == 'P')
        return read_position(sp3, line, error);
    /* Comments, velocities, correlations, and the rest of the header. */
    return strchr(sp3->epochs ? "/%VE" : "/%#+", *line) ||
           assay_fail(error, "unknown record \"%.20s\"", line);
}

static bool check_complete(const Sp3 *sp3, Error *error)
{
    if (sp3->ended)
        return true;
    if (sp3->epochs < sp3->declared_epochs)
        return assay_fail(error, "it is cut short: it has %ld of its %ld epochs, and no EOF", sp3->epochs,
                          sp3->declared_epochs);
    return sp3->records >= sp3->records_before ||
           assay_fail(error, "it is cut short: its last epoch has %ld of %ld positions, and no EOF",
                      sp3->records, sp3->records_before);
}

bool assay_sp3_read(char **text, Readings *readings, Error *error)
{
    Sp3 sp3 = {.readings = readings};
    readings->units = UNITS_KM;
    for (bool first = true; *text;) {
        *text += strspn(*text, " \t");
        /* A file with no line end after its EOF runs on into the next one. */
        if (strncmp(*text, "EOF", 3) == 0 && is_first_line(*text + 3 + strspn(*text + 3, " "))) {
            *text += 3;
            return true;
        }
        if (!first && is_first_line(*text))
            break;
        const char *line = strsep(text, "\n");
        readings->line++;
        if (!*line)
            continue;
        if (!(first ? read_first_line(&sp3, line, error) : read_record(&sp3, line, error)))
            return false;
        first = false;
    }
    if (!*text)
        readings->line = 0;
    return check_complete(&sp3, error);
}
