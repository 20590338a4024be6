/* Speed is that of a query's fastest text. State and memory are those of its leanest that is right on this
 * input. */
#include "harness/core/progress.h"
#include "harness/nexmark/measure/measure.h"

#include <string.h>

/* NULL if the frugal job gave the verified answer, and otherwise why not. The caller frees it. */
static char *try_frugal(Entry *entry, bool is_lean, double *peak_bytes)
{
    assay_entry_announce(entry, "sizing its memory");
    Measurement frugal;
    Error fault;
    if (!assay_engine_run(assay_engine_of(entry),
                          (Job){.kind = JOB_FRUGAL, assay_query_of(entry->trial), is_lean}, &frugal,
                          &fault)) {
        if (fault.code == ERROR_NO_SPACE || fault.code == ERROR_NO_SERVER)
            assay_entry_blame(entry, &fault);
        return assay_copy(fault.text);
    }
    OWNED_ANSWER *answer = frugal.sample.answer;
    OWNED char *difference =
        answer && assay_entry_repeats(entry)
            ? assay_trial_compare(entry->trial, entry->verified.answer, NULL, answer, NULL)
            : NULL;
    if (difference ||
        (!answer && assay_entry_repeats(entry) && strcmp(frugal.sample.digest, entry->verified.digest) != 0))
        return assay_copy("it gave another answer");
    *peak_bytes = frugal.sample.peak_bytes;
    return NULL;
}

/* Tells whether the lean text is right. */
static bool measure_memory(Entry *entry)
{
    const Engine *engine = assay_engine_of(entry);
    const Query *query = assay_query_of(entry->trial);
    bool has_lean = query->lean.query && engine->type->runs_sql && engine->type->runs_sql(engine, query);
    for (int is_lean = has_lean; assay_entry_stands(entry) && is_lean >= !engine->type->reserves_memory;
         is_lean--) {
        double peak_bytes = 0;
        OWNED char *fault = try_frugal(entry, is_lean, &peak_bytes);
        if (!fault) {
            assay_metric_set(entry->result->fields, METRIC_PEAK_MEMORY, peak_bytes);
            return is_lean;
        }
        assay_warn("%s on %s: %s: %s", query->base.name, engine->system.name,
                   is_lean ? "the lean text is not used" : "its memory is not measured", fault);
    }
    return false;
}

void assay_measure_footprint(Trial *trial)
{
    if (assay_settings_skips(((Bench *)trial->run)->input.settings, "state"))
        return;
    FOR_EACH_STANDING (trial) {
        Job job = {.kind = JOB_STATE, assay_query_of(trial), measure_memory(entry)};
        Measurement measurement = {.state_bytes = assay_engine_of(entry)->reported_state_bytes};
        if (assay_engine_of(entry)->type->has_snapshots &&
            !assay_entry_run(entry, job, "sizing its state", &measurement))
            continue;
        assay_metric_set(entry->result->fields, METRIC_STATE, measurement.state_bytes);
        assay_json_set_bool(entry->result->fields, "lean", job.is_lean);
    }
}
