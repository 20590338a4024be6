/* Propagates all objects to one instant, and turns them from TEME together. */
#include "harness/spatial/ephemeris/catalogue.h"

#include "harness/core/table.h"

#include <stdlib.h>
#include <string.h>

#define MOST_ROWS 2e9
#define USUAL_STEP (60 * MICROS)
#define DAYS_FROM_1950_TO_1970 7306

typedef struct {
    const ElementSet *set, *last; /* of this object */
    Sgp4 orbit;
    OrbitClass class;
    const char *ending; /* why the set gives no more positions, or NULL */
} Follower;

/* The values decide last, so that the order of the files decides nothing. */
static int by_number_and_epoch(const void *left, const void *right)
{
    const ElementSet *a = left, *b = right;
    const double these[] = {a->number,        (double)a->epoch,       a->drag,
                            a->values.motion, a->values.eccentricity, a->values.inclination,
                            a->values.node,   a->values.perigee,      a->values.anomaly};
    const double those[] = {b->number,        (double)b->epoch,       b->drag,
                            b->values.motion, b->values.eccentricity, b->values.inclination,
                            b->values.node,   b->values.perigee,      b->values.anomaly};

    for (size_t i = 0; i < COUNT_OF(these); i++)
        if (these[i] != those[i])
            return these[i] < those[i] ? -1 : 1;
    return 0;
}

size_t assay_catalogue_gather(Catalogue *catalogue, Readings *readings)
{
    ElementSet *sets = catalogue->sets = readings->sets;

    readings->sets = NULL;
    if (sets)
        qsort(sets, readings->set_count, sizeof *sets, by_number_and_epoch);
    for (size_t i = 0; sets && i < readings->set_count; i++)
        if (i == 0 || sets[i].number != sets[catalogue->count - 1].number ||
            sets[i].epoch != sets[catalogue->count - 1].epoch)
            sets[catalogue->count++] = sets[i];
    return readings->set_count - catalogue->count;
}

bool assay_catalogue_set_grid(Catalogue *catalogue, Grid given, Error *error)
{
    Grid *grid = &catalogue->grid;
    int64_t latest = INT64_MIN, objects = 0;

    for (size_t i = 0; i < catalogue->count; i++) {
        latest = catalogue->sets[i].epoch > latest ? catalogue->sets[i].epoch : latest;
        objects += i == 0 || catalogue->sets[i].number != catalogue->sets[i - 1].number;
    }
    grid->from = given.has_from ? given.from
                 : given.has_to ? given.to - DAY_MICROS
                                : latest - (latest % DAY_MICROS + DAY_MICROS) % DAY_MICROS;
    grid->to = given.has_to ? given.to : grid->from + DAY_MICROS;
    grid->step = given.step ? given.step : USUAL_STEP;

    double rows = ceil((double)(grid->to - grid->from) / (double)grid->step) * (double)objects;

    if (grid->to <= grid->from)
        return assay_fail(error, "--to must come after --from");
    return rows <= MOST_ROWS || assay_fail(error,
                                           "the element sets would give %s rows, and the most is %s; raise "
                                           "--step, or bring --from and --to closer",
                                           assay_figure_count(rows).text, assay_figure_count(MOST_ROWS).text);
}

void assay_catalogue_start_orbit(const ElementSet *set, Sgp4 *orbit)
{
    const double degree = M_PI / 180;
    Elements e = set->values;

    assay_sgp4_start(orbit,
                     (Elements){e.motion * TURN / 1440, e.eccentricity, e.inclination * degree,
                                e.node * degree, e.perigee * degree, e.anomaly * degree},
                     set->drag, (double)set->epoch / DAY_MICROS + DAYS_FROM_1950_TO_1970);
}

static void follow(Follower *follower, const ElementSet *set)
{
    follower->set = set;
    follower->ending = NULL;
    assay_catalogue_start_orbit(set, &follower->orbit);
}

static const ElementSet *nearest_set(const ElementSet *set, const ElementSet *last, int64_t instant)
{
    while (set < last && set[1].epoch - instant <= instant - set->epoch)
        set++;
    return set;
}

static size_t start_followers(const Catalogue *catalogue, Follower **followers)
{
    size_t count = 0, capacity = 0;

    for (size_t at = 0; at < catalogue->count; at++) {
        const ElementSet *first = &catalogue->sets[at], *last = first;

        for (; at + 1 < catalogue->count && last[1].number == first->number; at++)
            last++;
        *followers = assay_grow(*followers, &capacity, count + 1, sizeof(Follower));

        Follower *follower = &(*followers)[count++];
        const Elements *mean = &follower->orbit.mean;

        follower->last = last;
        follow(follower, nearest_set(first, last, catalogue->grid.from));
        follower->class = assay_orbit_class_of(assay_semi_major_axis(mean->motion) * SGP4_RADIUS_KM * 1000 *
                                               (1 + mean->eccentricity * mean->eccentricity / 2));
    }
    return count;
}

/* What has come down stays down, though the model may give it an orbit again. */
static const char *locate(Follower *follower, int64_t instant, double teme[3])
{
    const ElementSet *set = nearest_set(follower->set, follower->last, instant);

    if (set != follower->set)
        follow(follower, set);

    const char *problem =
        follower->ending
            ? follower->ending
            : assay_sgp4_position(&follower->orbit, (double)(instant - set->epoch) / (60 * MICROS), teme);

    if (!problem &&
        !(teme[0] * teme[0] + teme[1] * teme[1] + teme[2] * teme[2] <= GREATEST_RADIUS * GREATEST_RADIUS))
        problem = "SGP4 puts it where no satellite is";
    follower->ending = instant >= set->epoch ? problem : NULL;
    return problem;
}

bool assay_catalogue_walk(const Catalogue *catalogue, Earth *earth, Lapse *lapses, PositionVisitor visit,
                          void *context)
{
    OWNED Follower *followers = NULL;
    size_t count = start_followers(catalogue, &followers);

    for (int64_t instant = catalogue->grid.from; count > 0 && instant < catalogue->grid.to;
         instant += catalogue->grid.step) {
        Rotation rotation = assay_earth_rotation(earth, FRAME_TEME, (Clock){instant, 0});

        for (Follower *follower = followers; follower < followers + count; follower++) {
            Position position = {
                .unix_micros = instant, .object_id = follower->set->number, .class = follower->class};
            const char *problem = locate(follower, instant, position.ecef);
            Lapse *lapse = problem && lapses ? &lapses[follower->set - catalogue->sets] : NULL;

            if (lapse && lapse->instants++ == 0)
                *lapse = (Lapse){problem, instant, 1};
            if (problem)
                continue;
            assay_rotation_apply(&rotation, position.ecef);
            assay_round_to_micrometres(position.ecef);
            if (!visit(&position, context))
                return false;
        }
    }
    return true;
}
