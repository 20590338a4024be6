/* The SIMD loops that measure two tiles and count their pairs. The squared distances stay in the L1 cache. */
#include "executor/tiles.h"

#include <string.h>

#include "simd.h"

/* Up to this many shells, comparing whole vectors with each edge is faster than looking each pair up. */
#define FEW_SHELLS 20

typedef double Squares[ECEF_TILE][ECEF_TILE];

ECEF_INLINE void measure(const EcefTile *a, const EcefTile *restrict b, Squares squares)
{
    for (int i = 0; i < ECEF_TILE; i++)
        for (int j = 0; j < ECEF_TILE; j++)
            squares[i][j] = ecef_squared_length(b->x[j] - a->x[i], b->y[j] - a->y[i], b->z[j] - a->z[i]);
}

ECEF_INLINE void blank_out_of_order(const EcefTile *a, const EcefTile *b, int64_t orders, Squares squares)
{
    double less = orders & ECEF_ORDER_LESS ? 0 : NAN, equal = orders & ECEF_ORDER_EQUAL ? 0 : NAN,
           greater = orders & ECEF_ORDER_GREATER ? 0 : NAN;

    for (int i = 0; i < ECEF_TILE; i++)
        for (int j = 0; j < ECEF_TILE; j++)
            squares[i][j] += a->tags[i] < b->tags[j] ? less : a->tags[i] == b->tags[j] ? equal : greater;
}

/* A sum for each column keeps the additions from waiting for each other. */
ECEF_INLINE int64_t count_reaching(Squares squares, double edge)
{
    int64_t columns[ECEF_TILE] = {0}, total = 0;

    for (int i = 0; i < ECEF_TILE; i++)
        for (int j = 0; j < ECEF_TILE; j++)
            columns[j] = squares[i][j] >= edge ? columns[j] + 1 : columns[j];
    for (int j = 0; j < ECEF_TILE; j++)
        total += columns[j];
    return total;
}

/* ecef_shell_of, with its first part for all pairs at once, and its first step without a branch. */
ECEF_INLINE void look_up_each(const EcefTiling *tiling, Squares squares, int64_t weight,
                              int64_t *restrict counts)
{
    const uint64_t *edges = ECEF_PART(uint64_t, tiling, edges), *bits = (const uint64_t *)squares;
    const unsigned short *guide = ECEF_PART(unsigned short, tiling, guide);
    int32_t first = (int32_t)tiling->guide_first, last = (int32_t)tiling->guide_last,
            places[ECEF_TILE * ECEF_TILE];
    int shift = (int)tiling->guide_shift;

    for (int pair = 0; pair < ECEF_TILE * ECEF_TILE; pair++) {
        int32_t place = (int32_t)(bits[pair] >> shift);

        places[pair] = (place < first ? first : place > last ? last : place) - first;
    }
    for (int pair = 0; pair < ECEF_TILE * ECEF_TILE; pair++) {
        uint64_t shell = guide[places[pair]];

        shell += bits[pair] >= edges[shell + 1];
        while (__builtin_expect(bits[pair] >= edges[shell + 1], 0))
            shell++;
        counts[shell] += weight;
    }
}

ECEF_SIMD static void count_tile(const EcefTiling *tiling, int64_t number, int64_t *counts)
{
    const EcefTile *tiles = ECEF_PART(EcefTile, tiling, tiles), *tile = &tiles[number];
    const EcefTreeNode *node =
        ECEF_PART(EcefTreeNode, tiling, nodes) + ECEF_PART(EcefTileSet, tiling, sets)[tile->set].root;
    const EcefTreeNode *end = node + 2 * (int64_t)node->tiles - 1;
    _Alignas(64) Squares squares;

    for (EcefMeeting meeting; node < end; node += meeting.advance) {
        int64_t pairs = tile->points * node->points, above = 0;

        meeting = ecef_meet(tiling, number, node);
        if (meeting.weight == 0 || !meeting.measures) {
            counts[meeting.first] += meeting.weight * pairs;
            continue;
        }
        counts[tiling->shell_count + ECEF_COUNT_MEASURED] += pairs;
        measure(tile, &tiles[node->first_tile], squares);
        if (meeting.orders != ECEF_ANY_ORDER)
            blank_out_of_order(tile, &tiles[node->first_tile], meeting.orders, squares);
        if (meeting.last - meeting.first >= FEW_SHELLS) {
            look_up_each(tiling, squares, meeting.weight, counts);
            continue;
        }
        for (int shell = meeting.last; shell >= meeting.first; shell--) {
            int64_t reaching = shell == meeting.first && meeting.orders == ECEF_ANY_ORDER
                                   ? pairs
                                   : count_reaching(squares, ECEF_PART(double, tiling, edges)[shell]);

            counts[shell] += meeting.weight * (reaching - above);
            above = reaching;
        }
    }
}

void ecef_tiles_count(const EcefTiling *tiling, int64_t first, int64_t end, int64_t *counts)
{
    const EcefTile *tiles = ECEF_PART(EcefTile, tiling, tiles);
    int64_t own[ECEF_MAX_SHELLS + ECEF_EXTRA_COUNTS], width = tiling->shell_count + ECEF_EXTRA_COUNTS;

    while (first < end) {
        int64_t set = tiles[first].set;

        memset(own, 0, width * sizeof *own);
        for (; first < end && tiles[first].set == set; first++)
            count_tile(tiling, first, own);
        for (int64_t i = 0; i < width; i++)
            if (own[i] != 0)
                __atomic_fetch_add(&counts[set * width + i], own[i], __ATOMIC_RELAXED);
    }
}
