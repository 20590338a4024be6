/* The order of a run: templates, data and a server; then for each data set, load, measure and report. */
#include "harness/spatial/run.h"

#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/spatial/data/hypertable.h"
#include "harness/spatial/rehearsal.h"
#include "harness/spatial/report/comparison.h"
#include "harness/spatial/report/dry_run.h"
#include "harness/spatial/report/record.h"
#include "harness/spatial/report/tables.h"
#include "harness/spatial/server/service.h"

#include <stdlib.h>

typedef struct {
    const SpatialSettings *settings;
    Templates templates;
    Source source;
    OtherGpu other_gpu;
    Trial *trials; /* data set by data set, one for each template */
    Server server;
    Features features;
    Visit visit;
    Schema schema; /* none for a user's table */
    TrialSpec trial_spec;
    Results results;
    Gate gate;
    const char *refusal; /* the first error that stock raised for a template */
    bool has_results;    /* it raised none for some template */
} Run;

static Trial *trials_of(const Run *run, size_t dataset)
{
    return run->trials + dataset * run->templates.count;
}

static bool read_inputs(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    OWNED char *dir = settings->templates
                          ? assay_copy(settings->templates)
                          : assay_resource_require("suites/spatial", "name a folder with --templates", error);
    return dir && assay_templates_load(&run->templates, dir, &settings->queries, error) &&
           assay_statement_check_given(&run->templates, &settings->parameters, error) &&
           (!settings->gpu_pattern ||
            assay_other_gpu_init(&run->other_gpu, settings->gpu_pattern, &settings->gpu_settings,
                                 &settings->cpu_settings, error)) &&
           assay_source_open(&run->source, settings, error);
}

static bool bind_statements(Run *run, Error *error)
{
    run->trials = assay_alloc(run->source.count * run->templates.count, sizeof(Trial));
    for (size_t index = 0; index < run->source.count; index++) {
        const Dataset *dataset = &run->source.datasets[index];
        for (size_t i = 0; i < run->templates.count; i++) {
            Trial *trial = &trials_of(run, index)[i];
            trial->size = dataset->rows;
            if (!assay_statement_bind(&trial->statement, &run->templates.items[i], &run->settings->parameters,
                                      dataset->facts, error))
                return false;
            if (run->settings->table)
                assay_statement_define(&trial->statement, run->source.table.definition);
        }
    }
    return true;
}

static bool reach_server(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    int64_t rows = assay_source_most_rows(&run->source);
    if (!settings->dsn &&
        !(settings->keep ? assay_server_borrow(&run->server, rows, error)
                         : assay_server_start(&run->server, settings->suite.work_dir, rows, error)))
        return false;
    const char *dsn = settings->dsn ? settings->dsn : run->server.address;
    if (!assay_features_read(&run->features, dsn, error))
        return false;
    if (!run->features.versions[EXTENSION_POSTGIS])
        return assay_fail(error,
                          "the database has no PostGIS; a superuser adds it with CREATE EXTENSION postgis");
    return assay_visit_begin(&run->visit, dsn, &run->features, error);
}

/* Only a user's table needs its server before the SQL is known. Other mistakes show before one is started. */
static bool prepare_trials(Run *run, Error *error)
{
    return read_inputs(run, error) &&
           (!run->settings->table ||
            (reach_server(run, error) &&
             assay_source_reach_table(&run->source, run->settings, &run->visit, error))) &&
           bind_statements(run, error);
}

static bool make_schema(Run *run, Error *error)
{
    return reach_server(run, error) &&
           assay_schema_open(&run->schema, &run->visit, run->server.process != NULL, error) &&
           (!run->settings->keep || assay_schema_can_keep(&run->schema, error));
}

static TrialSpec specify_trials(const Run *run)
{
    const SpatialSettings *settings = run->settings;
    const UserTable *table = &run->source.table;
    return (TrialSpec){
        .session = {.visit = &run->visit,
                    .table = !settings->table ? "positions"
                             : table->owned   ? table->name
                                              : NULL,
                    .device = settings->device == DEVICE_ANY ? "any" : "gpu",
                    .other_gpu = settings->gpu_pattern ? &run->other_gpu : NULL,
                    .timeout_ms = settings->suite.timeout_ms,
                    .others_write = settings->table != NULL},
        .systems = settings->compare ? SYSTEMS : SYSTEM_CPU + 1,
        .runs = settings->suite.runs,
        .tolerance = settings->tolerance,
        .gate = &run->gate,
    };
}

static bool describe_conditions(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    OWNED_CONNECTION *db = assay_session_open(&run->trial_spec.session, SYSTEM_STOCK, error);
    OWNED_JSON *server = db ? assay_session_settings(db, error) : NULL;
    if (!server)
        return false;
    assay_record_options(&run->results, settings, &run->source);
    assay_record_server(&run->results, &run->features, server);

    assay_print_server(&run->features, server);
    if (!run->features.can_compress && settings->index != INDEX_GIST && !settings->table)
        printf("The table is not compressed, as this server cannot do that. To compress it, %s.\n",
               settings->dsn ? "install TimescaleDB Community there" : COMMUNITY_EDITION_ADVICE);
    fflush(stdout);
    return true;
}

static bool furnish(Run *run, size_t index, Error *error)
{
    Dataset *dataset = &run->source.datasets[index];
    bool loads = !run->settings->table;
    return (!loads || assay_hypertable_create(dataset, &run->schema, error)) &&
           (index > 0 ||
            assay_rehearse(run->trials, run->templates.count, &run->trial_spec.session, error)) &&
           (!loads ||
            assay_hypertable_load(dataset, &run->schema, run->settings->index == INDEX_GIST, error));
}

static bool try_template(Run *run, Trial *trial, const Dataset *dataset, Error *error)
{
    assay_record_workload(trial, dataset);
    if (!assay_trial_run(trial, &run->trial_spec, &run->results, error))
        return false;
    /* A server that was killed gave no wrong answer. */
    bool suspect = trial->refused || assay_results_exit_status(&run->results) != EXIT_OK;
    if (!assay_server_check_alive(&run->server, suspect, error))
        return false;
    assay_record_trial(trial);
    if (trial->refused && !run->refusal)
        run->refusal = trial->systems[SYSTEM_STOCK].result->reason;
    run->has_results |= !trial->refused;
    return !run->has_results || assay_results_save_so_far(&run->results, run->settings->suite.json, error);
}

/* Whatever ends the run, the trials that were finished are printed. */
static bool measure(Run *run, size_t index, Error *error)
{
    const Dataset *dataset = &run->source.datasets[index];
    Trial *trials = trials_of(run, index);
    size_t finished = 0;
    while (finished < run->templates.count && try_template(run, &trials[finished], dataset, error))
        finished++;
    if (finished > 0)
        assay_print_trials(dataset, trials, finished);
    return finished == run->templates.count;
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
    if (!settings->table && !make_schema(run, error))
        return false;
    run->trial_spec = specify_trials(run);
    if (!describe_conditions(run, error))
        return false;
    for (size_t index = 0; index < run->source.count; index++)
        if (!furnish(run, index, error) || !measure(run, index, error))
            return false;
    if (settings->compare)
        assay_print_gpu_verdict(run->trials, run->templates.count, run->source.count);
    return true;
}

static ExitStatus blame_template(Run *run, Error *error)
{
    assay_error_set(error, "%s", run->refusal);
    assay_server_explain(&run->server, error);
    return EXIT_USAGE;
}

static ExitStatus conclude(Run *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    if (!run->has_results)
        return blame_template(run, error);
    ExitStatus status = assay_gate_conclude(&run->gate, error);
    if ((settings->suite.json && !assay_results_save(&run->results, settings->suite.json, error)) ||
        (settings->keep && !keep_table(run, error)))
        return EXIT_USAGE;
    return status == EXIT_OK && run->refusal ? blame_template(run, error) : status;
}

static ExitStatus direct(Run *run, Error *error)
{
    if (!prepare_trials(run, error))
        return EXIT_USAGE;
    if (run->settings->dry_run) {
        assay_print_dry_run(run->trials, run->templates.count, run->source.count,
                            run->source.table.mapping.zoneless);
        return EXIT_OK;
    }
    if (assay_gate_open(&run->gate, error) && perform(run, error))
        return conclude(run, error);
    assay_server_explain(&run->server, error);
    return EXIT_USAGE;
}

ExitStatus assay_spatial_run(const SpatialSettings *settings, Error *error)
{
    Run run = {.settings = settings};
    assay_results_init(&run.results, "spatial");
    run.gate = (Gate){.settings = &settings->suite, .results = &run.results, .queries = &settings->queries};
    ExitStatus status = direct(&run, error);

    assay_schema_close(&run.schema);
    for (size_t i = 0; run.trials && i < run.source.count * run.templates.count; i++)
        assay_trial_free(&run.trials[i]);
    free(run.trials);
    assay_source_close(&run.source);
    assay_visit_end(&run.visit);
    assay_server_stop(&run.server);
    assay_features_free(&run.features);
    assay_other_gpu_free(&run.other_gpu);
    assay_templates_free(&run.templates);
    assay_gate_close(&run.gate);
    assay_results_free(&run.results);
    return status;
}
