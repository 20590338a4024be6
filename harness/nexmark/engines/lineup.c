/* Finds the engine that a word of --engines names, and those that can give a third answer. */
#include "harness/nexmark/engines/lineup.h"

#include "common/suggest.h"
#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/engines/job.h"
#include "harness/runner/run.h"

#include <string.h>
#include <strings.h>

#define WITNESS_ENGINE "duckdb"

static const struct {
    const char *name;
    const EngineType *type;
} built_in[] = {{"isotope", &assay_isotope_engine}, {"flink", &assay_flink_engine}};

/* `name` is a built-in engine, one under suites/nexmark/engines, or a YAML file. */
static Engine *find_engine(const Bench *bench, const char *name, Error *error)
{
    if (strpbrk(name, "./")) {
        Engine *engine = assay_adapter_new(name, error);
        if (engine)
            engine->system.file = assay_keep(assay_path_resolve(name));
        return engine;
    }
    Suggestion nearest = {.typed = name};
    OWNED_BUFFER names = {0};
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (strcasecmp(built_in[i].name, name) == 0) {
            Engine *engine = assay_keep(assay_alloc(1, built_in[i].type->size));
            *engine = (Engine){.system.name = built_in[i].name, .type = built_in[i].type};
            return engine;
        }
        common_suggest_offer(&nearest, built_in[i].name);
        assay_buffer_print(&names, "%s, ", built_in[i].name);
    }
    OWNED char *dir = assay_format("%s/engines", bench->suite_dir);
    OWNED_STRINGS shipped = {0};
    if (!assay_dir_list(dir, "", &shipped, error))
        return NULL;
    for (size_t i = 0; i < shipped.count; i++) {
        OWNED char *path = assay_format("%s/%s/engine.yaml", dir, shipped.items[i]);
        if (strcasecmp(shipped.items[i], name) == 0)
            return assay_adapter_new(path, error);
        common_suggest_offer(&nearest, shipped.items[i]);
        assay_buffer_print(&names, "%s, ", shipped.items[i]);
    }
    OWNED char *hint = nearest.best ? assay_format("did you mean %s? ", nearest.best) : assay_copy("");
    assay_error_set(error, "unknown engine \"%s\"; %s(give %sor a YAML file)", name, hint, names.bytes);
    return NULL;
}

static Engine *open_engine(const Bench *bench, const char *name, const char *folder, Error *error)
{
    Engine *engine = find_engine(bench, name, error);
    if (!engine) {
        assay_error_prefix(error, "--engines");
        return NULL;
    }
    engine->system.type = &assay_engine_system;
    engine->bench = bench;
    engine->settings = bench->input.settings;
    engine->dir = KEEP_FORMAT("%s/%s/%s", bench->work.path, folder, engine->system.name);
    engine->output = KEEP_FORMAT("%s/output", engine->dir);
    if (assay_dir_make(engine->dir, error) && engine->type->open(engine, error))
        return engine;
    engine->type->close(engine);
    return NULL;
}

static bool claim_profiles(const Bench *bench, const Engine *engine, Error *error)
{
    bool ok = true;
    for (size_t i = 0;
         engine->settings->profile && engine->type->work && ok && i < 2 * bench->run.workload_count; i++) {
        OWNED char *path = assay_format("%s/%s/%s.%s", engine->settings->profile_dir, engine->system.name,
                                        bench->run.workloads[i / 2]->name, i % 2 ? "folded" : "svg");
        ok = assay_claim_output(path, "--profile-dir", UNFINISHED_DISCARD, error);
    }
    return ok;
}

static Engine *add_engine(Bench *bench, const char *name, Error *error)
{
    Engine *engine = open_engine(bench, name, "engines", error);
    if (!engine ||
        (claim_profiles(bench, engine, error) && assay_run_add_system(&bench->run, &engine->system, error)))
        return engine;
    engine->type->close(engine);
    return NULL;
}

bool assay_lineup_open(Bench *bench, Error *error)
{
    const NexmarkSettings *settings = bench->input.settings;
    bool has_answers = settings->suite.expected || settings->suite.gate.checks;
    TextList usual = {(const char *[]){built_in[0].name, built_in[1].name}, has_answers ? 1 : 2};
    const TextList *names = settings->engines.count ? &settings->engines : &usual;
    bool ok = assay_settings_check_heaps(settings, &bench->run, error);
    for (int i = 0; ok && i < names->count; i++)
        ok = add_engine(bench, names->items[i], error) != NULL;
    return ok;
}

static bool is_owed(const Run *run, Measured stored)
{
    for (size_t i = 0; !assay_json_is(stored.entry, "system", run->gate.exempt) && i < run->workload_count;
         i++) {
        OWNED_JSON *setup = json_object_new_object();
        assay_json_merge(setup, run->workloads[i]->fields);
        assay_json_set_text(setup, "suite", run->suite->name);
        if (assay_json_is(stored.entry, "query", run->workloads[i]->name))
            return assay_identity_alike(stored, (Measured){setup, run->results.environment}, SAME_SETUP);
    }
    return false;
}

/* One that cannot be opened is left for the gate to find missing. */
static void add_owed(Bench *bench)
{
    const Gate *gate = &bench->run.gate;
    OWNED_STRINGS tried = {0};
    for (size_t i = 0; i < assay_run_file_count(gate->baseline); i++) {
        Measured stored = assay_identity_at(gate->baseline, i);
        const char *name = assay_json_text(stored.entry, "system"),
                   *file = assay_json_text(stored.entry, "engine_file");
        if (assay_run_system_named(&bench->run, name) || assay_strings_has(&tried, name) ||
            !is_owed(&bench->run, stored))
            continue;
        assay_strings_add(&tried, "%s", name);
        OWNED char *path = file ? assay_path_beside(gate->settings->baseline, file) : NULL;
        Error fault;
        Engine *engine = add_engine(bench, path ? path : name, &fault);
        if (engine)
            engine->is_implied = true;
        else
            assay_warn("the baseline's engine %s cannot be run: %s", name, fault.text);
    }
}

/* Writing costs time, so if one engine must write its results, all do. */
void assay_lineup_complete(Bench *bench)
{
    const Run *run = &bench->run;
    const NexmarkSettings *settings = bench->input.settings;
    if (settings->suite.gate.checks && settings->engines.count == 0)
        add_owed(bench);
    const char *writer = NULL;
    bool any_spared = false;
    for (size_t s = 0; s < run->system_count; s++) {
        const Engine *engine = (Engine *)run->systems[s];
        for (size_t w = 0; w < run->workload_count; w++) {
            bool takes =
                !run->workloads[w]->obstacle && !assay_engine_declines(engine, (Query *)run->workloads[w]);
            writer = takes && engine->type->always_writes ? engine->system.name : writer;
            any_spared |= takes && !engine->type->always_writes;
        }
    }
    bench->has_file_sink = writer || settings->sink == SINK_FILE;
    if (writer && any_spared && settings->sink != SINK_FILE && !settings->suite.gate.checks)
        assay_say("%s has no digest of its own, so every engine is timed writing its results to a file",
                  writer);
}

void assay_lineup_close(Bench *bench)
{
    for (size_t i = 0; i < bench->run.system_count; i++)
        ((Engine *)bench->run.systems[i])->type->close((Engine *)bench->run.systems[i]);
    if (bench->witness)
        bench->witness->type->close(bench->witness);
}

/* A batch sees no row as late, so it settles nothing where a stream did. */
static Answer *ask(Trial *trial, Engine *engine, JobKind kind)
{
    FOR_EACH_STANDING (trial)
        if (entry->verified.late_rows > 0)
            return NULL;
    assay_progress("%s: the answers differ; asking %s for a third", trial->workload->name,
                   engine->system.name);
    Measurement measurement;
    return !assay_engine_declines(engine, assay_query_of(trial)) &&
                   assay_engine_run(engine, (Job){.kind = kind, assay_query_of(trial)}, &measurement,
                                    &(Error){0})
               ? measurement.sample.answer
               : NULL;
}

/* Only the suite's queries have texts that mean the same on it. */
static Answer *ask_other_engine(Trial *trial)
{
    Bench *bench = (Bench *)trial->run;
    if (assay_query_of(trial)->file.is_users || assay_run_system_named(trial->run, WITNESS_ENGINE))
        return NULL;
    bench->witness =
        bench->witness ? bench->witness : open_engine(bench, WITNESS_ENGINE, "witnesses", &(Error){0});
    return bench->witness ? ask(trial, bench->witness, JOB_VERIFIED) : NULL;
}

/* Flink plans a batch with other rules, and runs it on other operators. */
static Answer *ask_batch_mode(Trial *trial)
{
    FOR_EACH_STANDING (trial)
        if (assay_engine_of(entry)->type->has_batch_mode)
            return ask(trial, assay_engine_of(entry), JOB_BATCH);
    return NULL;
}

const Witness assay_lineup_witnesses[] = {
    {"DuckDB", ask_other_engine}, {"Flink's batch mode", ask_batch_mode}, {0}};
