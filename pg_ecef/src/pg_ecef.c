/* Loads the extension. Its cache and its device need shared_preload_libraries; the rest works without. */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"

#include "device/queue.h"
#include "frames/eop.h"
#include "planner/planner.h"
#include "settings.h"
#include "storage/cache.h"
#include "storage/cache_sql.h"

PG_MODULE_MAGIC;

static shmem_request_hook_type previous_request_hook;
static shmem_startup_hook_type previous_startup_hook;

static void request_shared_memory(void)
{
    if (previous_request_hook)
        previous_request_hook();
    ecef_settings_report_conflict();
    ecef_cache_request();
    ecef_queue_request();
    ecef_eop_warning_request();
}

static void attach_shared_memory(void)
{
    if (previous_startup_hook)
        previous_startup_hook();
    LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
    ecef_cache_attach();
    ecef_queue_attach();
    LWLockRelease(AddinShmemInitLock);
}

PGDLLEXPORT void _PG_init(void);

void _PG_init(void)
{
    ecef_settings_define();
    ecef_planner_install();
    if (!process_shared_preload_libraries_in_progress) {
        ecef_settings_report_conflict();
        return;
    }

    previous_request_hook = shmem_request_hook;
    shmem_request_hook = request_shared_memory;
    previous_startup_hook = shmem_startup_hook;
    shmem_startup_hook = attach_shared_memory;
    ecef_cache_watch_tables();
    ecef_worker_register();
}
