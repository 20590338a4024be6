/* Reads and writes the JSON of a results file or a baseline. An "entry" is one result in it. */
#pragma once

#include "harness/core/error.h"
#include "harness/core/json.h"
#include "harness/core/samples.h"

#define RESULTS_FORMAT 1

/* A file with no entries yet. It shares `environment`. */
json_object *assay_run_file_new(json_object *environment);

/* NULL unless every entry has a suite, a query, a system, a known status and sound timings. */
json_object *assay_run_file_load(const char *path, Error *error);
bool assay_run_file_save(json_object *file, const char *path, Error *error);

size_t assay_run_file_count(json_object *file); /* 0 for NULL */
json_object *assay_run_file_entry(json_object *file, size_t index);
void assay_run_file_add(json_object *file, json_object *entry); /* takes over the entry */

/* A baseline holds several runs, so an entry may have an environment of its own. */
json_object *assay_run_file_environment(json_object *file, json_object *entry);

/* Between an array of numbers, which may be NULL, and samples. */
Samples assay_samples_from_json(json_object *array);
json_object *assay_samples_to_json(const Samples *samples);
