/* Every timed execution is also checked, outside its timing. */
#include "harness/spatial/contest.h"

#include "harness/spatial/query/answer.h"

#include <math.h>

void assay_contest_withdraw(Contest *contest, System system, Status status, const char *reason)
{
    Measurement *measurement = &contest->trial->systems[system];
    assay_result_judge(measurement->result, status, reason);
    assay_samples_free(&measurement->result->samples_ms);
    assay_samples_free(&measurement->cold_ms);
    assay_samples_free(&measurement->cpu_seconds);
    PQfinish(contest->sessions[system]);
    contest->sessions[system] = NULL;
}

/* An error on stock is the template's fault. On another system it is a wrong answer, as stock had none. */
void assay_contest_blame(Contest *contest, System system, bool timed_out, const Error *error)
{
    if (timed_out) {
        assay_contest_withdraw(contest, system, system == SYSTEM_STOCK ? STATUS_SKIPPED : STATUS_FAILED,
                               "it was cancelled or ran out of time; --timeout sets the limit");
    } else if (system != SYSTEM_STOCK) {
        assay_contest_withdraw(contest, system, STATUS_FAILED, error->text);
    } else {
        contest->trial->refused = true;
        for (System each = 0; each < SYSTEMS; each++)
            if (contest->sessions[each])
                assay_contest_withdraw(contest, each, STATUS_SKIPPED,
                                       each == system ? error->text : "stock refused the query");
    }
}

static CompareRules rules_of(const Contest *contest)
{
    const Template *template = contest->trial->statement.template;
    return (CompareRules){.tolerance = contest->spec->tolerance,
                          .scales = template->scales,
                          .scale_count = template->scaled_columns.count};
}

/* NULL if they match, and otherwise why not, for the caller to free. */
static char *difference(const Contest *contest, System base, System system, const RowSet *answer)
{
    CompareRules rules = rules_of(contest);
    rules.expected_name = assay_system_name(base);
    rules.actual_name = system == base ? "a later run" : assay_system_name(system);
    char *explanation = NULL;
    return assay_compare(contest->answers[base], answer, &rules, &explanation) ? NULL : explanation;
}

static void forget_outdated(Contest *contest, System system)
{
    if (!contest->outdated[system])
        return;
    assay_rows_free(contest->answers[system]);
    contest->answers[system] = NULL;
    contest->outdated[system] = false;
}

static void compare(Contest *contest, System base, System system, const RowSet *answer)
{
    if (!contest->answers[base] || contest->outdated[base] || !contest->sessions[system])
        return;
    OWNED char *explanation = difference(contest, base, system, answer);
    if (explanation)
        assay_contest_withdraw(contest, system, STATUS_FAILED, explanation);
}

/* Stock must repeat its first answer, cpu must match stock, and gpu must match both. Takes the answer. */
static void check(Contest *contest, System system, RowSet *answer)
{
    forget_outdated(contest, system);
    compare(contest, SYSTEM_STOCK, system, answer);
    if (system == SYSTEM_GPU && contest->sessions[SYSTEM_CPU])
        compare(contest, SYSTEM_CPU, system, answer);
    if (contest->answers[system])
        assay_rows_free(answer);
    else
        contest->answers[system] = answer;
}

/* Its rows are NULL if the system is out, or has dropped out now. */
static Execution execute(Contest *contest, System system)
{
    if (!contest->sessions[system])
        return (Execution){0};
    Error error;
    Execution execution =
        assay_session_execute(contest->sessions[system], "", &contest->trial->statement, &error);
    if (!execution.rows)
        assay_contest_blame(contest, system, execution.timed_out, &error);
    return execution;
}

static void consult_stock(Contest *contest)
{
    forget_outdated(contest, SYSTEM_STOCK);
    OWNED_RESULT *rows = execute(contest, SYSTEM_STOCK).rows;
    if (rows)
        check(contest, SYSTEM_STOCK, assay_answer_read(rows));
}

void assay_contest_sample(Contest *contest, System system, bool cold)
{
    Execution execution = execute(contest, system);
    OWNED_RESULT *rows = execution.rows;
    if (!rows)
        return;
    Measurement *measurement = &contest->trial->systems[system];
    assay_samples_add(cold ? &measurement->cold_ms : &measurement->result->samples_ms, execution.wall_ms);
    if (!cold && !isnan(execution.cpu_seconds))
        assay_samples_add(&measurement->cpu_seconds, execution.cpu_seconds);

    RowSet *answer = assay_answer_read(rows);
    /* Stock's answer from an earlier snapshot serves for as long as it matches. */
    if (system != SYSTEM_STOCK && contest->outdated[SYSTEM_STOCK]) {
        OWNED char *change = difference(contest, SYSTEM_STOCK, system, answer);
        if (change)
            consult_stock(contest);
    }
    check(contest, system, answer);
}

void assay_contest_begin_comparison(Contest *contest)
{
    OWNED char *snapshot = NULL;
    for (System system = 0; system < SYSTEMS && contest->spec->session.others_write; system++) {
        Error error;
        contest->outdated[system] = contest->answers[system] != NULL;
        if (contest->sessions[system] &&
            !assay_session_hold(contest->sessions[system], &contest->trial->statement, &snapshot, &error))
            assay_contest_blame(contest, system, false, &error);
    }
}

/* Only a second answer from the same snapshot shows whether stock, too, is to blame for a mismatch. */
void assay_contest_end_comparison(Contest *contest)
{
    if (!contest->spec->session.others_write)
        return;
    bool mismatched = false;
    for (System system = SYSTEM_CPU; system < SYSTEMS; system++)
        mismatched |= contest->answers[system] && !contest->outdated[system] && !contest->sessions[system];
    if (mismatched)
        consult_stock(contest);
    for (System system = 0; system < SYSTEMS; system++) {
        Error error;
        if (contest->sessions[system] && !assay_session_release(contest->sessions[system], &error))
            assay_contest_blame(contest, system, false, &error);
    }
}

/* A system that is still in has matched the reference every time. That vouches for it, and for stock. */
void assay_contest_judge(Contest *contest)
{
    const RowSet *reference = contest->answers[SYSTEM_STOCK];
    const char *doubt = NULL;
    if (reference)
        contest->trial->answer_rows = (double)assay_rows_total(reference);
    else
        doubt = "stock gave no answer to check it against";
    if (contest->trial->answer_rows == 0)
        doubt = "the answer has no rows, which proves nothing";
    const char *stock_doubt = doubt ? doubt : "no other system confirmed its answer";
    for (System system = SYSTEM_CPU; system < SYSTEMS; system++) {
        if (!contest->sessions[system])
            continue;
        assay_result_judge(contest->trial->systems[system].result, doubt ? STATUS_UNVERIFIED : STATUS_OK,
                           doubt);
        stock_doubt = doubt;
    }
    if (contest->sessions[SYSTEM_STOCK])
        assay_result_judge(contest->trial->systems[SYSTEM_STOCK].result,
                           stock_doubt ? STATUS_UNVERIFIED : STATUS_OK, stock_doubt);

    /* Stock calls pg_ecef's functions too, so all systems can change their answer together. */
    CompareRules rules = rules_of(contest);
    for (System system = 0; system < SYSTEMS; system++)
        if (contest->sessions[system])
            assay_gate_vouch_rows(contest->spec->gate, contest->trial->systems[system].result,
                                  contest->answers[system], &rules);
}
