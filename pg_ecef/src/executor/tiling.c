/* The layout is planned in one thread, and the trees are built in all. */
#include "executor/tiling.h"

#include "utils/memutils.h"

#include "executor/team.h"

#define MOST_GUIDED 32768
/* The guide covers this many powers of two of the squared distance, below the greatest. */
#define GUIDED_POWERS 24
#define MANTISSA_BITS 52
/* What is left of a square's bits must fit 32. */
#define LEAST_GUIDE_SHIFT 33

/* One side of a set, and where its points go. */
typedef struct Tree {
    const uint32 *rows;
    uint32 count;
    int side, set;
    int32 first_tile, root;
} Tree;

typedef struct Planting {
    const EcefRun *run;
    const Tree *trees;
    EcefTaggedPoint *points; /* room for those of each tile */
    EcefTile *tiles;
    EcefTreeNode *nodes;
} Planting;

static inline EcefTaggedPoint point_of(const EcefRun *run, int side, uint32 row)
{
    const EcefPairDistance *distance = &run->code.distance;
    EcefTaggedPoint point = {
        .tag = distance->tags[side] >= 0 ? ecef_column_word(&run->columns[distance->tags[side]], row) : 0};

    for (int axis = 0; axis < 3; axis++) {
        EcefCoordinate place = distance->points[side][axis];

        point.at[axis] = place.input >= 0 ? run->columns[place.input].words[place.word][row].f : 0;
    }
    return point;
}

bool ecef_cloud_enclose(const EcefRun *run, int side, const uint32 *rows, uint32 count, EcefBox *box)
{
    EcefBox wider = *box;

    for (int input = 0; input < list_length(run->query->inputs); input++)
        for (uint32 i = 0;
             run->columns[input].kinds && i < count && ecef_input_side(run->query, input) == side; i++)
            if (!ecef_row_is_ordinary(&run->columns[input], rows[i]))
                return false;
    for (int axis = 0; axis < 3; axis++) {
        EcefCoordinate place = run->code.distance.points[side][axis];

        for (uint32 i = 0; i < count; i++) {
            double at = place.input >= 0 ? run->columns[place.input].words[place.word][rows[i]].f : 0;

            wider.low[axis] = Min(wider.low[axis], at);
            wider.high[axis] = Max(wider.high[axis], at);
        }
        if (wider.low[axis] < -ECEF_MAX_COORDINATE || wider.high[axis] > ECEF_MAX_COORDINATE)
            return false;
    }
    *box = wider;
    return true;
}

static int by_value(const void *left, const void *right)
{
    return (*(const int64 *)left > *(const int64 *)right) - (*(const int64 *)left < *(const int64 *)right);
}

static bool is_mirrored(const EcefRun *run, const EcefClouds *set)
{
    uint32 count = set->count[0];
    bool mirrored = count == set->count[1];
    int64 *tags = palloc_extended(count * sizeof *tags, MCXT_ALLOC_HUGE);

    for (uint32 i = 0; i < count && mirrored; i++) {
        EcefTaggedPoint a = point_of(run, 0, set->rows[0][i]), b = point_of(run, 1, set->rows[1][i]);

        mirrored = a.tag == b.tag && a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
        tags[i] = a.tag;
    }
    if (mirrored && run->code.distance.orders != ECEF_ANY_ORDER) {
        qsort(tags, count, sizeof *tags, by_value);
        for (uint32 i = 1; i < count; i++)
            mirrored &= tags[i - 1] != tags[i];
    }
    pfree(tags);
    return mirrored;
}

static void plant(void *context, uint32 number)
{
    const Planting *planting = context;
    const Tree *tree = &planting->trees[number];
    EcefTaggedPoint *points = planting->points + (size_t)tree->first_tile * ECEF_TILE;

    for (uint32 i = 0; i < tree->count; i++)
        points[i] = point_of(planting->run, tree->side, tree->rows[i]);
    ecef_tiles_plant(points, tree->count, tree->set, planting->tiles, tree->first_tile,
                     planting->nodes + tree->root);
}

/* Its first place lies below all but the tiniest shells, and its last beyond them all. */
static void plan_guide(EcefTiling *head, const EcefShells *shells)
{
    uint64 end = shells->edges[shells->count], span = (uint64)GUIDED_POWERS << MANTISSA_BITS;
    uint64 start = Max(shells->edges[1], end - Min(end, span));

    for (head->guide_shift = LEAST_GUIDE_SHIFT; (end - start) >> head->guide_shift >= MOST_GUIDED;)
        head->guide_shift++;
    head->guide_first = (int64)(start >> head->guide_shift) - 1;
    head->guide_last = (int64)(end >> head->guide_shift) + 1;
}

static void write_shells(EcefTiling *tiling, const EcefShells *shells)
{
    uint64 *edges = (uint64 *)ECEF_PART(uint64, tiling, edges);
    uint16 *guide = (uint16 *)ECEF_PART(uint16, tiling, guide), shell = 0;

    memcpy(edges, shells->edges, (shells->count + 1) * sizeof *edges);
    edges[shells->count + 1] = PG_UINT64_MAX;
    memcpy((char *)ECEF_PART(char, tiling, is_dropped), shells->is_dropped, shells->count);
    *guide++ = 0;
    for (int64 place = tiling->guide_first + 1; place <= tiling->guide_last; place++) {
        while (edges[shell + 1] <= (uint64)place << tiling->guide_shift)
            shell++;
        *guide++ = shell;
    }
}

static int64 reserve(size_t *bytes, size_t more)
{
    size_t place = CACHELINEALIGN(*bytes);

    *bytes = place + more;
    return (int64)place;
}

EcefTiling *ecef_tiling_create(const EcefRun *run, const EcefShells *shells, const EcefClouds *sets,
                               int set_count, int threads, size_t *bytes)
{
    EcefTiling head = {.set_count = set_count,
                       .shell_count = shells->count,
                       .orders = run->code.distance.orders,
                       .probe = M_PI,
                       .probe_squared = M_PI * M_PI};
    EcefTileSet *heads = palloc(set_count * sizeof *heads);
    Tree *trees = palloc((size_t)ECEF_SIDES * set_count * sizeof *trees);
    int32 tree_count = 0, tiles = 0, nodes = 0;

    for (int side = 0; side < ECEF_SIDES; side++) {
        head.streamed_tiles = tiles;
        for (int set = 0; set < set_count; set++) {
            int32 own_tiles = (int32)ecef_tiles_for(sets[set].count[side]);

            if (side == 1 && heads[set].is_mirrored)
                continue;
            heads[set] = (EcefTileSet){nodes, side == 0 && is_mirrored(run, &sets[set])};
            trees[tree_count++] =
                (Tree){sets[set].rows[side], sets[set].count[side], side, set, tiles, nodes};
            tiles += own_tiles;
            nodes += 2 * own_tiles - 1;
        }
    }
    plan_guide(&head, shells);
    *bytes = sizeof head;
    head.tiles = reserve(bytes, tiles * sizeof(EcefTile));
    head.nodes = reserve(bytes, nodes * sizeof(EcefTreeNode));
    head.sets = reserve(bytes, set_count * sizeof *heads);
    head.edges = reserve(bytes, (shells->count + 2) * sizeof(uint64));
    head.is_dropped = reserve(bytes, shells->count);
    head.guide = reserve(bytes, (head.guide_last - head.guide_first + 1) * sizeof(uint16));

    char *block = (char *)CACHELINEALIGN(palloc_extended(*bytes + PG_CACHE_LINE_SIZE, MCXT_ALLOC_HUGE));
    Planting planting = {
        run, trees, palloc_extended((size_t)tiles * ECEF_TILE * sizeof(EcefTaggedPoint), MCXT_ALLOC_HUGE),
        (EcefTile *)(block + head.tiles), (EcefTreeNode *)(block + head.nodes)};

    memcpy(block, &head, sizeof head);
    memcpy(block + head.sets, heads, set_count * sizeof *heads);
    write_shells((EcefTiling *)block, shells);
    ecef_team_run(threads, plant, &planting, tree_count);
    pfree(planting.points);
    return (EcefTiling *)block;
}
