/* Finds an aggregation's keys and aggregates, and which of them the plan above needs. */
#include "planner/stage.h"

#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

typedef struct Results {
    PlannerInfo *root;
    List *keys, *aggregates;
    List *used; /* in order of first use, so that the node seldom needs a projection */
} Results;

/* A primary key does not hold across the children of an inherited table. */
static bool is_determined(const Results *results, const Var *column)
{
    const RangeTblEntry *entry = planner_rt_fetch(column->varno, results->root);
    List *constraints = NIL;

    return entry->rtekind == RTE_RELATION && (!entry->inh || entry->relkind == RELKIND_PARTITIONED_TABLE) &&
           check_functional_grouping(entry->relid, column->varno, 0, results->keys, &constraints);
}

/*
 * A column that a primary key among the keys determines can join them. Any other would split the groups: it
 * is left over where the planner has rewritten a use of a key, as "NOT (a > b)" to "a <= b".
 */
static bool collect_results(Node *node, void *context)
{
    Results *results = context;

    if (!node)
        return false;
    if (IsA(node, Aggref))
        results->aggregates = list_append_unique(results->aggregates, node);
    else if (list_member(results->keys, node) || (IsA(node, Var) && is_determined(results, (Var *)node)))
        results->keys = list_append_unique(results->keys, node);
    else
        return IsA(node, Var) || IsA(node, GroupingFunc) || IsA(node, PlaceHolderVar) ||
               expression_tree_walker(node, collect_results, context);
    results->used = list_append_unique(results->used, node);
    return false;
}

static int position_in(List *list, Node *wanted)
{
    int position = 0;

    while (!equal(list_nth(list, position), wanted))
        position++;
    return position;
}

void ecef_stage_take_grouping(EcefStage *stage, List *targets, List *having)
{
    EcefQuery *query = stage->query;
    Results results = {
        .root = stage->root,
        .keys = get_sortgrouplist_exprs(stage->root->parse->groupClause, stage->root->processed_tlist)};
    ListCell *cell;

    if (collect_results((Node *)targets, &results) || collect_results((Node *)having, &results)) {
        ecef_stage_refuse(stage, "GROUPING(), or a column that the keys do not determine");
        return;
    }

    List *all = list_concat_copy(results.keys, results.aggregates);
    foreach (cell, results.used)
        query->outputs = lappend_int(query->outputs, position_in(all, lfirst(cell)));
    stage->shape->results = results.used;
    stage->shape->quals = having;
    query->keys = ecef_restate(stage, results.keys);
    query->aggregates = ecef_restate(stage, results.aggregates);
    if (all == NIL)
        ecef_stage_refuse(stage, "one group that needs no rows");
    if (expression_returns_set((Node *)query->keys))
        ecef_stage_refuse(stage, "a key that returns a set");
}
