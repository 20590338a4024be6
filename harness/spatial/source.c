/* Turns the options about data into data sets. */
#include "harness/spatial/source.h"

#include "harness/core/progress.h"
#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/text.h"

#include <stdlib.h>

static void plan_fleets(Source *source, const SpatialSettings *settings)
{
    for (size_t i = 0; i < source->count; i++) {
        Fleet fleet = assay_fleet_plan((FleetSpec){settings->sizes.items[i], settings->orbits,
                                                   settings->timespan_ms, settings->seed, settings->objects});
        if (fleet.track_length < fleet.instants)
            assay_warn("%lld rows cover only the start of the timespan; raise --size or shorten --timespan",
                       (long long)fleet.spec.size);
        source->datasets[i] = assay_dataset_of_fleet(fleet);
    }
}

static bool read_bound(const char *option, const char *text, int64_t *micros, Error *error)
{
    Instant instant;

    if (!text)
        return true;
    if (!assay_calendar_parse(text, ORDER_UNKNOWN, &instant, error))
        return assay_fail_within(error, "%s", option);
    *micros =
        assay_timescale_to_utc(instant.scale ? instant.scale : SCALE_UTC, (Clock){instant.micros, 0}).micros;
    return true;
}

static bool read_eop(EopSeries *series, const char *path, Error *error)
{
    OWNED_BUFFER bytes = {0};

    return !path || (assay_text_read(path, &bytes, error) && assay_eop_parse(series, path, &bytes, error)) ||
           assay_fail_within(error, "--eop");
}

static bool read_ephemeris(Source *source, const SpatialSettings *settings, Error *error)
{
    const TextList *paths = &settings->ephemerides;
    Grid *grid = &source->hints.grid;

    *grid = (Grid){.step = settings->step_ms * 1000, .has_from = settings->from, .has_to = settings->to};
    assay_progress("reading %s%s", paths->items[0], paths->count > 1 ? " and the others" : "");
    if (!read_bound("--from", settings->from, &grid->from, error) ||
        !read_bound("--to", settings->to, &grid->to, error) ||
        !read_eop(&source->ephemeris.earth.series, settings->eop, error) ||
        !assay_ephemeris_load(&source->ephemeris, paths, &source->hints, error))
        return false;
    assay_survey_take(&source->survey, &source->ephemeris);
    assay_survey_tell(&source->survey, &source->ephemeris, paths->count);
    if (source->survey.rows == 0)
        return assay_fail(error, "the files leave no position to load");
    *source->datasets = assay_dataset_of_ephemeris(&source->ephemeris, &source->survey);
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
        return read_ephemeris(source, settings, error);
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
    assay_survey_free(&source->survey);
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

static void record_ephemeris(const Source *source, json_object *recorded)
{
    const Tracks *tracks = &source->ephemeris.tracks;
    OWNED char *digest = assay_format("%016llx", (unsigned long long)source->survey.digest);
    json_object *names = json_object_new_array();

    assay_json_set_text(recorded, "input_digest", digest);
    for (size_t i = 0; i < tracks->names.count; i++)
        json_object_array_add(names, json_object_new_string(tracks->names.items[i]));
    json_object_object_add(recorded, "object_names", names);
    if (tracks->names.count && tracks->first_id > 1)
        assay_json_set_number(recorded, "first_named_id", tracks->first_id);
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
        record_ephemeris(source, recorded);
        return;
    }
    assay_json_set_text(recorded, "orbit",
                        settings->orbits == FLEET_MIXED ? "mixed" : assay_orbit_class_name(settings->orbits));
    if (settings->objects)
        assay_json_set_number(recorded, "objects", (double)settings->objects);
    assay_json_set_number(recorded, "timespan_ms", (double)settings->timespan_ms);
    json_object_object_add(recorded, "seed", json_object_new_int64(settings->seed));
}
