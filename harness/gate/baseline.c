/* Opens the baseline, and merges a run into it. */
#include "harness/gate/baseline.h"

#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <unistd.h>

static bool load_if_present(const char *path, json_object **baseline, Error *error)
{
    *baseline = NULL;
    if (!assay_file_exists(path) || (*baseline = assay_run_file_load(path, error)))
        return true;
    return assay_fail_within(error, "repair or delete the baseline first");
}

bool assay_baseline_open(Gate *gate, Error *error)
{
    const GateSettings *settings = gate->settings;
    if ((settings->creates || settings->checks) &&
        !assay_claim_input(settings->baseline, "the baseline", error))
        return false;
    OWNED char *copy = assay_copy(settings->baseline);
    if (settings->creates && settings->checks)
        return assay_fail(error, "give --create-baseline or --check-regression, not both");
    if (settings->creates)
        return load_if_present(settings->baseline, &gate->baseline, error) &&
               assay_dir_make(dirname(copy), error) && assay_file_check_writable(settings->baseline, error);
    if (!settings->checks)
        return true;
    if (!assay_file_exists(settings->baseline))
        return assay_fail(error, "there is no baseline at %s; make one with --create-baseline",
                          settings->baseline);
    gate->baseline = assay_run_file_load(settings->baseline, error);
    if (!gate->baseline)
        return false;
    for (size_t i = 0; i < assay_run_file_count(gate->baseline); i++)
        if (assay_json_is(assay_run_file_entry(gate->baseline, i), "suite", gate->results->suite))
            return true;
    return assay_fail(error, "%s has nothing in common with this run: it has no %s results",
                      settings->baseline, gate->results->suite);
}

/* Plans are most of a result's bytes, and the gate never reads them. */
static json_object *measured_entries(const char *path, const Results *results)
{
    json_object *file = assay_run_file_new(results->environment);
    for (size_t i = 0; i < results->count; i++) {
        if (results->results[i]->status == STATUS_SKIPPED)
            continue;
        json_object *entry = assay_result_describe(results->results[i], results->suite);
        json_object_object_del(entry, "plan");
        json_object_object_del(entry, "cold_plan");
        const char *engine_file = results->results[i]->engine_file;
        OWNED char *way = engine_file ? assay_path_relative(path, engine_file) : NULL;
        if (way)
            assay_json_set_text(entry, "engine_file", way);
        assay_run_file_add(file, entry);
    }
    return file;
}

static bool merge(const char *path, json_object *file, Error *error)
{
    OWNED_JSON *old = NULL;
    if (!load_if_present(path, &old, error))
        return false;
    size_t measured = assay_run_file_count(file);
    for (size_t i = 0; i < assay_run_file_count(old); i++) {
        Measured kept = assay_identity_at(old, i);
        if (assay_identity_find(file, kept).entry)
            continue;
        json_object_object_add(kept.entry, "environment", json_object_get(kept.environment));
        assay_run_file_add(file, json_object_get(kept.entry));
    }
    if (!assay_run_file_save(file, path, error))
        return false;
    assay_progress_clear();
    printf("\nBaseline %s: %zu measured, %zu kept from earlier runs.\n", path, measured,
           assay_run_file_count(file) - measured);
    return true;
}

static bool update(const char *path, const Results *results, Error *error)
{
    OWNED_JSON *file = measured_entries(path, results);
    if (assay_run_file_count(file) == 0)
        return assay_fail(error, "every query was skipped, so %s is not written", path);
    /* Two runs may end at once. The file is replaced by a rename, so its folder holds the lock. */
    OWNED char *copy = assay_path_resolve(path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    bool ok = merge(path, file, error);
    if (folder >= 0)
        close(folder);
    return ok;
}

ExitStatus assay_baseline_conclude(const Gate *gate, Error *error)
{
    ExitStatus status = assay_results_exit_status(gate->results);
    if (!gate->settings->creates)
        return status;
    if (status == EXIT_OK)
        return update(gate->settings->baseline, gate->results, error) ? EXIT_OK : EXIT_USAGE;
    assay_error_set(error, "an answer FAILED, so %s is not written", gate->settings->baseline);
    return status;
}
