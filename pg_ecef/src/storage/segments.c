/* Measures the relations, and hands out their segments. */
#include "storage/segments.h"

#include "access/table.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

#include "storage/exclusion.h"
#include "storage/freshness.h"

static BlockNumber toast_blocks(Relation storage)
{
    if (!OidIsValid(storage->rd_rel->reltoastrelid))
        return 0;

    Relation toast = table_open(storage->rd_rel->reltoastrelid, AccessShareLock);
    BlockNumber blocks = RelationGetNumberOfBlocks(toast);
    table_close(toast, AccessShareLock);
    return blocks;
}

/* A block stands for as many rows, or as many bytes, as the TOAST blocks that it points to. */
static EcefExtent measure(Relation storage, int leaf)
{
    EcefExtent extent = {.leaf = leaf, .blocks = RelationGetNumberOfBlocks(storage)};

    extent.weight = (double)extent.blocks + toast_blocks(storage);

    const BlockNumber total = ECEF_RANGE_BLOCKS / 4;
    uint32 wanted = (uint32)Max(1, (double)total * extent.blocks / Max(extent.weight, 1));
    extent.segment_blocks = wanted > ECEF_RANGE_BLOCKS / 8
                                ? ECEF_RANGE_BLOCKS
                                : Min(pg_prevpower2_32(wanted), ECEF_RANGES_PER_MAP_PAGE);
    return extent;
}

/*
 * The default of an added column lives in the catalog, where no stamp sees it. If the ADD COLUMN rolls back,
 * the next one gets the same attribute number. It holds the strongest lock until it ends, as does a TRUNCATE,
 * after which one transaction may fill a place twice. Temporary tables share the numbers of their files.
 */
static bool stamps_hold(Oid relation, Relation storage)
{
    Relation table = table_open(relation, AccessShareLock);
    bool hold = !CheckRelationLockedByMe(table, AccessExclusiveLock, false) &&
                !CheckRelationLockedByMe(storage, AccessExclusiveLock, false) &&
                !RelationUsesLocalBuffers(storage);

    table_close(table, NoLock);
    return hold;
}

static uint32 segments_in(const EcefExtent *extent)
{
    return (extent->blocks + extent->segment_blocks - 1) / extent->segment_blocks;
}

static uint32 count_of(const EcefSegments *segments)
{
    return segments->extent_count ? segments->extents[segments->extent_count - 1].end : 0;
}

size_t ecef_segments_size(const EcefQuery *query, int side)
{
    return offsetof(EcefSegments, extents) + list_length(query->leaves[side]) * sizeof(EcefExtent);
}

EcefSegments *ecef_segments_survey(const EcefQuery *query, int side, Snapshot snapshot, bool excludes)
{
    EcefSegments *segments = palloc0(ecef_segments_size(query, side));
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "pg_ecef survey", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);
    ListCell *cell;

    pg_atomic_init_u32(&segments->next, 0);
    foreach (cell, query->leaves[side]) {
        CHECK_FOR_INTERRUPTS();
        MemoryContextReset(scratch);
        if (excludes && ecef_table_is_excluded(linitial_oid(lfirst(cell)), query, side))
            continue;

        Relation storage = table_open(lsecond_oid(lfirst(cell)), AccessShareLock);
        PredicateLockRelation(storage, snapshot);
        EcefExtent extent = measure(storage, foreach_current_index(cell));

        extent.stamps_hold = stamps_hold(linitial_oid(lfirst(cell)), storage);
        pgstat_count_heap_scan(storage);
        table_close(storage, NoLock);
        extent.end = count_of(segments) + segments_in(&extent);
        segments->extents[segments->extent_count++] = extent;
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scratch);
    return segments;
}

bool ecef_segments_claim(EcefSegments *segments, EcefSegment *segment)
{
    uint32 number = pg_atomic_fetch_add_u32(&segments->next, 1);
    int low = 0, high = segments->extent_count;

    while (low < high) {
        int middle = (low + high) / 2;
        if (segments->extents[middle].end <= number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == segments->extent_count)
        return false;

    const EcefExtent *extent = &segments->extents[low];
    BlockNumber first = (number - (extent->end - segments_in(extent))) * extent->segment_blocks;
    *segment = (EcefSegment){extent, first, Min(extent->segment_blocks, extent->blocks - first)};
    return true;
}

void ecef_segments_rewind(EcefSegments *segments)
{
    pg_atomic_write_u32(&segments->next, 0);
}

void ecef_segments_abandon(EcefSegments *segments)
{
    pg_atomic_write_u32(&segments->next, count_of(segments));
}

uint32 ecef_segments_left(EcefSegments *segments, double *ratio)
{
    uint32 next = Min(pg_atomic_read_u32(&segments->next), count_of(segments));
    double claimed = 0, all = 0;

    for (const EcefExtent *extent = segments->extents; extent < segments->extents + segments->extent_count;
         extent++) {
        double blocks = ((double)next - (extent->end - segments_in(extent))) * extent->segment_blocks;

        all += extent->weight;
        claimed += extent->weight * Max(0, Min(1, blocks / Max(1, extent->blocks)));
    }
    *ratio = (all - claimed) / Max(1, claimed);
    return count_of(segments) - next;
}
