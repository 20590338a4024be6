/* The reference is a stored answer or a system's, and is itself verified only when another agrees with it. */
#include "harness/runner/judge.h"

#include "harness/compare/jsonl.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/gate/digest.h"
#include "harness/runner/entry.h"

#include <math.h>
#include <string.h>

char *assay_expected_path(const Run *run, const Workload *workload)
{
    const char *dir = run->settings->expected;
    return dir ? assay_format("%s/%s.jsonl", dir, workload->file_name) : NULL;
}

/* Late rows are the commonest cause of a mismatch, so their counts stand under it. */
static void fail(Entry *entry, const char *difference, const char *remark)
{
    const Trial *trial = entry->trial;
    OWNED_BUFFER late = {0};
    for (const Entry *side = trial->entries; side < trial->entries + trial->count; side++)
        if (!isnan(side->verified.late_rows))
            assay_buffer_print(&late, "%s %s in %s", late.length ? "," : "\nlate rows:",
                               assay_figure_count(side->verified.late_rows).text, side->system->name);
    OWNED char *reason = assay_format("%s%s%s", difference, late.length ? late.bytes : "", remark);
    assay_result_judge(entry->result, STATUS_FAILED, reason);
}

static void pass(Entry *entry)
{
    bool is_empty = assay_answer_total(entry->verified.answer) == 0;
    assay_result_judge(entry->result, is_empty ? STATUS_UNVERIFIED : STATUS_OK,
                       is_empty ? "the reference is empty, which proves nothing" : NULL);
}

static void leave_unverified(Trial *trial, const char *reason)
{
    FOR_EACH_STANDING (trial)
        assay_result_judge(entry->result, STATUS_UNVERIFIED, reason);
}

static char *difference_from(Answer *expected, const char *name, Entry *entry)
{
    assay_entry_announce(entry, "comparing");
    return assay_trial_compare(entry->trial, expected, name, entry->verified.answer, entry->system->name);
}

static bool agrees(Answer *expected, Entry *entry)
{
    OWNED char *difference = difference_from(expected, NULL, entry);
    return !difference;
}

static void judge_by_file(Trial *trial, const char *path)
{
    OWNED_ANSWER *expected = assay_answer_new(trial->run->spill_dir, 0);
    Error error;
    if (!assay_jsonl_load(expected, path, &trial->workload->rules, &error))
        assay_run_stop(trial->run, &error);
    FOR_EACH_STANDING (trial) {
        OWNED char *difference = difference_from(expected, path, entry);
        if (difference)
            fail(entry, difference, "");
        else
            pass(entry);
    }
}

static size_t count_agreeing(Trial *trial, const Entry *with)
{
    size_t count = 0;
    FOR_EACH_STANDING (trial)
        count += entry == with || agrees(with->verified.answer, entry);
    return count;
}

/* The one that was named, or the suite's; one that the baseline confirms; one that most agree with; the
 * first. */
static Entry *choose_reference(Trial *trial)
{
    const Run *run = trial->run;
    const char *named = run->settings->reference ? run->settings->reference : run->suite->reference;
    size_t standing = 0, best = 0;
    FOR_EACH_STANDING (trial) {
        if (strcmp(entry->system->name, named) == 0)
            return entry;
        standing++;
    }
    Entry *reference = NULL;
    FOR_EACH_STANDING (trial) {
        size_t support =
            (standing > 2 ? count_agreeing(trial, entry) : 1) +
            (assay_gate_confirms(&run->gate, entry->result, entry->verified.answer) ? MAX_SYSTEMS : 0);
        if (support > best && !entry->system->peer) {
            best = support;
            reference = entry;
        }
    }
    return reference;
}

/* For a reference that nobody agrees with: gives the entry that a third answer shows to be right, or NULL. */
static Entry *settle(Trial *trial, const char **settled_by)
{
    for (const Witness *witness = trial->run->suite->witnesses; witness && witness->name; witness++) {
        OWNED_ANSWER *third = witness->answer(trial);
        *settled_by = witness->name;
        FOR_EACH_STANDING (trial)
            if (third && agrees(third, entry))
                return entry;
    }
    return NULL;
}

/* Sets `differences` for each entry, and tells whether any that stands has none. */
static bool compare_all(Trial *trial, const Entry *reference, Strings *differences)
{
    bool confirmed = false;
    assay_strings_free(differences);
    for (Entry *entry = trial->entries; entry < trial->entries + trial->count; entry++) {
        bool compared = entry != reference && assay_entry_stands(entry);
        OWNED char *difference =
            compared ? difference_from(reference->verified.answer, reference->system->name, entry) : NULL;
        assay_strings_add(differences, "%s", difference ? difference : "");
        confirmed |= compared && !difference;
    }
    return confirmed;
}

static void judge_by_entry(Trial *trial, Entry *reference, bool may_settle)
{
    OWNED_STRINGS differences = {0};
    bool confirmed = compare_all(trial, reference, &differences), disputed = false;
    for (size_t i = 0; i < differences.count; i++)
        disputed |= *differences.items[i] != '\0';
    const char *witness = NULL;
    Entry *right = may_settle && disputed && !confirmed ? settle(trial, &witness) : NULL;
    if (right && right != reference)
        compare_all(trial, reference = right, &differences);
    OWNED char *remark =
        right ? assay_format("\n%s gives a third answer, which is that of %s", witness, right->system->name)
              : assay_copy("");
    FOR_EACH_STANDING (trial) {
        const char *difference = differences.items[entry - trial->entries];
        if (*difference)
            fail(entry, difference, remark);
        else if (entry != reference || confirmed || right)
            pass(entry);
        else if (disputed)
            assay_result_judge(entry->result, STATUS_UNVERIFIED, "no other system gave the same answer");
    }
    trial->reference = reference;
}

/* Within a tolerance, two answers can each match the reference and still differ. */
static void judge_by_peer(Entry *entry)
{
    for (Entry *peer = entry->trial->entries; peer < entry; peer++) {
        bool applies = peer->system == entry->system->peer && peer != entry->trial->reference &&
                       assay_entry_stands(peer);
        OWNED char *difference =
            applies ? difference_from(peer->verified.answer, peer->system->name, entry) : NULL;
        if (difference)
            fail(entry, difference, "");
    }
}

void assay_trial_judge(Trial *trial, bool in_full)
{
    OWNED char *path = in_full ? assay_expected_path(trial->run, trial->workload) : NULL;
    if (trial->workload->varies) {
        trial->run->suite->judge(trial);
    } else if (path && assay_file_exists(path)) {
        judge_by_file(trial, path);
    } else {
        OWNED char *lack =
            path ? assay_format("there is no %s", path)
                 : assay_copy("nothing to check it against; run a second system, or give --expected");
        leave_unverified(trial, lack);
        FOR_EACH_STANDING (trial)
            if (entry->matched_on_sample)
                pass(entry);
        Entry *reference = choose_reference(trial);
        if (reference && reference->verified.late_rows > 0)
            leave_unverified(trial, "the reference dropped late rows");
        else if (reference)
            judge_by_entry(trial, reference, in_full && !trial->run->settings->reference);
    }
    FOR_EACH_STANDING (trial)
        judge_by_peer(entry);
}
