/* The measuring protocol. */
#include "harness/spatial/trial.h"

#include "harness/core/progress.h"
#include "harness/gate/sampler.h"
#include "harness/spatial/contest.h"
#include "harness/spatial/server/usage.h"
#include "harness/spatial/tuning.h"

#include <math.h>
#include <stdlib.h>

/* Times of a device that did not run would be the CPU's under another name, and the other way round. */
static void require_device(Contest *contest, const Plan *plan)
{
    if (!contest->sessions[SYSTEM_GPU])
        return;
    const Measurement *systems = contest->trial->systems;
    if (assay_plan_used_device(&systems[SYSTEM_STOCK].plan) ||
        assay_plan_used_device(&systems[SYSTEM_CPU].plan)) {
        assay_contest_withdraw(
            contest, SYSTEM_GPU, STATUS_SKIPPED,
            "EXPLAIN shows the GPU path where it should be off; check --cpu-setting and --gpu-pattern");
    } else if (!assay_plan_used_device(plan)) {
        const char *why = contest->spec->session.other_gpu ? "nothing in EXPLAIN matches --gpu-pattern"
                          : plan->fallback_reason          ? plan->fallback_reason
                          : assay_plan_took(plan, "cpu")   ? "EXPLAIN shows the CPU path"
                                                           : "EXPLAIN shows PostgreSQL's own plan";
        OWNED char *reason = assay_format("the device did not run: %s", why);
        assay_contest_withdraw(contest, SYSTEM_GPU, STATUS_SKIPPED, reason);
    }
}

/* With `tune`, the plan is that of the settings under which PostgreSQL's own executor is fastest. */
static void observe_path(Contest *contest, System system, Plan *plan, bool tune)
{
    PGconn *db = contest->sessions[system];
    if (!db)
        return;
    const Statement *statement = &contest->trial->statement;
    const OtherGpu *other = contest->spec->session.other_gpu;
    Error error;
    bool timed_out = false;
    bool ok = tune ? assay_tuning_choose(db, statement, plan, &timed_out, &error)
                   : assay_session_explain(db, statement, true, plan, &timed_out, &error);
    if (ok && other && !plan->batched)
        ok = assay_session_find_mark(db, other, statement, plan, &timed_out, &error);
    if (!ok)
        assay_contest_blame(contest, system, timed_out, &error);
    else if (system == SYSTEM_GPU)
        require_device(contest, plan);
}

/* Without pg_ecef, cpu is PostgreSQL's executor too, and another GPU extension must beat that at its best. */
static void warm_up(Contest *contest, System system)
{
    const Features *features = contest->spec->session.visit->features;
    bool has_pg_ecef = features->versions[EXTENSION_PG_ECEF] && features->has_executor;
    bool tune = system == SYSTEM_STOCK || (system == SYSTEM_CPU && !has_pg_ecef);
    observe_path(contest, system, &contest->trial->systems[system].plan, tune);
}

/* Takes one step towards or away from an empty column cache. False if the system has no such cache. */
static bool set_cache(Contest *contest, System system, bool (*step)(PGconn *, const SessionSpec *, Error *))
{
    PGconn *db = contest->sessions[system];
    if (!db || !contest->spec->session.visit->features->has_cache ||
        !contest->trial->systems[system].plan.batched)
        return false;
    Error error;
    if (step(db, &contest->spec->session, &error))
        return true;
    assay_contest_blame(contest, system, false, &error);
    return false;
}

/* The cold execution, or else the warm-up, has filled the cache for the warm one. */
static void take_turn(Contest *contest, System system)
{
    if (set_cache(contest, system, assay_session_chill)) {
        assay_contest_sample(contest, system, true);
        set_cache(contest, system, assay_session_thaw);
    }
    assay_contest_sample(contest, system, false);
}

static void sample_for_gate(Contest *contest, System system)
{
    Sampler sampler = assay_sampler_open(contest->spec->gate, contest->trial->systems[system].result);
    while (contest->sessions[system] && assay_sampler_wants(&sampler)) {
        assay_contest_begin_comparison(contest);
        assay_contest_sample(contest, system, false);
        assay_contest_end_comparison(contest);
    }
}

/* Read after the timing too, since a device may have failed part of the way through. */
static void inspect(Contest *contest, System system)
{
    Measurement *measurement = &contest->trial->systems[system];
    if (set_cache(contest, system, assay_session_chill)) {
        observe_path(contest, system, &measurement->cold_plan, false);
        set_cache(contest, system, assay_session_thaw);
    }
    if (!assay_plan_took(&measurement->plan, "stock"))
        observe_path(contest, system, &measurement->plan, false);
    if (contest->sessions[system])
        measurement->peak_rss_bytes = assay_usage_peak_bytes(contest->sessions[system]);
}

char *assay_trial_obstacle(const Template *template, const Features *features)
{
    for (Extension extension = 0; extension < EXTENSIONS; extension++)
        if (template->needs[extension] &&
            !(extension == EXTENSION_PG_ECEF ? features->has_frames : features->versions[extension] != NULL))
            return assay_format("the database has no %s extension", assay_extension_name(extension));
    return NULL;
}

/* The same warning would come again with each sample. */
static void keep_warning(void *context, const PGresult *notice)
{
    Trial *trial = context;
    const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(notice, PG_DIAG_MESSAGE_DETAIL);
    if (message && !trial->warning)
        trial->warning = assay_format("%s%s%s", message, detail ? "\n  " : "", detail ? detail : "");
}

static void enter(Contest *contest, System system, Results *results)
{
    const Features *features = contest->spec->session.visit->features;
    const Template *template = contest->trial->statement.template;
    contest->trial->systems[system] = (Measurement){
        .result = assay_results_add(results, template->name, assay_system_name(system)),
        .peak_rss_bytes = NAN,
        .plan = assay_plan_none(),
        .cold_plan = assay_plan_none(),
    };
    assay_json_merge(contest->trial->systems[system].result->fields, contest->trial->workload);
    OWNED char *obstacle = assay_trial_obstacle(template, features);
    if (!obstacle)
        obstacle = assay_system_obstacle(&contest->spec->session, system);
    if (obstacle) {
        assay_contest_withdraw(contest, system, STATUS_SKIPPED, obstacle);
    } else if (!contest->aborted) {
        contest->sessions[system] = assay_session_open(&contest->spec->session, system, contest->error);
        contest->aborted = !contest->sessions[system];
        if (system == SYSTEM_STOCK)
            PQsetNoticeReceiver(contest->sessions[system], keep_warning, contest->trial);
    }
}

static void each_system(Contest *contest, const char *doing, void (*step)(Contest *, System))
{
    for (System system = 0; system < contest->spec->systems && !contest->aborted; system++) {
        assay_progress("%s at %lld rows: %s, %s", contest->trial->statement.template->name,
                       (long long)contest->trial->size, assay_system_name(system), doing);
        step(contest, system);
    }
}

bool assay_trial_run(Trial *trial, const TrialSpec *spec, Results *results, Error *error)
{
    Contest contest = {.trial = trial, .spec = spec, .error = error};
    trial->answer_rows = NAN;
    for (System system = 0; system < spec->systems; system++)
        enter(&contest, system, results);

    each_system(&contest, "warming up", warm_up);
    for (int64_t run = 1; run <= spec->runs; run++) {
        OWNED char *doing = assay_format("run %lld of %lld", (long long)run, (long long)spec->runs);
        assay_contest_begin_comparison(&contest);
        each_system(&contest, doing, take_turn);
        assay_contest_end_comparison(&contest);
    }
    each_system(&contest, "sampling for the gate", sample_for_gate);
    each_system(&contest, "reading its plan", inspect);
    assay_contest_judge(&contest);

    for (System system = 0; system < SYSTEMS; system++) {
        PQfinish(contest.sessions[system]);
        assay_rows_free(contest.answers[system]);
    }
    return !contest.aborted;
}

void assay_trial_free(Trial *trial)
{
    assay_statement_free(&trial->statement);
    json_object_put(trial->workload);
    free(trial->warning);
    for (System system = 0; system < SYSTEMS; system++) {
        Measurement *measurement = &trial->systems[system];
        assay_samples_free(&measurement->cold_ms);
        assay_samples_free(&measurement->cpu_seconds);
        assay_plan_free(&measurement->plan);
        assay_plan_free(&measurement->cold_plan);
    }
}

double assay_trial_ms(const Trial *trial, System system, bool cold)
{
    const Measurement *measurement = &trial->systems[system];
    return assay_samples_median(cold ? &measurement->cold_ms : &measurement->result->samples_ms);
}

double assay_trial_speedup(const Trial *trial, System base, System system, bool cold)
{
    const Measurement *measurement = &trial->systems[system];
    if (measurement->result->status != STATUS_OK || assay_plan_took(&measurement->plan, "stock"))
        return NAN;
    bool base_has_cache = trial->systems[base].cold_ms.count > 0;
    return assay_trial_ms(trial, base, cold && base_has_cache) / assay_trial_ms(trial, system, cold);
}

double assay_trial_peak_device_bytes(const Trial *trial, System system)
{
    const Measurement *measurement = &trial->systems[system];
    return fmax(measurement->plan.peak_device_bytes, measurement->cold_plan.peak_device_bytes);
}
