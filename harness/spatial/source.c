/* Turns the options about data into data sets. */
#include "harness/spatial/source.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"

#include <stdlib.h>
#include <xxhash.h>

static void plan_fleets(Source *source, const SpatialSettings *settings)
{
    for (size_t i = 0; i < source->count; i++) {
        Fleet fleet = assay_fleet_plan(
            (FleetSpec){settings->sizes.items[i], settings->orbits, settings->timespan_ms, settings->seed});
        if (fleet.track_length < fleet.instants)
            assay_warn("%lld rows cover only the start of the timespan; raise --size or shorten --timespan",
                       (long long)fleet.spec.size);
        source->datasets[i] = assay_dataset_of_fleet(fleet);
    }
}

static void tell_of_ephemeris(const Ephemeris *ephemeris, int files)
{
    OWNED_BUFFER origin = {0};
    if (files > 1)
        assay_buffer_print(&origin, " from %d files,", files);
    for (size_t i = 0; i < ephemeris->conventions.count; i++)
        assay_buffer_print(&origin, "%s in %s", i ? " or" : "", ephemeris->conventions.items[i]);
    assay_say("read %zu positions%s", ephemeris->count, origin.bytes);
    if (ephemeris->without_ids)
        assay_say("files with no id column, which are one object each: %d", ephemeris->without_ids);
    if (ephemeris->leaping)
        assay_say("positions inside a leap second, which are timed just before it: %lld",
                  (long long)ephemeris->leaping);
    if (ephemeris->missing)
        assay_warn("records left out for having no position: %lld", (long long)ephemeris->missing);
    if (ephemeris->repeated)
        assay_warn("records left out for repeating another: %lld", (long long)ephemeris->repeated);
    if (ephemeris->overlapping)
        assay_warn("the files overlap, and differ there by up to %s m; second positions for one object and "
                   "time, which are kept: %lld",
                   assay_figure_number(ephemeris->widest_overlap).text, (long long)ephemeris->overlapping);
}

static bool read_ephemeris(Source *source, const TextList *paths, Error *error)
{
    assay_progress("reading %s%s", paths->items[0], paths->count > 1 ? " and the others" : "");
    if (!assay_ephemeris_load(&source->ephemeris, paths, &source->hints, error))
        return false;
    tell_of_ephemeris(&source->ephemeris, paths->count);
    *source->datasets = assay_dataset_of_ephemeris(&source->ephemeris);
    return true;
}

bool assay_source_open(Source *source, const SpatialSettings *settings, Error *error)
{
    source->count = settings->table || settings->ephemerides.count ? 1 : settings->sizes.count;
    source->datasets = assay_alloc(source->count, sizeof(Dataset));
    if (settings->columns && !assay_columns_parse(&source->hints.columns, settings->columns, error))
        return false;
    source->hints.units = settings->units;
    source->hints.scale = settings->time_scale;
    if (settings->ephemerides.count)
        return read_ephemeris(source, &settings->ephemerides, error);
    if (!settings->table)
        plan_fleets(source, settings);
    return true;
}

bool assay_source_reach_table(Source *source, const SpatialSettings *settings, Visit *visit,
                              bool needs_satellites, Error *error)
{
    TableRequest request = {settings->table, &source->hints.columns, settings->from,
                            settings->to,    source->hints.units,    .needs_satellites = needs_satellites};
    return assay_user_table_open(&source->table, source->datasets, visit, &request, error);
}

void assay_source_close(Source *source)
{
    for (size_t i = 0; i < source->count; i++)
        assay_dataset_free(&source->datasets[i]);
    free(source->datasets);
    assay_columns_free(&source->hints.columns);
    assay_ephemeris_free(&source->ephemeris);
    assay_user_table_close(&source->table);
    *source = (Source){0};
}

int64_t assay_source_most_rows(const Source *source)
{
    int64_t most = 0;
    for (size_t i = 0; i < source->count; i++)
        most = source->datasets[i].rows > most ? source->datasets[i].rows : most;
    return most;
}

/* The digest is of the rows, so a file that is renamed, zipped or saved another way is still the same. */
static void record_ephemeris(const Ephemeris *ephemeris, json_object *recorded)
{
    OWNED char *digest =
        assay_format("%016llx", (unsigned long long)XXH3_64bits(ephemeris->positions,
                                                                ephemeris->count * sizeof(Position)));
    assay_json_set_text(recorded, "input_digest", digest);
    json_object *names = json_object_new_array();
    for (size_t i = 0; i < ephemeris->names.count; i++)
        json_object_array_add(names, json_object_new_string(ephemeris->names.items[i]));
    json_object_object_add(recorded, "object_names", names);
}

void assay_source_record(const Source *source, const SpatialSettings *settings, json_object *recorded)
{
    if (settings->table) {
        assay_json_set_text(recorded, "table", source->table.name);
        json_object_object_add(recorded, "columns", json_object_get(source->table.mapping.names));
        assay_json_set_text(recorded, "units", assay_units_name(source->table.mapping.units));
        assay_json_set_text(recorded, "from", source->table.from);
        assay_json_set_text(recorded, "to", source->table.to);
        return;
    }
    assay_json_set_text(recorded, "index", settings->index == INDEX_GIST ? "gist" : "btree");
    if (settings->ephemerides.count) {
        record_ephemeris(&source->ephemeris, recorded);
        return;
    }
    assay_json_set_text(recorded, "orbit",
                        settings->orbits == FLEET_MIXED ? "mixed" : assay_orbit_class_name(settings->orbits));
    assay_json_set_number(recorded, "timespan_ms", (double)settings->timespan_ms);
    json_object_object_add(recorded, "seed", json_object_new_int64(settings->seed));
}
