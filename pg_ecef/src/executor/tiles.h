/* The CPU's side of kernels/tiles.h. Nothing here touches PostgreSQL, so any thread may run it. */
#pragma once

#include "kernels/tiles.h"

typedef struct EcefTaggedPoint {
    double at[3];
    int64_t tag;
} EcefTaggedPoint;

static inline int64_t ecef_tiles_for(int64_t points)
{
    return (points + ECEF_TILE - 1) / ECEF_TILE;
}

/* Reorders the points, and writes them to the tiles from `first_tile` on, with their tree from `root` on. */
void ecef_tiles_plant(EcefTaggedPoint *points, int64_t count, int64_t set, EcefTile *tiles,
                      int32_t first_tile, EcefTreeNode *root);
/* Adds the pairs of some streamed tiles to the counts of their sets, atomically. */
void ecef_tiles_count(const EcefTiling *tiling, int64_t first, int64_t end, int64_t *counts);
