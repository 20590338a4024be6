/* Stands for another extension, which defines the same setting as pg_ecef. */
#include "postgres.h"

#include <limits.h>

#include "fmgr.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

static int rows = 7;

PGDLLEXPORT void _PG_init(void);

void _PG_init(void)
{
    DefineCustomIntVariable("timescaledb.gpu_min_batch_rows", "The other extension's.", NULL, &rows, 7, 0,
                            INT_MAX, PGC_USERSET, 0, NULL, NULL, NULL);
}
