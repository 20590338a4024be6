/* The order of a run: templates, a server and a schema; then for each size, load, measure and report. */
#include "harness/spatial/run.h"

#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/spatial/report/comparison.h"
#include "harness/spatial/report/record.h"
#include "harness/spatial/report/tables.h"
#include "harness/spatial/server/service.h"

#include <stdlib.h>

typedef struct {
    const SpatialSettings *settings;
    Templates templates;
    Trial *trials; /* size by size, one for each template */
    Server server;
    Features features;
    Schema schema;
    TrialSpec trial_spec;
    Results results;
    Gate gate;
} Run;

static Fleet fleet_of(const SpatialSettings *settings, int size_index)
{
    return assay_fleet_plan((FleetSpec){settings->sizes.items[size_index], settings->orbits,
                                        settings->timespan_ms, settings->seed});
}

static Trial *trials_of(const Run *run, int size_index)
{
    return run->trials + size_index * run->templates.count;
}

/* Everything that can be refused without a server. */
static bool prepare_trials(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    OWNED char *dir = settings->templates
                          ? assay_copy(settings->templates)
                          : assay_resource_require("suites/spatial", "name a folder with --templates", error);
    if (!dir || !assay_templates_load(&run->templates, dir, &settings->queries, error) ||
        !assay_statement_check_given(&run->templates, &settings->parameters, error))
        return false;

    run->trials = assay_alloc(settings->sizes.count * run->templates.count, sizeof(Trial));
    for (int size = 0; size < settings->sizes.count; size++) {
        Fleet fleet = fleet_of(settings, size);
        for (size_t i = 0; i < run->templates.count; i++) {
            Trial *trial = &trials_of(run, size)[i];
            trial->size = fleet.spec.size;
            if (!assay_statement_bind(&trial->statement, &run->templates.items[i], &settings->parameters,
                                      &fleet, error))
                return false;
        }
    }
    return true;
}

static bool reach_server(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    if (!settings->dsn &&
        !(settings->keep ? assay_server_borrow(&run->server, error)
                         : assay_server_start(&run->server, settings->suite.work_dir, error)))
        return false;
    const char *dsn = settings->dsn ? settings->dsn : run->server.address;
    if (!assay_features_read(&run->features, dsn, error))
        return false;
    if (!run->features.versions[EXTENSION_POSTGIS])
        return assay_fail(error,
                          "the database has no PostGIS; a superuser adds it with CREATE EXTENSION postgis");
    run->trial_spec = (TrialSpec){
        .session = {.schema = &run->schema,
                    .device = settings->device == DEVICE_ANY ? "any" : "gpu",
                    .timeout_ms = settings->suite.timeout_ms},
        .systems = settings->compare ? SYSTEMS : SYSTEM_CPU + 1,
        .runs = settings->suite.runs,
        .tolerance = settings->tolerance,
        .gate = &run->gate,
    };
    return assay_schema_open(&run->schema, dsn, &run->features, error) &&
           (!settings->keep || assay_schema_can_keep(&run->schema, error));
}

static bool describe_conditions(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    OWNED_CONNECTION *db = assay_session_open(&run->trial_spec.session, SYSTEM_STOCK, error);
    json_object *server = db ? assay_session_settings(db, error) : NULL;
    if (!server)
        return false;
    assay_record_server(&run->results, &run->features);
    json_object *recorded = assay_json_child(run->results.environment, "settings");
    assay_json_set_text(recorded, "orbit",
                        settings->orbits == FLEET_MIXED ? "mixed" : assay_orbit_class_name(settings->orbits));
    assay_json_set_number(recorded, "timespan_ms", (double)settings->timespan_ms);
    json_object_object_add(recorded, "seed", json_object_new_int64(settings->seed));
    assay_json_set_text(recorded, "index", settings->index == INDEX_GIST ? "gist" : "btree");
    assay_json_set_bool(recorded, "own_queries", settings->templates != NULL);
    assay_json_set_number(recorded, "tolerance", settings->tolerance);
    assay_json_set_number(recorded, "runs", (double)settings->suite.runs);
    assay_json_set_text(recorded, "device", settings->compare ? run->trial_spec.session.device : NULL);
    json_object_object_add(recorded, "server", server);

    assay_print_server(&run->features, server);
    if (!run->features.can_compress && settings->index != INDEX_GIST)
        printf("The table is not compressed, as this server cannot do that. To compress it, %s.\n",
               settings->dsn ? "install TimescaleDB Community there" : COMMUNITY_EDITION_ADVICE);
    fflush(stdout);
    return true;
}

/* Plans each statement on the empty table, so that a mistake in one shows before any long step. */
static bool rehearse(const Run *run, const Trial *trials, Error *error)
{
    OWNED_CONNECTION *db = assay_session_open(&run->trial_spec.session, SYSTEM_STOCK, error);
    for (size_t i = 0; db && i < run->templates.count; i++) {
        OWNED char *obstacle = assay_trial_obstacle(trials[i].statement.template, &run->features);
        if (obstacle)
            continue;
        Execution planning = assay_session_execute(db, "EXPLAIN ", &trials[i].statement, error);
        if (!planning.rows && !planning.timed_out)
            return false;
        PQclear(planning.rows);
    }
    return db != NULL;
}

static bool measure_size(Run *run, int size_index, Error *error)
{
    Dataset dataset = {.fleet = fleet_of(run->settings, size_index),
                       .gist = run->settings->index == INDEX_GIST};
    if (dataset.fleet.track_length < dataset.fleet.instants)
        assay_warn("%lld rows cover only the start of the timespan; raise --size or shorten --timespan",
                   (long long)dataset.fleet.spec.size);
    Trial *trials = trials_of(run, size_index);
    if (!assay_dataset_create(&dataset, &run->schema, error) ||
        (size_index == 0 && !rehearse(run, trials, error)) ||
        !assay_dataset_load(&dataset, &run->schema, error))
        return false;
    for (size_t i = 0; i < run->templates.count; i++) {
        assay_record_workload(&trials[i], &dataset);
        if (!assay_trial_run(&trials[i], &run->trial_spec, &run->results, error))
            return false;
        assay_record_trial(&trials[i]);
    }
    assay_print_trials(&dataset, trials, run->templates.count);
    return true;
}

static bool keep_table(const Run *run, Error *error)
{
    if (!assay_schema_keep(&run->schema, error))
        return false;
    if (run->settings->dsn)
        assay_say("the last data set is in assay.positions");
    else
        assay_say("the last data set is in assay.positions at %s, until `assay down`", run->server.address);
    return true;
}

static bool perform(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    if (!assay_gate_open(&run->gate, error) || !prepare_trials(run, error) || !reach_server(run, error) ||
        !describe_conditions(run, error))
        return false;
    for (int size = 0; size < settings->sizes.count; size++)
        if (!measure_size(run, size, error))
            return false;
    if (settings->compare)
        assay_print_gpu_verdict(run->trials, run->templates.count, settings->sizes.count);
    return true;
}

static ExitStatus conclude(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    ExitStatus status = assay_gate_conclude(&run->gate, error);
    bool ok = (!settings->suite.json || assay_results_save(&run->results, settings->suite.json, error)) &&
              (!settings->keep || keep_table(run, error));
    return ok ? status : EXIT_USAGE;
}

ExitStatus assay_spatial_run(const SpatialSettings *settings, Error *error)
{
    Run run = {.settings = settings};
    assay_results_init(&run.results, "spatial");
    run.gate = (Gate){.settings = &settings->suite, .results = &run.results, .queries = &settings->queries};
    ExitStatus status = perform(&run, error) ? conclude(&run, error) : EXIT_USAGE;

    assay_schema_close(&run.schema);
    assay_server_stop(&run.server);
    assay_features_free(&run.features);
    for (size_t i = 0; run.trials && i < settings->sizes.count * run.templates.count; i++)
        assay_trial_free(&run.trials[i]);
    free(run.trials);
    assay_templates_free(&run.templates);
    assay_gate_close(&run.gate);
    assay_results_free(&run.results);
    return status;
}
