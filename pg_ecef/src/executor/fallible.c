/* Orders a query's filters so that a row which comes to a fallible one would come to it in any plan. */
#include "executor/fallible.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"

#include "compiler/guarded.h"
#include "storage/types.h"

/* In a bound query, a Param is a constant that is still pending. */
static bool has_param(Node *node, void *context)
{
    return node && (IsA(node, Param) || expression_tree_walker(node, has_param, context));
}

static bool is_fallible(Node *expression)
{
    return has_param(expression, NULL) || !ecef_is_guarded(expression);
}

/* Whether some rows come to a pending constant, and others that come to the expression do not. */
static bool has_conditional_param(Node *node, void *context)
{
    if (!node)
        return false;
    if (IsA(node, CaseExpr) || IsA(node, CoalesceExpr) || IsA(node, BoolExpr) ||
        (IsA(node, Aggref) && ((Aggref *)node)->aggfilter))
        return has_param(node, NULL);
    return expression_tree_walker(node, has_conditional_param, context);
}

static bool has_index_on_geometry(Oid relation)
{
    Relation table = table_open(relation, AccessShareLock);
    bool found = false;
    ListCell *cell;

    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), AccessShareLock);

        found |= index->rd_rel->relam != BTREE_AM_OID || RelationGetIndexExpressions(index) ||
                 RelationGetIndexPredicate(index);
        index_close(index, AccessShareLock);
    }
    table_close(table, NoLock);
    return found;
}

/* A scan tests a filter on a geometry in its turn, unless an index takes it. Any other may prune chunks. */
static bool may_come_first(const EcefQuery *query, Node *filter)
{
    bool reads_geometry = false;
    ListCell *cell;

    foreach (cell, pull_var_clause(filter, 0))
        reads_geometry |= ecef_type_of(exprType(lfirst(cell)), -1) == ECEF_TYPE_GEOMETRY;
    if (ecef_query_is_join(query) || query->feeder || !reads_geometry)
        return true;
    foreach (cell, query->leaves[0])
        if (has_index_on_geometry(linitial_oid(lfirst(cell))))
            return true;
    return false;
}

/* The two ends of a range go into an index together, or else are tested in turn. */
static bool bound_one_column(Node *first, Node *second)
{
    return IsA(first, OpExpr) && IsA(second, OpExpr) && IsA(linitial(((OpExpr *)first)->args), Var) &&
           equal(linitial(((OpExpr *)first)->args), linitial(((OpExpr *)second)->args)) &&
           list_length(pull_var_clause((Node *)list_make2(first, second), 0)) == 2;
}

/* Takes the fallible ones out of a list, and appends them to `taken`. */
static List *take_fallible(List **filters, List *taken)
{
    ListCell *cell;

    foreach (cell, *filters) {
        if (is_fallible(lfirst(cell))) {
            taken = lappend(taken, lfirst(cell));
            *filters = foreach_delete_current(*filters, cell);
        }
    }
    return taken;
}

static bool any_fallible(const EcefQuery *query)
{
    return is_fallible((Node *)list_make3(query->side_filters[0], query->side_filters[1], query->filters));
}

const char *ecef_fallible_arrange(EcefQuery *query, bool stops_early)
{
    ListCell *cell;

    if (is_fallible(ecef_query_expressions(query->feeder)) ||
        (query->pairing == ECEF_PAIR_NEIGHBOURS && is_fallible((Node *)query->side_filters[1])))
        return "what might raise an error lies below a join or a window";
    if (is_fallible(
            (Node *)list_make4(query->join_keys[0], query->join_keys[1], query->bands[0], query->bands[1])))
        return "the key of the join has a constant that might raise an error";
    if (stops_early && (has_conditional_param(ecef_query_expressions(query), NULL) ||
                        !ecef_is_guarded(ecef_query_expressions(query))))
        return "what only later rows need might raise an error past the limit";
    if (!any_fallible(query))
        return NULL;

    int head = list_length(query->filters);
    for (; head > 0; head--) {
        Node *last = list_nth(query->filters, head - 1);
        if (!is_fallible(last) && may_come_first(query, last))
            break;
    }

    List *front = list_truncate(list_copy(query->filters), head), *moved = NIL;
    for (int side = 0; side < ECEF_SIDES; side++)
        moved = take_fallible(&query->side_filters[side], moved);
    List *back = list_concat(take_fallible(&front, moved), list_copy_tail(query->filters, head));
    query->filters = list_concat(front, back);

    List *fallible = take_fallible(&back, NIL);
    for_each_from (cell, fallible, 1)
        if (may_come_first(query, lfirst(cell)) && !bound_one_column(linitial(fallible), lfirst(cell)))
            return "several filters might raise an error, and the plan decides which comes first";
    return NULL;
}
