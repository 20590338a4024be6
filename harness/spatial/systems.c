/* Opens, tunes and times a session, and makes sure of the path that it takes. */
#include "harness/spatial/systems.h"

#include "harness/core/progress.h"
#include "harness/runner/entry.h"
#include "harness/spatial/arithmetic.h"
#include "harness/spatial/excerpt.h"
#include "harness/spatial/query/answer.h"
#include "harness/spatial/server/usage.h"
#include "harness/spatial/tuning.h"

#include <math.h>

/* A larger answer is not held as libpq gives it, but stored row by row, which spills to disk. */
#define MOST_HELD_BYTES 64e6
#define ROW_OVERHEAD_BYTES 100

static SpatialSystem *system_of(const Entry *entry)
{
    return (SpatialSystem *)entry->system;
}

static const Statement *statement_of(const Entry *entry)
{
    return &((const SpatialWorkload *)entry->trial->workload)->statement;
}

/* An error on stock is the template's fault. On another system it is a wrong answer, as stock had none. */
static bool blame(const Entry *entry, Error *error)
{
    bool is_stock = system_of(entry)->kind == SYSTEM_STOCK;
    if (error->code == ERROR_TIMEOUT)
        return assay_fail_as(is_stock ? ERROR_DECLINED : ERROR_TIMEOUT, error,
                             "it was cancelled or ran out of time; --timeout sets the limit");
    if (is_stock && error->code == ERROR_OTHER)
        error->code = ERROR_BAD_QUERY;
    return false;
}

void assay_system_take_out(Entry *entry, Error *fault)
{
    blame(entry, fault);
    assay_entry_blame(entry, fault);
}

/* Times of a device that did not run would be the CPU's under another name, and the other way round. */
static bool require_device(const Entry *entry, const Plan *plan, Error *error)
{
    for (const Entry *other = entry->trial->entries; other < entry; other++)
        if (assay_plan_used_device(&system_of(other)->plan))
            return assay_fail_as(
                ERROR_DECLINED, error,
                "EXPLAIN shows the GPU path where it should be off; check --cpu-setting and --gpu-pattern");
    const char *why = system_of(entry)->spec->other_gpu ? "nothing in EXPLAIN matches --gpu-pattern"
                      : plan->fallback_reason           ? plan->fallback_reason
                      : assay_plan_took(plan, "cpu")    ? "EXPLAIN shows the CPU path"
                                                        : "EXPLAIN shows PostgreSQL's own plan";
    return assay_plan_used_device(plan) ||
           assay_fail_as(ERROR_DECLINED, error, "the device did not run: %s", why);
}

/* With `tune`, the plan is that of the settings under which PostgreSQL's own executor is fastest. */
static bool observe_path(const Entry *entry, Plan *plan, bool tune, Error *error)
{
    const SpatialSystem *system = system_of(entry);
    const Statement *statement = statement_of(entry);
    const OtherGpu *other = system->spec->other_gpu;
    return (tune ? assay_tuning_choose(system->db, statement, plan, error)
                 : assay_session_explain(system->db, statement, true, plan, error)) &&
           (!other || plan->batched || assay_session_find_mark(system->db, other, statement, plan, error)) &&
           (system->kind != SYSTEM_GPU || require_device(entry, plan, error));
}

/* The same warning would come again with each sample. */
static void show_warning(void *context, const PGresult *notice)
{
    SpatialWorkload *workload = context;
    const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(notice, PG_DIAG_MESSAGE_DETAIL);
    if (message && !workload->has_warned)
        assay_warn("%s: %s%s%s", workload->base.name, message, detail ? "\n  " : "", detail ? detail : "");
    workload->has_warned |= message != NULL;
}

static bool begin(Entry *entry, Error *error)
{
    SpatialSystem *system = system_of(entry);
    const Features *features = system->spec->visit->features;
    OWNED char *obstacle = assay_system_obstacle(system->spec, system->kind);
    if (obstacle)
        return assay_fail_as(ERROR_DECLINED, error, "%s", obstacle);
    const char *sample = assay_json_text(entry->trial->workload->fields, "sample");

    if (sample && system->kind == SYSTEM_STOCK)
        return assay_fail_as(
            ERROR_DECLINED, error,
            "it would take too long over so many pairs, so it checks the others on the rows where %s",
            sample);
    system->db = assay_session_open(system->spec, system->kind, error);
    if (!system->db) {
        error->code = ERROR_NO_SERVER;
        return false;
    }
    if (system->kind == SYSTEM_STOCK)
        PQsetNoticeReceiver(system->db, show_warning, entry->trial->workload);
    /* Without pg_ecef, cpu is PostgreSQL's executor too, and another GPU extension must beat that at its
     * best. */
    bool has_pg_ecef = features->versions[EXTENSION_PG_ECEF] && features->has_executor;
    bool ok =
        observe_path(entry, &system->plan,
                     system->kind == SYSTEM_STOCK || (system->kind == SYSTEM_CPU && !has_pg_ecef), error);
    ok = ok && (!sample || (assay_excerpt_check(entry, system->db, system->spec, &system->plan, error) &&
                            assay_session_prepare(system->db, statement_of(entry), error)));
    entry->has_cold = features->has_cache && system->plan.batched;
    return ok || blame(entry, error);
}

static bool execute(Entry *entry, SampleKind kind, Sample *sample, Error *error)
{
    const SpatialSystem *system = system_of(entry);
    if (kind == SAMPLE_COLD && !assay_session_chill(system->db, system->spec, error))
        return blame(entry, error);
    sample->answer = assay_answer_new(entry->trial->run->spill_dir, 0);
    Execution execution = system->plan.rows * (system->plan.row_bytes + ROW_OVERHEAD_BYTES) > MOST_HELD_BYTES
                              ? assay_session_stream(system->db, statement_of(entry), sample->answer, error)
                              : assay_session_execute(system->db, "", statement_of(entry), error);
    OWNED_RESULT *rows = execution.rows;
    OWNED_STRINGS names = {0};
    if (!rows || (kind == SAMPLE_COLD && !assay_session_thaw(system->db, system->spec, error)))
        return blame(entry, error);
    sample->elapsed_ms = execution.wall_ms;
    sample->cpu_seconds = execution.cpu_seconds;
    if (!assay_answer_read(sample->answer, rows, &names, error))
        return false;
    if (kind == SAMPLE_VERIFIED)
        assay_json_set_number(entry->result->fields, "answer_rows",
                              (double)assay_answer_total(sample->answer));
    return true;
}

static void record_plans(const SpatialSystem *system, json_object *fields)
{
    const Plan *plan = &system->plan, *cold = &system->cold_plan;
    assay_json_set_number(fields, "rows_processed", plan->rows_processed);
    assay_json_set_bool(fields, "rows_rounded", plan->rows_rounded);
    assay_json_set_text(fields, "path", plan->path);
    assay_json_set_text(fields, "device", plan->device);
    assay_metric_set(fields, METRIC_DEVICE_MEMORY, fmax(plan->peak_device_bytes, cold->peak_device_bytes));
    json_object_object_add(fields, "plan", json_object_get(plan->explained));
    json_object_object_add(fields, "cold_plan", json_object_get(cold->explained));
    if (plan->batched) {
        json_object *shares = assay_json_child(fields, "shares");
        assay_json_set_number(shares, "kernels", plan->kernel_ms / plan->execution_ms);
        assay_json_set_number(shares, "transfers", plan->transfer_ms / plan->execution_ms);
        assay_json_set_number(shares, "cold_kernels", cold->kernel_ms / cold->execution_ms);
        assay_json_set_number(shares, "cold_transfers", cold->transfer_ms / cold->execution_ms);
    }
    const char *why = plan->fallback_reason ? plan->fallback_reason : plan->reason_left;
    OWNED char *note =
        system->kind == SYSTEM_STOCK
            ? assay_format("%.0f worker%s%s", plan->workers, plan->workers == 1 ? "" : "s",
                           plan->jit ? ", JIT" : "")
            : assay_format("%sit ran on PostgreSQL's own plan%s%s",
                           assay_json_is(fields, "workload", "everyday") ? "" : "no speed-up is shown, as ",
                           why ? ": " : "", why ? why : "");
    assay_json_set_text(fields, "note", assay_plan_took(plan, "stock") ? note : NULL);
}

/* The harness can measure only the cores that it runs on, and knows by the CPU seconds that the server does
 * too. */
static void record_pairs(const Plan *plan, Result *result)
{
    if (isnan(plan->counted_pairs) || !assay_result_stands(result))
        return;

    json_object *pairs = assay_json_child(result->fields, "pairs");
    bool is_local =
        !isnan(assay_metric_get(result->fields, METRIC_CPU_SECONDS)) && !assay_plan_took(plan, "gpu");

    assay_metric_set(result->fields, METRIC_PAIR_RATE,
                     plan->counted_pairs / assay_samples_median(&result->samples_ms) * 1000);
    assay_json_set_number(pairs, "counted", plan->counted_pairs);
    assay_json_set_number(pairs, "measured", plan->measured_pairs);
    assay_json_set_number(pairs, "limit_per_second", is_local ? assay_arithmetic_limit() : NAN);
}

static void end(Entry *entry)
{
    SpatialSystem *system = system_of(entry);

    record_pairs(&system->plan, entry->result);
    record_plans(system, entry->result->fields);
    assay_plan_free(&system->plan);
    assay_plan_free(&system->cold_plan);
    PQfinish(system->db);
    system->db = NULL;
}

const SystemType assay_spatial_system = {.begin = begin, .sample = execute, .end = end};

void assay_snapshot_hold(Trial *trial)
{
    OWNED char *snapshot = NULL;
    Error fault;
    FOR_EACH_STANDING (trial)
        if (!assay_session_hold(system_of(entry)->db, statement_of(entry), &snapshot, &fault))
            assay_system_take_out(entry, &fault);
}

/* A session that is out must let go too, or it would hold up the table's writers until the trial ends. */
void assay_snapshot_release(Trial *trial)
{
    Error fault;
    for (Entry *entry = trial->entries; entry < trial->entries + trial->count; entry++)
        if (system_of(entry)->db && !assay_session_release(system_of(entry)->db, &fault) &&
            assay_entry_stands(entry))
            assay_system_take_out(entry, &fault);
}

void assay_plans_inspect(Trial *trial)
{
    FOR_EACH_STANDING (trial) {
        SpatialSystem *system = system_of(entry);
        assay_entry_announce(entry, "reading its plan");
        Error fault;
        bool ok = !entry->has_cold || (assay_session_chill(system->db, system->spec, &fault) &&
                                       observe_path(entry, &system->cold_plan, false, &fault) &&
                                       assay_session_thaw(system->db, system->spec, &fault));
        if (ok &&
            (assay_plan_took(&system->plan, "stock") || observe_path(entry, &system->plan, false, &fault)))
            assay_metric_set(entry->result->fields, METRIC_SESSION_MEMORY,
                             assay_usage_peak_bytes(system->db));
        else
            assay_system_take_out(entry, &fault);
    }
}
