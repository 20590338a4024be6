/* Splits a number of rows into objects and instants, and computes the position in each row. */
#include "harness/spatial/data/fleet.h"

#include "harness/spatial/ephemeris/timescale.h"

#include <erfa.h>
#include <erfam.h>

#define USUAL_INSTANTS 1000
#define USUAL_MIN_OBJECTS 20

static int64_t divide_up(int64_t dividend, int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static void share_rows(Fleet *fleet, int64_t size)
{
    if (fleet->spec.orbits != FLEET_MIXED) {
        fleet->rows[fleet->spec.orbits] = size;
        return;
    }
    fleet->rows[ORBIT_MEO] = (size * 25 + 50) / 100;
    fleet->rows[ORBIT_GEO] = (size * 15 + 50) / 100;
    fleet->rows[ORBIT_LEO] = size - fleet->rows[ORBIT_MEO] - fleet->rows[ORBIT_GEO];
}

static bool makes_whole_tracks(const Fleet *fleet, int64_t instants)
{
    for (OrbitClass class = 0; class < ORBIT_CLASSES; class ++)
        if (fleet->rows[class] % instants != 0)
            return false;
    return true;
}

/* A small data set gets a coarser grid so as to keep its objects, and a long timespan a longer one. */
static int64_t choose_instants(const Fleet *fleet)
{
    int64_t wanted = fleet->spec.size / USUAL_MIN_OBJECTS;
    if (wanted > USUAL_INSTANTS)
        wanted = USUAL_INSTANTS;
    int64_t fewest = divide_up(fleet->spec.timespan_ms * 1000, FLEET_MAX_STEP_MICROS);
    if (wanted < fewest)
        wanted = fewest;

    for (int64_t instants = wanted; instants <= wanted + wanted / 2; instants++)
        if (makes_whole_tracks(fleet, instants))
            return instants;
    return wanted;
}

static Fleet plan_for_objects(FleetSpec spec)
{
    Fleet fleet = {.spec = spec, .instants = divide_up(spec.size, spec.objects)};
    int64_t last = spec.size - (fleet.instants - 1) * spec.objects;

    fleet.track_length = fleet.instants;
    share_rows(&fleet, spec.objects);
    for (OrbitClass class = 0; class < ORBIT_CLASSES; class ++) {
        int64_t objects = fleet.rows[class], at_last = objects < last ? objects : last;

        fleet.objects[class] = (int32_t)objects;
        fleet.rows[class] = objects * (fleet.instants - 1) + at_last;
        last -= at_last;
    }
    return fleet;
}

Fleet assay_fleet_plan(FleetSpec spec)
{
    Fleet fleet = {.spec = spec};

    if (spec.objects)
        return plan_for_objects(spec);
    share_rows(&fleet, spec.size);
    fleet.instants = choose_instants(&fleet);
    /* Queries over pairs need two objects. */
    fleet.track_length = fleet.instants < spec.size / 2 ? fleet.instants : spec.size / 2;
    for (OrbitClass class = 0; class < ORBIT_CLASSES; class ++)
        fleet.objects[class] = (int32_t)divide_up(fleet.rows[class], fleet.track_length);
    return fleet;
}

static bool walk_instant(const Fleet *fleet, int64_t instant, PositionVisitor visit, void *context)
{
    int64_t micros = (int64_t)((__int128)fleet->spec.timespan_ms * 1000 * instant / fleet->instants);
    double seconds = (double)micros / 1e6;
    /* UT1 is taken to be UTC: an invented orbit needs no better. */
    double earth_angle =
        eraEra00(UNIX_EPOCH_JULIAN_DATE + FLEET_START_UNIX_SECONDS / ERFA_DAYSEC, seconds / ERFA_DAYSEC);

    Position position = {.unix_micros = FLEET_START_UNIX_SECONDS * 1000000 + micros};
    for (position.class = 0; position.class < ORBIT_CLASSES; position.class ++) {
        for (int32_t object = 0; object < fleet->objects[position.class]; object++) {
            position.object_id++;
            int64_t row = fleet->spec.objects ? instant * fleet->objects[position.class] + object
                                              : object * fleet->track_length + instant;

            if (row >= fleet->rows[position.class])
                continue;
            Orbit orbit = assay_orbit_draw(position.class, fleet->spec.seed, position.object_id);
            assay_orbit_position(&orbit, seconds, earth_angle, position.ecef);
            if (!visit(&position, context))
                return false;
        }
    }
    return true;
}

bool assay_fleet_walk(const Fleet *fleet, PositionVisitor visit, void *context)
{
    for (int64_t instant = 0; instant < fleet->track_length; instant++)
        if (!walk_instant(fleet, instant, visit, context))
            return false;
    return true;
}
