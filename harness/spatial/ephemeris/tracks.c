/* Gives every instant a timestamp, then goes through each object's track: its id, class and overlaps. */
#include "harness/spatial/ephemeris/tracks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two solutions for one object differ by centimetres, and a prediction by kilometres at most. */
#define WIDEST_OVERLAP 100e3

static int order_of(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_clock(const void *left, const void *right)
{
    const Clock *a = &((const Reading *)left)->clock, *b = &((const Reading *)right)->clock;
    return a->micros != b->micros ? order_of(a->micros, b->micros) : order_of(a->leap, b->leap);
}

/*
 * A timestamp cannot name a leap second. The instants inside one take the last microseconds before it, so
 * they keep their day and their order, and positions share a timestamp only if they share an instant.
 */
static void fit_leap_seconds(Readings *readings)
{
    Reading *items = readings->items;
    qsort(items, readings->count, sizeof *items, by_clock);
    Reading later = {.clock.micros = INT64_MAX};
    int64_t taken = INT64_MAX;
    for (size_t i = readings->count; i-- > 0;) {
        if (by_clock(&items[i], &later) != 0)
            taken = items[i].clock.micros < taken ? items[i].clock.micros : taken - 1;
        later = items[i];
        items[i].clock.micros = taken;
    }
}

/* -1 unless the name is a whole number that fits an id. A data frame may have written it as "25544.0". */
static int32_t number_of(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    const char *rest = name + digits;
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, "0");
    return digits >= 1 && digits <= 9 && !*rest ? (int32_t)strtol(name, NULL, 10) : -1;
}

typedef struct {
    const char *names;
    bool numeric;
} Naming;

static int by_object(const Reading *a, const Reading *b, const Naming *naming)
{
    const char *left = naming->names + a->name, *right = naming->names + b->name;
    return naming->numeric ? order_of(number_of(left), number_of(right)) : strverscmp(left, right);
}

static int by_object_and_time(const void *left, const void *right, void *naming)
{
    const Reading *a = left, *b = right;
    int order = by_object(a, b, naming);
    if (!order)
        order = order_of(a->clock.micros, b->clock.micros);
    return order ? order : a->part != b->part ? order_of(a->part, b->part) : order_of(a->line, b->line);
}

/* The place decides last, so that the order of the files decides nothing. */
static int by_time_and_object(const void *left, const void *right)
{
    const Position *a = left, *b = right;
    int order = order_of(a->unix_micros, b->unix_micros);
    if (!order)
        order = order_of(a->object_id, b->object_id);
    for (int axis = 0; axis < 3 && !order; axis++)
        order = (a->ecef[axis] > b->ecef[axis]) - (a->ecef[axis] < b->ecef[axis]);
    return order;
}

static OrbitClass class_of(const Reading *track, size_t length)
{
    double radius = 0;
    for (size_t i = 0; i < length; i++)
        radius += assay_radius_of(track[i].xyz) / (double)length;
    return assay_orbit_class_of(radius);
}

static double distance_between(const Reading *a, const Reading *b)
{
    return assay_radius_of((double[]){a->xyz[0] - b->xyz[0], a->xyz[1] - b->xyz[1], a->xyz[2] - b->xyz[2]});
}

/* Checks a reading against those from `first` on, which have its object and time. */
static bool check_overlap(Tracks *tracks, const Readings *readings, const Reading *first, const Reading *at,
                          bool *repeats, Error *error)
{
    const char *name = readings->names.bytes + at->name;
    for (const Reading *other = at; other-- > first && !*repeats;) {
        double distance = distance_between(at, other);
        *repeats = distance == 0;
        if (distance > 0 && other->part == at->part)
            return assay_fail(error,
                              "%s has another position for the same time on line %d; if a column tells "
                              "such objects apart, name it with --columns object_id=HEADING",
                              name, other->line);
        if (distance > WIDEST_OVERLAP)
            return assay_fail(error,
                              "%s is %.0f km from its position for the same time at %s:%d, so the two "
                              "cannot be one object",
                              name, distance / 1000, readings->parts.items[other->part], other->line);
        tracks->widest_overlap = fmax(tracks->widest_overlap, distance);
    }
    return true;
}

static bool add_track(Tracks *tracks, Readings *readings, const Reading *track, size_t length, bool numeric,
                      Error *error)
{
    const char *name = readings->names.bytes + track->name;
    if (!numeric)
        assay_strings_add(&tracks->names, "%s", name);
    int32_t id = numeric ? number_of(name) : tracks->first_id + (int32_t)tracks->names.count - 1;
    OrbitClass class = class_of(track, length);

    for (const Reading *at = track, *first = track; at < track + length; at++) {
        bool repeats = false;
        first = at->clock.micros == first->clock.micros ? first : at;
        if (!check_overlap(tracks, readings, first, at, &repeats, error))
            return assay_fail_within(error, "%s:%d", readings->parts.items[at->part], at->line);
        readings->omissions.repeats += repeats;
        if (repeats)
            continue;
        tracks->overlapping += at > first;
        tracks->leaping += at->clock.leap > 0;
        tracks->positions[tracks->count++] =
            (Position){at->clock.micros, id, class, {at->xyz[0], at->xyz[1], at->xyz[2]}};
    }
    return true;
}

bool assay_tracks_gather(Tracks *tracks, Readings *readings, Error *error)
{
    Naming naming = {readings->names.bytes, true};
    Reading *items = readings->items;
    bool leaps = false;

    if (readings->count == 0)
        return true;
    for (size_t i = 0; i < readings->count; i++) {
        naming.numeric &= number_of(naming.names + items[i].name) >= 0;
        leaps |= items[i].clock.leap > 0;
    }
    if (leaps)
        fit_leap_seconds(readings);
    qsort_r(items, readings->count, sizeof *items, by_object_and_time, &naming);

    tracks->positions = assay_alloc(readings->count, sizeof(Position));
    for (size_t first = 0, end = 0; first < readings->count; first = end) {
        while (end < readings->count && by_object(&items[first], &items[end], &naming) == 0)
            end++;
        if (!add_track(tracks, readings, &items[first], end - first, naming.numeric, error))
            return false;
    }
    qsort(tracks->positions, tracks->count, sizeof(Position), by_time_and_object);

    return true;
}
