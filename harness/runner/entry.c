/* Every execution is checked, outside its timing. */
#include "harness/runner/entry.h"

#include "harness/core/progress.h"

#include <math.h>
#include <string.h>

bool assay_entry_stands(const Entry *entry)
{
    return !entry->trial->run->stopped && assay_result_stands(entry->result);
}

bool assay_run_stop(Run *run, const Error *error)
{
    if (!run->stopped)
        run->error = *error;
    run->stopped = true;
    return false;
}

bool assay_entry_blame(Entry *entry, const Error *fault)
{
    Trial *trial = entry->trial;
    if (fault->code == ERROR_NO_SPACE || fault->code == ERROR_NO_SERVER)
        return assay_run_stop(trial->run, fault);
    bool is_wrong = fault->code != ERROR_DECLINED && fault->code != ERROR_BAD_QUERY;
    assay_result_judge(entry->result, is_wrong ? STATUS_FAILED : STATUS_SKIPPED, fault->text);
    if (fault->code != ERROR_BAD_QUERY)
        return false;
    if (!trial->run->refusal)
        trial->run->refusal = KEEP_FORMAT("%s", fault->text);
    OWNED char *reason = assay_format("%s refused the query", entry->system->name);
    for (size_t i = 0; i < trial->count; i++)
        assay_result_judge(trial->entries[i].result, STATUS_SKIPPED, reason);
    return false;
}

void assay_entry_announce(const Entry *entry, const char *activity)
{
    assay_progress("%s on %s: %s", entry->trial->workload->file_name, entry->system->name, activity);
}

Sample assay_sample_none(void)
{
    return (Sample){.elapsed_ms = NAN, .gc_ms = NAN, .cpu_seconds = NAN, .peak_bytes = NAN, .late_rows = NAN};
}

bool assay_entry_sample(Entry *entry, SampleKind kind, const char *activity, Sample *sample)
{
    *sample = assay_sample_none();
    if (!assay_entry_stands(entry))
        return false;
    assay_entry_announce(entry, activity);
    Error fault;
    if (entry->system->type->sample(entry, kind, sample, &fault))
        return true;
    assay_answer_free(sample->answer);
    sample->answer = NULL;
    return assay_entry_blame(entry, &fault);
}

char *assay_trial_compare(Trial *trial, Answer *expected, const char *expected_name, Answer *actual,
                          const char *actual_name)
{
    CompareRules rules = trial->workload->rules;
    rules.expected_name = expected_name;
    rules.actual_name = actual_name;
    char *difference = NULL;
    Error error;
    if (!assay_answer_compare(expected, actual, &rules, &difference, &error))
        assay_run_stop(trial->run, &error);
    return difference;
}

/* Makes `answer` the one that the present round is held to. */
static void adopt(Trial *trial, Entry *basis, Answer **answer)
{
    assay_answer_free(basis->verified.answer);
    basis->verified.answer = *answer;
    *answer = NULL;
    trial->is_current = true;
}

/* An answer from an earlier round serves for as long as it matches. */
static char *compare_again(Entry *entry, Answer **answer)
{
    Trial *trial = entry->trial;
    Entry *basis = trial->reference ? trial->reference : entry;
    const char *name = basis == entry ? "a later run" : entry->system->name;
    OWNED char *difference =
        assay_trial_compare(trial, basis->verified.answer, basis->system->name, *answer, name);
    if (!difference)
        return NULL;
    if (!trial->workload->changes || (trial->is_current && trial->reference)) {
        bool may_cancel = basis == entry && assay_answer_float_columns(*answer)->count;
        return assay_format(
            "a timed run gave another answer%s%s%s: %s%s", basis == entry ? ", so " : "",
            basis == entry ? entry->system->name : "",
            basis == entry ? " does not repeat its own answer" : "", difference,
            may_cancel
                ? "\nIf a sum in it cancels to near zero, declare \"-- @scale COLUMN = NUMBER\" in the query"
                : "");
    }
    Sample again;
    if (basis == entry)
        adopt(trial, basis, answer);
    else if (assay_entry_sample(basis, SAMPLE_TIMED, "the present answer", &again))
        adopt(trial, basis, &again.answer);
    return *answer && trial->is_current ? compare_again(entry, answer) : NULL;
}

bool assay_entry_repeats(const Entry *entry)
{
    return !entry->trial->workload->varies &&
           !(entry->system->late_rows_vary && entry->verified.late_rows > 0);
}

bool assay_entry_confirm(Entry *entry, Sample *sample)
{
    bool repeats = assay_entry_repeats(entry);
    OWNED char *fault = NULL;
    if (repeats && sample->answer)
        fault = compare_again(entry, &sample->answer);
    else if (repeats && strcmp(sample->digest, entry->verified.digest) != 0)
        fault = assay_format("a timed run gave another answer than the verified one: digest %s, not %s",
                             sample->digest, entry->verified.digest);
    if (fault)
        assay_result_judge(entry->result, STATUS_FAILED, fault);
    assay_answer_free(sample->answer);
    sample->answer = NULL;
    return assay_entry_stands(entry);
}
