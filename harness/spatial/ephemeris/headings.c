/* Splits a heading such as "ECEF X (km)" into a name and what qualifies it, and finds each role's column. */
#include "harness/spatial/ephemeris/headings.h"

#include <ctype.h>
#include <string.h>

/* In order of preference. A heading that is only a time scale, such as "UTC", has the name "clock". */
static const char OBJECT_NAMES[] = "objectid satid satelliteid noradid noradcatid norad svid prn sv id "
                                   "object sat satellite spacecraft objectname name";
static const char *const NAMES[ROLES] = {
    [ROLE_TIME] = "time timestamp datetime epoch clock ts t date",
    [ROLE_OBJECT] = OBJECT_NAMES,
    [ROLE_X] = "x",
    [ROLE_Y] = "y",
    [ROLE_Z] = "z",
};

typedef struct {
    char name[64];
    Units units;
    TimeScale scale;
    bool inertial;
} Heading;

/* Where a word stands in a list of them, from 1; 0 if it is not there. */
static int rank_in(const char *list, const char *word)
{
    for (int rank = 1; *list; rank++) {
        size_t length = strcspn(list, " ");
        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return rank;
        list += length + (list[length] == ' ');
    }
    return 0;
}

bool assay_headings_is_inertial(const char *word)
{
    return rank_in("eci j2000 eme00 eme2000 icrf gcrf gcrs teme inertial", word);
}

static void add_word(Heading *heading, const char *word)
{
    if (rank_in("m metre metres meter meters", word))
        heading->units = UNITS_M;
    else if (rank_in("km kilometre kilometres kilometer kilometers", word))
        heading->units = UNITS_KM;
    else if (assay_timescale_find(word) != SCALE_UNSTATED)
        heading->scale = assay_timescale_find(word);
    else if (assay_headings_is_inertial(word))
        heading->inertial = true;
    else if (!rank_in("ecef ecf itrf itrs wgs84 fixed pos position in", word))
        strncat(heading->name, word, sizeof heading->name - strlen(heading->name) - 1);
}

static Heading analyse(const char *text)
{
    Heading heading = {0};
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) &&
               !(length && islower((unsigned char)text[length - 1]) && isupper((unsigned char)text[length])))
            length++;
        char word[sizeof heading.name] = "";
        if (length)
            add_word(&heading, strncat(word, text, length < sizeof word ? length : sizeof word - 1));
        text += length ? length : 1;
    }
    if (!*heading.name && heading.scale != SCALE_UNSTATED)
        add_word(&heading, "clock");
    return heading;
}

/* Lower is better, and 0 is no match. An Earth-fixed column beats an inertial one. */
static int rank_for(Role role, const char *cell, const Heading *heading, const char *given)
{
    if (given)
        return strcmp(cell, given) == 0 ? 1 : strcasecmp(cell, given) == 0 ? 2 : 0;
    return rank_in(NAMES[role], heading->name) * (heading->inertial ? 2 : 1);
}

static bool find_column(Headings *headings, Role role, const Strings *cells, const Heading *analysed,
                        const char *given, Error *error)
{
    int best = 0, rival = -1, *column = &headings->columns[role];
    for (int i = 0; i < (int)cells->count; i++) {
        int rank = rank_for(role, cells->items[i], &analysed[i], given);
        if (rank && rank == best) {
            rival = i;
        } else if (rank && (!best || rank < best)) {
            best = rank;
            rival = -1;
            *column = i;
        }
    }
    const char *name = assay_role_name(role);
    if (!best && given)
        return assay_fail(error, "--columns: no heading is \"%s\"", given);
    if (!best)
        return role == ROLE_OBJECT ||
               assay_fail(error, "no heading names the %s; choose one with --columns %s=HEADING", name, name);
    headings->found++;
    return rival < 0 || assay_fail(error, "\"%s\" and \"%s\" could both be the %s; choose with --columns",
                                   cells->items[*column], cells->items[rival], name);
}

bool assay_headings_names(const char *heading, Role role)
{
    Heading analysed = analyse(heading);
    return NAMES[role] && !analysed.inertial && rank_in(NAMES[role], analysed.name);
}

bool assay_headings_read_axis(const char *heading, Units *units, Error *error)
{
    Units stated = analyse(heading).units;
    if (stated && *units && stated != *units)
        return assay_fail(error, "\"%s\" has other units than the axis before it", heading);
    *units = stated ? stated : *units;
    return true;
}

bool assay_headings_check_frame(const char *heading, Error *error)
{
    return !analyse(heading).inertial ||
           assay_fail(error, "\"%s\" is inertial; positions must be Earth-fixed", heading);
}

static bool read_qualifiers(Headings *headings, const Strings *cells, Error *error)
{
    headings->scale = analyse(cells->items[headings->columns[ROLE_TIME]]).scale;
    for (Role role = ROLE_X; role <= ROLE_Z; role++) {
        const char *cell = cells->items[headings->columns[role]];
        if (!assay_headings_check_frame(cell, error) ||
            !assay_headings_read_axis(cell, &headings->units, error))
            return false;
    }
    for (int i = 0; i < (int)cells->count; i++)
        if (i != headings->columns[ROLE_TIME] && strcasecmp(analyse(cells->items[i]).name, "date") == 0)
            headings->date_column = i;
    return true;
}

bool assay_headings_read(Headings *headings, const Strings *cells, const ColumnNames *given, Error *error)
{
    *headings = (Headings){.date_column = -1};
    OWNED Heading *analysed = assay_alloc(cells->count, sizeof *analysed);
    for (size_t i = 0; i < cells->count; i++)
        analysed[i] = analyse(cells->items[i]);
    bool complete = true;
    for (Role role = 0; role < ROLES; role++) {
        Error later;
        headings->columns[role] = -1;
        if (NAMES[role])
            complete &=
                find_column(headings, role, cells, analysed, given->names[role], complete ? error : &later);
    }
    return complete && read_qualifiers(headings, cells, error);
}

bool assay_headings_read_units(Headings *headings, const Strings *cells)
{
    Headings read = *headings;
    for (Role role = 0; role < ROLES; role++) {
        int column = headings->columns[role];
        if (column >= (int)cells->count ||
            (role >= ROLE_X && (*analyse(cells->items[column]).name || !analyse(cells->items[column]).units)))
            return false;
    }
    Error disagreement;
    if (!read_qualifiers(&read, cells, &disagreement))
        return false;
    headings->units = read.units;
    headings->scale = read.scale ? read.scale : headings->scale;
    return true;
}
