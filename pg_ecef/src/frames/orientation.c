/*
 * Fits the Earth's orientation, one UTC day at a time, to ERFA.
 *
 * One evaluation of IAU 2006/2000A takes about 50 microseconds, but its shortest terms last days. A quartic
 * through five instants follows it to well under 0.1 mm at geostationary height. Leap seconds fall between
 * days, so no fit spans one.
 */
#include "frames/orientation.h"

#include <erfa.h>
#include <erfam.h>
#include <string.h>
#include <strings.h>

#include "kernels/steps.h"

#define MIDNIGHT_2000 2451544.5
#define CACHED_DAYS 16384

const EcefFrame ecef_frames[] = {
    {"ICRF", 900001, ECEF_MODEL_IAU2006, false},    {"J2000", 900002, ECEF_MODEL_IAU2006, true},
    {"TEME", 900003, ECEF_MODEL_GMST82, false},     {"GCRF", 900001, ECEF_MODEL_IAU2006, false},
    {"GCRS", 900001, ECEF_MODEL_IAU2006, false},    {"EME2000", 900002, ECEF_MODEL_IAU2006, true},
    {"ITRF", ECEF_SRID, ECEF_MODEL_IAU2006, false},
};

static const double turns_per_day[ECEF_MODELS] = {1.00273781191135448, 1.002737909350795};

const EcefFrame *ecef_frame_find(const char *name, size_t length)
{
    const size_t stem = strlen("ITRF");
    size_t end = stem + (length > stem + 1 && name[stem] == '-');

    /* Its realisations, such as ITRF2020 and ITRF-93, differ by centimetres. */
    while (end < length && name[end] >= '0' && name[end] <= '9')
        end++;
    if (end == length && strncasecmp(name, "ITRF", stem) == 0)
        length = stem;
    for (size_t i = 0; i < lengthof(ecef_frames); i++)
        if (strlen(ecef_frames[i].name) == length && strncasecmp(ecef_frames[i].name, name, length) == 0)
            return &ecef_frames[i];
    return NULL;
}

int ecef_take_from_series(EcefEop *given)
{
    double *values[] = {&given->dut1, &given->xp, &given->yp};
    int way = 0;

    for (size_t i = 0; i < lengthof(values); i++) {
        if ((EcefWord){.f = *values[i]}.i == ECEF_FROM_SERIES) {
            *values[i] = 0;
            way |= ECEF_SPIN_DUT1 << i;
        }
    }
    return way;
}

void ecef_conversion_init(EcefConversion *conversion, const EcefFrame *frame, int way, double xp, double yp)
{
    bool inverse = way & ECEF_SPIN_INVERSE;
    EcefMatrix wobble = {.needed = xp != 0 || yp != 0};
    EcefMatrix bias = {.needed = frame->biased};

    if (wobble.needed)
        eraPom00(xp * ERFA_DAS2R, yp * ERFA_DAS2R, 0, wobble.row);
    if (bias.needed) {
        double precession[3][3], both[3][3];
        eraBp06(ERFA_DJ00, 0, bias.row, precession, both);
    }
    /* ERFA's polar motion leads to the Earth-fixed frame and its bias away from it. */
    EcefMatrix *opposed = inverse ? &bias : &wobble;
    eraTr(opposed->row, opposed->row);

    *conversion = (EcefConversion){
        .way = way | (frame->model == ECEF_MODEL_GMST82 ? ECEF_SPIN_GMST82 : 0),
        .from_srid = inverse ? frame->srid : ECEF_SRID,
        .to_srid = inverse ? ECEF_SRID : frame->srid,
        .turns_per_second = turns_per_day[frame->model] / ERFA_DAYSEC,
        .before = inverse ? bias : wobble,
        .after = inverse ? wobble : bias,
    };
}

static EcefVector multiply(const EcefMatrix *matrix, EcefVector v)
{
    double out[3];

    if (!matrix->needed)
        return v;
    for (int i = 0; i < 3; i++)
        out[i] = ecef_dot(matrix->row[i][0], matrix->row[i][1], matrix->row[i][2], v.x, v.y, v.z);
    return (EcefVector){out[0], out[1], out[2]};
}

static EcefVector turn_on_day(const EcefConversion *conversion, EcefVector v, int64_t epoch, double dut1)
{
    v = multiply(&conversion->before, v);
    v = ecef_spin(v, conversion->day, epoch - conversion->day_number * ECEF_DAY_USECS,
                  dut1 * conversion->turns_per_second, conversion->way);
    return multiply(&conversion->after, v);
}

EcefVector ecef_conversion_apply(EcefConversion *conversion, EcefVector v, int64_t epoch, double dut1)
{
    if (conversion->from_srid == conversion->to_srid)
        return v;

    int64_t day = ecef_day_number(epoch);
    uint64_t view = conversion->way & (ECEF_SPIN_DUT1 | ECEF_SPIN_WOBBLES) ? ecef_eop_view() : 1;

    /* An unknown day is asked for each time, since the next statement must warn again. */
    if (conversion->view != view || conversion->day_number != day || conversion->day.unknown) {
        conversion->day = ecef_day_use(conversion->way, day);
        conversion->day_number = day;
        conversion->view = view;
    }
    return turn_on_day(conversion, v, epoch, dut1);
}

/* A second-order difference along the day's fit, so no leap second comes between. It is good to a micrometre
 * a second. */
EcefVector ecef_conversion_rate(const EcefConversion *conversion, EcefVector v, int64_t epoch, double dut1)
{
    static const double weights[] = {-6, 8, -2};
    const int64_t quarter_second = 250000;
    EcefVector rate = {0, 0, 0};

    for (int i = 0; i < (int)lengthof(weights) && conversion->from_srid != conversion->to_srid; i++) {
        EcefVector later = turn_on_day(conversion, v, epoch + i * quarter_second, dut1);

        rate = (EcefVector){rate.x + weights[i] * later.x, rate.y + weights[i] * later.y,
                            rate.z + weights[i] * later.z};
    }
    return rate;
}

/* Replaces the values at `nodes` by the coefficients of the polynomial through them. */
static void interpolate(EcefSeries *series, const double *nodes)
{
    double *c = series->term;

    for (int order = 1; order < ECEF_TERMS; order++)
        for (int i = ECEF_TERMS - 1; i >= order; i--)
            c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - order]);
    for (int order = ECEF_TERMS - 2; order >= 0; order--)
        for (int i = order; i < ECEF_TERMS - 1; i++)
            c[i] -= nodes[order] * c[i + 1];
}

/* TT minus UTC, in days. Before 1960 ERFA counts no leap seconds; after its table, no new ones. */
static double terrestrial_offset(double midnight)
{
    int year, month, day;
    double fraction, leap_seconds = 0;

    if (eraJd2cal(midnight, 0.5, &year, &month, &day, &fraction) == 0)
        eraDat(year, month, day, fraction, &leap_seconds);
    return (leap_seconds + ERFA_TTMTAI) / ERFA_DAYSEC;
}

/* Returns the angle about the pole, and sets the pole's direction. */
static double sample(EcefModel model, double midnight, double fraction, double *x, double *y)
{
    if (model == ECEF_MODEL_GMST82) {
        *x = *y = 0;
        return eraGmst82(midnight, fraction);
    }
    double tt = fraction + terrestrial_offset(midnight);
    double s;
    eraXys06a(midnight, tt, x, y, &s);
    return eraEra00(midnight, fraction) + eraSp00(midnight, tt) - s;
}

static void fit_day(EcefDay *day, EcefModel model, int64_t day_number)
{
    double nodes[ECEF_TERMS];
    double phase = 0;

    for (int i = 0; i < ECEF_TERMS; i++) {
        double x, y;
        nodes[i] = 0.5 * cos(ERFA_DPI * (i + 0.5) / ECEF_TERMS);
        double angle = sample(model, MIDNIGHT_2000 + (double)day_number, 0.5 + nodes[i], &x, &y);

        /* Without its steady part the angle hardly moves, so it cannot wrap between nodes. */
        double unsteady = angle / ERFA_D2PI - turns_per_day[model] * nodes[i];
        if (i == 0)
            phase = unsteady;
        day->turns.term[i] = remainder(unsteady - phase, 1);
        day->x.term[i] = x;
        day->y.term[i] = y;
        day->factor.term[i] = 1 / (1 + sqrt(1 - x * x - y * y));
    }
    interpolate(&day->turns, nodes);
    interpolate(&day->x, nodes);
    interpolate(&day->y, nodes);
    interpolate(&day->factor, nodes);
    day->turns.term[0] += phase;
    day->turns.term[1] += turns_per_day[model];
}

static const EcefDay *fitted_day(EcefModel model, int64_t day_number)
{
    static struct CachedDay {
        bool fitted;
        int64_t number;
        EcefDay day;
    } cache[ECEF_MODELS][CACHED_DAYS];
    struct CachedDay *entry = &cache[model][(uint64_t)day_number % CACHED_DAYS];

    if (!entry->fitted || entry->number != day_number) {
        fit_day(&entry->day, model, day_number);
        entry->number = day_number;
        entry->fitted = true;
    }
    return &entry->day;
}

EcefDay ecef_day_get(int way, int64_t day_number)
{
    EcefModel model = way & ECEF_SPIN_GMST82 ? ECEF_MODEL_GMST82 : ECEF_MODEL_IAU2006;
    EcefDay day = *fitted_day(model, day_number);

    if (!(way & (ECEF_SPIN_DUT1 | ECEF_SPIN_WOBBLES)))
        return day;

    EcefEopDay eop = ecef_eop_day(day_number);
    if (way & ECEF_SPIN_DUT1) {
        day.turns.term[0] += eop.noon.dut1 * (turns_per_day[model] / ERFA_DAYSEC);
        day.turns.term[1] += eop.per_day.dut1 * (turns_per_day[model] / ERFA_DAYSEC);
    }
    if (way & ECEF_SPIN_XP)
        day.xp = (EcefDrift){eop.noon.xp * ERFA_DAS2R, eop.per_day.xp * ERFA_DAS2R};
    if (way & ECEF_SPIN_YP)
        day.yp = (EcefDrift){eop.noon.yp * ERFA_DAS2R, eop.per_day.yp * ERFA_DAS2R};
    day.unknown = eop.source == ECEF_EOP_NONE;
    return day;
}

EcefDay ecef_day_use(int way, int64_t day_number)
{
    EcefDay day = ecef_day_get(way, day_number);

    if (day.unknown)
        ecef_eop_warn(day_number, way & ECEF_SPIN_DUT1);
    return day;
}
