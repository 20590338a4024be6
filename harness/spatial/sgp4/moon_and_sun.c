/* Each body is a mass on a fixed ellipse, whose pull is averaged over the satellite's orbit. */
#include "harness/spatial/sgp4/moon_and_sun.h"

#define SIN_OBLIQUITY 0.39785416
#define COS_OBLIQUITY 0.91744867
#define DAYS_FROM_1900_TO_1950 18261.5
/* Within these of the equator, the node's rate is left out, and the periodic terms take Lyddane's form. */
#define EQUATORIAL 5.2359877e-2
#define LYDDANE 0.2

static const struct {
    double strength, motion, eccentricity;
} MASSES[BODIES] = {{2.9864797e-6, 1.19459e-5, 0.01675}, {4.7968065e-7, 1.5835218e-4, 0.05490}};

typedef struct {
    double sine, cosine;
} Angle;

/* A body's orbit against the equator. Its node is counted back from the satellite's. */
typedef struct {
    Angle perigee, inclination, node;
    double anomaly;
} Course;

/* One of the axes of a body's orbit, in those of the satellite's. */
typedef struct {
    double to_node, ahead, normal;
    double to_perigee, to_latus; /* the first two, turned by the perigee */
} Axis;

static Angle angle_of(double radians)
{
    return (Angle){sin(radians), cos(radians)};
}

static Course course_of_moon(double node, double day)
{
    double ecliptic_node = fmod(4.5236020 - 9.2422029e-4 * day, TURN),
           perigee = 5.8351514 + 0.0019443680 * day;
    Angle on_ecliptic = angle_of(ecliptic_node);
    double cos_i = 0.91375164 - 0.03568096 * on_ecliptic.cosine, sin_i = sqrt(1 - cos_i * cos_i);
    double on_equator = asin(0.089683511 * on_ecliptic.sine / sin_i);
    double between =
        atan2(SIN_OBLIQUITY * on_ecliptic.sine / sin_i,
              cos(on_equator) * on_ecliptic.cosine + COS_OBLIQUITY * sin(on_equator) * on_ecliptic.sine);

    return (Course){angle_of(perigee + between - ecliptic_node),
                    {sin_i, cos_i},
                    angle_of(node - on_equator),
                    fmod(4.7199672 + 0.22997150 * day - perigee, TURN)};
}

/* The direction at this angle from the body's own node. */
static Axis axis_of(const Course *body, Angle from_node, Elements e)
{
    double lifted = from_node.sine * body->inclination.cosine, up = from_node.sine * body->inclination.sine;
    double sideways = lifted * body->node.cosine - from_node.cosine * body->node.sine;
    Axis axis = {.to_node = from_node.cosine * body->node.cosine + lifted * body->node.sine,
                 .ahead = cos(e.inclination) * sideways + sin(e.inclination) * up,
                 .normal = cos(e.inclination) * up - sin(e.inclination) * sideways};

    axis.to_perigee = axis.to_node * cos(e.perigee) + axis.ahead * sin(e.perigee);
    axis.to_latus = axis.ahead * cos(e.perigee) - axis.to_node * sin(e.perigee);
    return axis;
}

/* The pull on each element is a quadratic form in the body's direction. This is its value for two axes. */
static Elements pull_of(Axis u, Axis v, Elements e, double strength)
{
    double e2 = e.eccentricity * e.eccentricity, beta = sqrt(1 - e2), scale = strength / e.motion;
    double stretch = 12 * u.to_perigee * v.to_perigee - 3 * u.to_latus * v.to_latus;
    double tilt = -0.5 * scale / beta * v.normal, sine = sin(e.perigee), cosine = cos(e.perigee);

    return (Elements){
        .eccentricity = -15 * e.eccentricity * scale * beta * u.to_perigee * v.to_latus,
        .inclination = tilt * (-6 * u.to_node - e2 * (24 * u.to_perigee * cosine + 6 * u.to_latus * sine)),
        .node = -tilt * (6 * u.ahead + e2 * (24 * u.to_perigee * sine - 6 * u.to_latus * cosine)),
        .perigee = scale * beta * stretch,
        .anomaly = -scale * (6 * (u.to_node * v.to_node + u.ahead * v.ahead) + (1 + e2) * stretch),
    };
}

static void start_body(Attraction *attraction, int body, const Course *course, Elements e, Elements *rates)
{
    double strength = MASSES[body].strength, motion = MASSES[body].motion, oval = MASSES[body].eccentricity;
    double e2 = e.eccentricity * e.eccentricity, scale = strength / e.motion, beta = sqrt(1 - e2);
    Axis p = axis_of(course, course->perigee, e),
         q = axis_of(course, (Angle){course->perigee.cosine, -course->perigee.sine}, e);
    Elements pp = pull_of(p, p, e, strength), pq = pull_of(p, q, e, strength),
             qp = pull_of(q, p, e, strength), qq = pull_of(q, q, e, strength);

#define PERIODIC(element, third) {2 * (pq.element + qp.element), 2 * (qq.element - pp.element), third}
    *attraction = (Attraction){course->anomaly,
                               PERIODIC(eccentricity, 0),
                               PERIODIC(inclination, 0),
                               PERIODIC(anomaly, scale * (42 + 18 * e2) * oval),
                               PERIODIC(perigee, -18 * scale * beta * oval),
                               PERIODIC(node, 0)};

    double node_rate = e.inclination < EQUATORIAL || e.inclination > M_PI - EQUATORIAL
                           ? 0
                           : motion * (pp.node + qq.node) / sin(e.inclination);

    rates->eccentricity += motion * (pp.eccentricity + qq.eccentricity);
    rates->inclination += motion * (pp.inclination + qq.inclination);
    rates->anomaly += motion * (pp.anomaly + qq.anomaly + scale * (14 + 6 * e2));
    rates->perigee += motion * (pp.perigee + qq.perigee - 6 * scale * beta) - cos(e.inclination) * node_rate;
    rates->node += node_rate;
}

void assay_attractions_start(Attraction bodies[BODIES], Elements mean, double epoch, Elements *rates)
{
    double day = epoch + DAYS_FROM_1900_TO_1950;
    const Course courses[BODIES] = {{{-0.98088458, 0.1945905},
                                     {SIN_OBLIQUITY, COS_OBLIQUITY},
                                     angle_of(mean.node),
                                     fmod(6.2565837 + 0.017201977 * day, TURN)},
                                    course_of_moon(mean.node, day)};

    for (int body = 0; body < BODIES; body++)
        start_body(&bodies[body], body, &courses[body], mean, rates);
}

static Elements periodics_at(const Attraction bodies[BODIES], double minutes)
{
    Elements sum = {0};

    for (int body = 0; body < BODIES; body++) {
        const Attraction *a = &bodies[body];
        double mean = a->anomaly + MASSES[body].motion * minutes;
        Angle f = angle_of(mean + 2 * MASSES[body].eccentricity * sin(mean));
        const Periodic parts = {f.sine * f.sine / 2 - 0.25, -f.sine * f.cosine / 2, f.sine};

        for (int i = 0; i < 3; i++) {
            sum.eccentricity += a->on_eccentricity[i] * parts[i];
            sum.inclination += a->on_inclination[i] * parts[i];
            sum.anomaly += a->on_anomaly[i] * parts[i];
            sum.perigee += a->on_perigee[i] * parts[i];
            sum.node += a->on_node[i] * parts[i];
        }
    }
    return sum;
}

/* Near the equator the node is ill defined, so the change is made to the orbit's pole. */
static void turn_pole(Elements *now, Elements change)
{
    Angle i = angle_of(now->inclination), node = angle_of(now->node);
    double length = i.sine + change.inclination * i.cosine;
    double longitude = now->perigee + change.perigee + (i.cosine - change.inclination * i.sine) * now->node;
    double turned =
        atan2(length * node.sine + change.node * node.cosine, length * node.cosine - change.node * node.sine);

    now->node = fabs(turned - now->node) > M_PI ? turned + copysign(TURN, now->node - turned) : turned;
    now->perigee = longitude - i.cosine * now->node;
}

void assay_attractions_apply(const Attraction bodies[BODIES], double minutes, Elements *now)
{
    Elements change = periodics_at(bodies, minutes);

    now->eccentricity += change.eccentricity;
    now->inclination += change.inclination;
    now->anomaly += change.anomaly;
    if (now->inclination >= LYDDANE) {
        now->node += change.node / sin(now->inclination);
        now->perigee += change.perigee - change.node / tan(now->inclination);
    } else {
        turn_pole(now, change);
    }
    if (now->inclination < 0) {
        now->inclination = -now->inclination;
        now->node += M_PI;
        now->perigee -= M_PI;
    }
}
