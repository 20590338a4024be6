/*
 * Puts one node in place of the scans, join, filters and aggregation of a spatial query. Where there is no
 * aggregation, or one that it does not understand, a node can still take the scans, the join and the filters.
 *
 * The choice is by rule and not by cost: PostGIS declares costs for its functions that are far above their
 * time on points, so any estimate of ours would win, even against an index that is faster.
 */
#include "planner/planner.h"

#include "access/transam.h"
#include "catalog/pg_inherits.h"
#include "commands/extension.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "compiler/code.h"
#include "executor/node.h"
#include "settings.h"

/* A row costs PostgreSQL about this many times what it costs pg_ecef without its cache. */
#define ROW_COST_RATIO 10

/* pg_ecef tests about this many pairs of a join in the time that it reads one row. */
#define PAIRS_PER_ROW 20

/* An aggregate may read this many more rows than an index would without a thought. */
#define NEGLIGIBLE_ROWS 5000

static create_upper_paths_hook_type previous_upper_hook;
static set_rel_pathlist_hook_type previous_table_hook;
static set_join_pathlist_hook_type previous_join_hook;

static void leave_alone(const char *part, const char *problem)
{
    if (problem)
        ereport(DEBUG1, errmsg_internal("pg_ecef leaves the %s to PostgreSQL: %s", part, problem));
}

/* The cheapest that needs no values from another relation, or NULL. */
static Path *cheapest_of(List *paths)
{
    Path *cheapest = NULL;
    ListCell *cell;

    foreach (cell, paths) {
        Path *path = lfirst(cell);
        if (!path->param_info && (!cheapest || path->total_cost < cheapest->total_cost))
            cheapest = path;
    }
    return cheapest;
}

/* TimescaleDB takes the filters that it applies to whole batches off the list of a chunk that a query names.
 */
static bool lacks_filters(PlannerInfo *root, const RelOptInfo *table, List *leaves)
{
    Oid named = planner_rt_fetch(table->relid, root)->relid;
    ListCell *cell;

    foreach (cell, leaves)
        if (linitial_oid(lfirst(cell)) == named && lsecond_oid(lfirst(cell)) != named)
            return true;
    return false;
}

/* Fills the leaves and counts their rows. `reading` is how PostgreSQL would scan and join the tables. */
static const char *weigh(PlannerInfo *root, EcefShape *shape, Path *reading, double *rows)
{
    EcefCode *code = palloc(sizeof *code);
    const char *problem = ecef_compile(&shape->query, ecef_dictionary_create(CurrentMemoryContext), code);
    bool spatial = code->spatial;

    pfree(code);
    if (problem || !spatial)
        return problem ? problem : "no spatial function that it knows";
    for (int side = 0; side < list_length(shape->query.aliases); side++) {
        RelOptInfo *table = shape->tables[side];
        Path *scan = table == reading->parent ? reading : table->cheapest_total_path;

        if (!scan || !ecef_leaves_find(root, scan, &shape->query.leaves[side], rows))
            return "a table that is empty or not stored here";
        if (!ecef_leaves_are_readable(shape->query.leaves[side]))
            return "compressed chunks of this version of TimescaleDB";
        if (shape->query.selects && lacks_filters(root, table, shape->query.leaves[side]))
            return "a compressed chunk that the query names";
    }
    if (ecef_path_rows_fetched(root, reading) * ROW_COST_RATIO +
            (shape->query.selects ? 0 : NEGLIGIBLE_ROWS) <
        *rows + shape->pairs / PAIRS_PER_ROW)
        return "an index serves it better";
    return NULL;
}

/* Returns NULL once the path is in place, or why the query is left alone. */
static const char *take_aggregation(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having)
{
    Path *stock = cheapest_of(grouped->pathlist);
    EcefShape shape;
    double rows = 0;

    if (!stock || IsA(stock, MinMaxAggPath))
        return "an index serves it better";

    const char *problem = ecef_shape_of_aggregation(root, input, grouped, having, &shape);
    if (!problem)
        problem = weigh(root, &shape, input->cheapest_total_path, &rows);
    if (problem)
        return problem;

    Path *sorted = ecef_limit_find_sorted_plan(root, grouped, stock, &shape);
    Path *path = ecef_path_create(grouped, sorted ? sorted : stock, &shape, having);
    path->pathkeys = sorted ? ecef_limit_pathkeys(root) : NIL;
    path->startup_cost = Min(rows * cpu_operator_cost, stock->total_cost);
    path->total_cost = path->startup_cost + stock->rows * cpu_tuple_cost;

    /* With no other path left, TimescaleDB's hook finds no aggregation to plan again. */
    grouped->pathlist = list_make1(path);
    grouped->partial_pathlist = NIL;
    return NULL;
}

static void add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
                            void *extra)
{
    if (previous_upper_hook)
        previous_upper_hook(root, stage, input, output, extra);
    if (ecef_settings.enable && stage == UPPERREL_GROUP_AGG && extra && !IS_OTHER_REL(input) &&
        !IS_DUMMY_REL(input) && input->cheapest_total_path)
        leave_alone("aggregation",
                    take_aggregation(root, input, output, (List *)((GroupPathExtraData *)extra)->havingQual));
}

/* Spares the server's other queries any further look. */
static bool calls_an_extension(Node *node, void *context)
{
    if (!node)
        return false;
    if (IsA(node, RestrictInfo))
        return calls_an_extension((Node *)((RestrictInfo *)node)->clause, context);
    return (IsA(node, FuncExpr) && ((FuncExpr *)node)->funcid >= FirstNormalObjectId) ||
           expression_tree_walker(node, calls_an_extension, context);
}

/*
 * Whether some plan keeps rows from the relation's filters: it probes an index with another table's values,
 * or joins a third table first. The node's low cost could turn the planner away from that plan.
 */
static bool join_can_spare_rows(const PlannerInfo *root, const RelOptInfo *rel)
{
    ListCell *cell;

    if (IS_JOIN_REL(rel))
        return !bms_is_subset(root->all_baserels, rel->relids);
    foreach (cell, rel->pathlist)
        if (((Path *)lfirst(cell))->param_info)
            return true;
    return false;
}

/* The other paths stay, so an ordered or a parallel one can still win for the sake of what lies above. */
static const char *take_selection(PlannerInfo *root, RelOptInfo *rel, List *restrictions)
{
    Path *stock = cheapest_of(rel->pathlist);
    EcefShape shape;
    double rows = 0;

    if (!stock || IS_DUMMY_REL(rel) || rel->lateral_relids)
        return "a relation that is empty or depends on another";
    if (ecef_limit_can_stop_scan(root, rel))
        return "the first rows may be all that is wanted";
    if (join_can_spare_rows(root, rel) && !ecef_filters_are_harmless(restrictions))
        return "a further join may spare a row on which a filter fails";

    const char *problem = ecef_shape_of_selection(root, rel, restrictions, &shape);
    if (!problem)
        problem = weigh(root, &shape, stock, &rows);
    if (problem)
        return problem;

    /* TimescaleDB's estimate for compressed chunks leaves out the filters on their rows. */
    Path *path = ecef_path_create(rel, stock, &shape, NIL);
    if (IS_SIMPLE_REL(rel))
        path->rows =
            Min(stock->rows,
                clamp_row_est(rows * clauselist_selectivity(root, restrictions, 0, JOIN_INNER, NULL)));

    /* Each row goes into a tuplestore and out again. */
    path->startup_cost = stock->total_cost / ROW_COST_RATIO + path->rows * cpu_tuple_cost;
    path->total_cost = path->startup_cost + path->rows * cpu_tuple_cost;
    if (path->total_cost >= stock->total_cost)
        return "a filter that costs little and passes many rows";

    /* add_path frees the paths of the list that a new one beats. */
    rel->pathlist = list_delete_ptr(rel->pathlist, stock);
    add_path(rel, path);
    return NULL;
}

/* PostgreSQL builds a partitioned table's paths anew from those of its partitions, so each gets a node. */
static bool is_scanned_whole(PlannerInfo *root, const RelOptInfo *rel)
{
    const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);

    if (entry->rtekind != RTE_RELATION || entry->relkind == RELKIND_PARTITIONED_TABLE)
        return false;
    return rel->reloptkind == RELOPT_BASEREL ||
           (root->append_rel_array && root->append_rel_array[rel->relid] &&
            planner_rt_fetch(root->append_rel_array[rel->relid]->parent_relid, root)->relkind ==
                RELKIND_PARTITIONED_TABLE);
}

/*
 * TimescaleDB plans a chunk that a query names after this hook. It takes the paths that it finds for scans of
 * the chunk's uncompressed part, and fails if it cannot give one a join's values.
 */
static bool may_be_chunk(Oid table)
{
    return has_superclass(table) && !get_rel_relispartition(table) &&
           OidIsValid(get_extension_oid("timescaledb", true));
}

static void add_table_paths(PlannerInfo *root, RelOptInfo *rel, Index id, RangeTblEntry *entry)
{
    if (previous_table_hook)
        previous_table_hook(root, rel, id, entry);
    if (ecef_settings.enable && is_scanned_whole(root, rel) &&
        calls_an_extension((Node *)rel->baserestrictinfo, NULL))
        leave_alone("scan", may_be_chunk(entry->relid) ? "a chunk that the query names"
                                                       : take_selection(root, rel, rel->baserestrictinfo));
}

static void add_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
                           JoinType type, JoinPathExtraData *extra)
{
    if (previous_join_hook)
        previous_join_hook(root, join, outer, inner, type, extra);

    /* The hook runs for both orders of the tables. After the second, PostgreSQL's paths are complete. */
    if (ecef_settings.enable && type == JOIN_INNER && extra->sjinfo->jointype == JOIN_INNER &&
        outer->reloptkind == RELOPT_BASEREL && inner->reloptkind == RELOPT_BASEREL &&
        bms_equal(extra->sjinfo->syn_lefthand, inner->relids) &&
        calls_an_extension((Node *)extra->restrictlist, NULL)) {
        List *of_tables = list_concat_copy(outer->baserestrictinfo, inner->baserestrictinfo);

        leave_alone("join", take_selection(root, join, list_concat(of_tables, extra->restrictlist)));
    }
}

void ecef_planner_install(void)
{
    RegisterCustomScanMethods(&ecef_aggregate_methods);
    RegisterCustomScanMethods(&ecef_scan_methods);
    previous_upper_hook = create_upper_paths_hook;
    create_upper_paths_hook = add_upper_paths;
    previous_table_hook = set_rel_pathlist_hook;
    set_rel_pathlist_hook = add_table_paths;
    previous_join_hook = set_join_pathlist_hook;
    set_join_pathlist_hook = add_join_paths;
}
