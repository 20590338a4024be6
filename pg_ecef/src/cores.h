/* What the planner and the executor both assume of parallel workers. */
#pragma once

#include "postgres.h"

#include <sched.h>

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

static inline int ecef_cores(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

/* A worker takes this long to load PostGIS, to find its pages, and to end. */
static inline double ecef_worker_setup_ms(void)
{
    return 40 * parallel_setup_cost / DEFAULT_PARALLEL_SETUP_COST;
}
