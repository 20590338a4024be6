/* Lays out the rows of some of a join's keys as the block of kernels/tiles.h. */
#pragma once

#include "executor/shells.h"
#include "executor/tiles.h"

/* The rows of each side that have one key. */
typedef struct EcefClouds {
    const uint32 *rows[ECEF_SIDES];
    uint32 count[ECEF_SIDES];
} EcefClouds;

/* Widens the box to take in a side's points. Returns false if a row is not ordinary, or lies too far out. */
bool ecef_cloud_enclose(const EcefRun *run, int side, const uint32 *rows, uint32 count, EcefBox *box);
/* The block is in the current memory context. */
EcefTiling *ecef_tiling_create(const EcefRun *run, const EcefShells *shells, const EcefClouds *sets,
                               int set_count, int threads, size_t *bytes);
