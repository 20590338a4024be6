/*
 * The device's side of tiles.h. A work-group takes one streamed tile down the tree, all its items together.
 * Each keeps one point in its registers, and measures it against a stretch of every held tile.
 */

#define STRETCH (ECEF_TILE * ECEF_TILE / ECEF_WORK_GROUP)
/* Up to this many shells, comparing with each edge takes less than an atomic operation for each pair. */
#define FEW_SHELLS 12

/* A tile's pairs with one set must number less than 2^32. */
KERNEL void count_pairs(long first_tile, global const EcefTiling *tiling, global long *result)
{
    WORK_GROUP_ARRAY uint counts[ECEF_MAX_SHELLS + ECEF_EXTRA_COUNTS];
    long number = first_tile + get_group_id(0), shells = tiling->shell_count;
    int item = get_local_id(0), own = item % ECEF_TILE, start = item / ECEF_TILE * STRETCH;
    global const EcefTile *tiles = ECEF_PART(EcefTile, tiling, tiles), *tile = tiles + number;
    global const double *edges = ECEF_PART(double, tiling, edges);
    global const EcefTreeNode *node =
        ECEF_PART(EcefTreeNode, tiling, nodes) + ECEF_PART(EcefTileSet, tiling, sets)[tile->set].root;
    global const EcefTreeNode *end = node + 2 * node->tiles - 1;
    double x = tile->x[own], y = tile->y[own], z = tile->z[own];
    long tag = tile->tags[own];
    uint measured = 0;

    for (long shell = item; shell < shells + ECEF_EXTRA_COUNTS; shell += ECEF_WORK_GROUP)
        counts[shell] =
            shell == shells + ECEF_COUNT_FUSED && tiling->probe * tiling->probe - tiling->probe_squared != 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (EcefMeeting meeting; node < end; node += meeting.advance) {
        meeting = ecef_meet(tiling, number, node);
        if (meeting.weight > 0 && !meeting.measures && item == 0)
            atomic_add(&counts[meeting.first], (uint)(meeting.weight * tile->points * node->points));
        if (meeting.weight == 0 || !meeting.measures)
            continue;

        global const EcefTile *other = tiles + node->first_tile;
        double squares[STRETCH];
        uint above = 0;

        measured += tile->points * node->points;
#pragma unroll
        for (int i = 0; i < STRETCH; i++)
            squares[i] = ecef_squared_length(other->x[start + i] - x, other->y[start + i] - y,
                                             other->z[start + i] - z);
        if (meeting.orders != ECEF_ANY_ORDER) {
#pragma unroll
            for (int i = 0; i < STRETCH; i++)
                squares[i] = ecef_is_in_order(tag, other->tags[start + i], meeting.orders) ? squares[i] : NAN;
        }
        if (meeting.last - meeting.first >= FEW_SHELLS) {
#pragma unroll
            for (int i = 0; i < STRETCH; i++)
                atomic_add(&counts[ecef_shell_of(tiling, squares[i])], (uint)meeting.weight);
            continue;
        }
        for (int shell = meeting.last; shell >= meeting.first; shell--) {
            double edge = edges[shell];
            uint reaching = 0;

#pragma unroll
            for (int i = 0; i < STRETCH; i++)
                reaching += squares[i] >= edge;
            if (reaching > above)
                atomic_add(&counts[shell], meeting.weight * (reaching - above));
            above = reaching;
        }
    }
    if (item == 0)
        counts[shells + ECEF_COUNT_MEASURED] = measured;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long shell = item; shell < shells + ECEF_EXTRA_COUNTS; shell += ECEF_WORK_GROUP)
        if (counts[shell] > 0)
            atom_add(&result[tile->set * (shells + ECEF_EXTRA_COUNTS) + shell], (long)counts[shell]);
}
