/* Builds a k-d tree: halves the points along their widest axis, at a whole number of tiles, until one tile is
 * left. */
#include "executor/tiles.h"

static EcefBox box_of(const EcefTaggedPoint *points, int64_t count)
{
    EcefBox box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

    for (int64_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = points[i].at[axis] < box.low[axis] ? points[i].at[axis] : box.low[axis];
            box.high[axis] = ecef_larger(points[i].at[axis], box.high[axis]);
        }
    }
    return box;
}

/* Moves the points below `bound` to the front, without a branch, and returns their number. */
static int64_t move_forward(EcefTaggedPoint *points, int64_t count, int axis, double bound)
{
    int64_t moved = 0;

    for (int64_t i = 0; i < count; i++) {
        EcefTaggedPoint point = points[i];

        points[i] = points[moved];
        points[moved] = point;
        moved += point.at[axis] < bound;
    }
    return moved;
}

/* Brings the lowest `wanted` points to the front. */
static void split(EcefTaggedPoint *points, int64_t count, int axis, int64_t wanted)
{
    for (uint64_t chance = count; wanted > 0 && wanted < count;) {
        double pivot = points[(chance = ecef_hash(chance, 1)) % count].at[axis];
        int64_t below = move_forward(points, count, axis, pivot);

        if (below == 0 && (below = move_forward(points, count, axis, nextafter(pivot, INFINITY))) >= wanted)
            return;
        if (below > wanted) {
            count = below;
        } else {
            points += below;
            count -= below;
            wanted -= below;
        }
    }
}

static void fill_tile(EcefTile *tile, const EcefTaggedPoint *points, int64_t count)
{
    for (int i = 0; i < ECEF_TILE; i++) {
        EcefTaggedPoint point = i < count ? points[i] : (EcefTaggedPoint){{NAN, NAN, NAN}, 0};

        tile->x[i] = point.at[0];
        tile->y[i] = point.at[1];
        tile->z[i] = point.at[2];
        tile->tags[i] = point.tag;
    }
    tile->points = count;
}

void ecef_tiles_plant(EcefTaggedPoint *points, int64_t count, int64_t set, EcefTile *tiles,
                      int32_t first_tile, EcefTreeNode *root)
{
    *root = (EcefTreeNode){box_of(points, count), first_tile, (int32_t)ecef_tiles_for(count), count};

    int32_t left_tiles = root->tiles / 2;
    int64_t left = (int64_t)left_tiles * ECEF_TILE;
    int widest = 0;

    if (left == 0) {
        fill_tile(&tiles[first_tile], points, count);
        tiles[first_tile].box = root->box;
        tiles[first_tile].set = set;
        return;
    }
    for (int axis = 1; axis < 3; axis++)
        if (root->box.high[axis] - root->box.low[axis] > root->box.high[widest] - root->box.low[widest])
            widest = axis;
    split(points, count, widest, left);
    ecef_tiles_plant(points, left, set, tiles, first_tile, root + 1);
    ecef_tiles_plant(points + left, count - left, set, tiles, first_tile + left_tiles,
                     root + 2 * (int64_t)left_tiles);
}
