/* The paths that stand for the nodes, and their plans. */
#include "planner/planner.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/tlist.h"

#include "executor/node.h"

/* A path's custom_private holds a pointer to one. */
typedef struct Details {
    EcefShape shape;
    EcefRole role;
    PathTarget *target; /* that the path was created with */
    double time;
    bool has_gather;
} Details;

static uint64 nodes_planned;

uint64 ecef_nodes_planned(void)
{
    return nodes_planned;
}

static const Details *details_of(const CustomPath *path)
{
    return (Details *)DatumGetPointer(linitial_node(Const, path->custom_private)->constvalue);
}

double ecef_path_time(const Path *path)
{
    const CustomPath *ours = (const CustomPath *)path;

    return IsA(path, CustomPath) && ours->methods == &ecef_path_methods ? details_of(ours)->time : -1;
}

/* A subquery cannot be planned twice, so the node starts the scan of it that lies in PostgreSQL's plan. */
static bool is_borrowed(const EcefReading *source)
{
    return source->path == NULL;
}

/* Extends the route to the scan of this subquery, and returns that; or NULL. */
static Plan *find_scan(Plan *plan, Index relation, List **route)
{
    ListCell *cell;

    if (!plan || IsA(plan, SubqueryScan))
        return plan && ((Scan *)plan)->scanrelid == relation ? plan : NULL;
    foreach (cell, ecef_plan_children(plan)) {
        *route = lappend_int(*route, foreach_current_index(cell));

        Plan *found = find_scan(lfirst(cell), relation, route);
        if (found)
            return found;
        *route = list_delete_last(*route);
    }
    return NULL;
}

static List *columns_of(const Plan *plan)
{
    List *columns = NIL;
    ListCell *cell;

    foreach (cell, plan ? plan->targetlist : NIL) {
        const Var *column = (Var *)lfirst_node(TargetEntry, cell)->expr;

        columns = lappend_int(columns, IsA(column, Var) ? column->varattno : 0);
    }
    return columns;
}

/* For ECEF_PRIVATE_PLANS. Sources with paths of their own are children of the helper, if there is one. */
static List *locate_sources(const Details *details, List *children)
{
    List *sources = NIL, *parent = details->has_gather ? list_make2_int(1, 0) : NIL;
    int next = details->role == ECEF_ROLE_WHOLE && !details->has_gather;
    ListCell *cell;

    foreach (cell, details->shape.plans) {
        const EcefReading *source = lfirst(cell);
        List *route = is_borrowed(source) ? list_make1_int(0) : lappend_int(list_copy(parent), next);
        Plan *plan =
            is_borrowed(source)
                ? find_scan(linitial(children), source->rel->relid, &route)
                : list_nth(details->has_gather ? ecef_plan_children(outerPlan(lsecond(children))) : children,
                           next++);

        sources = lappend(sources, list_make2(route, columns_of(plan)));
    }
    return sources;
}

/* PostgreSQL must see the parameters that a node reads, to send them to workers and to start it again. */
static bool list_needs(Node *node, void *context)
{
    List **needs = context;

    if (node && IsA(node, Param))
        *needs = list_append_unique(*needs, node);
    return expression_tree_walker(node, list_needs, context);
}

static const CustomScanMethods *methods_for(const Details *details)
{
    const EcefQuery *query = details->shape.query;

    if (details->role == ECEF_ROLE_HELPER)
        return &ecef_helper_methods;
    if (!query->selects)
        return &ecef_aggregate_methods;
    return ecef_query_is_join(query) || query->feeder ? &ecef_join_methods : &ecef_scan_methods;
}

static bool streams_by_index(const EcefReading *reading)
{
    return reading->streamed ? streams_by_index(reading->streamed) : reading->uses_index;
}

static Plan *create_plan_node(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets,
                              List *clauses pg_attribute_unused(), List *children)
{
    const Details *details = details_of(path);
    const EcefShape *shape = &details->shape;
    CustomScan *node = makeNode(CustomScan);
    bool is_whole = details->role == ECEF_ROLE_WHOLE;
    List *needs = NIL;

    /* TimescaleDB gives the path below its gap filling other columns, and would have given them to
     * PostgreSQL's. */
    if (is_whole && !shape->query->selects && path->path.pathtarget != details->target)
        linitial(children) =
            change_plan_targetlist(linitial(children), copyObjectImpl(targets), path->path.parallel_safe);
    list_needs((Node *)list_make2(ecef_query_expressions(shape->query), shape->query->projections), &needs);
    node->methods = methods_for(details);
    node->scan.plan.targetlist = targets;
    node->scan.plan.qual = is_whole ? copyObjectImpl(shape->quals) : NIL;
    node->custom_exprs = copyObjectImpl(needs);
    node->custom_scan_tlist = add_to_flat_tlist(
        NIL, details->role == ECEF_ROLE_HELPER ? path->path.pathtarget->exprs : shape->results);
    node->custom_plans = children;
    node->custom_private =
        list_make5(ecef_query_pack(shape->query), ecef_harmless_subqueries(root), shape->order,
                   locate_sources(details, children),
                   list_make2_int(details->role, is_whole && streams_by_index(shape->reading)));
    ecef_reasons_note_plan(root, rel);
    nodes_planned++;
    return &node->scan.plan;
}

const CustomPathMethods ecef_path_methods = {.CustomName = "Ecef", .PlanCustomPath = create_plan_node};

static CustomPath *new_path(RelOptInfo *rel, Details details, List *children)
{
    CustomPath *path = makeNode(CustomPath);
    Datum copy = PointerGetDatum(memcpy(palloc(sizeof details), &details, sizeof details));

    path->path =
        (Path){.type = T_CustomPath, .pathtype = T_CustomScan, .parent = rel, .pathtarget = details.target};
    path->path.parallel_aware = path->path.parallel_safe = details.role != ECEF_ROLE_WHOLE;
    path->methods = &ecef_path_methods;
    path->custom_paths = children;
    path->custom_private = list_make1(makeConst(INTERNALOID, -1, InvalidOid, sizeof copy, copy, false, true));
    return path;
}

/* An aggregation's helper sends its groups packed into one column. */
static Path *create_gather(PlannerInfo *root, RelOptInfo *rel, Details details, List *sources)
{
    Expr *packed = (Expr *)makeRelabelType((Expr *)makeNullConst(BYTEAOID, -1, InvalidOid), BYTEAOID, -1,
                                           InvalidOid, COERCE_IMPLICIT_CAST);
    double rows = 1;

    details.role = ECEF_ROLE_HELPER;
    details.target = create_empty_pathtarget();
    add_new_columns_to_pathtarget(details.target,
                                  details.shape.query->selects ? details.shape.results : list_make1(packed));

    Path *helper = &new_path(rel, details, sources)->path;
    helper->parallel_workers = max_parallel_workers_per_gather;
    return (Path *)create_gather_path(root, rel, helper, details.target, NULL, &rows);
}

Path *ecef_path_create(PlannerInfo *root, RelOptInfo *rel, Path *stock, const EcefShape *shape, double time,
                       bool with_workers)
{
    Details details = {*shape, ECEF_ROLE_WHOLE, rel->reltarget, time, false};
    List *sources = NIL;
    bool parallel_safe = stock->parallel_safe && rel->consider_parallel && !with_workers;
    ListCell *cell;

    foreach (cell, shape->plans) {
        const EcefReading *source = lfirst(cell);

        sources = is_borrowed(source) ? sources : lappend(sources, source->path);
        parallel_safe &= is_borrowed(source) || source->path->parallel_safe;
    }
    if (with_workers)
        sources = list_make1(create_gather(root, rel, details, sources));
    details.has_gather = with_workers;

    Path *path = &new_path(rel, details, lcons(stock, sources))->path;
    path->rows = stock->rows;
    path->parallel_safe = parallel_safe;
    return path;
}

Path *ecef_path_create_partial(const Path *whole, int workers)
{
    Details details = *details_of((const CustomPath *)whole);

    details.role = ECEF_ROLE_PARTIAL;
    details.has_gather = false;

    Path *path = &new_path(whole->parent, details, NIL)->path;
    path->parallel_workers = workers;
    path->rows = clamp_row_est(whole->rows / (workers + 1));
    path->startup_cost = whole->startup_cost;
    path->total_cost = whole->total_cost;
    return path;
}
