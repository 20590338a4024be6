/* Tells where PostgreSQL's plan would stop before the last row, as under LIMIT, EXISTS or a cursor. */
#include "planner/planner.h"

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"

/* Whether the first groups in the order of their keys may be all that is wanted. */
static bool wants_first_groups(const PlannerInfo *root)
{
    return root->tuple_fraction > 0 && root->group_pathkeys &&
           (!root->sort_pathkeys || linitial(root->sort_pathkeys) == linitial(root->group_pathkeys));
}

/* TimescaleDB offers each chunk sorted, in whatever order is wanted. It reads them one by one only for times.
 */
static bool sorts_everything(const Path *path)
{
    ListCell *cell;

    if (!IsA(path, MergeAppendPath))
        return IsA(path, SortPath);
    foreach (cell, ((const MergeAppendPath *)path)->subpaths)
        if (pathkeys_contained_in(path->pathkeys, ((Path *)lfirst(cell))->pathkeys) &&
            !sorts_everything(lfirst(cell)))
            return false;
    return !IsA(
        linitial_node(EquivalenceMember, linitial_node(PathKey, path->pathkeys)->pk_eclass->ec_members)
            ->em_expr,
        Var);
}

bool ecef_limit_can_stop_scan(PlannerInfo *root, const RelOptInfo *rel)
{
    /* With this setting a cursor looks like any query, and WHERE CURRENT OF needs PostgreSQL's own scan. */
    bool may_be_cursor = cursor_tuple_fraction >= 1 && !root->parent_root;
    ListCell *cell;

    if ((root->tuple_fraction <= 0 && !may_be_cursor) || (root->parse->hasAggs && !wants_first_groups(root)))
        return false;
    foreach (cell, rel->pathlist) {
        const Path *path = lfirst(cell);

        if (!root->query_pathkeys ||
            (path->pathkeys && linitial(path->pathkeys) == linitial(root->query_pathkeys) &&
             !sorts_everything(path)))
            return true;
    }
    return false;
}

List *ecef_limit_pathkeys(PlannerInfo *root)
{
    return make_pathkeys_for_sortclauses(root, root->parse->groupClause, root->processed_tlist);
}

/* The keys, each with the number of its column among the node's results. */
static List *order_of(PlannerInfo *root, List *results)
{
    List *order = NIL;
    ListCell *key, *result;

    foreach (key, root->parse->groupClause) {
        SortGroupClause *column = copyObjectImpl(lfirst(key));
        Node *expression = get_sortgroupclause_expr(column, root->processed_tlist);

        column->tleSortGroupRef = 0;
        foreach (result, results)
            if (equal(lfirst(result), expression))
                column->tleSortGroupRef = foreach_current_index(result) + 1;
        if (column->tleSortGroupRef == 0)
            return NIL;
        order = lappend(order, column);
    }
    return order;
}

/* The choice is PostgreSQL's own, since TimescaleDB offers some sorted paths that cannot become plans. */
Path *ecef_limit_find_sorted_plan(PlannerInfo *root, RelOptInfo *grouped, Path *cheapest, EcefShape *shape)
{
    if (!wants_first_groups(root))
        return NULL;

    double fraction = root->tuple_fraction / (root->tuple_fraction >= 1 ? cheapest->rows : 1);
    Path *sorted = get_cheapest_fractional_path_for_pathkeys(grouped->pathlist, ecef_limit_pathkeys(root),
                                                             NULL, fraction);
    Path rival = *cheapest;

    if (root->sort_pathkeys)
        cost_sort(&rival, root, root->sort_pathkeys, cheapest->total_cost, cheapest->rows,
                  cheapest->pathtarget->width, 0, work_mem, root->limit_tuples);
    if (sorted && compare_fractional_path_costs(sorted, &rival, fraction) <= 0)
        shape->order = order_of(root, shape->results);
    return shape->order ? sorted : NULL;
}
