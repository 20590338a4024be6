/* Each scale is a fixed step from TAI, and ERFA knows the leap seconds between TAI and UTC. */
#include "harness/spatial/ephemeris/timescale.h"

#include <erfa.h>
#include <math.h>
#include <strings.h>
#include <time.h>

const char *const assay_timescale_names[SCALES + 1] = {
    [SCALE_UNSTATED] = "auto", [SCALE_UTC] = "UTC", [SCALE_GPS] = "GPS", [SCALE_TAI] = "TAI",
    [SCALE_TT] = "TT",         [SCALE_GAL] = "GAL", [SCALE_BDT] = "BDT", [SCALE_GLO] = "GLO",
    [SCALE_QZS] = "QZS",       [SCALE_IRN] = "IRN",
};

static const int64_t MICROS_BEHIND_TAI[SCALES] = {
    [SCALE_GPS] = 19 * MICROS, [SCALE_GAL] = 19 * MICROS, [SCALE_QZS] = 19 * MICROS,
    [SCALE_IRN] = 19 * MICROS, [SCALE_BDT] = 33 * MICROS, [SCALE_TT] = -32184000,
};

TimeScale assay_timescale_find(const char *name)
{
    for (TimeScale scale = SCALE_UTC; scale < SCALES; scale++)
        if (strcasecmp(name, assay_timescale_names[scale]) == 0)
            return scale;
    if (strcasecmp(name, "GMT") == 0 || strcasecmp(name, "UTCG") == 0)
        return SCALE_UTC;
    return strcasecmp(name, "GPST") == 0 ? SCALE_GPS : SCALE_UNSTATED;
}

static int64_t tai_minus_utc(int64_t utc_micros)
{
    time_t seconds = utc_micros / MICROS;
    struct tm date;
    gmtime_r(&seconds, &date);
    double difference = 0;
    eraDat(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, 0, &difference);
    return llround(difference * MICROS);
}

bool assay_timescale_to_utc(TimeScale scale, int64_t *micros)
{
    /* SP3's GLO is GLONASS's realisation of UTC, without Moscow's three hours. */
    if (scale == SCALE_UNSTATED || scale == SCALE_UTC || scale == SCALE_GLO)
        return true;
    int64_t tai = *micros + MICROS_BEHIND_TAI[scale];
    *micros = tai - tai_minus_utc(tai - tai_minus_utc(tai));
    return *micros + tai_minus_utc(*micros) == tai;
}
