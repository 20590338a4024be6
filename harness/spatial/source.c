/* Turns the options about data into data sets. */
#include "harness/spatial/source.h"

#include "harness/core/progress.h"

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

static bool read_ephemeris(Source *source, const SpatialSettings *settings, Error *error)
{
    const Ephemeris *ephemeris = &source->ephemeris;
    source->hints.units = settings->units;
    source->hints.scale = settings->time_scale;
    assay_progress("reading %s", settings->ephemeris);
    if (!assay_ephemeris_load(&source->ephemeris, settings->ephemeris, &source->hints, error))
        return false;
    assay_say("read %zu positions in %s and %s time", ephemeris->count,
              ephemeris->units == UNITS_KM ? "km" : "m", assay_timescale_names[ephemeris->scale]);
    if (ephemeris->missing)
        assay_warn("records left out for having no position, or falling in a leap second: %lld",
                   (long long)ephemeris->missing);
    if (ephemeris->repeated)
        assay_warn("records left out for repeating another: %lld", (long long)ephemeris->repeated);
    *source->datasets = assay_dataset_of_ephemeris(ephemeris);
    return true;
}

bool assay_source_open(Source *source, const SpatialSettings *settings, Error *error)
{
    source->count = settings->table || settings->ephemeris ? 1 : settings->sizes.count;
    source->datasets = assay_alloc(source->count, sizeof(Dataset));
    if (settings->columns && !assay_columns_parse(&source->hints.columns, settings->columns, error))
        return false;
    if (settings->ephemeris)
        return read_ephemeris(source, settings, error);
    if (!settings->table)
        plan_fleets(source, settings);
    return true;
}

bool assay_source_reach_table(Source *source, const SpatialSettings *settings, Visit *visit, Error *error)
{
    TableRequest request = {settings->table, &source->hints.columns, settings->from, settings->to,
                            .needs_satellites = !settings->templates};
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
        assay_json_set_text(recorded, "from", source->table.from);
        assay_json_set_text(recorded, "to", source->table.to);
        return;
    }
    assay_json_set_text(recorded, "index", settings->index == INDEX_GIST ? "gist" : "btree");
    if (settings->ephemeris) {
        record_ephemeris(&source->ephemeris, recorded);
        return;
    }
    assay_json_set_text(recorded, "orbit",
                        settings->orbits == FLEET_MIXED ? "mixed" : assay_orbit_class_name(settings->orbits));
    assay_json_set_number(recorded, "timespan_ms", (double)settings->timespan_ms);
    json_object_object_add(recorded, "seed", json_object_new_int64(settings->seed));
}
