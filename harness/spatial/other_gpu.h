/* A GPU extension other than pg_ecef, known only by the settings that switch it and its mark in EXPLAIN. */
#pragma once

#include "common/options.h"
#include "harness/spatial/server/features.h"

#include <regex.h>

typedef struct {
    const PairList *on, *off; /* --gpu-setting and --cpu-setting */
    regex_t mark;
    bool compiled;
} OtherGpu;

bool assay_other_gpu_init(OtherGpu *other, const char *pattern, const PairList *on, const PairList *off,
                          Error *error);
void assay_other_gpu_free(OtherGpu *other); /* does nothing to a zeroed one */

/* The first of its settings that the server lacks, or NULL. */
const char *assay_other_gpu_missing_setting(const OtherGpu *other, const Features *features);

/* Applies those of its settings that exist. */
bool assay_other_gpu_switch(const OtherGpu *other, const Features *features, PGconn *db, bool on,
                            Error *error);

/* Whether these lines of EXPLAIN ANALYZE show its mark on a step that ran. */
bool assay_other_gpu_ran(const OtherGpu *other, const PGresult *lines);
