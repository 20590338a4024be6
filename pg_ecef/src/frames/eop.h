/* Earth-orientation parameters: the IERS series that is built in, and the days that users have loaded. */
#pragma once

#include "postgres.h"

#include <math.h>

/* UTC is kept within 0.9 s of UT1, and the pole has never been 0.7 arcseconds from its origin. */
#define ECEF_MAX_DUT1 1.0
#define ECEF_MAX_POLAR_MOTION 1.0

#define ECEF_MJD_2000 51544

/* UT1 minus UTC in seconds, and polar motion in arcseconds. */
typedef struct EcefEop {
    double dut1, xp, yp;
} EcefEop;

typedef enum EcefEopSource {
    ECEF_EOP_MEASURED,
    ECEF_EOP_PREDICTED,
    ECEF_EOP_NONE /* the last values before the day stand in, or else zeros */
} EcefEopSource;

/* The values run in a straight line through one UTC day. */
typedef struct EcefEopDay {
    EcefEop noon, per_day;
    EcefEopSource source;
} EcefEopDay;

/* As the active snapshot sees it. Days count from 2000-01-01. */
EcefEopDay ecef_eop_day(int64 day);

/* A number above 0 that changes whenever the series, as the active snapshot sees it, may have. */
uint64 ecef_eop_view(void);

/* Says that the series has nothing for the day, unless some process of this statement has said so already. */
void ecef_eop_warn(int64 day, bool needs_dut1);
void ecef_eop_warning_request(void);

static inline bool ecef_eop_is_possible(EcefEop values)
{
    return fabs(values.dut1) <= ECEF_MAX_DUT1 && fabs(values.xp) <= ECEF_MAX_POLAR_MOTION &&
           fabs(values.yp) <= ECEF_MAX_POLAR_MOTION;
}

/* Errors that name the unit. `place` starts the message. */
void ecef_eop_check(EcefEop values, const char *place);
void ecef_check_epoch(int64 epoch, const char *function);
