/* Samples a native program with perf. */
#pragma once

#include "harness/nexmark/profile/stacks.h"

/* Fails, with what to do about it, unless perf can record here. Its files go in `dir`. */
bool assay_perf_check(const char *dir, Error *error);

/* Begins `argv` with the words that record the command which follows them. */
void assay_perf_record(const char *dir, Strings *argv);

/* Adds what was recorded. The frames of `program` are named by their source files, inlined ones too. */
bool assay_perf_read(const char *dir, const char *program, Profile *profile, Error *error);
