/* Looks up a day's Earth-orientation parameters, and pg_ecef_eop(), which shows them. */
#include "frames/eop.h"

#include <erfa.h>
#include <erfam.h>

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "funcapi.h"
#include "storage/proc.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "kernels/rotation.h"

#if PG_VERSION_NUM >= 170000
#define LOCAL_TRANSACTION_ID MyProc->vxid.lxid
#else
#define LOCAL_TRANSACTION_ID MyProc->lxid
#endif

#define CACHED_DAYS 16384
#define FIRST_DAY_OF_LEAP_SECONDS (41317 - ECEF_MJD_2000)

static const struct {
    int32 dut1, xp, yp;
} shipped[] = {
#include "data/eop.inc"
};

/* The values at one midnight. Of two for the same day, the one with the later measurement behind it wins. */
typedef struct Midnight {
    int64 day, measured_until;
    EcefEop values;
} Midnight;

static const Midnight none = {PG_INT64_MIN, PG_INT64_MIN, {0, 0, 0}};

static Midnight shipped_up_to(int64 day)
{
    const int64 first = SHIPPED_FIRST_MJD - ECEF_MJD_2000;
    int64 row = Min(day - first, (int64)lengthof(shipped) - 1);

    if (row < 0)
        return none;
    return (Midnight){first + row,
                      Min(first + row, SHIPPED_LAST_MEASURED_MJD - ECEF_MJD_2000),
                      {shipped[row].dut1 / 1e7, shipped[row].xp / 1e6, shipped[row].yp / 1e6}};
}

static Oid extension_schema(void)
{
    Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
    ScanKeyData key;

    ScanKeyInit(&key, Anum_pg_extension_oid, BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(get_extension_oid("pg_ecef", false)));

    SysScanDesc scan = systable_beginscan(extensions, ExtensionOidIndexId, true, NULL, 1, &key);
    HeapTuple tuple = systable_getnext(scan);
    Oid schema = tuple ? ((Form_pg_extension)GETSTRUCT(tuple))->extnamespace : InvalidOid;

    systable_endscan(scan);
    table_close(extensions, AccessShareLock);
    return schema;
}

enum {
    LOADED_DAY,
    LOADED_MEASURED_UNTIL,
    LOADED_DUT1,
    LOADED_XP,
    LOADED_YP,
    LOADED_COLUMNS
};

static Relation open_loaded(void)
{
    static const Oid types[LOADED_COLUMNS] = {DATEOID, DATEOID, FLOAT8OID, FLOAT8OID, FLOAT8OID};
    Oid oid = get_relname_relid("pg_ecef_loaded_eop", extension_schema());
    Relation table = OidIsValid(oid) ? table_open(oid, AccessShareLock) : NULL;
    bool intact = table && RelationGetNumberOfAttributes(table) == LOADED_COLUMNS &&
                  OidIsValid(RelationGetReplicaIndex(table));

    for (int c = 0; intact && c < LOADED_COLUMNS; c++)
        intact = TupleDescAttr(RelationGetDescr(table), c)->atttypid == types[c];
    if (!intact)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("pg_ecef's table pg_ecef_loaded_eop has been renamed or altered"));
    return table;
}

/* The latest midnight up to the day's. */
static Midnight latest_up_to(Relation table, Snapshot snapshot, int64 day)
{
    Midnight best = shipped_up_to(day);
    Relation index = index_open(RelationGetReplicaIndex(table), AccessShareLock);
    ScanKeyData key;

    ScanKeyInit(&key, LOADED_DAY + 1, BTLessEqualStrategyNumber, F_DATE_LE, DateADTGetDatum(day));

    SysScanDesc scan = systable_beginscan_ordered(table, index, snapshot, 1, &key);
    HeapTuple tuple = systable_getnext_ordered(scan, BackwardScanDirection);
    if (tuple) {
        Datum row[LOADED_COLUMNS];
        bool nulls[LOADED_COLUMNS];

        heap_deform_tuple(tuple, RelationGetDescr(table), row, nulls);

        Midnight loaded = {DatumGetDateADT(row[LOADED_DAY]),
                           DatumGetDateADT(row[LOADED_MEASURED_UNTIL]),
                           {DatumGetFloat8(row[LOADED_DUT1]), DatumGetFloat8(row[LOADED_XP]),
                            DatumGetFloat8(row[LOADED_YP])}};
        if (loaded.day > best.day || (loaded.day == best.day && loaded.measured_until >= best.measured_until))
            best = loaded;
    }
    systable_endscan_ordered(scan);
    index_close(index, AccessShareLock);
    return best;
}

static double tai_minus_utc(int64 day, double fraction)
{
    int year, month, date;
    double unused, seconds = 0;

    if (eraJd2cal(ERFA_DJM0, (double)(day + ECEF_MJD_2000), &year, &month, &date, &unused) == 0)
        eraDat(year, month, date, fraction, &seconds);
    return seconds;
}

/* UTC's step at the end of the day. A leap second shows in the series, so one that ERFA lacks counts too. */
static double step_after(int64 day, double change)
{
    return day >= FIRST_DAY_OF_LEAP_SECONDS ? rint(change)
                                            : tai_minus_utc(day + 1, 0) - tai_minus_utc(day, 1);
}

static EcefEopDay read_day(Snapshot snapshot, int64 day)
{
    Relation table = open_loaded();
    Midnight start = latest_up_to(table, snapshot, day), end = latest_up_to(table, snapshot, day + 1);

    table_close(table, AccessShareLock);
    if (start.day != day || end.day != day + 1)
        return (EcefEopDay){.noon = start.values, .source = ECEF_EOP_NONE};

    EcefEop a = start.values, b = end.values;
    b.dut1 -= step_after(day, b.dut1 - a.dut1);
    return (EcefEopDay){
        .noon = {(a.dut1 + b.dut1) / 2, (a.xp + b.xp) / 2, (a.yp + b.yp) / 2},
        .per_day = {b.dut1 - a.dut1, b.xp - a.xp, b.yp - a.yp},
        .source = end.measured_until == end.day ? ECEF_EOP_MEASURED : ECEF_EOP_PREDICTED,
    };
}

static Snapshot current_snapshot(void)
{
    return ActiveSnapshotSet() ? GetActiveSnapshot() : GetTransactionSnapshot();
}

/*
 * While xmax stands, transactions can only leave the set of running ones, so its size tells it. The rest
 * follows this session's own writes.
 */
uint64 ecef_eop_view(void)
{
    static int64 last[6];
    static uint64 number;
    Snapshot snapshot = current_snapshot();
    const int64 now[lengthof(last)] = {LOCAL_TRANSACTION_ID, GetCurrentSubTransactionId(),
                                       snapshot->curcid,     snapshot->xmax,
                                       snapshot->xcnt,       snapshot->subxcnt};

    if (memcmp(now, last, sizeof last) != 0) {
        memcpy(last, now, sizeof last);
        number++;
    }
    return number;
}

EcefEopDay ecef_eop_day(int64 day)
{
    static struct CachedDay {
        uint64 view;
        int64 number;
        EcefEopDay day;
    } cache[CACHED_DAYS];
    struct CachedDay *entry = &cache[(uint64)day % CACHED_DAYS];
    uint64 view = ecef_eop_view();

    if (entry->view != view || entry->number != day)
        *entry = (struct CachedDay){view, day, read_day(current_snapshot(), day)};
    return entry->day;
}

void ecef_eop_check(EcefEop values, const char *place)
{
    if (!(fabs(values.dut1) <= ECEF_MAX_DUT1))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: dut1 %g is out of range: it is UT1 minus UTC in seconds, from %g to %g", place,
                       values.dut1, -ECEF_MAX_DUT1, ECEF_MAX_DUT1),
                errhint("Divide milliseconds by 1000. Leap seconds are not part of it."));
    if (!ecef_eop_is_possible(values)) {
        bool x = !(fabs(values.xp) <= ECEF_MAX_POLAR_MOTION);

        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: %s %g is out of range: it is polar motion in arcseconds, from %g to %g", place,
                       x ? "xp" : "yp", x ? values.xp : values.yp, -ECEF_MAX_POLAR_MOTION,
                       ECEF_MAX_POLAR_MOTION),
                errhint("Divide milliarcseconds by 1000."));
    }
}

void ecef_check_epoch(int64 epoch, const char *function)
{
    if (epoch < ECEF_FIRST_EPOCH || epoch > ECEF_LAST_EPOCH)
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("%s: epoch %s is outside the years 1 to 9999", function, timestamptz_to_str(epoch)));
}

PG_FUNCTION_INFO_V1(ecef_eop_at);
Datum ecef_eop_at(PG_FUNCTION_ARGS)
{
    static const char *const sources[] = {"measured", "predicted", "none"};
    TimestampTz epoch = PG_GETARG_TIMESTAMPTZ(0);
    TupleDesc columns;

    ecef_check_epoch(epoch, "pg_ecef_eop");
    get_call_result_type(fcinfo, NULL, &columns);

    int64 number = ecef_day_number(epoch);
    EcefEopDay day = ecef_eop_day(number);
    double t = ecef_days_from_noon(epoch - number * ECEF_DAY_USECS);
    Datum values[] = {Float8GetDatum(day.noon.dut1 + t * day.per_day.dut1),
                      Float8GetDatum(day.noon.xp + t * day.per_day.xp),
                      Float8GetDatum(day.noon.yp + t * day.per_day.yp),
                      CStringGetTextDatum(sources[day.source])};

    if (day.source == ECEF_EOP_NONE)
        ecef_eop_warn(number, true);
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, (bool[lengthof(values)]){0}));
}
