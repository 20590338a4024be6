/* A run has a timed part. The load then goes on while one client's answers are compared with stock's. */
#include "harness/spatial/load/load.h"

#include "common/memory_limit.h"
#include "harness/core/clock.h"
#include "harness/gate/under_load.h"
#include "harness/runner/entry.h"
#include "harness/spatial/load/clients.h"
#include "harness/spatial/load/ingest.h"

#include "harness/spatial/server/budget.h"
#include "harness/spatial/settings.h"
#include "harness/spatial/systems.h"

#include <math.h>

/* Comparing goes on for this share of --duration, and at least once. */
#define COMPARING_SHARE 0.3
#define LEAST_FOR_P95 20
#define LEAST_FOR_P99 100

typedef struct {
    Entry *entry;
    SpatialSystem *system;
    const SpatialWorkload *workload;
    const SpatialSettings *settings;
    bool without_workers;

    Crew crew;
    Clients clients;
    Ingest ingest;
    int verified;
} LoadRun;

/* The system's tuned settings. A private server's memory is shared among the clients. */
static char *client_settings(const LoadRun *run, Error *error)
{
    OWNED char *tuned =
        assay_db_value(run->system->db,
                       "SELECT format('SET jit = %s; SET max_parallel_workers_per_gather = %s', "
                       "current_setting('jit'), current_setting('max_parallel_workers_per_gather'))",
                       NULL, error);
    OWNED_BUFFER sql = {0};

    if (!tuned)
        return NULL;
    assay_buffer_print(&sql, "%s;%s", tuned,
                       run->without_workers ? "SET max_parallel_workers_per_gather = 0;" : "");
    if (!run->settings->dsn)
        assay_buffer_print(&sql,
                           "SELECT set_config(name, least(setting::bigint, %lld)::text, false) FROM "
                           "pg_settings WHERE name IN ('work_mem', 'pg_ecef.work_mem')",
                           assay_budget_of(common_memory_limit(), (int)run->settings->clients).work_mib *
                               1024);
    return assay_buffer_take(&sql);
}

static bool compare_once(LoadRun *run, PGconn *stock, Error *error)
{
    PGconn *const sessions[] = {run->clients.items->member.db, stock};
    const Statement *statement =
        run->workload->excerpt.sql ? &run->workload->excerpt : &run->workload->statement;
    OWNED_ANSWER *actual = assay_answer_new(run->entry->trial->run->spill_dir, 0);
    OWNED_ANSWER *expected = assay_answer_new(run->entry->trial->run->spill_dir, 0);

    if (!assay_session_answer_alike(sessions, statement, (Answer *[]){actual, expected}, error))
        return false;

    OWNED char *difference =
        assay_trial_compare(run->entry->trial, expected, "stock", actual, run->entry->system->name);

    run->verified++;
    return !difference || assay_fail(error, "its answer is not stock's in the same snapshot: %s", difference);
}

/* Compression waits for each comparison: stock's own plan loses rows in a snapshot that is older than one. */
static void verify(LoadRun *run)
{
    double end = assay_clock_ms() + COMPARING_SHARE * (double)run->settings->duration_ms;
    Error error;
    OWNED_CONNECTION *stock = assay_session_open(run->system->spec, SYSTEM_STOCK, &error);
    bool ok = stock && assay_db_set(stock, "lock_timeout", "0", &error);

    assay_entry_announce(run->entry, "comparing under load");
    while (ok && !run->crew.stopping && (run->verified == 0 || assay_clock_ms() < end)) {
        pthread_mutex_lock(&run->ingest.compressing);
        ok = compare_once(run, stock, &error);
        pthread_mutex_unlock(&run->ingest.compressing);
        assay_crew_wait(&run->crew, assay_clock_ms() + 10);
    }
    if (!ok)
        assay_crew_fail(&run->crew, &error);
}

static bool perform(LoadRun *run, Error *error)
{
    const SpatialSettings *settings = run->settings;
    const SessionSpec *spec = run->system->spec;
    OWNED char *sql = client_settings(run, error);
    bool ok = sql &&
              assay_clients_open(&run->clients, settings->clients, &run->crew, spec, run->system->kind, sql,
                                 &run->workload->statement, error) &&
              (!settings->ingest || assay_ingest_open(&run->ingest, &run->crew, spec, run->system->kind,
                                                      settings->duration_ms, error));

    assay_entry_announce(run->entry, "under load");
    if (ok) {
        run->crew.start_ms = assay_clock_ms();
        run->crew.end_ms = run->crew.start_ms + (double)settings->duration_ms;
        if (settings->ingest)
            assay_ingest_start(&run->ingest);
        assay_clients_run(&run->clients);
        if (run->system->kind != SYSTEM_STOCK && !run->crew.stopping)
            verify(run);
    } else {
        error->code = ERROR_NO_SERVER;
    }
    run->crew.stopping = true;
    assay_clients_stop(&run->clients);

    Error leftover;

    if (!assay_ingest_close(&run->ingest, &leftover))
        assay_run_stop(run->entry->trial->run, &leftover);
    if (run->crew.has_failed)
        *error = run->crew.failure;
    return (ok && !run->crew.has_failed) || assay_fail_within(error, "under load");
}

static double queries_per_second(const LoadRun *run)
{
    double total = 0;

    for (size_t i = 0; i < run->clients.count; i++)
        total += run->clients.items[i].per_second;
    return total;
}

static void record(const LoadRun *run, json_object *fields)
{
    json_object *load = assay_json_child(fields, "load"), *by_client = json_object_new_array();
    Samples all = {0};

    for (const Client *client = run->clients.items; client < run->clients.items + run->clients.count;
         client++) {
        json_object_array_add(by_client, json_object_new_int64((int64_t)client->latencies_ms.count));
        for (size_t i = 0; i < client->latencies_ms.count; i++)
            assay_samples_add(&all, client->latencies_ms.values[i]);
    }
    assay_metric_set(fields, METRIC_QUERY_RATE, queries_per_second(run));
    assay_metric_set(fields, METRIC_P50, assay_samples_median(&all));
    assay_metric_set(fields, METRIC_P95,
                     all.count >= LEAST_FOR_P95 ? assay_samples_quantile(&all, 0.95) : NAN);
    assay_metric_set(fields, METRIC_P99,
                     all.count >= LEAST_FOR_P99 ? assay_samples_quantile(&all, 0.99) : NAN);
    assay_metric_set(fields, METRIC_INGEST_RATE, run->settings->ingest ? run->ingest.rows_per_second : NAN);
    json_object_object_add(load, "queries_by_client", by_client);
    assay_json_set_bool(load, "without_workers", run->without_workers);
    assay_json_set_number(load, "verified_answers", run->system->kind == SYSTEM_STOCK ? NAN : run->verified);
    assay_json_set_number(load, "commit_ms", assay_samples_median(&run->ingest.commit_ms));
    assay_json_set_number(
        load, "compressed_chunks",
        run->settings->ingest && run->workload->dataset->compressed ? run->ingest.compressed_chunks : NAN);
    assay_samples_free(&all);
}

/* Records the run if it serves more queries a second than `to_beat`, and returns how many; NaN if it failed.
 */
static double run_once(Entry *entry, bool without_workers, double to_beat)
{
    const SpatialWorkload *workload = (SpatialWorkload *)entry->trial->workload;
    const SpatialSettings *settings = (const SpatialSettings *)entry->trial->run->settings;
    LoadRun run = {entry,
                   (SpatialSystem *)entry->system,
                   workload,
                   settings,
                   without_workers,
                   .ingest = {.dataset = workload->dataset,
                              .rate = (double)settings->ingest,
                              .compressing = PTHREAD_MUTEX_INITIALIZER}};
    Error error;
    double rate = perform(&run, &error) ? queries_per_second(&run) : NAN;

    if (isnan(rate))
        assay_system_take_out(entry, &error);
    else if (rate > to_beat)
        record(&run, entry->result->fields);
    assay_clients_free(&run.clients);
    assay_samples_free(&run.ingest.commit_ms);
    return rate;
}

/* Workers that serve one client may only be in the way of many, so stock is tried without them too. */
static void measure(Entry *entry)
{
    const SpatialSystem *system = (SpatialSystem *)entry->system;
    double rate = run_once(entry, false, 0);
    bool without_workers = system->kind == SYSTEM_STOCK && system->plan.workers > 0 && !isnan(rate) &&
                           run_once(entry, true, rate) > rate;
    LoadSampler sampler = {0};

    while (assay_entry_stands(entry) &&
           assay_sampler_wants_load(&sampler, &entry->trial->run->gate, entry->result))
        run_once(entry, without_workers, 0);
    assay_sampler_free_load(&sampler);
}

void assay_load_measure(Trial *trial)
{
    if (((const SpatialSettings *)trial->run->settings)->clients == 0)
        return;
    FOR_EACH_STANDING (trial)
        measure(entry);
}
