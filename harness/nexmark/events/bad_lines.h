/* --bad-lines: the lines of the input that are left out, counted and kept in a file. */
#pragma once

#include "harness/core/files.h"
#include "harness/core/lines.h"

/* Starts zeroed, and must be freed even on failure. */
typedef struct {
    AtomicFile file;
    int64_t count;
    char *first_cause;
} BadLines;

bool assay_bad_lines_open(BadLines *bad, const char *path, Error *error);
/* Keeps the current line. `cause` has its place, and what is wrong with it. */
void assay_bad_lines_add(BadLines *bad, const Lines *lines, const char *cause);
/* Puts the file in place, and warns if it holds any. */
bool assay_bad_lines_commit(BadLines *bad, Error *error);
void assay_bad_lines_free(BadLines *bad);

#define OWNED_BAD_LINES __attribute__((cleanup(assay_bad_lines_free))) BadLines
