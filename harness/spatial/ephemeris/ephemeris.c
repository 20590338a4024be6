/* Reads each file in its own format, units, frame and time scale, and merges what they give. */
#include "harness/spatial/ephemeris/ephemeris.h"

#include "harness/compare/rows.h"
#include "harness/spatial/ephemeris/delimited.h"
#include "harness/spatial/ephemeris/keywords.h"
#include "harness/spatial/ephemeris/oem.h"
#include "harness/spatial/ephemeris/omm.h"
#include "harness/spatial/ephemeris/sp3.h"
#include "harness/spatial/ephemeris/text.h"
#include "harness/spatial/ephemeris/tle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_other_message(const char *text)
{
    return assay_keywords_start(text, "CCSDS_");
}

static bool refuse_message(char **text, Readings *readings, Error *error)
{
    const char *line = assay_text_next_line(text, &readings->line);

    return assay_fail(error, "it is a CCSDS %.3s message; only OEM and OMM can be read",
                      strchr(line, '_') + 1);
}

/* The first that recognises a text reads one part of it, and moves it to the next, or to NULL. */
static const struct {
    bool (*recognise)(const char *text); /* NULL takes any */
    bool (*read)(char **text, Readings *readings, Error *error);
    TimeScale usual_scale;
} FORMATS[] = {
    {assay_sp3_recognise, assay_sp3_read, SCALE_GPS},
    {assay_oem_recognise, assay_oem_read, SCALE_UTC},
    {assay_omm_recognise_keywords, assay_omm_read_keywords, SCALE_UTC},
    {is_other_message, refuse_message, SCALE_UTC},
    {assay_omm_recognise_json, assay_omm_read_json, SCALE_UTC},
    {assay_omm_recognise_csv, assay_omm_read_csv, SCALE_UTC},
    {assay_tle_recognise, assay_tle_read, SCALE_UTC},
    {NULL, assay_delimited_read, SCALE_UTC},
};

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
    OWNED char *conventions = assay_format(
        "%s%s%s and %s time", assay_units_name(readings->units), readings->frame ? ", " : "",
        readings->frame ? assay_frame_name(readings->frame) : "", assay_timescale_names[readings->scale]);
    assay_columns_add(&loader->ephemeris->conventions, conventions);
    return true;
}

static bool convert(Earth *earth, Readings *readings, Reading *first, Error *error)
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
        if (readings->scale == SCALE_UT1)
            at->clock.micros -= llround(assay_eop_at(&earth->series, at->clock.micros).dut1 * MICROS);
        if (readings->frame != FRAME_ITRF) {
            Rotation rotation = assay_earth_rotation(earth, readings->frame, at->clock);

            assay_rotation_apply(&rotation, at->xyz);
            assay_round_to_micrometres(at->xyz);
        }
    }
    return true;
}

static bool read_part(Loader *loader, const char *path, char **text, Error *error)
{
    Readings *readings = &loader->readings;
    size_t first = readings->count, sets = readings->set_count, format = 0;
    int64_t padding = readings->omissions.padding;

    while (FORMATS[format].recognise && !FORMATS[format].recognise(*text))
        format++;
    assay_strings_add(&readings->parts, "%s", path);
    readings->units = UNITS_UNSTATED;
    readings->scale = SCALE_UNSTATED;
    readings->frame = FRAME_ITRF;
    if (!FORMATS[format].read(text, readings, error))
        return false;

    int last_line = *text ? readings->line : 0;

    if (readings->count == first && readings->set_count == sets && readings->omissions.padding == padding)
        return assay_fail(error, "it has no positions");
    readings->line = 0;
    if (readings->count > first &&
        !(settle_conventions(loader, &readings->items[first], FORMATS[format].usual_scale, error) &&
          convert(&loader->ephemeris->earth, readings, &readings->items[first], error)))
        return false;
    readings->line = last_line;
    return true;
}

/* `object` is the name of the file's one object, if it has no ids. */
static bool read_file(Loader *loader, const char *path, const char *object, const Buffer *bytes, Error *error)
{
    OWNED char *text = assay_text_decode(bytes, error);
    bool ok = text != NULL;

    loader->readings.columns = &loader->hints->columns;
    loader->readings.object = object;
    for (char *rest = text; ok && rest;)
        ok = read_part(loader, path, &rest, error);
    return ok || assay_text_blame(path, loader->readings.line, error);
}

static int by_id(const void *left, const void *right)
{
    return (*(const int32_t *)left > *(const int32_t *)right) -
           (*(const int32_t *)left < *(const int32_t *)right);
}

/* An operator's ephemeris is better than any element set, and one id cannot be in two places. */
static void drop_outdone_sets(Ephemeris *ephemeris)
{
    Catalogue *catalogue = &ephemeris->catalogue;
    size_t count = ephemeris->tracks.count, kept = 0;
    OWNED int32_t *ids = assay_alloc(count + 1, sizeof *ids);

    for (size_t i = 0; i < count; i++)
        ids[i] = ephemeris->tracks.positions[i].object_id;
    qsort(ids, count, sizeof *ids, by_id);
    for (size_t i = 0; i < catalogue->count; i++)
        if (!bsearch(&catalogue->sets[i].number, ids, count, sizeof *ids, by_id))
            catalogue->sets[kept++] = catalogue->sets[i];
    ephemeris->outdone = catalogue->count - kept;
    catalogue->count = kept;
}

static bool gather(Loader *loader, Error *error)
{
    Ephemeris *ephemeris = loader->ephemeris;
    Catalogue *catalogue = &ephemeris->catalogue;
    Readings *readings = &loader->readings;
    const Grid *grid = &loader->hints->grid;

    readings->omissions.repeats += (int64_t)assay_catalogue_gather(catalogue, readings);
    ephemeris->tracks.first_id = catalogue->count ? catalogue->sets[catalogue->count - 1].number + 1 : 1;
    if (!assay_tracks_gather(&ephemeris->tracks, readings, error))
        return false;
    ephemeris->omissions = readings->omissions;
    ephemeris->parts = readings->parts;
    readings->parts = (Strings){0};
    if (catalogue->count == 0)
        return !(grid->has_from || grid->has_to || grid->step) ||
               assay_fail(error, "--from, --to and --step are for element sets, and no file has any");
    if (!assay_catalogue_set_grid(catalogue, *grid, error))
        return false;
    drop_outdone_sets(ephemeris);
    return true;
}

bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error)
{
    __attribute__((cleanup(free_loader))) Loader loader = {.ephemeris = ephemeris, .hints = hints};

    return read_file(&loader, path, basename(path), bytes, error) && gather(&loader, error);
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
    return gather(&loader, error);
}

/* The positions that were read, among those that are propagated. */
typedef struct {
    const Position *next, *end;
    PositionVisitor visit;
    void *context;
} Merger;

static bool catch_up(Merger *merger, int64_t micros, int32_t id)
{
    for (; merger->next != merger->end &&
           (merger->next->unix_micros < micros ||
            (merger->next->unix_micros == micros && merger->next->object_id < id));
         merger->next++)
        if (!merger->visit(merger->next, merger->context))
            return false;
    return true;
}

static bool merge(const Position *position, void *context)
{
    Merger *merger = context;

    return catch_up(merger, position->unix_micros, position->object_id) &&
           merger->visit(position, merger->context);
}

bool assay_ephemeris_walk(Ephemeris *ephemeris, Lapse *lapses, PositionVisitor visit, void *context)
{
    const Tracks *tracks = &ephemeris->tracks;
    Merger merger = {tracks->positions, tracks->count ? tracks->positions + tracks->count : tracks->positions,
                     visit, context};

    return assay_catalogue_walk(&ephemeris->catalogue, &ephemeris->earth, lapses, merge, &merger) &&
           catch_up(&merger, INT64_MAX, 0);
}

void assay_ephemeris_free(Ephemeris *ephemeris)
{
    assay_earth_free(&ephemeris->earth);
    free(ephemeris->tracks.positions);
    assay_strings_free(&ephemeris->tracks.names);
    free(ephemeris->catalogue.sets);
    assay_strings_free(&ephemeris->conventions);
    assay_strings_free(&ephemeris->parts);
    *ephemeris = (Ephemeris){0};
}
