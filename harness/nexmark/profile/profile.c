/* --profile: samples a query on each engine, in runs of their own, so that no timing is disturbed. */
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/bench.h"

#include <math.h>

/* A short query runs again until its samples cover this much CPU time. */
#define ENOUGH_US 500000
#define TOO_LITTLE_US 100000
#define MAX_RUNS 3

static bool save(const Heat *heat, Result *result, const Profile *profile, Error *error)
{
    OWNED char *dir = assay_format("%s/%s", heat->bench->settings->profile_dir, result->system);
    OWNED char *graph = assay_format("%s/%s.svg", dir, result->query);
    OWNED char *folded = assay_format("%s/%s.folded", dir, result->query);
    OWNED char *title = assay_format("%s on %s: CPU time", result->query, result->system);
    return assay_dir_make(dir, error) && assay_profile_save(profile, folded, error) &&
           assay_profile_draw(profile, title, graph, error);
}

static bool profile_entry(const Heat *heat, Entry *entry, Profile *profile, Error *error)
{
    Job job = {.kind = JOB_TIMED, .query = heat->query, .input = heat->input, .profile = profile};
    if (assay_engine_declines(entry->engine, &job))
        return true;
    double shares[WORK_COUNT] = {0};
    int64_t sampled_us = 0;
    for (int run = 0; run < MAX_RUNS && sampled_us < ENOUGH_US; run++) {
        if (!assay_entry_time(entry, &job, "profiling", &(Measurement){0}, error))
            return false;
        sampled_us = assay_profile_shares(profile, shares);
    }
    if (assay_entry_failed(entry))
        return true;
    if (sampled_us < TOO_LITTLE_US)
        assay_warn("%s on %s is too short for a sound profile; raise --events", heat->query->name,
                   entry->result->system);
    if (sampled_us == 0)
        return true;
    for (Work work = 0; work < WORK_COUNT; work++)
        assay_json_set_number(assay_json_child(entry->result->fields, "profile"), assay_work_names[work],
                              round(shares[work] * 1e4) / 1e4);
    return save(heat, entry->result, profile, error);
}

bool assay_heat_profile(Heat *heat, Error *error)
{
    bool ok = true;
    for (Entry *entry = heat->entries; ok && entry < heat->entries + heat->count; entry++) {
        Profile profile = {.rules = entry->engine->type->work};
        ok = profile_entry(heat, entry, &profile, error);
        assay_profile_free(&profile);
    }
    return ok;
}
