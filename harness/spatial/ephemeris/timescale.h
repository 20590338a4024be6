/* The time scales in which orbits are published, and the way from each to UTC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MICROS 1000000LL
#define DAY_MICROS (86400 * MICROS)
#define UNIX_EPOCH_MJD 40587
#define UNIX_EPOCH_JULIAN_DATE 2440587.5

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
    SCALE_TDB,
    SCALE_TCB,
    SCALE_TCG,
    SCALE_UT1,
    SCALES
} TimeScale;

/* By TimeScale, and then NULL. */
extern const char *const assay_timescale_names[SCALES + 1];

/* By its name in any case, or a common variant such as "GPST". SCALE_UNSTATED if it is none. */
TimeScale assay_timescale_find(const char *name);

/* What a clock shows. */
typedef struct {
    int64_t micros; /* since 1970, in days of 86,400 s; in second 60, the last of second 59 */
    int64_t leap;   /* how far past `micros` it is in second 60, which that count cannot name; or 0 */
} Clock;

/* `micros` counts the seconds as they are written, 60 too. */
Clock assay_clock_showing(int64_t micros, bool in_second_60);

/* A second 60 stays one only if it is a leap second. Any other is rounding, and starts the next minute. UT1
 * is taken as UTC, and is the caller's to correct. */
Clock assay_timescale_to_utc(TimeScale scale, Clock clock);
/* In microseconds since 1970. */
int64_t assay_timescale_tt(Clock utc);
