/*
 * Divides the relations of one side into segments: fixed ranges of blocks, of about 100,000 rows. A segment
 * is the unit of caching, so a write costs only those that it touches, and the unit that parallel workers
 * claim.
 */
#pragma once

#include "query.h"

#include "port/atomics.h"

typedef struct EcefExtent {
    int leaf;
    BlockNumber blocks, segment_blocks;
    uint32 end;       /* the number of the segment after its last */
    double weight;    /* its blocks and those of its TOAST table */
    bool stamps_hold; /* so it may be cached; a worker cannot tell, as it does not have its leader's locks */
} EcefExtent;

/* It holds no pointers, and may lie in shared memory. */
typedef struct EcefSegments {
    pg_atomic_uint32 next;
    int extent_count;
    EcefExtent extents[FLEXIBLE_ARRAY_MEMBER];
} EcefSegments;

typedef struct EcefSegment {
    const EcefExtent *extent;
    BlockNumber first, blocks;
} EcefSegment;

size_t ecef_segments_size(const EcefQuery *query, int side);

/* With `excludes`, it leaves out the relations whose constraints rule out the bound query's filters. */
EcefSegments *ecef_segments_survey(const EcefQuery *query, int side, Snapshot snapshot, bool excludes);

bool ecef_segments_claim(EcefSegments *segments, EcefSegment *segment);

void ecef_segments_rewind(EcefSegments *segments);
/* Leaves none to claim. */
void ecef_segments_abandon(EcefSegments *segments);

/* Returns how many are unclaimed, and sets their size as a multiple of the size of those that are claimed. */
uint32 ecef_segments_left(EcefSegments *segments, double *ratio);
