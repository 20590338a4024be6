/* --profile: samples a query on each engine, in runs of their own, so that no timing is disturbed. */
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/measure/measure.h"

#include <math.h>

/* A short query runs again until its samples cover this much CPU time. */
#define ENOUGH_US 500000
#define TOO_LITTLE_US 100000
#define MAX_RUNS 3

static bool save(const char *profile_dir, Result *result, const Profile *profile, Error *error)
{
    OWNED char *dir = assay_format("%s/%s", profile_dir, result->system);
    OWNED char *graph = assay_format("%s/%s.svg", dir, result->query);
    OWNED char *folded = assay_format("%s/%s.folded", dir, result->query);
    OWNED char *title = assay_format("%s on %s: CPU time", result->query, result->system);
    return assay_dir_make(dir, error) && assay_profile_save(profile, folded, error) &&
           assay_profile_draw(profile, title, graph, error);
}

static void profile_entry(Entry *entry, Profile *profile)
{
    Job job = {.kind = JOB_TIMED, assay_query_of(entry->trial), .profile = profile};
    double shares[WORK_COUNT] = {0};
    int64_t sampled_us = 0;
    for (int run = 0; run < MAX_RUNS && sampled_us < ENOUGH_US; run++) {
        if (!assay_entry_run(entry, job, "profiling", &(Measurement){0}))
            return;
        sampled_us = assay_profile_shares(profile, shares);
    }
    if (sampled_us < TOO_LITTLE_US)
        assay_warn("%s on %s is too short for a sound profile; raise --events", entry->result->query,
                   entry->result->system);
    for (Work work = 0; sampled_us && work < WORK_COUNT; work++)
        assay_json_set_number(assay_json_child(entry->result->fields, "profile"), assay_work_names[work],
                              round(shares[work] * 1e4) / 1e4);
    Error error;
    if (sampled_us && !save(assay_engine_of(entry)->settings->profile_dir, entry->result, profile, &error))
        assay_run_stop(entry->trial->run, &error);
}

void assay_measure_profile(Trial *trial)
{
    FOR_EACH_STANDING (trial) {
        Profile profile = {.rules = assay_engine_of(entry)->type->work};
        if (profile.rules && assay_engine_of(entry)->settings->profile)
            profile_entry(entry, &profile);
        assay_profile_free(&profile);
    }
}
