/* The spatial suite's part of the JSON results. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/trial.h"

/* The versions of the server and its extensions. */
void assay_record_server(Results *results, const Features *features);

/* Sets the trial's `workload`, before it runs. */
void assay_record_workload(Trial *trial, const Dataset *dataset);

/* Adds what was measured to each result of the trial. */
void assay_record_trial(const Trial *trial);
