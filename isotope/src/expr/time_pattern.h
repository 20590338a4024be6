/* Date patterns, in English. Flink hands some to Java's DateTimeFormatter and others to its SimpleDateFormat,
 * which differ in their letters, their calendars and what they accept. */
#pragma once

#include "expr/calendar.h"
#include "value/zone.h"

typedef enum {
    DIALECT_STRICT, /* DateTimeFormatter */
    DIALECT_LENIENT /* SimpleDateFormat */
} Dialect;

typedef enum {
    PART_TEXT,
    PART_NUMBER,
    PART_NAME,
    PART_ZONE,
    PART_OPEN, /* of an optional section */
    PART_CLOSE
} PartKind;

/* A field is `count` times one letter. */
typedef struct {
    PartKind kind;
    char letter;
    int count;
    int padded; /* the width that spaces in front bring it to */
    Text text;
} Part;

typedef struct {
    Dialect dialect;
    Part *parts;
    size_t count;
    size_t longest;      /* that its text can be */
    const char *problem; /* NULL for a valid pattern */
} TimePattern;

TimePattern iso_pattern_compile(Text text, Dialect dialect, Arena *arena);

static inline Calendar iso_pattern_calendar(const TimePattern *pattern)
{
    return pattern->dialect == DIALECT_LENIENT ? CALENDAR_MIXED : CALENDAR_GREGORIAN;
}

/* A lenient pattern reads such a year by the clock. */
static inline bool iso_part_is_short_year(const Part *part)
{
    return (part->letter == 'y' || part->letter == 'Y') && part->count <= 2;
}

/* The name of a field's value, or no text past the last. Values count from 0, and weekdays from Sunday. */
Text iso_pattern_name(char letter, int count, int64_t value);

/* time_write.c */

/* A field's number, or the value whose name it has. */
int64_t iso_pattern_field(Dialect dialect, char letter, int64_t millis, const CivilTime *time);

/* Writes the time on a clock with this offset, and returns the end. NULL if a strict pattern needs a zone,
 * which a timestamp lacks. */
char *iso_pattern_write(const TimePattern *pattern, Moment moment, int64_t offset, char *out);

/* time_read.c: the whole text must fit. A zone in it is passed over. */
bool iso_pattern_read_strictly(const TimePattern *pattern, Text text, int64_t *millis);

/* time_lenient.c: text may follow, and a field that runs over carries into the next. `local` is the time on
 * the text's clock, and `offset` that of the zone that it names, or 0. */
bool iso_pattern_read_leniently(const TimePattern *pattern, Text text, int64_t now, int64_t *local,
                                int64_t *offset);

/* time_zone_text.c: these move past what they read. */

/* What a strict pattern's field takes. */
bool iso_skip_zone(const Part *part, Text *text);

/* What a lenient pattern's field takes. */
bool iso_read_zone(const Part *part, Text *text, int64_t *offset);

/* A zone of the database, or else a fixed offset. */
typedef struct {
    const Zone *zone;
    int64_t offset;
} Place;

/* As java.time.ZoneId reads a name: that of a region, or an offset, which may follow UTC, GMT or UT. */
bool iso_place_of_id(Text name, Place *place);

/* As java.util.TimeZone does: that of a region, one of its old abbreviations, or GMT and an offset. */
bool iso_place_of_name(Text name, Place *place);
