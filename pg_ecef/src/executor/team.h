/*
 * Spreads arithmetic over the cores, in threads that last for one call. A parallel worker would take 20 ms to
 * start, and would read and hold the rows again. The work may touch nothing of PostgreSQL's, and may not
 * fail.
 */
#pragma once

#include "postgres.h"

typedef void (*EcefTeamWork)(void *context, uint32 unit);

/* As many as max_parallel_workers_per_gather, max_parallel_workers and the cores allow, with the caller. */
int ecef_team_size(void);
/* Does the units from 0 up to `units`. An interrupt is served between two, once no thread is left. */
void ecef_team_run(int size, EcefTeamWork work, void *context, uint32 units);
