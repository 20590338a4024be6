/* Runs a query once on each engine with its output kept, and judges the answers. */
#include "harness/compare/compare.h"
#include "harness/compare/jsonl.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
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
    entry->answer = assay_rows_new();
    Error fault;
    if (!assay_jsonl_load(entry->answer, entry->engine->output, NUMBERS_EXACT, &fault)) {
        assay_result_judge(entry->result, STATUS_FAILED, fault.text);
        return true;
    }
    assay_json_set_number(entry->result->fields, "rows_out", (double)assay_rows_total(entry->answer));
    assay_json_set_number(entry->result->fields, "late_rows", entry->verified.late_rows);
    if (entry->verified.late_rows > 0)
        assay_warn("%s on %s: %.0f rows came too late and were dropped; raise --disorder", heat->query->name,
                   engine, entry->verified.late_rows);
    return !heat->bench->settings->save_output || save_answer(heat, entry, error);
}

static void judge(const Heat *heat, Entry *entry, const RowSet *reference, const char *reference_name)
{
    CompareRules rules = {.expected_name = reference_name, .actual_name = entry->engine->type->name};
    OWNED char *explanation = NULL;
    assay_progress("%s on %s: comparing", heat->query->name, rules.actual_name);
    if (!assay_compare(reference, entry->answer, &rules, &explanation))
        assay_result_judge(entry->result, STATUS_FAILED, explanation);
    else if (assay_rows_total(reference) == 0)
        assay_result_judge(entry->result, STATUS_UNVERIFIED, "the reference is empty, which proves nothing");
    else
        assay_result_judge(entry->result, STATUS_OK, NULL);
}

static void leave_unverified(Heat *heat, const char *reason)
{
    for (size_t i = 0; i < heat->count; i++)
        assay_result_judge(heat->entries[i].result, STATUS_UNVERIFIED, reason);
}

static bool judge_against_file(Heat *heat, const char *path, Error *error)
{
    RowSet *expected = assay_rows_new();
    bool ok = assay_jsonl_load(expected, path, NUMBERS_EXACT, error);
    for (size_t i = 0; ok && i < heat->count; i++)
        if (!assay_entry_failed(&heat->entries[i]))
            judge(heat, &heat->entries[i], expected, path);
    assay_rows_free(expected);
    return ok;
}

/* The reference is itself verified when an independent engine agrees with it. */
static void judge_against_engine(Heat *heat, Entry *reference)
{
    if (assay_entry_failed(reference) || reference->verified.late_rows > 0) {
        leave_unverified(heat, assay_entry_failed(reference) ? "the reference gave no answer"
                                                             : "the reference dropped late rows");
        return;
    }
    assay_result_judge(reference->result, STATUS_UNVERIFIED, "no other engine gave the same answer");
    for (Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++) {
        if (entry == reference || assay_entry_failed(entry))
            continue;
        judge(heat, entry, reference->answer, reference->engine->type->name);
        if (!assay_entry_failed(entry))
            assay_result_judge(reference->result, entry->result->status, entry->result->reason);
    }
}

static bool judge_against_input(Heat *heat, Error *error)
{
    ClockCheck check;
    bool ok = assay_clock_check_open(&check, heat->query, &heat->input->origin, error);
    for (Entry *entry = heat->entries; ok && entry < heat->entries + heat->count; entry++) {
        if (assay_entry_failed(entry))
            continue;
        OWNED char *fault = assay_clock_check(&check, entry->answer, entry->started_ms, entry->ended_ms);
        assay_result_judge(entry->result, fault ? STATUS_FAILED : STATUS_OK, fault);
    }
    assay_clock_check_close(&check);
    return ok;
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
             : assay_copy("nothing to check it against; run both engines, or give --expected");
    leave_unverified(heat, reason);
    for (size_t i = 0; heat->count > 1 && i < heat->count; i++)
        if (heat->entries[i].engine->type == REFERENCE_ENGINE)
            judge_against_engine(heat, &heat->entries[i]);
    return true;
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
        assay_rows_free(entry->answer);
        entry->answer = NULL;
        if (ok && entry->result->status == STATUS_UNVERIFIED)
            assay_warn("%s on %s is unverified: %s", heat->query->name, entry->result->system,
                       entry->result->reason);
    }
    return ok;
}
