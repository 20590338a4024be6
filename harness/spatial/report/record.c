/* Writes what was measured, and under which conditions, into the fields of the results. */
#include "harness/spatial/report/record.h"

void assay_record_server(Results *results, const Features *features, json_object *settings)
{
    json_object_object_add(assay_json_child(results->environment, "settings"), "server",
                           json_object_get(settings));
    json_object *versions = assay_json_child(results->environment, "versions");
    assay_json_set_text(versions, "postgresql", features->postgres);
    for (Extension extension = 0; extension < EXTENSIONS; extension++)
        assay_json_set_text(versions, assay_extension_name(extension), features->versions[extension]);
}

static void record_pairs(json_object *recorded, const char *key, const PairList *pairs)
{
    for (int i = 0; i < pairs->count; i++)
        assay_json_set_text(assay_json_child(recorded, key), pairs->items[i].name, pairs->items[i].value);
}

void assay_record_options(Results *results, const SpatialSettings *settings, const Source *source)
{
    json_object *recorded = assay_json_child(results->environment, "settings");
    assay_source_record(source, settings, recorded);
    assay_json_set_bool(recorded, "own_queries", settings->templates != NULL);
    assay_json_set_number(recorded, "tolerance", settings->tolerance);
    assay_json_set_number(recorded, "runs", (double)settings->suite.runs);
    assay_json_set_text(recorded, "device",
                        !settings->compare               ? NULL
                        : settings->device == DEVICE_ANY ? "any"
                                                         : "gpu");
    assay_json_set_text(recorded, "gpu_pattern", settings->gpu_pattern);
    record_pairs(recorded, "gpu_settings", &settings->gpu_settings);
    record_pairs(recorded, "cpu_settings", &settings->cpu_settings);
}

void assay_record_workload(Trial *trial, const Dataset *dataset)
{
    json_object *fields = trial->workload = json_object_new_object();
    assay_json_set_number(fields, "size", (double)trial->size);
    assay_json_set_bool(fields, "compressed", dataset->compressed);
    assay_json_set_number(fields, "compression_ratio", dataset->compression_ratio);
    json_object_object_add(fields, "parameters", json_object_get(trial->statement.parameters));
    const Template *template = trial->statement.template;
    OWNED char *digest = assay_template_digest(template);
    assay_json_set_text(fields, "template_digest", digest);
    json_object *scales = assay_json_child(fields, "scales");
    for (size_t i = 0; i < template->scaled_columns.count; i++)
        assay_json_set_number(scales, template->scales[i].column, template->scales[i].scale);
}

static void record_measurement(json_object *fields, const Trial *trial, System system)
{
    const Measurement *measurement = &trial->systems[system];
    const Plan *plan = &measurement->plan;
    assay_json_set_number(fields, "cold_ms", assay_trial_ms(trial, system, true));
    assay_json_set_number(fields, "cpu_seconds", assay_samples_median(&measurement->cpu_seconds));
    assay_json_set_number(fields, "peak_rss_bytes", measurement->peak_rss_bytes);
    assay_json_set_number(fields, "rows_processed", plan->rows_processed);
    assay_json_set_text(fields, "path", plan->path);
    assay_json_set_text(fields, "device", plan->device);
    assay_json_set_number(fields, "peak_device_bytes", assay_trial_peak_device_bytes(trial, system));
    json_object_object_add(fields, "plan", json_object_get(plan->explained));
    json_object_object_add(fields, "cold_plan", json_object_get(measurement->cold_plan.explained));
}

void assay_record_trial(const Trial *trial)
{
    for (System system = 0; system < SYSTEMS && trial->systems[system].result; system++) {
        json_object *fields = trial->systems[system].result->fields;
        assay_json_set_number(fields, "answer_rows", trial->answer_rows);
        record_measurement(fields, trial, system);
    }
}
