/*
 * Puts one node in place of the scans, join, filters and aggregation of a spatial query.
 *
 * The choice is by rule and not by cost: PostGIS declares costs for its functions that are far above their
 * time on points, so any estimate of ours would win, even against an index that is faster.
 */
#include "planner/planner.h"

#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"

#include "compiler/code.h"
#include "executor/node.h"
#include "settings.h"

/* A row costs PostgreSQL about this many times what it costs pg_ecef without its cache. */
#define ROW_COST_RATIO 10

/* Reading this many more rows than an index would is not worth a thought. */
#define NEGLIGIBLE_ROWS 5000

static create_upper_paths_hook_type previous_hook;

static Plan *create_plan_node(PlannerInfo *root pg_attribute_unused(), RelOptInfo *rel pg_attribute_unused(),
                              CustomPath *path, List *targets, List *clauses pg_attribute_unused(),
                              List *children)
{
    CustomScan *node = makeNode(CustomScan);

    node->methods = &ecef_plan_methods;
    node->scan.plan.targetlist = targets;
    node->custom_private = linitial(path->custom_private);
    node->custom_scan_tlist = add_to_flat_tlist(NIL, lsecond(path->custom_private));
    node->scan.plan.qual = copyObjectImpl(lthird(path->custom_private));
    node->custom_plans = children;
    return &node->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = ECEF_NODE_NAME,
                                               .PlanCustomPath = create_plan_node};

static Path *cheapest_of(List *paths)
{
    Path *cheapest = linitial(paths);
    ListCell *cell;

    foreach (cell, paths)
        if (((Path *)lfirst(cell))->total_cost < cheapest->total_cost)
            cheapest = lfirst(cell);
    return cheapest;
}

/* PostgreSQL's own path stays below ours, to be run if the executor meets something that it cannot do. */
static Path *create_path(RelOptInfo *grouped, Path *stock, const EcefShape *shape, List *having, double rows)
{
    CustomPath *path = makeNode(CustomPath);

    path->path.pathtype = T_CustomScan;
    path->path.parent = grouped;
    path->path.pathtarget = grouped->reltarget;
    path->path.rows = stock->rows;
    path->path.startup_cost = Min(rows * cpu_operator_cost, stock->total_cost);
    path->path.total_cost = path->path.startup_cost + stock->rows * cpu_tuple_cost;
    path->methods = &path_methods;
    path->custom_paths = list_make1(stock);
    path->custom_private = list_make3(ecef_query_pack(&shape->query), shape->results, having);
    return &path->path;
}

/* Returns NULL once the path is in place, or why the query is left alone. */
static const char *take_over(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having)
{
    Path *stock = cheapest_of(grouped->pathlist);
    EcefCode *code = palloc(sizeof *code);
    EcefShape shape;
    double rows = 0;
    const char *problem = ecef_shape_find(root, input, grouped, having, &shape);

    if (!problem)
        problem = ecef_compile(&shape.query, ecef_dictionary_create(CurrentMemoryContext), code);
    if (problem)
        return problem;
    if (!code->spatial)
        return "a query without a spatial function";
    for (int side = 0; side < list_length(shape.query.aliases); side++)
        if (!ecef_leaves_find(root, shape.tables[side], &shape.query.leaves[side], &rows))
            return "a table that is empty or not stored here";
    if (IsA(stock, MinMaxAggPath) ||
        ecef_path_rows_fetched(input->cheapest_total_path) * ROW_COST_RATIO + NEGLIGIBLE_ROWS < rows)
        return "a query that an index serves better";

    /* With no other path left, TimescaleDB's hook finds no aggregation to plan again. */
    grouped->pathlist = list_make1(create_path(grouped, stock, &shape, having, rows));
    grouped->partial_pathlist = NIL;
    return NULL;
}

static void add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
                            void *extra)
{
    if (previous_hook)
        previous_hook(root, stage, input, output, extra);
    if (!ecef_settings.enable || stage != UPPERREL_GROUP_AGG || !extra || IS_OTHER_REL(input) ||
        IS_DUMMY_REL(input) || output->pathlist == NIL || !input->cheapest_total_path)
        return;

    const char *problem = take_over(root, input, output, (List *)((GroupPathExtraData *)extra)->havingQual);
    if (problem)
        ereport(DEBUG1, errmsg_internal("pg_ecef leaves to PostgreSQL: %s", problem));
}

void ecef_planner_install(void)
{
    RegisterCustomScanMethods(&ecef_plan_methods);
    previous_hook = create_upper_paths_hook;
    create_upper_paths_hook = add_upper_paths;
}
