/* Merges a run into the baseline file. */
#include "harness/gate/baseline.h"

#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/gate/identity.h"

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

bool assay_baseline_prepare(const char *path, json_object **baseline, Error *error)
{
    OWNED char *copy = assay_copy(path);
    return load_if_present(path, baseline, error) && assay_dir_make(dirname(copy), error) &&
           assay_file_check_writable(path, error);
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

bool assay_baseline_update(const char *path, const Results *results, Error *error)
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
