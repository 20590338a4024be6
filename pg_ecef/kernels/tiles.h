/*
 * Counts pairs of points in shells of distance, in the common subset of C and OpenCL C.
 *
 * Points lie in tiles of neighbours, which are the leaves of a k-d tree. A tile goes down the other side's
 * tree. Where two boxes leave only one shell possible, all their pairs are settled unmeasured.
 *
 * Rounding keeps order, so bounds from the boxes, in the same arithmetic, hold exactly for the pairs.
 */
#ifndef ECEF_TILES_H
#define ECEF_TILES_H

#ifndef __OPENCL_VERSION__
#include "kernels/steps.h"
#endif

#define ECEF_TILE 32
#define ECEF_MAX_SHELLS 4096

/* How a streamed point's tag may compare with a held one's, for the pair to count. */
enum {
    ECEF_ORDER_LESS = 1,
    ECEF_ORDER_EQUAL = 2,
    ECEF_ORDER_GREATER = 4,
    ECEF_ANY_ORDER = 7
};

typedef struct EcefBox {
    double low[3], high[3];
} EcefBox;

/* The places after its last point hold NaN. */
typedef struct EcefTile {
    double x[ECEF_TILE], y[ECEF_TILE], z[ECEF_TILE];
    int64_t tags[ECEF_TILE];
    EcefBox box;
    int64_t points, set;
} EcefTile;

/* Nodes lie in preorder, so one over n tiles is followed by its 2n - 2 descendants. */
typedef struct EcefTreeNode {
    EcefBox box;
    int32_t first_tile, tiles;
    int64_t points;
} EcefTreeNode;

/* The rows of both sides that have one key. */
typedef struct EcefTileSet {
    int32_t root;
    int32_t is_mirrored; /* the sides have the same points and tiles, and no two points have one tag */
} EcefTileSet;

/*
 * The head of one block, in which places are offsets in bytes. Shell s holds the squared distances whose
 * bits are from edges[s] up to edges[s + 1]. The shell after the last takes NaN.
 */
typedef struct EcefTiling {
    int64_t tiles, nodes, sets, edges, is_dropped;
    int64_t guide; /* for each value of a square's top bits, the first shell that it can be in */
    int64_t guide_shift, guide_first, guide_last;
    int64_t streamed_tiles, set_count, shell_count; /* the streamed tiles come first */
    int64_t orders;
    double probe, probe_squared; /* as in EcefTask */
} EcefTiling;

/* A set has a count for each shell, and these after them. */
enum {
    ECEF_COUNT_OF_NAN,
    ECEF_COUNT_MEASURED,
    ECEF_COUNT_FUSED,
    ECEF_EXTRA_COUNTS
};

#define ECEF_PART(type, tiling, part)                                                                        \
    ((ECEF_GLOBAL const type *)((ECEF_GLOBAL const char *)(tiling) + (tiling)->part))

ECEF_INLINE int32_t ecef_shell_of(ECEF_GLOBAL const EcefTiling *tiling, double squared)
{
    ECEF_GLOBAL const uint64_t *edges = ECEF_PART(uint64_t, tiling, edges);
    EcefWord word = {.f = squared};
    int64_t place = (int64_t)((uint64_t)word.i >> tiling->guide_shift);

    place = place < tiling->guide_first  ? tiling->guide_first
            : place > tiling->guide_last ? tiling->guide_last
                                         : place;

    int32_t shell = ECEF_PART(unsigned short, tiling, guide)[place - tiling->guide_first];

    while ((uint64_t)word.i >= edges[shell + 1])
        shell++;
    return shell;
}

ECEF_INLINE double ecef_larger(double a, double b)
{
    return a > b ? a : b;
}

ECEF_INLINE int32_t ecef_is_in_order(int64_t streamed, int64_t held, int64_t orders)
{
    return (((streamed < held) & orders) | ((streamed == held) & orders >> 1) |
            ((streamed > held) & orders >> 2)) != 0;
}

typedef struct EcefBounds {
    double nearest, farthest; /* squared */
} EcefBounds;

ECEF_INLINE EcefBounds ecef_bounds_of(ECEF_GLOBAL const EcefBox *a, ECEF_GLOBAL const EcefBox *b)
{
    double gap[3], span[3];

    for (int axis = 0; axis < 3; axis++) {
        gap[axis] = ecef_larger(0, ecef_larger(a->low[axis] - b->high[axis], b->low[axis] - a->high[axis]));
        span[axis] = ecef_larger(a->high[axis] - b->low[axis], b->high[axis] - a->low[axis]);
    }

    EcefBounds bounds = {ecef_squared_length(gap[0], gap[1], gap[2]),
                         ecef_squared_length(span[0], span[1], span[2])};

    return bounds;
}

/* What a streamed tile does at a node. */
typedef struct EcefMeeting {
    int32_t advance;     /* how many nodes on it goes next */
    int32_t weight;      /* how many times each pair counts here; 0 if there is nothing to count */
    int32_t first, last; /* the shells that the pairs can be in */
    int32_t orders;
    int32_t measures; /* the node is a tile. Otherwise all pairs are in the first shell */
} EcefMeeting;

/* In a mirrored set a tile meets only itself and later ones, and a pair of two tiles stands for both its
 * orders. */
ECEF_INLINE EcefMeeting ecef_meet(ECEF_GLOBAL const EcefTiling *tiling, int64_t number,
                                  ECEF_GLOBAL const EcefTreeNode *node)
{
    ECEF_GLOBAL const EcefTile *tile = ECEF_PART(EcefTile, tiling, tiles) + number;
    int32_t is_mirrored = ECEF_PART(EcefTileSet, tiling, sets)[tile->set].is_mirrored;
    int32_t is_own = is_mirrored && node->first_tile <= number, orders = (int32_t)tiling->orders;
    EcefMeeting meeting = {2 * node->tiles - 1, 0, 0, 0, is_mirrored && !is_own ? ECEF_ANY_ORDER : orders, 0};

    if (is_own && node->first_tile + node->tiles <= number)
        return meeting;

    EcefBounds bounds = ecef_bounds_of(&tile->box, &node->box);

    meeting.first = ecef_shell_of(tiling, bounds.nearest);
    meeting.last = ecef_shell_of(tiling, bounds.farthest);
    if (meeting.first == meeting.last && ECEF_PART(char, tiling, is_dropped)[meeting.first])
        return meeting;
    meeting.measures = meeting.first != meeting.last || meeting.orders != ECEF_ANY_ORDER || is_own;
    if (meeting.measures && node->tiles > 1)
        meeting.advance = 1;
    else
        meeting.weight = is_mirrored && !is_own ? (orders & 1) + (orders >> 2) : 1;
    return meeting;
}

#endif
