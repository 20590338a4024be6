/* Tells whether a snapshot sees the same rows in a range of blocks as another one did. */
#pragma once

#include "postgres.h"

#include "access/htup.h"
#include "access/xlogdefs.h"
#include "storage/buf.h"
#include "storage/bufpage.h"
#include "utils/rel.h"

/* The heap blocks that one page of the visibility map covers. A range must lie within one such page. */
#define ECEF_BLOCKS_PER_MAP_PAGE ((BLCKSZ - MAXALIGN(SizeOfPageHeaderData)) * 4)

/* The longest range. It and the powers of two up to this number divide a page of the map. */
#define ECEF_RANGES_PER_MAP_PAGE 32
#define ECEF_RANGE_BLOCKS (ECEF_BLOCKS_PER_MAP_PAGE / ECEF_RANGES_PER_MAP_PAGE)

/* A block is settled if the map marks it as visible to everyone. */
typedef struct EcefStamp {
    XLogRecPtr map_lsn;
    BlockNumber blocks;
    uint64 settled;   /* a hash of those blocks' LSNs, or 0 if they were not read */
    uint64 unsettled; /* a hash of the other blocks' visible tuples */
} EcefStamp;

typedef struct EcefStamping {
    EcefStamp stamp;
    bool spoiled; /* a settled block was written to meanwhile, so the stamp proves nothing */
    BlockNumber first;
    bool is_settled[ECEF_RANGE_BLOCKS];
} EcefStamping;

void ecef_stamping_begin(EcefStamping *stamping, Relation relation, BlockNumber first, BlockNumber blocks);

/* Starts a pass that adds every block in order, or only those that are not settled. */
void ecef_stamping_restart(EcefStamping *stamping, bool every_block);
bool ecef_stamping_needs(const EcefStamping *stamping, BlockNumber block);

/* The buffer is locked, and the tuples are those that the snapshot sees in it. */
void ecef_stamping_add(EcefStamping *stamping, Buffer buffer, const HeapTupleData *tuples, int count);

static inline bool ecef_stamp_proves(EcefStamp before, EcefStamp now)
{
    return before.blocks == now.blocks && before.unsettled == now.unsettled &&
           (now.settled ? before.settled == now.settled : before.map_lsn == now.map_lsn);
}
