/* Pairs two multisets of points that agree within a relative tolerance. */
#pragma once

#include "harness/compare/rules.h"

#include <stdint.h>

typedef struct {
    double value;
    bool floating;  /* two coordinates that are both exact must be equal... */
    uint64_t exact; /* ...by this fingerprint, since a double may not tell them apart */
} Coordinate;

typedef struct {
    const Coordinate *coordinates;
    int64_t *unpaired; /* its copies; counted down as they find partners */
} Point;

typedef struct {
    size_t dimensions;
    const ColumnRule *rules; /* of each dimension */
} Closeness;

/*
 * Finds a maximum matching, and reorders both arrays. Closeness is not transitive, so neither sorting nor
 * taking the first close partner is enough: either can reject two answers that do match.
 */
void assay_match_points(Point *left, size_t left_count, Point *right, size_t right_count,
                        const Closeness *closeness);
