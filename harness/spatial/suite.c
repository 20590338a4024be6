/* What the runner gets: a workload for each data set and template, on a server that has the data. */
#include "harness/spatial/suite.h"

#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/runner/run.h"
#include "harness/spatial/conditions.h"
#include "harness/spatial/data/hypertable.h"
#include "harness/spatial/dry_run.h"
#include "harness/spatial/excerpt.h"
#include "harness/spatial/load/load.h"
#include "harness/spatial/rehearsal.h"
#include "harness/spatial/server/service.h"
#include "harness/spatial/systems.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Run run;
    const SpatialSettings *settings;
    Templates templates;
    bool has_own_templates;
    Companions companions; /* that they use */
    Source source;
    OtherGpu other_gpu;
    SpatialSystem systems[SYSTEMS];
    Server server;
    Features features;
    Visit visit;
    SessionSpec session;
    Schema schema; /* none for a user's table */
    const Dataset *loaded;
} Spatial;

static bool read_templates(Spatial *spatial, Error *error)
{
    const SpatialSettings *settings = spatial->settings;
    const char *dir =
        settings->templates
            ? settings->templates
            : assay_keep(assay_resource_require(
                  settings->workload == WORKLOAD_EVERYDAY ? "suites/spatial/everyday" : "suites/spatial",
                  "name a folder with --templates", error));
    QueryFiles offered = {0}, chosen = {0};
    if (!dir || !assay_query_files_read(&offered, dir, settings->templates != NULL, error) ||
        !assay_query_files_choose(&offered, &settings->suite.queries, &chosen, error))
        return false;
    spatial->templates = (Templates){KEEP_NEW(chosen.count, Template), 0};
    spatial->has_own_templates = true;
    for (const QueryFile *file = chosen.items; file < chosen.items + chosen.count; file++) {
        Template *template = &spatial->templates.items[spatial->templates.count];

        if (!assay_template_parse(template, file, error))
            return false;
        /* It has no ratio to stock, and grows with the square of the objects. */
        if (template->compares_pairs && !file->is_users && settings->suite.queries.count == 0)
            continue;
        spatial->has_own_templates &= file->is_users;
        spatial->companions |= template->companions;
        spatial->templates.count++;
    }
    return assay_statement_check_given(&spatial->templates, &settings->suite.params, error);
}

static bool add_workload(Spatial *spatial, Dataset *dataset, const Template *template, Error *error)
{
    SpatialWorkload *workload = KEEP_NEW(1, SpatialWorkload);
    workload->dataset = dataset;
    workload->base = (Workload){
        .name = template->name,
        .file_name = spatial->source.count > 1 ? KEEP_FORMAT("%s-%" PRId64, template->name, dataset->rows)
                                               : template->name,
        .fields = assay_json_lasting(),
        .rules = template->rules,
        .changes = spatial->settings->table != NULL,
    };
    if (!assay_statement_bind(&workload->statement, template, &spatial->settings->suite.params,
                              dataset->facts, error))
        return false;
    workload->bound = workload->statement;
    if (spatial->settings->table)
        assay_statement_define(&workload->statement, spatial->source.table.definition);
    json_object *fields = workload->base.fields;
    OWNED char *digest = assay_template_digest(template);
    assay_json_set_number(fields, "size", (double)dataset->rows);
    assay_json_set_text(fields, "template_digest", digest);
    if (spatial->settings->workload == WORKLOAD_EVERYDAY)
        assay_json_set_text(fields, "workload", "everyday");
    json_object_object_add(fields, "parameters", json_object_get(workload->statement.parameters));
    json_object_object_add(fields, "scales", json_object_get(template->scales));
    json_object_object_add(fields, "answer_rows", NULL);
    assay_run_add_workload(&spatial->run, &workload->base);
    return true;
}

static bool reach_server(Spatial *spatial, Error *error)
{
    const SpatialSettings *settings = spatial->settings;
    int64_t rows = assay_source_most_rows(&spatial->source);
    if (!settings->dsn &&
        !(settings->keep ? assay_server_borrow(&spatial->server, rows, error)
                         : assay_server_start(&spatial->server, settings->suite.work_dir, rows, error)))
        return false;
    const char *dsn = settings->dsn ? settings->dsn : spatial->server.address;
    if (!assay_features_read(&spatial->features, dsn, error))
        return false;
    if (!spatial->features.versions[EXTENSION_POSTGIS])
        return assay_fail(error,
                          "the database has no PostGIS; a superuser adds it with CREATE EXTENSION postgis");
    return assay_visit_begin(&spatial->visit, dsn, &spatial->features, error);
}

/* Only a user's table needs its server before the SQL is known. Other mistakes show before one is started. */
static bool plan(Run *run, Error *error)
{
    Spatial *spatial = (Spatial *)run;
    const SpatialSettings *settings = spatial->settings;
    bool ok = read_templates(spatial, error) &&
              (!settings->gpu_pattern ||
               assay_other_gpu_init(&spatial->other_gpu, settings->gpu_pattern, &settings->gpu_settings,
                                    &settings->cpu_settings, error)) &&
              assay_source_open(&spatial->source, settings, error) &&
              (!settings->table || (reach_server(spatial, error) &&
                                    assay_source_reach_table(&spatial->source, settings, &spatial->visit,
                                                             !spatial->has_own_templates, error)));
    for (size_t d = 0; d < spatial->source.count; d++)
        for (size_t t = 0; ok && t < spatial->templates.count; t++)
            ok = add_workload(spatial, &spatial->source.datasets[d], &spatial->templates.items[t], error);
    for (SystemKind kind = 0; ok && kind < (settings->compare ? SYSTEMS : SYSTEM_GPU); kind++) {
        SpatialSystem *system = &spatial->systems[kind];
        *system = (SpatialSystem){
            {&assay_spatial_system, assay_system_name(kind), .peer = kind ? &system[-1].base : NULL},
            kind,
            &spatial->session,
            .plan = assay_plan_none(),
            .cold_plan = assay_plan_none()};
        ok = assay_run_add_system(run, &system->base, error);
    }
    return ok;
}

/* Why the server cannot run the template at all, or NULL. */
static const char *obstacle_of(const Template *template, const Spatial *spatial)
{
    const Features *features = &spatial->features;
    if (template->companions && spatial->settings->table)
        return "it uses a table that Assay makes only beside its own data";
    if (template->needs_community && !features->can_compress)
        return "the database has no Community edition of TimescaleDB";
    for (Extension extension = 0; extension < EXTENSIONS; extension++)
        if (template->needs[extension] &&
            !(extension == EXTENSION_PG_ECEF ? features->has_frames : features->versions[extension] != NULL))
            return KEEP_FORMAT("the database has no %s extension", assay_extension_name(extension));
    return NULL;
}

static bool renew_companions(const Spatial *spatial, Error *error)
{
    if (!spatial->companions)
        return true;
    OWNED_CONNECTION *db = assay_visit_connect(&spatial->visit, error);
    return db && assay_companions_drop(db, spatial->schema.name, error) &&
           assay_companions_create(spatial->companions, db, error);
}

/* The templates are tried on the first table while that is still empty. */
static bool open_suite(Run *run, Error *error)
{
    Spatial *spatial = (Spatial *)run;
    const SpatialSettings *settings = spatial->settings;
    const UserTable *table = &spatial->source.table;
    if (!settings->table &&
        !(reach_server(spatial, error) &&
          assay_schema_open(&spatial->schema, &spatial->visit, spatial->server.process != NULL, error) &&
          (!settings->keep || assay_schema_can_keep(&spatial->schema, error))))
        return false;
    spatial->session = (SessionSpec){.visit = &spatial->visit,
                                     .table = !settings->table ? "positions"
                                              : table->owned   ? table->name
                                                               : NULL,
                                     .has_companions = spatial->companions && !settings->table,
                                     .takes_few_rows = settings->workload != WORKLOAD_EVERYDAY,
                                     .device = settings->device == DEVICE_ANY ? "any" : "gpu",
                                     .other_gpu = settings->gpu_pattern ? &spatial->other_gpu : NULL,
                                     .timeout_ms = settings->suite.timeout_ms};
    for (size_t i = 0; i < run->workload_count; i++)
        run->workloads[i]->obstacle =
            obstacle_of(((SpatialWorkload *)run->workloads[i])->statement.template, spatial);
    assay_json_set_bool(assay_run_conditions(run), "own_queries", spatial->has_own_templates);
    return assay_conditions_record(run, &spatial->source, &spatial->session, error) &&
           (settings->table || (assay_hypertable_create(spatial->source.datasets, &spatial->schema, error) &&
                                renew_companions(spatial, error))) &&
           assay_rehearse(run->workloads, spatial->templates.count, &spatial->session, error);
}

static bool load(Run *run, Workload *workload, Error *error)
{
    Spatial *spatial = (Spatial *)run;
    Dataset *dataset = ((SpatialWorkload *)workload)->dataset;
    if (dataset != spatial->loaded) {
        if (!spatial->settings->table &&
            !((!spatial->loaded || assay_hypertable_create(dataset, &spatial->schema, error)) &&
              assay_hypertable_load(dataset, &spatial->schema, spatial->settings->index == INDEX_GIST,
                                    error) &&
              renew_companions(spatial, error)))
            return false;
        assay_progress_clear();
        printf("%s rows: %s, %s\n", assay_figure_count((double)dataset->rows).text, dataset->objects,
               dataset->storage);
        fflush(stdout);
    }
    spatial->loaded = dataset;
    assay_json_set_bool(workload->fields, "compressed", dataset->compressed);
    assay_json_set_number(workload->fields, "compression_ratio", dataset->compression_ratio);
    return assay_excerpt_choose((SpatialWorkload *)workload, &spatial->session,
                                spatial->source.table.definition, error);
}

static bool check_server(Run *run, bool suspect, Error *error)
{
    return assay_server_check(&((Spatial *)run)->server, suspect, error);
}

static bool keep_table(Run *run, Error *error)
{
    const Spatial *spatial = (Spatial *)run;
    if (!spatial->settings->keep)
        return true;
    if (!assay_schema_keep(&spatial->schema, error))
        return false;
    if (spatial->settings->dsn)
        assay_say("the last data set is in assay.positions");
    else
        assay_say("the last data set is in assay.positions at %s, until `assay down`",
                  spatial->server.address);
    return true;
}

static void close_suite(Run *run)
{
    Spatial *spatial = (Spatial *)run;
    assay_schema_close(&spatial->schema);
    assay_source_close(&spatial->source);
    assay_visit_end(&spatial->visit);
    assay_server_stop(&spatial->server);
    assay_features_free(&spatial->features);
    assay_other_gpu_free(&spatial->other_gpu);
}

static void (*const measurements[])(Trial *) = {assay_plans_inspect, assay_load_measure, NULL};

static const Suite suite = {
    .name = "spatial",
    .command = "spatial",
    .reference = "stock",
    .how_to_add = "this run did not measure it; give --compare",
    .plan = plan,
    .open = open_suite,
    .check_servers = check_server,
    .close = close_suite,
    .load = load,
    .begin_round = assay_snapshot_hold,
    .end_round = assay_snapshot_release,
    .measurements = measurements,
    .finish = keep_table,
};

ExitStatus assay_spatial_run(const SpatialSettings *settings, const OptionParser *parser, Error *error)
{
    Spatial spatial = {.run = {.suite = &suite, &settings->suite, parser}, settings};
    if (!settings->dry_run)
        return assay_run(&spatial.run, error);
    bool ok = plan(&spatial.run, error);
    if (ok)
        assay_print_dry_run(spatial.run.workloads, spatial.run.workload_count, spatial.templates.count,
                            spatial.source.table.mapping.zoneless);
    close_suite(&spatial.run);
    return ok ? EXIT_OK : EXIT_USAGE;
}
