/* Loads the extension: defines its settings and installs its hooks. */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "settings.h"

PG_MODULE_MAGIC;

EcefSettings ecef_settings;

PGDLLEXPORT void _PG_init(void);

void _PG_init(void)
{
    DefineCustomBoolVariable("pg_ecef.enable", "Lets the planner use the batch executor.", NULL,
                             &ecef_settings.enable, true, PGC_USERSET, 0, NULL, NULL, NULL);
}
