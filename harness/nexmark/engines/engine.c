/* What running a job has in common on every engine. */
#include "harness/nexmark/engines/engine.h"

const char *assay_engine_declines(const Engine *engine, const Job *job)
{
    return engine->type->declines ? engine->type->declines(engine, job) : NULL;
}

bool assay_engine_writes(const Engine *engine, const Job *job)
{
    return job->kind == JOB_VERIFIED || (job->kind == JOB_TIMED && engine->has_file_sink);
}

bool assay_engine_run(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    return engine->type->start(engine, job, error) && engine->type->finish(engine, job, measurement, error);
}

void assay_measurement_read(Measurement *measurement, json_object *report)
{
    *measurement = (Measurement){
        .elapsed_ms = assay_json_number(report, "elapsed_ms"),
        .gc_ms = assay_json_number(report, "gc_ms"),
        .cpu_seconds = assay_json_number(report, "cpu_seconds"),
        .peak_rss_bytes = assay_json_number(report, "peak_rss_bytes"),
        .late_rows = assay_json_number(report, "late_rows"),
        .state_bytes = assay_json_number(report, "state_bytes"),
        .checkpoints = assay_json_number(report, "checkpoints"),
        .checkpoint_bytes = assay_json_number(report, "checkpoint_bytes"),
        .checkpoint_ms = assay_json_number(report, "checkpoint_ms"),
    };
    const char *digest = assay_json_text(report, "digest");
    snprintf(measurement->digest, sizeof measurement->digest, "%s", digest ? digest : "");
}
