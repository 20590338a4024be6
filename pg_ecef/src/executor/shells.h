/*
 * For a join that only counts its pairs: the shells of distance within which no pair can be told from
 * another. They are found from the steps themselves, to the last bit, so counting by shell gives the steps'
 * answer.
 */
#pragma once

#include "executor/run.h"

typedef struct EcefShells {
    int count;
    uint64 *edges;    /* the bits of each one's least squared distance, and of the first beyond them all */
    bool *is_dropped; /* by a filter */
} EcefShells;

/* Up to a squared distance, into arrays of the caller's. Returns false if that takes more than `most`. */
bool ecef_shells_find(EcefRun *run, double farthest, int most, EcefShells *shells);
/*
 * Adds to the run's groups a count of pairs for each shell, which have the key of the pair in `rows`. If the
 * steps would defer some of them, it adds none and returns false.
 */
bool ecef_shells_fold(EcefRun *run, const EcefShells *shells, const int64 *counts, const uint32 *rows);
