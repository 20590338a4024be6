/* What Isotope is given to run: a query's compiled pipeline, or its SQL as a script. */
#pragma once

#include "harness/nexmark/engines/engine.h"

/* Starts zeroed. */
typedef struct {
    char *command; /* that made the plan */
} CompiledPlan;

bool assay_isotope_runs_sql(const Engine *engine, const Query *query);

/* Writes it into the engine's folder, and gives its path. NULL on error. */
const char *assay_isotope_job_write(const Engine *engine, const Job *job, const char *program,
                                    CompiledPlan *last, Error *error);
