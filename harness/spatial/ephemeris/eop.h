/* Earth-orientation parameters: the IERS series that pg_ecef carries, and the days of a file that come before
 * it. */
#pragma once

#include "harness/core/memory.h"
#include "harness/spatial/ephemeris/timescale.h"

/* UT1 minus UTC in seconds, and polar motion in arcseconds. */
typedef struct {
    double dut1, xp, yp;
} Eop;

typedef struct {
    int mjd;
    Eop values;
} EopDay;

/* Starts zeroed, which is the series alone. */
typedef struct {
    EopDay *days; /* in order */
    size_t count, capacity;
    int unknown_mjd; /* the first day that was asked for in vain, or 0 */
} EopSeries;

/* From an IERS finals2000A file, in its fixed columns or as CSV, or from CelesTrak's CSV. */
bool assay_eop_parse(EopSeries *series, const char *path, const Buffer *bytes, Error *error);
/* Beyond the series its last values hold, and before it zeros. */
Eop assay_eop_at(EopSeries *series, int64_t utc_micros);
void assay_eop_free(EopSeries *series);
