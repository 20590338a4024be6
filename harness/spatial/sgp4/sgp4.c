/* Secular gravity and drag move the mean elements; long and short periods are then added to them. */
#include "harness/spatial/sgp4/sgp4.h"

#include <stddef.h>

#define DEEP_PERIOD 225
#define CIRCULAR 1e-4
#define J3_OVER_J2 (SGP4_J3 / SGP4_J2)
#define DECAYED "it has decayed"
#define NO_ELLIPSE "SGP4 no longer gives it an ellipse"

static double cube(double x)
{
    return x * x * x;
}

static double brouwer_motion(Elements e)
{
    double c = cos(e.inclination),
           k = 0.75 * SGP4_J2 * (3 * c * c - 1) / pow(1 - e.eccentricity * e.eccentricity, 1.5);
    double a = assay_semi_major_axis(e.motion), delta = k / (a * a);

    a *= 1 - delta * (1.0 / 3 + delta * (1 + delta * 134 / 81));
    return e.motion / (1 + k / (a * a));
}

/* Returns the node's rate from J2 alone. */
static double start_rates(Sgp4 *orbit)
{
    Elements e = orbit->mean;
    double c = cos(e.inclination), c2 = c * c, beta2 = 1 - e.eccentricity * e.eccentricity;
    double p2 = pow(assay_semi_major_axis(e.motion) * beta2, 2);
    double first = 1.5 * SGP4_J2 / p2 * e.motion, second = 0.5 * first * SGP4_J2 / p2,
           fourth = -15.0 / 32 * SGP4_J4 / (p2 * p2) * e.motion;

    orbit->rates = (Elements){
        .anomaly =
            e.motion + sqrt(beta2) * (first / 2 * (3 * c2 - 1) + second / 16 * (13 + c2 * (137 * c2 - 78))),
        .perigee = first / 2 * (5 * c2 - 1) + second / 16 * (7 + c2 * (395 * c2 - 114)) +
                   fourth * (3 + c2 * (49 * c2 - 36)),
        .node = c * (second / 2 * (4 - 19 * c2) + 2 * fourth * (3 - 7 * c2) - first),
    };
    return -first * c;
}

/* The atmosphere, as the orbit meets it: a density that falls with the fourth power of the height above
 * `floor`. */
typedef struct {
    double floor, xi, strength;
} Air;

static Air air_at(double axis, double perigee_km)
{
    double floor_km = perigee_km < 98 ? 20 : fmin(78, perigee_km - 78), floor = 1 + floor_km / SGP4_RADIUS_KM;

    return (Air){floor, 1 / (axis - floor), pow((120 - floor_km) / SGP4_RADIUS_KM / (axis - floor), 4)};
}

/* The terms that a perigee under 220 km and a deep orbit go without. */
static void start_higher_drag(Sgp4 *orbit, double drag, Air air, double density)
{
    Elements e = orbit->mean;
    double a = assay_semi_major_axis(e.motion), eta = orbit->eta, e_eta = e.eccentricity * eta,
           c1 = orbit->shrinking[0];
    double d2 = 4 * a * air.xi * c1 * c1, common = d2 * air.xi * c1 / 3, d3 = (17 * a + air.floor) * common;
    double d4 = common / 2 * a * air.xi * (221 * a + 31 * air.floor) * c1;

    orbit->shrinking[1] = d2;
    orbit->shrinking[2] = d3;
    orbit->shrinking[3] = d4;
    orbit->advance[2] = d2 + 2 * c1 * c1;
    orbit->advance[3] = (3 * d3 + c1 * (12 * d2 + 10 * c1 * c1)) / 4;
    orbit->advance[4] = (3 * d4 + 12 * c1 * d3 + 6 * d2 * d2 + 15 * c1 * c1 * (2 * d2 + c1 * c1)) / 5;
    orbit->rounding_by_anomaly = 2 * drag * density * a * (1 - e.eccentricity * e.eccentricity) *
                                 (1 + 2.75 * (eta * eta + e_eta) + e_eta * eta * eta);
    if (e.eccentricity > CIRCULAR) {
        orbit->perigee_drift = -2 * drag * air.strength * air.xi * J3_OVER_J2 * e.motion *
                               sin(e.inclination) / e.eccentricity * cos(e.perigee);
        orbit->anomaly_drift = -2.0 / 3 * air.strength * drag / e_eta;
    }
}

static void start_drag(Sgp4 *orbit, double drag, double node_rate)
{
    Elements e = orbit->mean;
    double a = assay_semi_major_axis(e.motion), perigee_km = (a * (1 - e.eccentricity) - 1) * SGP4_RADIUS_KM;
    Air air = air_at(a, perigee_km);
    double eta = orbit->eta = a * e.eccentricity * air.xi, eta2 = eta * eta, e_eta = e.eccentricity * eta,
           psi2 = fabs(1 - eta2);
    double c2 = pow(cos(e.inclination), 2), beta2 = 1 - e.eccentricity * e.eccentricity;
    double density = air.strength / pow(psi2, 3.5), oblate = SGP4_J2 * air.xi / psi2;
    double c1 = drag * density * e.motion *
                (a * (1 + 1.5 * eta2 + e_eta * (4 + eta2)) +
                 0.375 * oblate * (3 * c2 - 1) * (8 + 3 * eta2 * (8 + eta2)));
    double shape = 0.75 * (1 - c2) * (2 * eta2 - e_eta * (1 + eta2)) * cos(2 * e.perigee) -
                   3 * (3 * c2 - 1) * (1 - 2 * e_eta + eta2 * (1.5 - e_eta / 2));

    orbit->shrinking[0] = c1;
    orbit->advance[1] = 1.5 * c1;
    orbit->node_drift = 3.5 * beta2 * node_rate * c1;
    orbit->rounding = 2 * drag * e.motion * density * a * beta2 *
                      (eta * (2 + eta2 / 2) + e.eccentricity * (0.5 + 2 * eta2) - oblate / a * shape);
    if (!orbit->is_deep && perigee_km >= 220)
        start_higher_drag(orbit, drag, air, density);
}

void assay_sgp4_start(Sgp4 *orbit, Elements published, double drag, double epoch)
{
    *orbit = (Sgp4){.mean = published};
    orbit->mean.motion = brouwer_motion(published);
    orbit->is_deep = TURN / orbit->mean.motion >= DEEP_PERIOD;
    start_drag(orbit, drag, start_rates(orbit));
    if (!orbit->is_deep)
        return;

    double perigee_rate = orbit->rates.perigee;

    assay_attractions_start(orbit->bodies, orbit->mean, epoch, &orbit->rates);
    assay_resonance_start(&orbit->resonance, orbit->mean, orbit->rates, perigee_rate, epoch);
}

/* With no constant term. */
static double series_at(const double *coefficients, int count, double t)
{
    double sum = 0;

    while (count-- > 0)
        sum = (sum + coefficients[count]) * t;
    return sum;
}

static const char *mean_elements_at(Sgp4 *orbit, double t, Elements *now, double *axis)
{
    const Elements *at_epoch = &orbit->mean, *rates = &orbit->rates;

    *now = (Elements){at_epoch->motion,
                      at_epoch->eccentricity + (rates->eccentricity - orbit->rounding) * t,
                      at_epoch->inclination + rates->inclination * t,
                      at_epoch->node + (rates->node + orbit->node_drift * t) * t,
                      at_epoch->perigee + rates->perigee * t,
                      at_epoch->anomaly + rates->anomaly * t};
    if (orbit->rounding_by_anomaly != 0) {
        double shift =
            orbit->perigee_drift * t + orbit->anomaly_drift * (cube(1 + orbit->eta * cos(now->anomaly)) -
                                                               cube(1 + orbit->eta * cos(at_epoch->anomaly)));

        now->anomaly += shift;
        now->perigee -= shift;
        now->eccentricity -= orbit->rounding_by_anomaly * (sin(now->anomaly) - sin(at_epoch->anomaly));
    }
    if (orbit->resonance.term_count > 0)
        assay_resonance_apply(&orbit->resonance, t, now);

    /* The model squares this, so once it has passed zero, a fallen object would climb again. */
    double shrunk = 1 - series_at(orbit->shrinking, 4, t);

    if (!(now->motion > 0 && shrunk > 0 && now->eccentricity >= -0.001))
        return DECAYED;
    if (now->eccentricity >= 1)
        return NO_ELLIPSE;
    *axis = assay_semi_major_axis(now->motion) * shrunk * shrunk;
    now->eccentricity = fmax(now->eccentricity, 1e-6);
    now->anomaly += at_epoch->motion * series_at(orbit->advance, 5, t);
    now->node = fmod(now->node, TURN);
    return NULL;
}

/* The eccentric anomaly plus the perigee, for the eccentricity vector (ex, ey). */
static void solve_kepler(double mean, double ex, double ey, double *sine, double *cosine)
{
    double angle = mean, step = 1;

    for (int round = 0; round < 10 && fabs(step) >= 1e-12; round++) {
        sincos(angle, sine, cosine);
        step = (mean - ey * *cosine + ex * *sine - angle) / (1 - ex * *cosine - ey * *sine);
        angle += fmax(-0.95, fmin(0.95, step));
    }
}

static void place(double radius, double latitude, double node, double inclination, double teme[3])
{
    double along = radius * SGP4_RADIUS_KM * 1000 * cos(latitude),
           across = radius * SGP4_RADIUS_KM * 1000 * sin(latitude);

    teme[0] = along * cos(node) - across * cos(inclination) * sin(node);
    teme[1] = along * sin(node) + across * cos(inclination) * cos(node);
    teme[2] = across * sin(inclination);
}

static const char *osculate(Elements e, double axis, double teme[3])
{
    double s = sin(e.inclination), c = cos(e.inclination), sine = 0, cosine = 1;
    double pear = -J3_OVER_J2 * s / (axis * (1 - e.eccentricity * e.eccentricity));
    double ex = e.eccentricity * cos(e.perigee), ey = e.eccentricity * sin(e.perigee) + pear / 2;

    solve_kepler(fmod(e.anomaly + e.perigee + pear / 4 * (3 + 5 * c) / fmax(1 + c, 1.5e-12) * ex, TURN), ex,
                 ey, &sine, &cosine);

    double beta2 = 1 - ex * ex - ey * ey, p = axis * beta2;

    if (!(p > 0))
        return NO_ELLIPSE;

    double skew = (ex * sine - ey * cosine) / (1 + sqrt(beta2)), nearness = 1 - ex * cosine - ey * sine;
    double sin_u = (sine - ey - ex * skew) / nearness, cos_u = (cosine - ex + ey * skew) / nearness;
    double sin_2u = 2 * sin_u * cos_u, cos_2u = 1 - 2 * sin_u * sin_u, k = SGP4_J2 / (2 * p * p);
    double radius =
        axis * nearness * (1 - 1.5 * k * sqrt(beta2) * (3 * c * c - 1)) + k * p / 2 * s * s * cos_2u;

    if (!(radius >= 1))
        return DECAYED;
    place(radius, atan2(sin_u, cos_u) - k / 4 * (7 * c * c - 1) * sin_2u, e.node + 1.5 * k * c * sin_2u,
          e.inclination + 1.5 * k * c * s * cos_2u, teme);
    return NULL;
}

const char *assay_sgp4_position(Sgp4 *orbit, double minutes, double teme[3])
{
    Elements now;
    double axis;
    const char *problem = mean_elements_at(orbit, minutes, &now, &axis);

    if (problem)
        return problem;
    if (orbit->is_deep)
        assay_attractions_apply(orbit->bodies, minutes, &now);
    return now.eccentricity >= 0 && now.eccentricity < 1 ? osculate(now, axis, teme) : NO_ELLIPSE;
}
