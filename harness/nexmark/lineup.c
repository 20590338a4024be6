/* Opens a run's engines, and tries them on its queries before anything is measured. */
#include "harness/nexmark/lineup.h"

#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/engines/roster.h"

#include <string.h>

/* The files DIR/ENGINE/QUERY.ENDING of an option that names DIR. */
static bool claim_tree(const Bench *bench, const Engine *engine, const char *option, const char *dir,
                       const char *ending, Error *error)
{
    bool ok = true;
    for (size_t i = 0; dir && ok && i < bench->catalog.count; i++) {
        OWNED char *path =
            assay_format("%s/%s/%s.%s", dir, engine->type->name, bench->catalog.queries[i].name, ending);
        ok = assay_claim_output(path, option, UNFINISHED_DISCARD, error);
    }
    return ok;
}

static bool claim_outputs(const Bench *bench, const Engine *engine, Error *error)
{
    const NexmarkSettings *settings = bench->settings;
    OWNED char *saved =
        settings->save_output ? assay_format("%s/%s", settings->save_output, engine->type->name) : NULL;
    if (assay_file_is_same(saved, settings->expected))
        return assay_fail(error,
                          "--save-output would replace the answers in --expected; name another folder");
    const char *profiles = settings->profile && engine->type->work ? settings->profile_dir : NULL;
    return claim_tree(bench, engine, "--save-output", settings->save_output, "jsonl", error) &&
           claim_tree(bench, engine, "--profile-dir", profiles, "svg", error) &&
           claim_tree(bench, engine, "--profile-dir", profiles, "folded", error);
}

static bool has_engine(const Bench *bench, const char *name)
{
    for (size_t i = 0; i < bench->engine_count; i++)
        if (strcmp(bench->engines[i]->type->name, name) == 0)
            return true;
    return false;
}

static bool open_engine(Bench *bench, const char *name, Error *error)
{
    if (bench->engine_count == MAX_ENGINES)
        return assay_fail(error, "--engines takes at most %d", MAX_ENGINES);
    Engine *engine = assay_engine_new(name, bench->catalog.dir, error);
    if (!engine)
        return assay_fail_within(error, "--engines");
    const EngineType *type = engine->type;
    *engine = (Engine){
        .type = type,
        .settings = bench->settings,
        .suite_dir = bench->catalog.dir,
        .environment = bench->results.environment,
        .dir = assay_format("%s/engines/%s", bench->work.path, type->name),
        .output = assay_format("%s/engines/%s/output", bench->work.path, type->name),
    };
    bool ok = (!has_engine(bench, type->name) ||
               assay_fail(error, "--engines: two engines have the name %s", type->name)) &&
              claim_outputs(bench, engine, error) && assay_dir_make(engine->dir, error) &&
              type->open(engine, error);
    if (ok)
        bench->engines[bench->engine_count++] = engine;
    else
        assay_engine_free(engine);
    return ok;
}

bool assay_lineup_open(Bench *bench, Error *error)
{
    const NexmarkSettings *settings = bench->settings;
    bool has_answers = settings->expected || settings->suite.check_regression;
    TextList usual = {(const char *[]){assay_isotope_engine.name, REFERENCE_ENGINE->name},
                      has_answers ? 1 : 2};
    const TextList *names = settings->engines.count ? &settings->engines : &usual;
    bool ok = true;
    for (int i = 0; ok && i < names->count; i++)
        ok = open_engine(bench, names->items[i], error);
    return ok;
}

static bool is_owed(const Bench *bench, Measured stored)
{
    OWNED_JSON *setup = json_object_new_object();
    assay_json_set_text(setup, "suite", bench->results.suite);
    assay_json_set_text(setup, "source", bench->input.cluster ? "kafka" : "files");
    assay_json_set_number(setup, "threads", (double)bench->settings->threads);
    bool chosen = false;
    for (size_t i = 0; i < bench->catalog.count; i++)
        chosen |= assay_json_is(stored.entry, "query", bench->catalog.queries[i].name);
    return chosen && !assay_json_is(stored.entry, "system", REFERENCE_ENGINE->name) &&
           assay_identity_alike(stored, (Measured){setup, bench->results.environment}, SAME_SETUP);
}

/* One that cannot be opened is left for the gate to find missing. */
static void open_owed(Bench *bench)
{
    OWNED_JSON *tried = json_object_new_object();
    for (size_t i = 0; i < assay_run_file_count(bench->gate.baseline); i++) {
        Measured stored = assay_identity_at(bench->gate.baseline, i);
        const char *name = assay_json_text(stored.entry, "system"),
                   *file = assay_json_text(stored.entry, "engine_file");
        if (has_engine(bench, name) || assay_json_flag(tried, name) || !is_owed(bench, stored))
            continue;
        assay_json_set_bool(tried, name, true);
        OWNED char *path = file ? assay_path_beside(bench->settings->suite.baseline, file) : NULL;
        Error fault;
        if (open_engine(bench, path ? path : name, &fault))
            bench->engines[bench->engine_count - 1]->is_implied = true;
        else
            assay_warn("the baseline's engine %s cannot be run: %s", name, fault.text);
    }
}

static Job job_for(const Bench *bench, size_t query)
{
    return (Job){.kind = JOB_VERIFIED, .query = &bench->catalog.queries[query], .input = &bench->input};
}

static bool takes(const Engine *engine, const Job *job)
{
    return assay_input_events(job->input, job->query) > 0 && !assay_engine_declines(engine, job);
}

static bool takes_any(const Bench *bench, const Engine *engine)
{
    for (size_t i = 0; i < bench->catalog.count; i++) {
        Job job = job_for(bench, i);
        if (takes(engine, &job))
            return true;
    }
    return false;
}

/* Writing costs time, so if one engine must write its results, all do. */
static void choose_sink(Bench *bench)
{
    const NexmarkSettings *settings = bench->settings;
    const char *writer = NULL;
    bool any_spared = false;
    for (size_t i = 0; i < bench->engine_count; i++) {
        const Engine *engine = bench->engines[i];
        if (takes_any(bench, engine) && engine->type->always_writes)
            writer = engine->type->name;
        else
            any_spared |= takes_any(bench, engine);
    }
    bench->has_file_sink = writer || settings->sink == SINK_FILE;
    if (writer && any_spared && settings->sink != SINK_FILE && !settings->suite.check_regression)
        assay_say("%s has no digest of its own, so every engine is timed writing its results to a file",
                  writer);
}

/* An engine that only the baseline names fails its own queries instead, and the check goes on. */
static bool rehearse(const Bench *bench, Engine *engine, Error *error)
{
    for (size_t i = 0; !engine->is_implied && i < bench->catalog.count; i++) {
        Job job = job_for(bench, i);
        assay_progress("%s on %s: checking", job.query->name, engine->type->name);
        if (!takes(engine, &job) || engine->type->rehearse(engine, &job, error))
            continue;
        if (job.input->cluster)
            assay_cluster_redact(job.input->cluster, error);
        return assay_fail_within(error, "%s on %s", job.query->name, engine->type->name);
    }
    return true;
}

bool assay_lineup_complete(Bench *bench, Error *error)
{
    if (bench->settings->suite.check_regression && bench->settings->engines.count == 0)
        open_owed(bench);
    choose_sink(bench);
    bool ok = true;
    for (size_t i = 0; ok && i < bench->engine_count; i++) {
        bench->engines[i]->broker = bench->broker;
        ok = rehearse(bench, bench->engines[i], error);
    }
    return ok;
}
