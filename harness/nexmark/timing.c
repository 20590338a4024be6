/* Times a verified query: warm-ups first, then samples, with the engines taking turns. */
#include "harness/gate/sampler.h"
#include "harness/nexmark/bench.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define NEW_JVM_WARMUPS 6

typedef struct {
    Samples cpu_seconds, gc_shares;
    double peak_rss_bytes;
} Usage;

/* Which rows the reference drops as late depends on its timing. */
bool assay_entry_repeats(const Entry *entry, const Query *query)
{
    return !assay_query_uses_clock(query) &&
           !(entry->engine->type == REFERENCE_ENGINE && entry->verified.late_rows > 0);
}

bool assay_entry_time(Entry *entry, const Job *job, const char *activity, Measurement *measurement,
                      Error *error)
{
    if (!assay_entry_run(entry, job, activity, measurement, error))
        return false;
    if (!assay_entry_failed(entry) && assay_entry_repeats(entry, job->query) &&
        strcmp(measurement->digest, entry->verified.digest) != 0) {
        OWNED char *reason =
            assay_format("a timed run gave another answer than the verified one: digest %s, not %s",
                         measurement->digest, entry->verified.digest);
        assay_result_judge(entry->result, STATUS_FAILED, reason);
    }
    return true;
}

static void record(Result *result, const Usage *usage)
{
    double events = assay_json_number(result->fields, "events");
    double rate = events / assay_samples_median(&result->samples_ms) * 1000;
    assay_json_set_number(result->fields, "events_per_second", rate);
    assay_json_set_number(result->fields, "cpu_seconds", assay_samples_median(&usage->cpu_seconds));
    if (usage->gc_shares.count)
        assay_json_set_number(result->fields, "gc_share", assay_samples_median(&usage->gc_shares));
    assay_json_set_number(result->fields, "peak_memory_bytes",
                          usage->peak_rss_bytes ? usage->peak_rss_bytes : NAN);
}

/* `usage` is NULL for a warm-up. */
static bool sample(Entry *entry, const Job *job, const char *activity, Usage *usage, Error *error)
{
    Measurement timed = {0};
    bool ok = assay_entry_time(entry, job, activity, &timed, error);
    if (usage) {
        assay_samples_add(&entry->result->samples_ms, timed.elapsed_ms);
        if (!isnan(timed.cpu_seconds))
            assay_samples_add(&usage->cpu_seconds, timed.cpu_seconds);
        if (!isnan(timed.gc_ms))
            assay_samples_add(&usage->gc_shares, timed.gc_ms / timed.elapsed_ms);
        usage->peak_rss_bytes = fmax(usage->peak_rss_bytes, timed.peak_rss_bytes);
    }
    return ok;
}

/* A new JVM runs Flink at about half speed, for longer than one warm-up lasts. */
static int64_t count_warmups(const Heat *heat)
{
    Bench *bench = heat->bench;
    int64_t warmups = bench->settings->warmups;
    for (size_t i = 0; warmups > 0 && i < heat->count; i++) {
        if (heat->entries[i].engine->type != REFERENCE_ENGINE)
            continue;
        warmups += bench->jvm_is_warm ? 0 : NEW_JVM_WARMUPS;
        bench->jvm_is_warm = true;
    }
    return warmups;
}

bool assay_heat_time(Heat *heat, Error *error)
{
    const NexmarkSettings *settings = heat->bench->settings;
    Job job = {.kind = JOB_TIMED, .query = heat->query, .input = heat->input};
    Usage usages[MAX_ENGINES] = {0};
    bool ok = true;
    for (int64_t round = -count_warmups(heat); ok && round < settings->suite.runs; round++) {
        OWNED char *activity =
            round < 0 ? assay_copy("warming up")
                      : assay_format("sample %" PRId64 " of %" PRId64, round + 1, settings->suite.runs);
        for (size_t i = 0; ok && i < heat->count; i++)
            ok = sample(&heat->entries[i], &job, activity, round < 0 ? NULL : &usages[i], error);
    }
    for (size_t i = 0; i < heat->count; i++) {
        Sampler sampler = assay_sampler_open(&heat->bench->gate, heat->entries[i].result);
        while (ok && assay_sampler_wants(&sampler))
            ok = sample(&heat->entries[i], &job, "sampling for the gate", &usages[i], error);
        if (ok && !assay_entry_failed(&heat->entries[i]))
            record(heat->entries[i].result, &usages[i]);
        assay_samples_free(&usages[i].cpu_seconds);
        assay_samples_free(&usages[i].gc_shares);
    }
    return ok;
}
