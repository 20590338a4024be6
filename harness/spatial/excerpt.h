/* Stock would take hours over all pairs of a catalogue. It checks the same statement on an excerpt of the
 * rows. */
#pragma once

#include "harness/spatial/session.h"
#include "harness/spatial/workload.h"

/* Sets the workload's excerpt, if its template compares more pairs than stock can, and its field "sample". */
bool assay_excerpt_choose(SpatialWorkload *workload, const SessionSpec *spec, const char *definition,
                          Error *error);
/* Fails unless the session gives stock's answer on the excerpt, in one snapshot, and by the path of its
 * `whole` plan. */
bool assay_excerpt_check(Entry *entry, PGconn *db, const SessionSpec *spec, const Plan *whole, Error *error);
