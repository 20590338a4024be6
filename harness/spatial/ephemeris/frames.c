/* IAU 2006/2000A through ERFA, as in pg_ecef. TEME goes by the sidereal time of 1982, as SGP4 means it. */
#include "harness/spatial/ephemeris/frames.h"

#include <erfa.h>
#include <erfam.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Nutation takes 50 microseconds to compute, and between knots this close a straight line misses it by under
 * 0.1 mm. */
#define KNOTS_A_DAY 144
#define REMEMBERED_KNOTS 8192

typedef struct Knot {
    int64_t number;
    Frame frame; /* FRAME_ITRF while it is empty */
    Rotation to_intermediate;
} Knot;

static const struct {
    const char *name;
    Frame frame;
} NAMES[] = {
    {"ITRF", FRAME_ITRF}, {"GCRF", FRAME_GCRF},     {"EME2000", FRAME_EME2000}, {"TEME", FRAME_TEME},
    {"TOD", FRAME_TOD},   {"MOD", FRAME_MOD},       {"TDR", FRAME_TDR},         {"ICRF", FRAME_GCRF},
    {"GCRS", FRAME_GCRF}, {"J2000", FRAME_EME2000}, {"GRC", FRAME_TDR},         {"PEF", FRAME_TDR},
    {"ITRS", FRAME_ITRF}, {"ECEF", FRAME_ITRF},     {"WGS84", FRAME_ITRF},
};

/* ITRF and ICRF may have the year or the number of a realisation after them. Those differ by centimetres. */
bool assay_frame_find(const char *name, Frame *frame, Error *error)
{
    OWNED_BUFFER known = {0};

    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        size_t length = strlen(NAMES[i].name);
        bool is_realised = *NAMES[i].name == 'I' && strstr(NAMES[i].name, "RF");

        *frame = NAMES[i].frame;
        if (strncasecmp(name, NAMES[i].name, length) == 0 &&
            !name[length + (is_realised ? strspn(name + length, "-_ 0123456789") : 0)])
            return true;
        assay_buffer_print(&known, "%s%s", i ? ", " : "", NAMES[i].name);
    }
    return assay_fail(error, "unknown frame \"%.40s\"; the frames are %s", name, known.bytes);
}

const char *assay_frame_name(Frame frame)
{
    size_t i = 0;

    while (NAMES[i].frame != frame)
        i++;
    return NAMES[i].name;
}

/* `days` are of TT, since 1970. */
static Rotation to_intermediate(Frame frame, double days)
{
    double bias[3][3], precession[3][3], mean[3][3], nutation[3][3], apparent[3][3], back[3][3], unused[3];
    Rotation rotation;

    eraPn06a(UNIX_EPOCH_JULIAN_DATE, days, &unused[0], &unused[1], &unused[2], bias, precession, mean,
             nutation, apparent);
    eraC2ixys(apparent[2][0], apparent[2][1],
              eraS06(UNIX_EPOCH_JULIAN_DATE, days, apparent[2][0], apparent[2][1]), rotation.rows);
    if (frame != FRAME_GCRF) {
        eraTr(frame == FRAME_TOD ? apparent : frame == FRAME_MOD ? mean : bias, back);
        eraRxr(rotation.rows, back, rotation.rows);
    }
    return rotation;
}

static Rotation knot_at(Earth *earth, Frame frame, int64_t number)
{
    if (!earth->knots)
        earth->knots = assay_alloc(REMEMBERED_KNOTS, sizeof(Knot));

    Knot *knot = &earth->knots[(uint64_t)number % REMEMBERED_KNOTS];

    if (knot->frame != frame || knot->number != number)
        *knot = (Knot){number, frame, to_intermediate(frame, (double)number / KNOTS_A_DAY)};
    return knot->to_intermediate;
}

static Rotation between_knots(Earth *earth, Frame frame, double days)
{
    double place = floor(days * KNOTS_A_DAY), share = days * KNOTS_A_DAY - place;
    Rotation rotation = knot_at(earth, frame, (int64_t)place),
             next = knot_at(earth, frame, (int64_t)place + 1);

    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            rotation.rows[i][j] += share * (next.rows[i][j] - rotation.rows[i][j]);
    return rotation;
}

Rotation assay_earth_rotation(Earth *earth, Frame frame, Clock utc)
{
    Rotation rotation;

    eraIr(rotation.rows);
    if (frame == FRAME_ITRF)
        return rotation;

    Eop eop = assay_eop_at(&earth->series, utc.micros);
    int64_t day = utc.micros / DAY_MICROS;
    double midnight = UNIX_EPOCH_JULIAN_DATE + (double)day, wobble[3][3];
    double ut1 = ((double)(utc.micros - day * DAY_MICROS + utc.leap) / MICROS + eop.dut1) / ERFA_DAYSEC;
    double tt = (double)assay_timescale_tt(utc) / DAY_MICROS;

    if (frame == FRAME_TEME) {
        eraRz(eraGmst82(midnight, ut1), rotation.rows);
    } else if (frame != FRAME_TDR) {
        rotation = between_knots(earth, frame, tt);
        eraRz(eraEra00(midnight, ut1) + eraSp00(UNIX_EPOCH_JULIAN_DATE, tt), rotation.rows);
    }
    eraPom00(eop.xp * ERFA_DAS2R, eop.yp * ERFA_DAS2R, 0, wobble);
    eraRxr(wobble, rotation.rows, rotation.rows);
    return rotation;
}

void assay_rotation_apply(const Rotation *rotation, double xyz[3])
{
    eraRxp((double(*)[3])rotation->rows, xyz, xyz);
}

void assay_earth_free(Earth *earth)
{
    assay_eop_free(&earth->series);
    free(earth->knots);
    earth->knots = NULL;
}
