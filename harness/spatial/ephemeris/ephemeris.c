/* Reads each file in its own format, units and time scale into one list of readings, in metres and UTC. */
#include "harness/spatial/ephemeris/ephemeris.h"

#include "harness/compare/rows.h"
#include "harness/spatial/ephemeris/delimited.h"
#include "harness/spatial/ephemeris/sp3.h"
#include "harness/spatial/ephemeris/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Ephemeris *ephemeris;
    const EphemerisHints *hints;
    Readings readings;
} Loader;

static void free_loader(Loader *loader)
{
    assay_readings_free(&loader->readings);
}

static bool settle_conventions(Loader *loader, const Reading *first, TimeScale usual_scale, Error *error)
{
    Readings *readings = &loader->readings;
    TimeScale hint = loader->hints->scale;
    if (hint && readings->scale && hint != readings->scale)
        return assay_fail(error, "it is in %s time, against --time-scale",
                          assay_timescale_names[readings->scale]);
    if (!readings->scale)
        readings->scale = hint ? hint : usual_scale;
    if (!assay_units_settle(&readings->units, loader->hints->units, assay_radius_of(first->xyz), error))
        return false;
    OWNED char *conventions = assay_format("%s and %s time", assay_units_name(readings->units),
                                           assay_timescale_names[readings->scale]);
    assay_columns_add(&loader->ephemeris->conventions, conventions);
    return true;
}

static bool convert(Readings *readings, Reading *first, Error *error)
{
    for (Reading *at = first; at < readings->items + readings->count; at++) {
        if (!assay_units_check_radius(readings->units, assay_radius_of(at->xyz), error)) {
            readings->line = at->line;
            return false;
        }
        /* To the micrometre, so that a position is the same in either unit. */
        for (int axis = 0; axis < 3; axis++)
            at->xyz[axis] = round(at->xyz[axis] * (readings->units == UNITS_KM ? 1e9 : 1e6)) / 1e6;
        at->clock = assay_timescale_to_utc(readings->scale, at->clock);
    }
    return true;
}

/* Moves `*text` to the next part, or to NULL. */
static bool read_part(Loader *loader, const char *path, const char *object, char **text, Error *error)
{
    Readings *readings = &loader->readings;
    size_t first = readings->count;
    bool is_sp3 = assay_sp3_recognise(*text);
    assay_strings_add(&readings->parts, "%s", path);
    readings->units = UNITS_UNSTATED;
    readings->scale = SCALE_UNSTATED;
    if (!(is_sp3 ? assay_sp3_read(text, readings, error)
                 : assay_delimited_read(strsep(text, ""), &loader->hints->columns, object, readings, error)))
        return false;

    int last_line = readings->line;
    readings->line = 0;
    if (readings->count == first)
        return assay_fail(error, "it has no positions");
    if (!settle_conventions(loader, &readings->items[first], is_sp3 ? SCALE_GPS : SCALE_UTC, error) ||
        !convert(readings, &readings->items[first], error))
        return false;
    readings->line = *text ? last_line : 0;
    return true;
}

/* `object` is the name of the file's one object, if it has no ids. */
static bool read_file(Loader *loader, const char *path, const char *object, const Buffer *bytes, Error *error)
{
    OWNED char *text = assay_text_decode(bytes->length ? bytes->bytes : "", bytes->length, error);
    bool ok = text != NULL;
    for (char *rest = text; ok && rest;)
        ok = read_part(loader, path, object, &rest, error);
    int line = loader->readings.line;
    return ok ||
           (line ? assay_fail_within(error, "%s:%d", path, line) : assay_fail_within(error, "%s", path));
}

bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error)
{
    __attribute__((cleanup(free_loader))) Loader loader = {.ephemeris = ephemeris, .hints = hints};
    return read_file(&loader, path, basename(path), bytes, error) &&
           assay_tracks_gather(ephemeris, &loader.readings, error);
}

/* A file's own name, or its path if a file in another folder has that name too. */
static const char *object_of(const char *path, const TextList *paths)
{
    for (int i = 0; i < paths->count; i++)
        if (strcmp(basename(paths->items[i]), basename(path)) == 0 && strcmp(paths->items[i], path) != 0)
            return path;
    return basename(path);
}

bool assay_ephemeris_load(Ephemeris *ephemeris, const TextList *paths, const EphemerisHints *hints,
                          Error *error)
{
    __attribute__((cleanup(free_loader))) Loader loader = {.ephemeris = ephemeris, .hints = hints};
    for (int i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        OWNED_BUFFER bytes = {0};
        if (!assay_text_read(path, &bytes, error) ||
            !read_file(&loader, path, object_of(path, paths), &bytes, error))
            return false;
    }
    return assay_tracks_gather(ephemeris, &loader.readings, error);
}

void assay_ephemeris_free(Ephemeris *ephemeris)
{
    free(ephemeris->positions);
    assay_strings_free(&ephemeris->names);
    assay_strings_free(&ephemeris->conventions);
    *ephemeris = (Ephemeris){0};
}
