/* What comes of reading one ephemeris file, as text that a test can search. */
#pragma once

#include "common/tests/unit.h"
#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/ephemeris.h"

#include <string.h>

static inline bool print_position(const Position *at, void *out)
{
    assay_buffer_print(out, "%s.%06d %d %s %.15g %.15g %.15g\n", assay_calendar_spell(at->unix_micros).text,
                       (int)(at->unix_micros % MICROS), at->object_id, assay_orbit_class_name(at->class),
                       at->ecef[0], at->ecef[1], at->ecef[2]);
    return true;
}

/* A line for each position, and then what was left out; or the error. */
static inline char *read_bytes(const char *bytes, size_t length, const EphemerisHints *hints)
{
    Ephemeris ephemeris = {0};
    const Omissions *omitted = &ephemeris.omissions;
    Error error;
    Buffer out = {0};

    if (assay_ephemeris_parse(&ephemeris, "f", &(Buffer){(char *)bytes, length, 0}, hints, &error))
        assay_ephemeris_walk(&ephemeris, NULL, print_position, &out);
    else
        assay_buffer_print(&out, "%s", error.text);
    if (omitted->positions || omitted->repeats)
        assay_buffer_print(&out, "%d missing, %d repeated", (int)omitted->positions, (int)omitted->repeats);
    if (omitted->padding || omitted->endings)
        assay_buffer_print(&out, "%d unuseable, %d ending early", (int)omitted->padding, omitted->endings);
    assay_ephemeris_free(&ephemeris);
    return assay_buffer_take(&out);
}

static inline void expect_with(EphemerisHints hints, const char *text, const char *part)
{
    OWNED char *outcome = read_bytes(text, strlen(text), &hints);

    if (!strstr(outcome, part))
        fail_msg("%s\ngave: %.2000s\nexpected: %s", text, outcome, part);
}

static inline void expect(const char *text, const char *part)
{
    expect_with((EphemerisHints){0}, text, part);
}
