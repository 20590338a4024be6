/* A segment is its metadata, then states, then perhaps covariances. The table has no use for those, or for
 * velocities. */
#include "harness/spatial/ephemeris/oem.h"

#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/decimal.h"
#include "harness/spatial/ephemeris/keywords.h"
#include "harness/spatial/ephemeris/text.h"

#include <string.h>

#define SPACES " \t"

typedef struct {
    Readings *readings;
    enum {
        IN_HEADER,
        IN_METADATA,
        IN_STATES,
        IN_COVARIANCES
    } place;
    const char *id, *name;
    bool has_frame, has_centre, has_frame_epoch;
    int64_t first_useable, last_useable, stop, latest;
} Segment;

bool assay_oem_recognise(const char *text)
{
    return assay_keywords_start(text, "CCSDS_OEM_VERS") || assay_keywords_start(text, "META_START");
}

/* A "Z" only ends a time here, whatever its scale. */
static bool read_time(const char *text, Clock *clock, Error *error)
{
    Instant instant;

    if (!assay_calendar_parse(text, ORDER_UNKNOWN, &instant, error))
        return false;
    *clock = assay_clock_showing(instant.micros, instant.leap);
    return true;
}

static bool read_limit(const char *text, int64_t *micros, Error *error)
{
    Clock clock = {0};
    bool ok = read_time(text, &clock, error);

    *micros = clock.micros;
    return ok;
}

static bool read_metadata(Segment *segment, Keyword line, Error *error)
{
    Readings *readings = segment->readings;

    if (!line.value)
        return assay_fail(error, "expected KEYWORD = VALUE or META_STOP, not \"%.40s\"", line.name);
    if (assay_keyword_is(line, "OBJECT_ID") && *line.value && strcasecmp(line.value, "UNKNOWN") != 0)
        segment->id = line.value;
    if (assay_keyword_is(line, "OBJECT_NAME") && *line.value)
        segment->name = line.value;
    segment->has_frame_epoch |= assay_keyword_is(line, "REF_FRAME_EPOCH");
    if (assay_keyword_is(line, "CENTER_NAME"))
        return (segment->has_centre = strcasecmp(line.value, "EARTH") == 0) ||
               assay_fail(error, "the orbit is about %.40s, not the Earth", line.value);
    if (assay_keyword_is(line, "REF_FRAME"))
        return segment->has_frame = assay_frame_find(line.value, &readings->frame, error);
    if (assay_keyword_is(line, "TIME_SYSTEM"))
        return (readings->scale = assay_timescale_find(line.value)) ||
               assay_fail(error, "unknown time system \"%.40s\"", line.value);
    if (assay_keyword_is(line, "USEABLE_START_TIME"))
        return read_limit(line.value, &segment->first_useable, error);
    if (assay_keyword_is(line, "USEABLE_STOP_TIME"))
        return read_limit(line.value, &segment->last_useable, error);
    return !assay_keyword_is(line, "STOP_TIME") || read_limit(line.value, &segment->stop, error);
}

static bool check_metadata(const Segment *segment, Error *error)
{
    Frame frame = segment->readings->frame;
    const char *missing = !segment->id && !segment->name ? "OBJECT_ID"
                          : !segment->has_centre         ? "CENTER_NAME"
                          : !segment->has_frame          ? "REF_FRAME"
                          : !segment->readings->scale    ? "TIME_SYSTEM"
                                                         : NULL;

    if (missing)
        return assay_fail(error, "the metadata has no %s", missing);
    return !segment->has_frame_epoch || frame < FRAME_TEME || frame > FRAME_MOD ||
           assay_fail(error,
                      "REF_FRAME_EPOCH holds %s still at one date; only the frame of each state's own date "
                      "can be read",
                      assay_frame_name(frame));
}

static bool read_state(Segment *segment, char *line, Error *error)
{
    char *rest;
    double numbers[9];
    size_t count = 0;
    Clock clock;

    if (!read_time(strtok_r(line, SPACES, &rest), &clock, error))
        return false;
    for (const char *word; (word = strtok_r(NULL, SPACES, &rest)); count++)
        if (count < COUNT_OF(numbers) && !assay_decimal_parse_plain(word, &numbers[count]))
            return assay_fail(error, "expected a number, not \"%.40s\"", word);
    if (count != 6 && count != 9)
        return assay_fail(error, "a state has 6 numbers after its time, or 9, and this has %zu", count);
    segment->latest = clock.micros;
    if (clock.micros < segment->first_useable || clock.micros > segment->last_useable)
        segment->readings->omissions.padding++;
    else
        assay_readings_add(segment->readings, clock, segment->id ? segment->id : segment->name, numbers);
    return true;
}

static bool read_line(Segment *segment, char *text, Error *error)
{
    if (assay_keywords_start(text, "COMMENT"))
        return true;

    Keyword line = assay_keyword_cut(text);

    if (segment->place == IN_HEADER && assay_keyword_is(line, "META_START"))
        segment->place = IN_METADATA;
    else if (segment->place == IN_HEADER)
        return line.value ||
               assay_fail(error, "expected KEYWORD = VALUE or META_START, not \"%.40s\"", line.name);
    else if (segment->place == IN_METADATA && !assay_keyword_is(line, "META_STOP"))
        return read_metadata(segment, line, error);
    else if (segment->place == IN_METADATA || assay_keyword_is(line, "COVARIANCE_STOP"))
        segment->place = IN_STATES;
    else if (assay_keyword_is(line, "COVARIANCE_START"))
        segment->place = IN_COVARIANCES;
    else if (segment->place == IN_STATES)
        return *line.name ? read_state(segment, line.name, error) : assay_fail(error, "expected a state");
    return segment->place != IN_STATES || check_metadata(segment, error);
}

bool assay_oem_read(char **text, Readings *readings, Error *error)
{
    Segment segment = {.readings = readings,
                       .first_useable = INT64_MIN,
                       .last_useable = INT64_MAX,
                       .stop = INT64_MIN,
                       .latest = INT64_MAX};

    readings->units = UNITS_KM;
    while (*text && !(segment.place == IN_STATES && assay_oem_recognise(*text))) {
        char *line = assay_text_next_line(text, &readings->line);

        if (line && !read_line(&segment, line, error))
            return false;
    }
    if (segment.place != IN_STATES)
        return assay_fail(error, "it is cut short: it ends before %s",
                          segment.place == IN_COVARIANCES ? "COVARIANCE_STOP" : "META_STOP");
    if (segment.stop > INT64_MIN && segment.latest < segment.stop - MICROS &&
        readings->omissions.endings++ == 0) {
        readings->omissions.ending_part = (int)readings->parts.count - 1;
        readings->omissions.ending_line = readings->line;
    }
    return true;
}
