/* Finds the files and programs that belong with this binary, wherever its tree stands. Callers free the
 * paths. */
#pragma once

#include "harness/core/error.h"

/*
 * Looks for `name` (such as "suites/spatial") in BIN/../share/assay, as when installed; then in BIN/.., the
 * build folder; then in the source tree. BIN is the folder of the running binary. NULL if it is in none.
 */
char *assay_resource_find(const char *name);

/* The same, with an error that ends in `fix`. */
char *assay_resource_require(const char *name, const char *fix, Error *error);

/* A program beside the running binary, or else in PATH. NULL if there is none. */
char *assay_program_find(const char *name);
