/* The path that stands for the node, and its plan. */
#include "planner/planner.h"

#include "nodes/extensible.h"
#include "optimizer/tlist.h"

#include "executor/node.h"

static Plan *create_plan_node(PlannerInfo *root, RelOptInfo *rel pg_attribute_unused(), CustomPath *path,
                              List *targets, List *clauses pg_attribute_unused(), List *children)
{
    CustomScan *node = makeNode(CustomScan);
    List *packed = linitial(path->custom_private);

    node->methods = ecef_query_unpack(packed)->selects ? &ecef_scan_methods : &ecef_aggregate_methods;
    node->scan.plan.targetlist = targets;
    node->custom_private = list_make3(packed, ecef_harmless_subqueries(root), lfourth(path->custom_private));
    node->custom_scan_tlist = add_to_flat_tlist(NIL, lsecond(path->custom_private));
    node->scan.plan.qual = copyObjectImpl(lthird(path->custom_private));
    node->custom_plans = children;
    return &node->scan.plan;
}

const CustomPathMethods ecef_path_methods = {.CustomName = "Ecef", .PlanCustomPath = create_plan_node};

Path *ecef_path_create(RelOptInfo *rel, Path *stock, const EcefShape *shape, List *having)
{
    CustomPath *path = makeNode(CustomPath);

    path->path.pathtype = T_CustomScan;
    path->path.parent = rel;
    path->path.pathtarget = rel->reltarget;
    path->path.rows = stock->rows;
    path->methods = &ecef_path_methods;
    path->custom_paths = list_make1(stock);
    path->custom_private = list_make4(ecef_query_pack(&shape->query), shape->results, having, shape->order);
    return &path->path;
}
