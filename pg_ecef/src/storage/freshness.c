/*
 * Takes stamps.
 *
 * A tuple's values never change, and no transaction fills one place twice. So the places and creators of the
 * tuples that a snapshot sees stand for its rows.
 *
 * A settled block shows the same rows to every snapshot, and each write moves its LSN, so that stands for
 * them. A write also clears the block's mark before it can commit, and setting a mark moves the LSN of the
 * map's page. So while that stays, the blocks that are still marked need not even be read.
 */
#include "storage/freshness.h"

#include "access/htup_details.h"
#include "access/visibilitymap.h"
#include "access/xlog.h"
#include "storage/bufmgr.h"

#include "kernels/steps.h"

/* Without WAL the LSNs stand still, and on a standby a set bit does not cover older snapshots. */
static bool map_is_evidence(Relation relation)
{
    return RelationNeedsWAL(relation) && !RecoveryInProgress();
}

void ecef_stamping_begin(EcefStamping *stamping, Relation relation, BlockNumber first, BlockNumber blocks)
{
    Buffer map = InvalidBuffer;

    Assert(first / ECEF_BLOCKS_PER_MAP_PAGE == (first + blocks - 1) / ECEF_BLOCKS_PER_MAP_PAGE);
    *stamping = (EcefStamping){.stamp.blocks = blocks, .first = first};
    if (map_is_evidence(relation))
        (void)visibilitymap_get_status(relation, first, &map);
    if (!BufferIsValid(map))
        return;
    LockBuffer(map, BUFFER_LOCK_SHARE);
    for (BlockNumber i = 0; i < blocks; i++)
        stamping->is_settled[i] = VM_ALL_VISIBLE(relation, first + i, &map);
    stamping->stamp.map_lsn = BufferGetLSNAtomic(map);
    UnlockReleaseBuffer(map);
}

void ecef_stamping_restart(EcefStamping *stamping, bool every_block)
{
    stamping->stamp.settled = every_block;
    stamping->stamp.unsettled = 1;
}

bool ecef_stamping_needs(const EcefStamping *stamping, BlockNumber block)
{
    return stamping->stamp.settled || !stamping->is_settled[block - stamping->first];
}

void ecef_stamping_add(EcefStamping *stamping, Buffer buffer, const HeapTupleData *tuples, int count)
{
    EcefStamp *stamp = &stamping->stamp;
    BlockNumber block = BufferGetBlockNumber(buffer);

    if (stamping->is_settled[block - stamping->first]) {
        stamping->spoiled |= !PageIsAllVisible(BufferGetPage(buffer));
        stamp->settled = ecef_hash(stamp->settled, (int64)BufferGetLSNAtomic(buffer)) | 1;
        return;
    }
    stamp->unsettled = ecef_hash(stamp->unsettled, (int64)block << 16 | count);
    for (int i = 0; i < count; i++)
        stamp->unsettled =
            ecef_hash(stamp->unsettled, (int64)HeapTupleHeaderGetRawXmin(tuples[i].t_data) << 16 |
                                            ItemPointerGetOffsetNumber(&tuples[i].t_self));
}
