/* Proves that a range of blocks holds the same rows as before, for every snapshot. */
#pragma once

#include "postgres.h"

#include "access/xlogdefs.h"
#include "storage/bufpage.h"
#include "utils/rel.h"

/* The heap blocks that one page of the visibility map covers. A range must lie within one such page. */
#define ECEF_BLOCKS_PER_MAP_PAGE ((BLCKSZ - MAXALIGN(SizeOfPageHeaderData)) * 4)

typedef struct EcefStamp {
    XLogRecPtr lsn; /* invalid when there is no proof */
    BlockNumber blocks;
} EcefStamp;

EcefStamp ecef_stamp_take(Relation relation, BlockNumber first, BlockNumber blocks);

static inline bool ecef_stamp_proves(EcefStamp before, EcefStamp now)
{
    return !XLogRecPtrIsInvalid(now.lsn) && before.lsn == now.lsn && before.blocks == now.blocks;
}
