/* Warns of a day outside the series once in a statement, however many parallel workers come to one. */
#include "frames/eop.h"

#include <erfam.h>
#include <math.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/proc.h"
#include "storage/shmem.h"
#include "utils/datetime.h"

#define GEOSTATIONARY_RADIUS_KM 42164
#define EARTH_RADIANS_PER_SECOND 7.292115e-5
#define LARGEST_DUT1 0.9
#define LARGEST_POLAR_MOTION 0.7

/* For each backend, the start of its last statement that was warned. Parallel workers inherit that time. */
static pg_atomic_uint64 *warned;

void ecef_eop_warning_request(void)
{
    RequestAddinShmemSpace(MaxBackends * sizeof *warned);
}

static bool is_first_in_statement(void)
{
    const PGPROC *leader = MyProc->lockGroupLeader ? MyProc->lockGroupLeader : MyProc;
    uint64 statement = GetCurrentStatementStartTimestamp();

    /* Without preloading, this comes out of the spare shared memory that every server has. */
    if (!warned) {
        bool found;

        LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
        warned = ShmemInitStruct("pg_ecef warnings", MaxBackends * sizeof *warned, &found);
        for (int i = 0; !found && i < MaxBackends; i++)
            pg_atomic_init_u64(&warned[i], 0);
        LWLockRelease(AddinShmemInitLock);
    }

    pg_atomic_uint64 *last = &warned[leader - ProcGlobal->allProcs];
    return pg_atomic_read_u64(last) != statement && pg_atomic_exchange_u64(last, statement) != statement;
}

void ecef_eop_warn(int64 day, bool needs_dut1)
{
    int year, month, date;

    if (!is_first_in_statement())
        return;

    EcefEop taken = ecef_eop_day(day).noon;
    double turn = needs_dut1 ? (LARGEST_DUT1 + fabs(taken.dut1)) * EARTH_RADIANS_PER_SECOND : 0;
    double tilt = (LARGEST_POLAR_MOTION + hypot(taken.xp, taken.yp)) * ERFA_DAS2R;

    j2date((int)day + POSTGRES_EPOCH_JDATE, &year, &month, &date);
    ereport(WARNING,
            errmsg("pg_ecef has no Earth-orientation data for %04d-%02d-%02d, so a point at geostationary "
                   "height may be off by up to %.1f km",
                   year, month, date, hypot(turn, tilt) * GEOSTATIONARY_RADIUS_KM),
            errdetail("It takes dut1 = %.4f s, xp = %.4f and yp = %.4f arcseconds.", taken.dut1, taken.xp,
                      taken.yp),
            errhint("Load a newer finals2000A file with pg_ecef_load_eop(), or give dut1, xp and yp."));
}
