/* Half of what the programs leave goes to the two shared pools, and the rest to the running query. */
#include "harness/spatial/server/budget.h"

#define MIB (1024LL * 1024)

/* A backend with PostGIS and LLVM, and the harness. */
#define PROGRAMS_MIB 512

#define LEAST_POOL_MIB 16
#define MOST_POOL_MIB 2048
#define LEAST_WORK_MIB 4

/* A plan may hold a hash table, which takes twice work_mem, beside a sort. */
#define WORK_AREAS 3

static long long clamp(long long value, long long least, long long most)
{
    return value < least ? least : value > most ? most : value;
}

Budget assay_budget_of(size_t limit_bytes, int cores)
{
    long long spare_mib = (long long)(limit_bytes / MIB) - PROGRAMS_MIB;
    long long pool_mib = clamp(spare_mib / 4, LEAST_POOL_MIB, MOST_POOL_MIB);
    long long processes = 1 + (cores > 2 ? cores : 2);
    long long rest_mib = spare_mib - 2 * pool_mib;
    return (Budget){.pool_mib = pool_mib,
                    .query_mib = clamp(rest_mib / WORK_AREAS, LEAST_WORK_MIB, MOST_WORK_MIB),
                    .work_mib = clamp(rest_mib / WORK_AREAS / processes, LEAST_WORK_MIB, MOST_WORK_MIB)};
}
