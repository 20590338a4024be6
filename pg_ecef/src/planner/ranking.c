/* Tells where a query wants only the first rows: of all, of each group, or of each set of equal ones. */
#include "planner/planner.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

bool ecef_sort_is_natural(const SortGroupClause *column, bool *descending)
{
    const char *name =
        OidIsValid(column->sortop) && column->sortop < FirstGenbkiObjectId ? get_opname(column->sortop) : "";

    *descending = strcmp(name, ">") == 0;
    return *descending || strcmp(name, "<") == 0;
}

static List *limit_of(int64 rows)
{
    return list_make1(makeConst(INT8OID, -1, InvalidOid, sizeof rows, Int64GetDatum(rows), false, true));
}

/* Only the first column of an order is used, and the rows that tie on it all pass. */
static EcefWish wish(PlannerInfo *root, List *groups, const SortGroupClause *order, List *limit)
{
    EcefWish wish = {.keys = get_sortgrouplist_exprs(groups, root->processed_tlist), .limit = limit};

    if (order && !ecef_sort_is_natural(order, &wish.descending))
        return (EcefWish){0};
    wish.rank = order ? get_sortgroupclause_expr((SortGroupClause *)order, root->processed_tlist) : NULL;
    return wish;
}

static EcefWish wish_of_distinct(PlannerInfo *root)
{
    const Query *query = root->parse;
    ListCell *cell;

    foreach (cell, query->sortClause)
        if (!get_sortgroupref_clause_noerr(lfirst_node(SortGroupClause, cell)->tleSortGroupRef,
                                           query->distinctClause))
            return wish(root, query->distinctClause, lfirst(cell), limit_of(1));
    return wish(root, query->distinctClause, NULL, limit_of(1));
}

/* PostgreSQL notes a bound such as "row_number() OVER w <= 3" in the subquery that computes it. */
static const Const *bound_on(const WindowClause *window pg_attribute_unused(),
                             const WindowFunc *call pg_attribute_unused())
{
#if PG_VERSION_NUM >= 170000
    return call->runCondition ? (Const *)linitial_node(WindowFuncRunCondition, call->runCondition)->arg
                              : NULL;
#else
    Node *condition = window->runCondition ? linitial(window->runCondition) : NULL;

    return !condition ? NULL
                      : (Const *)(IsA(get_leftop(condition), WindowFunc) ? get_rightop(condition)
                                                                         : get_leftop(condition));
#endif
}

static EcefWish wish_of_window(PlannerInfo *root)
{
    const WindowClause *window =
        list_length(root->parse->windowClause) == 1 ? linitial(root->parse->windowClause) : NULL;
    List *calls = window ? find_window_functions((Node *)root->processed_tlist, window->winref)
                               ->windowFuncs[window->winref]
                         : NIL;
    const WindowFunc *call = list_length(calls) == 1 ? linitial(calls) : NULL;
    const Const *bound =
        call && (call->winfnoid == F_ROW_NUMBER || call->winfnoid == F_RANK_) ? bound_on(window, call) : NULL;
    EcefType type = bound && IsA(bound, Const) && !bound->constisnull ? ecef_type_of(bound->consttype, -1)
                                                                      : ECEF_TYPE_NONE;

    if (!ecef_type_is_integer(type) || !window->orderClause)
        return (EcefWish){0};
    return wish(root, window->partitionClause, linitial(window->orderClause),
                limit_of(ecef_word_from_datum(type, bound->constvalue, NULL).i));
}

static bool is_only_tested_for(const PlannerInfo *root, const RelOptInfo *rel)
{
    ListCell *cell;

    foreach (cell, root->join_info_list) {
        const SpecialJoinInfo *join = lfirst(cell);

        if ((join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI) &&
            bms_equal(join->syn_righthand, rel->relids))
            return true;
    }
    return false;
}

EcefWish ecef_wish_for(PlannerInfo *root, const RelOptInfo *rel)
{
    const Query *query = root->parse;

    if (is_only_tested_for(root, rel))
        return (EcefWish){.keys = rel->reltarget->exprs, .limit = limit_of(1)};
    if (!bms_is_subset(root->all_baserels, rel->relids) || query->hasAggs || query->groupClause ||
        query->groupingSets || root->hasHavingQual || query->hasTargetSRFs ||
        contain_volatile_functions((Node *)root->processed_tlist))
        return (EcefWish){0};
    if (query->hasWindowFuncs)
        return wish_of_window(root);
    if (query->distinctClause)
        return wish_of_distinct(root);
    if (!query->sortClause || !query->limitCount)
        return (EcefWish){0};
    return wish(root, NIL, linitial(query->sortClause),
                query->limitOffset ? list_make2(query->limitCount, query->limitOffset)
                                   : list_make1(query->limitCount));
}
