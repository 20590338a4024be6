/* Turns a file's readings into positions: settles units and time scale, then goes through each object's
 * track. */
#include "harness/spatial/ephemeris/ephemeris.h"

#include "harness/spatial/ephemeris/delimited.h"
#include "harness/spatial/ephemeris/sp3.h"
#include "harness/spatial/ephemeris/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From just under the poles to beyond the Lagrange points. No radius is in range as both m and km. */
#define LEAST_RADIUS 6.3e6
#define GREATEST_RADIUS 2e9

#define HIGHEST_LEO_RADIUS (6378137.0 + 2000e3)
#define LOWEST_GEO_RADIUS 41e6

static double radius_of(const double xyz[3])
{
    return hypot(hypot(xyz[0], xyz[1]), xyz[2]);
}

static const char *units_name(Units units)
{
    return units == UNITS_KM ? "km" : "m";
}

static bool settle_conventions(Ephemeris *ephemeris, const Readings *readings, const EphemerisHints *hints,
                               TimeScale usual_scale, Error *error)
{
    if (hints->units && readings->units && hints->units != readings->units)
        return assay_fail(error, "it is in %s, against --units", units_name(readings->units));
    if (hints->scale && readings->scale && hints->scale != readings->scale)
        return assay_fail(error, "it is in %s time, against --time-scale",
                          assay_timescale_names[readings->scale]);
    ephemeris->scale = readings->scale ? readings->scale : hints->scale ? hints->scale : usual_scale;
    ephemeris->units = readings->units ? readings->units : hints->units;
    if (!ephemeris->units && readings->count > 0)
        ephemeris->units = radius_of(readings->items[0].xyz) < LEAST_RADIUS ? UNITS_KM : UNITS_M;
    return true;
}

static bool convert(Readings *readings, Units units, TimeScale scale, Error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < readings->count; i++) {
        Reading reading = readings->items[i];
        /* To the micrometre, so that a position is the same in either unit. */
        for (int axis = 0; axis < 3; axis++)
            reading.xyz[axis] = round(reading.xyz[axis] * (units == UNITS_KM ? 1e9 : 1e6)) / 1e6;
        double radius = radius_of(reading.xyz);
        if (radius < LEAST_RADIUS || radius > GREATEST_RADIUS) {
            readings->line = reading.line;
            return assay_fail(error,
                              "read in %s, this position is %.6g km from the Earth's centre, where no "
                              "satellite is; check its units and decimal marks",
                              units_name(units), radius / 1000);
        }
        if (assay_timescale_to_utc(scale, &reading.micros))
            readings->items[kept++] = reading;
    }
    readings->missing += (int64_t)(readings->count - kept);
    readings->count = kept;
    return kept > 0 || assay_fail(error, "it has no positions");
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

static int order_of(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_object(const Reading *a, const Reading *b, const Naming *naming)
{
    const char *left = naming->names + a->name, *right = naming->names + b->name;
    return naming->numeric ? order_of(number_of(left), number_of(right)) : strverscmp(left, right);
}

static int by_object_and_time(const void *left, const void *right, void *naming)
{
    const Reading *a = left, *b = right;
    int order = by_object(a, b, naming);
    return order                    ? order
           : a->micros != b->micros ? order_of(a->micros, b->micros)
                                    : order_of(a->line, b->line);
}

static int by_time_and_object(const void *left, const void *right)
{
    const Position *a = left, *b = right;
    int order = order_of(a->unix_micros, b->unix_micros);
    return order ? order : order_of(a->object_id, b->object_id);
}

static OrbitClass class_of(const Reading *track, size_t length)
{
    double radius = 0;
    for (size_t i = 0; i < length; i++)
        radius += radius_of(track[i].xyz) / (double)length;
    return radius <= HIGHEST_LEO_RADIUS ? ORBIT_LEO : radius < LOWEST_GEO_RADIUS ? ORBIT_MEO : ORBIT_GEO;
}

static bool add_track(Ephemeris *ephemeris, Readings *readings, const Reading *track, size_t length,
                      bool numeric, Error *error)
{
    const char *name = readings->names.bytes + track->name;
    if (!numeric)
        assay_strings_add(&ephemeris->names, "%s", name);
    int32_t id = numeric ? number_of(name) : (int32_t)ephemeris->names.count;
    OrbitClass class = class_of(track, length);
    ephemeris->objects[class]++;
    for (const Reading *at = track; at < track + length; at++) {
        if (at == track || at->micros != at[-1].micros) {
            ephemeris->positions[ephemeris->count++] =
                (Position){at->micros, id, class, {at->xyz[0], at->xyz[1], at->xyz[2]}};
        } else if (at->xyz[0] == at[-1].xyz[0] && at->xyz[1] == at[-1].xyz[1] &&
                   at->xyz[2] == at[-1].xyz[2]) {
            ephemeris->repeated++;
        } else {
            readings->line = at->line;
            return assay_fail(error, "%s has another position for the same time on line %d", name,
                              at[-1].line);
        }
    }
    return true;
}

static bool gather_tracks(Ephemeris *ephemeris, Readings *readings, Error *error)
{
    Naming naming = {readings->names.bytes, true};
    Reading *items = readings->items;
    for (size_t i = 0; i < readings->count; i++)
        naming.numeric &= number_of(naming.names + items[i].name) >= 0;
    qsort_r(items, readings->count, sizeof *items, by_object_and_time, &naming);

    ephemeris->positions = assay_alloc(readings->count, sizeof(Position));
    for (size_t first = 0, end = 0; first < readings->count; first = end) {
        while (end < readings->count && by_object(&items[first], &items[end], &naming) == 0)
            end++;
        if (!add_track(ephemeris, readings, &items[first], end - first, naming.numeric, error))
            return false;
    }
    qsort(ephemeris->positions, ephemeris->count, sizeof(Position), by_time_and_object);
    ephemeris->missing = readings->missing;
    return true;
}

bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error)
{
    __attribute__((cleanup(assay_readings_free))) Readings readings = {0};
    OWNED char *text = assay_text_decode(bytes->length ? bytes->bytes : "", bytes->length, error);
    bool is_sp3 = text && assay_sp3_recognise(text);
    if (text &&
        (is_sp3 ? assay_sp3_read(text, &readings, error)
                : assay_delimited_read(text, &hints->columns, &readings, error)) &&
        settle_conventions(ephemeris, &readings, hints, is_sp3 ? SCALE_GPS : SCALE_UTC, error) &&
        convert(&readings, ephemeris->units, ephemeris->scale, error) &&
        gather_tracks(ephemeris, &readings, error))
        return true;
    return readings.line ? assay_fail_within(error, "%s:%d", path, readings.line)
                         : assay_fail_within(error, "%s", path);
}

bool assay_ephemeris_load(Ephemeris *ephemeris, const char *path, const EphemerisHints *hints, Error *error)
{
    OWNED_BUFFER bytes = {0};
    return assay_text_read(path, &bytes, error) &&
           assay_ephemeris_parse(ephemeris, path, &bytes, hints, error);
}

void assay_ephemeris_free(Ephemeris *ephemeris)
{
    free(ephemeris->positions);
    assay_strings_free(&ephemeris->names);
    *ephemeris = (Ephemeris){0};
}
