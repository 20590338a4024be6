/* Pairs a run's results with the baseline's entries, and prints the verdicts. */
#include "harness/gate/check.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/gate/absent.h"
#include "harness/gate/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Gate *gate;
    json_object *run;
    Table table;
    Buffer failures;
    Strings warned; /* of differences between machines */
    bool left_out_exempt;
    size_t compared, failed, noisy, busy, changed, fresh;
} Check;

static void add_row(Table *table, json_object *entry, const Finding *finding)
{
    double size = assay_json_number(entry, "size"), change = finding->actual_ms / finding->baseline_ms - 1;
    assay_table_cell(table, "%s", assay_json_text(entry, "query"));
    assay_table_cell(table, "%s", assay_json_text(entry, "system"));
    assay_table_cell(table, "%s", isnan(size) ? "" : assay_figure_count(size).text);
    assay_table_cell(table, "%s", finding->measure);
    assay_table_cell(table, "%s", assay_figure_number(finding->baseline_ms).text);
    assay_table_cell(table, "%s", assay_figure_number(finding->actual_ms).text);
    assay_table_cell(table, "%s", assay_figure_change(change).text);
    assay_table_cell(table, "%s", finding->samples ? assay_figure_count((double)finding->samples).text : "");
    assay_table_cell(table, "%s", assay_verdict_name(finding->verdict));
    assay_table_cell(table, "%s", finding->verdict < VERDICT_WRONG ? finding->note : "");
}

static void add_failure(Buffer *out, json_object *entry, const Finding *finding)
{
    double size = assay_json_number(entry, "size");
    assay_buffer_print(out, "%s %s on %s", assay_verdict_name(finding->verdict),
                       assay_json_text(entry, "query"), assay_json_text(entry, "system"));
    if (!isnan(size))
        assay_buffer_print(out, " at %s rows", assay_figure_count(size).text);
    if (finding->verdict != VERDICT_REGRESSED)
        assay_buffer_print(out, ": %s\n", finding->note);
    else
        assay_buffer_print(out, ": %s %s ms, baseline %s ms (%s)%s%s\n", finding->measure,
                           assay_figure_number(finding->actual_ms).text,
                           assay_figure_number(finding->baseline_ms).text,
                           assay_figure_change(finding->actual_ms / finding->baseline_ms - 1).text,
                           *finding->note ? "; " : "", finding->note);
}

static void record(Check *check, json_object *entry, Result *result, const Finding *finding)
{
    add_row(&check->table, entry, finding);
    check->compared += finding->verdict >= VERDICT_PASSED;
    check->fresh += finding->verdict == VERDICT_NEW;
    check->noisy += finding->noisy;
    check->busy += finding->verdict == VERDICT_BUSY;
    if (finding->verdict >= VERDICT_REGRESSED) {
        check->failed++;
        add_failure(&check->failures, entry, finding);
    }
    json_object *stored = assay_json_child(assay_json_child(result->fields, "gate"), finding->measure);
    assay_json_set_text(stored, "verdict", assay_verdict_name(finding->verdict));
    assay_json_set_number(stored, "baseline_ms", finding->baseline_ms);
    assay_json_set_number(stored, "actual_ms", finding->actual_ms);
    assay_json_set_bool(stored, "fails", finding->verdict >= VERDICT_REGRESSED);
    assay_json_set_bool(stored, "noisy", finding->noisy);
}

static void warn_of_machine(Check *check, json_object *environment)
{
    OWNED char *differences =
        assay_identity_machine_differences(environment, check->gate->results->environment);
    for (size_t i = 0; i < check->warned.count; i++)
        if (strcmp(check->warned.items[i], differences) == 0)
            return;
    assay_strings_add(&check->warned, "%s", differences);
    if (*differences)
        assay_warn("the baseline is from another machine or version (%s)", differences);
}

static Finding missing(json_object *stored, const char *reason)
{
    Finding finding = {VERDICT_MISSING, "median", assay_json_number(stored, "median_ms"), .actual_ms = NAN};
    snprintf(finding.note, sizeof finding.note, "%s", reason);
    return finding;
}

/* Work that has changed is not what the baseline measured, and that was not run. */
static bool judge_changed(Check *check, size_t index)
{
    Measured now = assay_identity_at(check->run, index), before = assay_absent_predecessor(check->gate, now);
    if (!before.entry || assay_json_is(now.entry, "status", "FAILED") ||
        assay_json_is(now.entry, "system", check->gate->exempt))
        return false;
    OWNED char *differences = assay_identity_differences(before, now);
    OWNED char *reason = assay_format("the baseline has other work (%s); make it again", differences);
    Finding finding = missing(before.entry, reason);
    record(check, now.entry, check->gate->results->results[index], &finding);
    check->changed++;
    return true;
}

static void judge_result(Check *check, size_t index)
{
    Result *result = check->gate->results->results[index];
    json_object *now = assay_run_file_entry(check->run, index);
    Measured before = assay_gate_counterpart(check->gate, result, SAME_WORK);
    if (before.entry)
        warn_of_machine(check, before.environment);
    else if (judge_changed(check, index) || result->status == STATUS_SKIPPED)
        return;
    Finding finding = assay_verdict_on_median(check->gate, before.entry, now);
    record(check, now, result, &finding);
    if (assay_verdict_on_latency(check->gate, before.entry, now, &finding))
        record(check, now, result, &finding);
    for (int i = 0; i < LOAD_MEASURES; i++)
        if (assay_verdict_on_load(check->gate, before.entry, now, &assay_load_measures[i], &finding))
            record(check, now, result, &finding);
}

/* It joins the results as skipped, so that the results file and its report show why the check failed. */
static void judge_absent(Check *check, Measured stored, const char *reason)
{
    static const char *const workload[] = {"size", "compressed", "source", "threads", "params", "parameters"};
    Results *results = check->gate->results;
    Result *result = assay_results_add(results, assay_json_text(stored.entry, "query"),
                                       assay_json_text(stored.entry, "system"));
    assay_result_judge(result, STATUS_SKIPPED, reason);
    assay_json_set_bool(result->fields, "absent", true);
    for (size_t i = 0; i < COUNT_OF(workload); i++) {
        json_object *value = json_object_object_get(stored.entry, workload[i]);
        if (value)
            json_object_object_add(result->fields, workload[i], json_object_get(value));
    }
    assay_run_file_add(check->run, assay_result_describe(result, results->suite));
    Finding finding = missing(stored.entry, reason);
    record(check, stored.entry, result, &finding);
}

static void judge_all(Check *check)
{
    const Gate *gate = check->gate;
    for (size_t i = 0; i < assay_run_file_count(check->run); i++)
        judge_result(check, i);
    for (size_t i = 0; i < assay_run_file_count(gate->baseline); i++) {
        Measured stored = assay_identity_at(gate->baseline, i);
        const char *reason = assay_absent_reason(gate, check->run, stored);
        if (!reason || !assay_absent_is_owed(gate, check->run, stored))
            continue;
        if (assay_json_is(stored.entry, "system", gate->exempt))
            check->left_out_exempt = true;
        else
            judge_absent(check, stored, reason);
    }
}

/* Says how the nearest entry differs, taking the shortest account for the nearest. */
static void explain_no_match(const Check *check, Error *error)
{
    const Gate *gate = check->gate;
    OWNED char *nearest = NULL;
    for (size_t i = 0; i < assay_run_file_count(check->run); i++) {
        for (size_t j = 0; j < assay_run_file_count(gate->baseline); j++) {
            OWNED char *differences = assay_identity_differences(assay_identity_at(gate->baseline, j),
                                                                 assay_identity_at(check->run, i));
            if (*differences && (!nearest || strlen(differences) < strlen(nearest))) {
                free(nearest);
                nearest = assay_copy(differences);
            }
        }
    }
    assay_error_set(error, "%s has nothing in common with this run%s%s", gate->settings->baseline,
                    nearest ? "; its nearest entry has " : " that the gate guards", nearest ? nearest : "");
}

static void print(const Check *check, FILE *out)
{
    const GateSettings *settings = check->gate->settings;
    assay_progress_clear();
    fprintf(out, "\nAgainst %s, with a limit of +%g%%\n\n", settings->baseline, settings->threshold);
    assay_table_print(&check->table, out);
    if (check->failed)
        fprintf(out, "\n%s\nThe check failed: %zu of %zu.\n", check->failures.bytes, check->failed,
                check->compared);
    else
        fprintf(out, "\nThe check passed: %zu compared.\n", check->compared - check->busy);
    if (check->busy)
        fprintf(out,
                "Not judged, as the machine is busier than it was for the baseline: %zu. Check again when it "
                "is idle.\n",
                check->busy);
    if (check->fresh)
        fprintf(out, "New, and so not checked: %zu.\n", check->fresh);
    if (check->left_out_exempt)
        fprintf(out, "Not run, and not gated: %s.\n", check->gate->exempt);
    fflush(out);
    if (check->noisy)
        assay_warn("the noise is too high to judge %zu of them; raise --sample-time or --runs, for the "
                   "baseline too, or use a quieter machine",
                   check->noisy);
}

ExitStatus assay_gate_check(Gate *gate, FILE *out, Error *error)
{
    static const char *const headings[] = {"query",     "system", "size",    "measure", "baseline ms",
                                           "actual ms", "change", "samples", "verdict", "note"};
    Check check = {.gate = gate, .run = assay_results_describe(gate->results)};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        assay_table_column(&check.table, headings[i], i == 2 || (i > 3 && i < 8) ? ALIGN_RIGHT : ALIGN_LEFT);
    judge_all(&check);
    bool in_common = check.compared > check.changed;
    if (in_common)
        print(&check, out);
    else
        explain_no_match(&check, error);
    json_object_put(check.run);
    assay_table_free(&check.table);
    assay_buffer_free(&check.failures);
    assay_strings_free(&check.warned);
    return !in_common ? EXIT_USAGE : check.failed ? EXIT_WRONG : EXIT_OK;
}
