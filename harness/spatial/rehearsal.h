/* Plans each statement before anything is measured, so that a mistake in one shows before any long step. */
#pragma once

#include "harness/spatial/session.h"
#include "harness/spatial/workload.h"

/* The error names every template that the server refuses, or that would write. */
bool assay_rehearse(Workload *const *workloads, size_t count, const SessionSpec *spec, Error *error);
