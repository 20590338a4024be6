/* How the private server shares out the memory that it may use. */
#pragma once

#include <stddef.h>

/* A session of the suite raises work_mem to this setting's value in kB, or to the most if there is none. */
#define WORK_MEM_SETTING "assay.work_mem"
#define MOST_WORK_MIB 256

typedef struct {
    long long pool_mib;  /* for shared_buffers, and again for the column cache */
    long long query_mib; /* for pg_ecef's groups and joins, which one process holds */
    long long work_mib;  /* for one sort or hash table, in each process of a query */
} Budget;

Budget assay_budget_of(size_t limit_bytes, int cores);
