/* Defines the extension's settings. */
#include "postgres.h"

#include <limits.h>

#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/plancache.h"

#include "settings.h"

#define MEGABYTE_IN_KB 1024

/* Keeps the numbers of groups and of held rows within 32 bits. */
#define MAX_WORK_MEM_KB (16 * 1024 * MEGABYTE_IN_KB)

EcefSettings ecef_settings;

/* Prepared statements follow the switch too. */
static void replan(bool enable, void *extra pg_attribute_unused())
{
    if (enable != ecef_settings.enable)
        ResetPlanCache();
}

static void define_device_settings(EcefSettings *s)
{
    static const struct config_enum_entry devices[] = {
        {"gpu", ECEF_DEVICE_GPU, false}, {"any", ECEF_DEVICE_ANY, false}, {NULL, 0, false}};

    DefineCustomIntVariable("timescaledb.gpu_min_batch_rows",
                            "Batches of at least this many rows go to the device.",
                            "2147483647 keeps them all on the CPU.", &s->gpu_min_batch_rows, 10000, 0,
                            INT_MAX, PGC_USERSET, 0, NULL, NULL, NULL);
    DefineCustomEnumVariable("pg_ecef.device", "Which OpenCL devices may run batches.",
                             "\"any\" accepts a driver that runs on the CPU, such as PoCL.", &s->device,
                             ECEF_DEVICE_GPU, devices, PGC_USERSET, 0, NULL, NULL, NULL);
    DefineCustomStringVariable("pg_ecef.kernel_file",
                               "A file of OpenCL source to use in place of the built-in kernels.", NULL,
                               &s->kernel_file, "", PGC_SUSET, GUC_SUPERUSER_ONLY, NULL, NULL, NULL);
}

void ecef_settings_define(void)
{
    EcefSettings *s = &ecef_settings;

    DefineCustomBoolVariable("pg_ecef.enable", "Lets the planner use the batch executor.", NULL, &s->enable,
                             true, PGC_USERSET, 0, NULL, replan, NULL);
    DefineCustomIntVariable(
        "pg_ecef.work_mem", "Memory for the groups of a query and the smaller side of its join.",
        "A query that needs more runs on PostgreSQL's own plan.", &s->work_mem_kb, 256 * MEGABYTE_IN_KB, 64,
        MAX_WORK_MEM_KB, PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
    DefineCustomBoolVariable("pg_ecef.cache", "Lets queries use and fill the column cache.", NULL, &s->cache,
                             true, PGC_USERSET, 0, NULL, NULL, NULL);
    if (process_shared_preload_libraries_in_progress)
        DefineCustomIntVariable("pg_ecef.cache_size",
                                "Shared memory for the column cache of the whole server.", NULL,
                                &s->cache_size_kb, 512 * MEGABYTE_IN_KB, 0, INT_MAX, PGC_POSTMASTER,
                                GUC_UNIT_KB, NULL, NULL, NULL);
    define_device_settings(s);
    MarkGUCPrefixReserved("pg_ecef");
}
