/* The spatial suite's part of the JSON results. */
#pragma once

#include "harness/spatial/source.h"
#include "harness/spatial/trial.h"

/* The versions of the server and its extensions, and the settings from assay_session_settings. */
void assay_record_server(Results *results, const Features *features, json_object *settings);

/* The options and the data, by which the gate tells whether two runs are alike. */
void assay_record_options(Results *results, const SpatialSettings *settings, const Source *source);

/* Sets the trial's `workload`, before it runs. */
void assay_record_workload(Trial *trial, const Dataset *dataset);

/* Adds what was measured to each result of the trial. */
void assay_record_trial(const Trial *trial);
