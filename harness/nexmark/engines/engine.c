/* What every engine reports, and where. */
#include "harness/nexmark/engines/engine.h"

json_object *assay_engine_environment(const Engine *engine, const char *member)
{
    return assay_json_child(engine->bench->run.results.environment, member);
}

void assay_measurement_read(Measurement *measurement, json_object *report)
{
    *measurement = (Measurement){
        .sample = {assay_json_number(report, "elapsed_ms"), assay_json_number(report, "gc_ms"),
                   assay_json_number(report, "cpu_seconds"), assay_json_number(report, "peak_rss_bytes"),
                   assay_json_number(report, "late_rows")},
        .state_bytes = assay_json_number(report, "state_bytes"),
        .checkpoints = assay_json_number(report, "checkpoints"),
        .checkpoint_bytes = assay_json_number(report, "checkpoint_bytes"),
        .checkpoint_ms = assay_json_number(report, "checkpoint_ms"),
    };
    const char *digest = assay_json_text(report, "digest");
    snprintf(measurement->sample.digest, sizeof measurement->sample.digest, "%s", digest ? digest : "");
}
