/* Runs jobs on engines: as the runner's systems, and for the suite's own measurements. */
#pragma once

#include "harness/nexmark/engines/engine.h"

extern const SystemType assay_engine_system;

static inline Engine *assay_engine_of(const Entry *entry)
{
    return (Engine *)entry->system;
}

static inline const Query *assay_query_of(const Trial *trial)
{
    return (const Query *)trial->workload;
}

/* Why the engine cannot run the query, or NULL. */
const char *assay_engine_declines(const Engine *engine, const Query *query);

/* The two halves of a job. `finish` reads what it wrote, unless a digest stands for that. */
bool assay_engine_start(Engine *engine, Job *job, Error *error);
bool assay_engine_finish(Engine *engine, const Job *job, Measurement *measurement, Error *error);
bool assay_engine_run(Engine *engine, Job job, Measurement *measurement, Error *error);

/* Runs a job for an entry that stands, and tells whether it still does. A timed one must give the verified
 * answer. */
bool assay_entry_run(Entry *entry, Job job, const char *activity, Measurement *measurement);
