/* Defines the extension's settings. */
#include "postgres.h"

#include <limits.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "parser/analyze.h"
#include "utils/guc.h"
#include "utils/plancache.h"

#include "settings.h"

#define MEGABYTE_IN_KB 1024

/* Keeps the numbers of groups and of held rows within 32 bits. */
#define MAX_WORK_MEM_KB (16 * 1024 * MEGABYTE_IN_KB)

#define MIN_BATCH_ROWS "timescaledb.gpu_min_batch_rows"
#define DEFAULT_MIN_BATCH_ROWS 10000

EcefSettings ecef_settings;

static post_parse_analyze_hook_type previous_hook;
static bool owns_min_batch_rows;
static int min_batch_rows = DEFAULT_MIN_BATCH_ROWS;

/* A name that was only given a value, in a file or by SET, has a placeholder. */
static bool is_defined(const char *name)
{
    return GetConfigOption(name, true, false) &&
           !(GetConfigOptionFlags(name, false) & GUC_CUSTOM_PLACEHOLDER);
}

static void claim_min_batch_rows(void)
{
    if (owns_min_batch_rows || IsInParallelMode() || is_defined(MIN_BATCH_ROWS))
        return;
    DefineCustomIntVariable(MIN_BATCH_ROWS, "Batches of at least this many rows go to the device.",
                            "2147483647 keeps them all on the CPU.", &min_batch_rows, DEFAULT_MIN_BATCH_ROWS,
                            0, INT_MAX, PGC_USERSET, 0, NULL, NULL, NULL);
    owns_min_batch_rows = true;
}

/*
 * The name is in TimescaleDB's space, and whoever defines a name second fails to load. So we wait for a
 * session's first statement that loads no library. By then TimescaleDB's loader has done its part too.
 */
static void after_parsing(ParseState *parser, Query *query, JumbleState *jumble)
{
    Node *utility = query->utilityStmt;

    if (previous_hook)
        previous_hook(parser, query, jumble);
    if (!utility ||
        !(IsA(utility, LoadStmt) || IsA(utility, CreateExtensionStmt) || IsA(utility, AlterExtensionStmt)))
        claim_min_batch_rows();
}

void ecef_settings_report_conflict(void)
{
    static bool reported;

    if (reported || owns_min_batch_rows || !is_defined(MIN_BATCH_ROWS))
        return;
    reported = true;
    ereport(WARNING, errcode(ERRCODE_DUPLICATE_OBJECT),
            errmsg("pg_ecef: another extension already defines \"%s\"", MIN_BATCH_ROWS),
            errdetail("pg_ecef leaves the setting to that extension, and follows its value."));
}

int ecef_settings_min_batch_rows(void)
{
    int rows;

    if (owns_min_batch_rows)
        return min_batch_rows;
    ecef_settings_report_conflict();

    const char *value = GetConfigOption(MIN_BATCH_ROWS, true, false);
    return value && parse_int(value, &rows, 0, NULL) ? rows : DEFAULT_MIN_BATCH_ROWS;
}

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
    DefineCustomRealVariable("pg_ecef.setup_time",
                             "The planner's estimate of the time that a node takes to start.", NULL,
                             &s->setup_ms, 0.1, 0, 1e9, PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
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
    previous_hook = post_parse_analyze_hook;
    post_parse_analyze_hook = after_parsing;
}
