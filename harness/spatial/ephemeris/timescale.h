/* The time scales in which orbits are published, and the way from each to UTC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MICROS 1000000LL

typedef enum {
    SCALE_UNSTATED,
    SCALE_UTC,
    SCALE_GPS,
    SCALE_TAI,
    SCALE_TT,
    SCALE_GAL,
    SCALE_BDT,
    SCALE_GLO,
    SCALE_QZS,
    SCALE_IRN,
    SCALES
} TimeScale;

/* By TimeScale, and then NULL. */
extern const char *const assay_timescale_names[SCALES + 1];

/* By its name in any case, or a common variant such as "GPST". SCALE_UNSTATED if it is none. */
TimeScale assay_timescale_find(const char *name);

/*
 * Turns a clock reading, counted from 1970 in days of 86,400 s, into UTC counted the same way. False for an
 * instant inside a leap second, which that count, like PostgreSQL's, cannot name.
 */
bool assay_timescale_to_utc(TimeScale scale, int64_t *micros);
