/*
 * Takes stamps from the visibility map.
 *
 * A block whose bit is set shows the same rows to every snapshot. Any write clears the bit before it can
 * commit. Setting it again is WAL-logged, which gives the map's page a new LSN. So if all the bits of a
 * range are set at two moments and the LSN is the same, no block of it was written in between.
 */
#include "storage/freshness.h"

#include "access/visibilitymap.h"
#include "access/xlog.h"
#include "storage/bufmgr.h"

/* Without WAL the LSN stands still, and on a standby a set bit does not cover older snapshots. */
static bool map_is_evidence(Relation relation)
{
    return RelationNeedsWAL(relation) && !RecoveryInProgress();
}

EcefStamp ecef_stamp_take(Relation relation, BlockNumber first, BlockNumber blocks)
{
    EcefStamp stamp = {InvalidXLogRecPtr, blocks};
    Buffer map = InvalidBuffer;

    Assert(first / ECEF_BLOCKS_PER_MAP_PAGE == (first + blocks - 1) / ECEF_BLOCKS_PER_MAP_PAGE);
    if (map_is_evidence(relation) && VM_ALL_VISIBLE(relation, first, &map)) {
        BlockNumber block = first;

        LockBuffer(map, BUFFER_LOCK_SHARE);
        while (block < first + blocks && VM_ALL_VISIBLE(relation, block, &map))
            block++;
        if (block == first + blocks)
            stamp.lsn = BufferGetLSNAtomic(map);
        LockBuffer(map, BUFFER_LOCK_UNLOCK);
    }
    if (BufferIsValid(map))
        ReleaseBuffer(map);
    return stamp;
}
