/* The spatial suite's part of the JSON results. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/trial.h"

/* The versions of the server and its extensions. */
void assay_record_server(Results *results, const Features *features);

/* Adds the suite's fields to each result of the trial. */
void assay_record_trial(const Trial *trial, const Dataset *dataset);
