/* The cache as SQL sees it: its view, its reset function, and tables that go away. */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "device/queue.h"
#include "storage/cache.h"
#include "storage/cache_sql.h"

#if PG_VERSION_NUM >= 160000
#define owns_table(table) object_ownercheck(RelationRelationId, table, GetUserId())
#else
#define owns_table(table) pg_class_ownercheck(table, GetUserId())
#endif

static object_access_hook_type previous_hook;

static void on_object_access(ObjectAccessType access, Oid catalog, Oid object, int column, void *argument)
{
    if (previous_hook)
        previous_hook(access, catalog, object, column, argument);
    if ((access == OAT_DROP || access == OAT_TRUNCATE) && catalog == RelationRelationId)
        ecef_cache_forget(list_make1_oid(object));
}

void ecef_cache_watch_tables(void)
{
    previous_hook = object_access_hook;
    object_access_hook = on_object_access;
}

static bool may_see(Oid table)
{
    bool missing = false;

    return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
           pg_class_aclcheck_ext(table, GetUserId(), ACL_SELECT, &missing) == ACLCHECK_OK;
}

PG_FUNCTION_INFO_V1(ecef_cache_entries);
Datum ecef_cache_entries(PG_FUNCTION_ARGS)
{
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;
    List *reports = ecef_cache_exists() ? ecef_cache_report() : NIL;
    ListCell *cell;

    InitMaterializedSRF(fcinfo, 0);
    foreach (cell, reports) {
        const EcefEntryReport *report = lfirst(cell);
        const EcefEntry *entry = &report->entry;
        const char *name = get_attname(entry->table, entry->attnum, true);

        if (!name || !may_see(entry->table))
            continue;

        Datum values[] = {
            ObjectIdGetDatum(entry->table),
            CStringGetTextDatum(name),
            Int64GetDatum(entry->key.first_block),
            Int64GetDatum(report->rows),
            Int64GetDatum(ecef_entry_size(entry)),
            Int64GetDatum(entry->device_bytes),
            Int64GetDatum(entry->hits),
        };
        tuplestore_putvalues(result->setResult, result->setDesc, values, (bool[lengthof(values)]){0});
    }
    return 0;
}

PG_FUNCTION_INFO_V1(ecef_cache_reset);
Datum ecef_cache_reset(PG_FUNCTION_ARGS)
{
    List *tables = NIL;

    if (PG_NARGS() > 0) {
        Oid table = PG_GETARG_OID(0);
        if (!owns_table(table))
            aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, get_rel_name(table));
        tables = find_all_inheritors(table, NoLock, NULL);
    }

    int64 dropped = ecef_cache_exists() ? ecef_cache_forget(tables) : 0;
    ecef_device_wake();
    PG_RETURN_INT64(dropped);
}

PG_FUNCTION_INFO_V1(ecef_cache_bytes);
Datum ecef_cache_bytes(FunctionCallInfo fcinfo pg_attribute_unused())
{
    PG_RETURN_INT64(ecef_cache_exists() ? ecef_cache_used_bytes() : 0);
}
