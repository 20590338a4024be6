/* The steps of a trial, in order: prepare, verify, warm, sample in turns, and the suite's own measurements.
 */
#include "harness/runner/trial.h"

#include "harness/compare/jsonl.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/gate/digest.h"
#include "harness/gate/sampler.h"
#include "harness/runner/entry.h"
#include "harness/runner/judge.h"

#include <inttypes.h>
#include <libgen.h>
#include <math.h>

static void prepare(Trial *trial)
{
    Run *run = trial->run;
    for (; trial->count < run->system_count; trial->count++) {
        System *system = run->systems[trial->count];
        Entry *entry = &trial->entries[trial->count];
        *entry = (Entry){trial, system, assay_results_add(&run->results, trial->workload->name, system->name),
                         .verified = assay_sample_none()};
        entry->result->engine_file = system->file;
        assay_json_merge(entry->result->fields, trial->workload->fields);
        if (trial->workload->obstacle)
            assay_result_judge(entry->result, STATUS_SKIPPED, trial->workload->obstacle);
    }
    FOR_EACH_STANDING (trial) {
        assay_entry_announce(entry, "preparing");
        Error fault;
        if (entry->system->type->begin && !entry->system->type->begin(entry, &fault))
            assay_entry_blame(entry, &fault);
    }
}

static void begin_round(Trial *trial)
{
    trial->is_current = false;
    if (trial->workload->changes)
        trial->run->suite->begin_round(trial);
}

static void end_round(Trial *trial)
{
    if (trial->workload->changes)
        trial->run->suite->end_round(trial);
}

char *assay_saved_path(const Run *run, const System *system, const Workload *workload)
{
    const char *dir = run->settings->save_output;
    return dir ? assay_format("%s/%s/%s.jsonl", dir, system->name, workload->file_name) : NULL;
}

static void save_answer(Entry *entry)
{
    OWNED char *path = assay_saved_path(entry->trial->run, entry->system, entry->trial->workload);
    OWNED char *copy = path ? assay_copy(path) : NULL;
    Error error;
    if (path &&
        !(assay_dir_make(dirname(copy), &error) && assay_jsonl_save(entry->verified.answer, path, &error)))
        assay_run_stop(entry->trial->run, &error);
}

/* `counts` is false for a warm-up. */
static void sample(Entry *entry, SampleKind kind, const char *activity, bool counts)
{
    Sample taken;
    if (!assay_entry_sample(entry, kind, activity, &taken) || !assay_entry_confirm(entry, &taken) || !counts)
        return;
    Result *result = entry->result;
    assay_samples_add(kind == SAMPLE_COLD ? &result->cold_samples_ms : &result->samples_ms, taken.elapsed_ms);
    if (kind == SAMPLE_COLD)
        return;
    if (!isnan(taken.cpu_seconds))
        assay_samples_add(&entry->cpu_seconds, taken.cpu_seconds);
    if (!isnan(taken.gc_ms))
        assay_samples_add(&entry->gc_shares, taken.gc_ms / taken.elapsed_ms);
    if (!isnan(taken.peak_bytes))
        assay_metric_set(result->fields, METRIC_PEAK_MEMORY,
                         fmax(taken.peak_bytes, assay_metric_get(result->fields, METRIC_PEAK_MEMORY)));
}

static void free_answers(Trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        assay_answer_free(trial->entries[i].verified.answer);
        trial->entries[i].verified.answer = NULL;
    }
}

static void verify(Trial *trial)
{
    begin_round(trial);
    FOR_EACH_STANDING (trial) {
        entry->started_ms = assay_clock_wall_ms();
        if (assay_entry_sample(entry, SAMPLE_VERIFIED, "the verified run", &entry->verified))
            save_answer(entry);
        entry->ended_ms = assay_clock_wall_ms();
    }
    assay_trial_judge(trial, true);
    trial->is_current = true;
    /* Only a second answer on the same data shows whether the reference, too, is to blame for a mismatch. */
    if (trial->workload->changes && trial->reference && trial->reference->result->status != STATUS_OK)
        sample(trial->reference, SAMPLE_TIMED, "its answer again", false);
    end_round(trial);

    bool all_have_digests = true;
    FOR_EACH_STANDING (trial) {
        if (assay_entry_repeats(entry))
            assay_gate_vouch(&trial->run->gate, entry->result, entry->verified.answer,
                             &trial->workload->rules);
        if (entry->result->status == STATUS_UNVERIFIED)
            assay_warn("%s on %s is unverified: %s", entry->result->query, entry->result->system,
                       entry->result->reason);
        all_have_digests &= *entry->verified.digest != '\0';
    }
    if (all_have_digests)
        free_answers(trial);
}

static void warm(Trial *trial)
{
    int64_t warmups = trial->run->settings->warmups;
    FOR_EACH_STANDING (trial) {
        for (int64_t left = warmups ? warmups + entry->system->owed_warmups : 0; left > 0; left--) {
            begin_round(trial);
            sample(entry, SAMPLE_TIMED, "warming up", false);
            end_round(trial);
        }
        entry->system->owed_warmups = 0;
    }
}

/* A cold sample fills the cache for the warm one. */
static void sample_in_turns(Trial *trial)
{
    for (int64_t round = 1; round <= trial->run->settings->runs; round++) {
        OWNED char *activity =
            assay_format("sample %" PRId64 " of %" PRId64, round, trial->run->settings->runs);
        begin_round(trial);
        FOR_EACH_STANDING (trial) {
            if (entry->has_cold)
                sample(entry, SAMPLE_COLD, activity, true);
            sample(entry, SAMPLE_TIMED, activity, true);
        }
        end_round(trial);
    }
}

static void sample_for_gate(Trial *trial)
{
    FOR_EACH_STANDING (trial) {
        Sampler sampler =
            assay_sampler_open(&trial->run->gate, entry->result, assay_samples_median(&entry->cpu_seconds));
        while (assay_entry_stands(entry) && assay_sampler_wants(&sampler)) {
            begin_round(trial);
            sample(entry, SAMPLE_TIMED, "sampling for the gate", true);
            end_round(trial);
        }
        assay_sampler_close(&sampler);
    }
}

static void sum_up(Trial *trial)
{
    FOR_EACH_STANDING (trial) {
        assay_metric_set(entry->result->fields, METRIC_CPU_SECONDS,
                         assay_samples_median(&entry->cpu_seconds));
        if (entry->gc_shares.count)
            assay_metric_set(entry->result->fields, METRIC_GC_SHARE, assay_samples_median(&entry->gc_shares));
    }
}

void assay_trial_run(Run *run, Workload *workload)
{
    static void (*const steps[])(Trial *) = {prepare, verify, warm, sample_in_turns, sample_for_gate, sum_up};
    Trial trial = {.run = run, .workload = workload};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        steps[i](&trial);
    for (size_t i = 0; run->suite->measurements[i]; i++)
        run->suite->measurements[i](&trial);
    free_answers(&trial);
    for (Entry *entry = trial.entries; entry < trial.entries + trial.count; entry++) {
        if (entry->system->type->end)
            entry->system->type->end(entry);
        assay_samples_free(&entry->cpu_seconds);
        assay_samples_free(&entry->gc_shares);
    }
}
