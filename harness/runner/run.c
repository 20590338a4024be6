/* The one loop of both suites. */
#include "harness/runner/run.h"

#include "harness/compare/jsonl.h"
#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/core/workdir.h"
#include "harness/gate/baseline.h"
#include "harness/gate/check.h"
#include "harness/report/report.h"
#include "harness/runner/entry.h"
#include "harness/runner/invocation.h"
#include "harness/runner/judge.h"
#include "harness/runner/trial.h"

#include <string.h>

void assay_run_add_workload(Run *run, Workload *workload)
{
    workload->rules.tolerance = run->settings->tolerance;
    run->workloads =
        assay_keep_growing(run->workloads, &run->workload_capacity, run->workload_count + 1, sizeof workload);
    run->workloads[run->workload_count++] = workload;
}

System *assay_run_system_named(const Run *run, const char *name)
{
    for (size_t i = 0; i < run->system_count; i++)
        if (strcmp(run->systems[i]->name, name) == 0)
            return run->systems[i];
    return NULL;
}

bool assay_run_add_system(Run *run, System *system, Error *error)
{
    if (run->system_count == MAX_SYSTEMS)
        return assay_fail(error, "a run takes at most %d systems", MAX_SYSTEMS);
    if (assay_run_system_named(run, system->name))
        return assay_fail(error, "two systems have the name %s", system->name);
    OWNED char *saved =
        run->settings->save_output ? assay_format("%s/%s", run->settings->save_output, system->name) : NULL;
    if (assay_file_is_same(saved, run->settings->expected))
        return assay_fail(error,
                          "--save-output would replace the answers in --expected; name another folder");
    for (size_t i = 0; saved && i < run->workload_count; i++) {
        OWNED char *path = assay_saved_path(run, system, run->workloads[i]);
        if (!assay_claim_output(path, "--save-output", UNFINISHED_DISCARD, error))
            return false;
    }
    run->systems[run->system_count++] = system;
    return true;
}

json_object *assay_run_conditions(const Run *run)
{
    return assay_json_child(run->results.environment, "settings");
}

bool assay_output_dir_make(const char *option, const char *dir, Error *error)
{
    OWNED char *probe = dir ? assay_format("%s/.assay", dir) : NULL;
    return !dir || (assay_dir_make(dir, error) && assay_file_check_writable(probe, error)) ||
           assay_fail_within(error, "%s", option);
}

static bool check_settings(const Run *run, Error *error)
{
    const SuiteSettings *settings = run->settings;
    if (settings->tolerance >= 1)
        return assay_fail(error, "--tolerance must be below 1, or any two numbers would match");
    if (common_options_given(run->parser, "baseline") && !settings->gate.creates && !settings->gate.checks)
        assay_warn("--baseline has no effect without --create-baseline or --check-regression");
    return !settings->expected ||
           assay_dir_claim_inputs(settings->expected, ".jsonl", "the answers", error) ||
           assay_fail_within(error, "--expected");
}

/* The first workload's answer is read before anything is timed in any case. */
static bool check_plan(const Run *run, Error *error)
{
    const char *reference = run->settings->reference;
    if (reference && !assay_run_system_named(run, reference))
        return assay_fail(error, "--reference: %s is not among the systems of this run", reference);
    for (size_t i = 1; i < run->workload_count; i++) {
        OWNED char *path = assay_expected_path(run, run->workloads[i]);
        if (path && assay_file_exists(path) && !assay_file_is_stream(path) &&
            !assay_jsonl_load(NULL, path, &run->workloads[i]->rules, error))
            return false;
    }
    return true;
}

static bool rehearse(Run *run, Error *error)
{
    for (size_t s = 0; s < run->system_count; s++) {
        System *system = run->systems[s];
        for (size_t w = 0; system->type->rehearse && w < run->workload_count; w++) {
            Workload *workload = run->workloads[w];
            assay_progress("%s on %s: checking", workload->name, system->name);
            if (!workload->obstacle && !system->type->rehearse(run, system, workload, error))
                return assay_fail_within(error, "%s on %s", workload->name, system->name);
        }
    }
    return true;
}

static bool open_run(Run *run, Error *error)
{
    const SuiteSettings *settings = run->settings;
    OWNED char *command = assay_invocation_spell(run->suite->command, run->parser);
    assay_json_set_text(run->results.environment, "command", command);
    if (settings->title)
        assay_json_set_text(run->results.environment, "title", settings->title);
    if (settings->reference)
        assay_json_set_text(assay_run_conditions(run), "reference", settings->reference);
    assay_json_set_number(assay_run_conditions(run), "runs", (double)settings->runs);
    assay_json_set_number(assay_run_conditions(run), "warmups", (double)settings->warmups);
    assay_json_set_number(assay_run_conditions(run), "tolerance", settings->tolerance);
    return check_settings(run, error) && assay_baseline_open(&run->gate, error) &&
           run->suite->plan(run, error) && check_plan(run, error) && run->suite->open(run, error) &&
           rehearse(run, error) && assay_output_dir_make("--save-output", settings->save_output, error);
}

/* Whether some query was not itself to blame. */
static bool has_results(const Run *run)
{
    for (size_t i = 0; run->refusal && i < run->results.count; i++)
        if (run->results.results[i]->status != STATUS_SKIPPED)
            return true;
    return !run->refusal;
}

/* The results are saved after each workload, so that a run which is cut short loses only one. */
static void measure(Run *run, Workload *workload)
{
    size_t finished = run->results.count;
    const char *json = run->settings->json;
    Error error;
    if (run->suite->load && !run->suite->load(run, workload, &error))
        assay_run_stop(run, &error);
    else
        assay_trial_run(run, workload);
    /* A system whose server has died gave no wrong answer. */
    bool suspect = run->stopped || run->refusal || assay_results_exit_status(&run->results) != EXIT_OK;
    run->stopped |= !run->suite->check_servers(run, suspect, &run->error);
    if (run->stopped)
        assay_results_truncate(&run->results, finished);
    else if (json && has_results(run) && !assay_file_is_stream(json) &&
             !assay_results_save(&run->results, json, &error))
        assay_run_stop(run, &error);
}

static ExitStatus conclude(Run *run, Error *error)
{
    ExitStatus status = EXIT_OK;
    if (has_results(run)) {
        status = run->gate.settings->checks ? assay_gate_check(&run->gate, stdout, error)
                                            : assay_baseline_conclude(&run->gate, error);
        if ((run->settings->json && !assay_results_save(&run->results, run->settings->json, error)) ||
            (run->suite->finish && !run->suite->finish(run, error)))
            return EXIT_USAGE;
    }
    if (status != EXIT_OK || !run->refusal)
        return status;
    assay_error_set(error, "%s", run->refusal);
    return EXIT_USAGE;
}

ExitStatus assay_run(Run *run, Error *error)
{
    const SuiteSettings *settings = run->settings;
    assay_results_init(&run->results, run->suite->name);
    run->spill_dir = settings->work_dir ? settings->work_dir : assay_temporary_dir();
    run->gate = (Gate){.settings = &settings->gate,
                       .results = &run->results,
                       .runs = (size_t)settings->runs,
                       .has_queries = settings->queries.count > 0,
                       .has_params = settings->params.count > 0,
                       .exempt = run->suite->unguarded,
                       .how_to_add = run->suite->how_to_add};
    if (!open_run(run, &run->error)) {
        run->stopped = true;
        run->suite->check_servers(run, true, &run->error);
    }
    for (size_t i = 0; !run->stopped && i < run->workload_count; i++)
        measure(run, run->workloads[i]);
    /* Whatever ends the run, the workloads that it finished are shown. */
    if (run->results.count && has_results(run))
        assay_report_print(&run->results, stdout);
    if (run->stopped)
        *error = run->error;
    ExitStatus status = run->stopped ? EXIT_USAGE : conclude(run, error);
    run->suite->close(run);
    json_object_put(run->gate.baseline);
    assay_results_free(&run->results);
    return status;
}
