/* Runs a query once on each engine with its output kept, and judges the answers. */
#include "harness/compare/jsonl.h"
#include "harness/compare/value.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/nexmark/bench.h"
#include "harness/nexmark/clock_check.h"

static bool save_answer(const Heat *heat, const Entry *entry, Error *error)
{
    OWNED char *dir = assay_format("%s/%s", heat->bench->settings->save_output, entry->engine->type->name);
    OWNED char *path = assay_format("%s/%s.jsonl", dir, heat->query->name);
    return assay_dir_make(dir, error) && assay_jsonl_save(entry->answer, path, error);
}

static bool load_answer(const Heat *heat, Entry *entry, Error *error)
{
    const char *engine = entry->engine->type->name;
    assay_progress("%s on %s: reading the answer", heat->query->name, engine);
    entry->answer = assay_answer_new(entry->engine->dir, 0);
    Error fault;
    if (!assay_jsonl_load(entry->answer, entry->engine->output, NUMBERS_EXACT, &fault)) {
        if (assay_answer_broken(entry->answer))
            return assay_fail(error, "%s", fault.text);
        assay_result_judge(entry->result, STATUS_FAILED, fault.text);
        return true;
    }
    assay_json_set_number(entry->result->fields, "rows_out", (double)assay_answer_total(entry->answer));
    assay_json_set_number(entry->result->fields, "late_rows", entry->verified.late_rows);
    if (entry->verified.late_rows > 0)
        assay_warn("%s on %s: %.0f rows came too late and were dropped; raise --disorder", heat->query->name,
                   engine, entry->verified.late_rows);
    return !heat->bench->settings->save_output || save_answer(heat, entry, error);
}

/* Late rows are the commonest cause of a mismatch, so their counts stand under it. */
static void fail_with_late_rows(const Heat *heat, Entry *entry, const char *explanation)
{
    OWNED_BUFFER reason = {0};
    assay_buffer_print(&reason, "%s\nlate rows:", explanation);
    for (const Entry *side = heat->entries; side < heat->entries + heat->count; side++)
        assay_buffer_print(&reason, "%s %s in %s", side == heat->entries ? "" : ",",
                           assay_figure_count(side->verified.late_rows).text, side->engine->type->name);
    assay_result_judge(entry->result, STATUS_FAILED, reason.bytes);
}

static bool judge(const Heat *heat, Entry *entry, Answer *reference, const char *reference_name, Error *error)
{
    CompareRules rules = {.expected_name = reference_name, .actual_name = entry->engine->type->name};
    OWNED char *explanation = NULL;
    assay_progress("%s on %s: comparing", heat->query->name, rules.actual_name);
    if (!assay_answer_compare(reference, entry->answer, &rules, &explanation, error))
        return false;
    if (explanation)
        fail_with_late_rows(heat, entry, explanation);
    else if (assay_answer_total(reference) == 0)
        assay_result_judge(entry->result, STATUS_UNVERIFIED, "the reference is empty, which proves nothing");
    else
        assay_result_judge(entry->result, STATUS_OK, NULL);
    return true;
}

static void leave_unverified(Heat *heat, const char *reason)
{
    for (size_t i = 0; i < heat->count; i++)
        assay_result_judge(heat->entries[i].result, STATUS_UNVERIFIED, reason);
}

static bool judge_against_file(Heat *heat, const char *path, Error *error)
{
    Answer *expected = assay_answer_new(heat->bench->work.path, 0);
    bool ok = assay_jsonl_load(expected, path, NUMBERS_EXACT, error);
    for (size_t i = 0; ok && i < heat->count; i++)
        if (!assay_entry_failed(&heat->entries[i]))
            ok = judge(heat, &heat->entries[i], expected, path, error);
    assay_answer_free(expected);
    return ok;
}

/* The reference is itself verified when an independent engine agrees with it. */
static bool judge_against_engine(Heat *heat, Entry *reference, Error *error)
{
    if (reference->verified.late_rows > 0) {
        leave_unverified(heat, "the reference dropped late rows");
        return true;
    }
    assay_result_judge(reference->result, STATUS_UNVERIFIED, "no other engine gave the same answer");
    for (Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++) {
        if (entry == reference || assay_entry_failed(entry))
            continue;
        if (!judge(heat, entry, reference->answer, reference->engine->type->name, error))
            return false;
        if (!assay_entry_failed(entry))
            assay_result_judge(reference->result, entry->result->status, entry->result->reason);
    }
    return true;
}

static bool gather(void *rows, const RowSet *part, Error *error)
{
    (void)error;
    for (size_t i = 0; i < assay_rows_distinct(part); i++)
        assay_rows_copy(rows, part, assay_rows_at(part, i));
    return true;
}

static bool judge_against_input(Heat *heat, Error *error)
{
    ClockCheck check;
    bool ok = assay_clock_check_open(&check, heat->query, &heat->input->origin, error);
    for (Entry *entry = heat->entries; ok && entry < heat->entries + heat->count; entry++) {
        if (assay_entry_failed(entry))
            continue;
        RowSet *rows = assay_rows_new();
        ok = assay_answer_visit(entry->answer, gather, rows, error);
        OWNED char *fault = assay_clock_check(&check, rows, entry->started_ms, entry->ended_ms);
        assay_result_judge(entry->result, fault ? STATUS_FAILED : STATUS_OK, fault);
        assay_rows_free(rows);
    }
    assay_clock_check_close(&check);
    return ok;
}

static size_t count_agreeing(const Heat *heat, const Entry *entry)
{
    Fingerprint sum = assay_answer_sum(entry->answer);
    size_t count = 0;
    for (const Entry *other = heat->entries; other < heat->entries + heat->count; other++)
        count += !assay_entry_failed(other) && assay_fingerprint_equal(assay_answer_sum(other->answer), sum);
    return count;
}

/* Of those that gave an answer: Flink; one that the baseline confirms; one that most agree with; the first.
 */
static Entry *choose_reference(Heat *heat)
{
    Entry *reference = NULL;
    size_t best = 0;
    for (Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++) {
        if (assay_entry_failed(entry))
            continue;
        if (entry->engine->type == REFERENCE_ENGINE)
            return entry;
        size_t standing =
            count_agreeing(heat, entry) +
            (assay_gate_confirms(&heat->bench->gate, entry->result, entry->answer) ? MAX_ENGINES : 0);
        if (standing > best) {
            best = standing;
            reference = entry;
        }
    }
    return reference;
}

bool assay_heat_judge(Heat *heat, const char *expected, Error *error)
{
    if (assay_query_uses_clock(heat->query))
        return judge_against_input(heat, error);
    OWNED char *path = expected ? assay_format("%s/%s.jsonl", expected, heat->query->name) : NULL;
    if (path && assay_file_exists(path))
        return judge_against_file(heat, path, error);
    OWNED char *reason =
        path ? assay_format("there is no %s", path)
             : assay_copy("nothing to check it against; run a second engine, or give --expected");
    leave_unverified(heat, reason);
    Entry *reference = heat->count > 1 ? choose_reference(heat) : NULL;
    return !reference || judge_against_engine(heat, reference, error);
}

bool assay_heat_verify(Heat *heat, Error *error)
{
    Job job = {.kind = JOB_VERIFIED, .query = heat->query, .input = heat->input};
    bool ok = true;
    for (Entry *entry = heat->entries; ok && entry < heat->entries + heat->count; entry++) {
        entry->started_ms = assay_clock_wall_ms();
        ok = assay_entry_run(entry, &job, "the verified run", &entry->verified, error);
        entry->ended_ms = assay_clock_wall_ms();
    }
    for (Entry *entry = heat->entries; ok && entry < heat->entries + heat->count; entry++)
        ok = assay_entry_failed(entry) || load_answer(heat, entry, error);
    ok = ok && assay_heat_judge(heat, heat->bench->settings->expected, error);
    for (Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++) {
        if (ok && !assay_entry_failed(entry) && assay_entry_repeats(entry, heat->query))
            assay_gate_vouch(&heat->bench->gate, entry->result, entry->answer);
        assay_answer_free(entry->answer);
        entry->answer = NULL;
        if (ok && entry->result->status == STATUS_UNVERIFIED)
            assay_warn("%s on %s is unverified: %s", heat->query->name, entry->result->system,
                       entry->result->reason);
    }
    return ok;
}
