/* What the spatial suite prints on standard output. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/trial.h"

/* The server's versions, and the settings from assay_session_settings. */
void assay_print_server(const Features *features, json_object *settings);

/* One data set and its trials: a row for each query and system, the mean speed-up, and any doubts. */
void assay_print_trials(const Dataset *dataset, const Trial *trials, size_t count);
