/*
 * Takes a subquery such as "SELECT x - lag(x) OVER (PARTITION BY id ORDER BY time) FROM t" as a join of each
 * row with its neighbour. The filters, the aggregation or the ranking around it then run on those pairs.
 */
#include "planner/stage.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

/* Nanoseconds for a row, besides reading it. */
#define WINDOW_ROW 30
#define STOCK_WINDOW_ROW 400

typedef struct Calls {
    Index window;
    int offset;
} Calls;

/* Its argument must be NULL on the row of NULLs that stands for a missing neighbour. */
static bool find_offset(const WindowFunc *call, int *offset)
{
    const char *name = call->winfnoid < FirstGenbkiObjectId ? get_func_name(call->winfnoid) : "";
    int way = strcmp(name, "lead") == 0 ? 1 : strcmp(name, "lag") == 0 ? -1 : 0;
    const Const *count = list_length(call->args) == 2 ? lsecond(call->args) : NULL;

    if (way == 0 || list_length(call->args) > 2 || !contain_var_clause(linitial(call->args)) ||
        contain_nonstrict_functions(linitial(call->args)) ||
        (count && (!IsA(count, Const) || count->constisnull || DatumGetInt32(count->constvalue) <= 0)))
        return false;
    *offset = way * (count ? DatumGetInt32(count->constvalue) : 1);
    return true;
}

static bool has_other_call(Node *node, void *context)
{
    const WindowFunc *call = (WindowFunc *)node;
    Calls *calls = context;
    int offset;

    if (!node || !IsA(node, WindowFunc))
        return expression_tree_walker(node, has_other_call, context);
    if (!find_offset(call, &offset) ||
        (calls->offset != 0 && (offset != calls->offset || call->winref != calls->window)))
        return true;
    *calls = (Calls){call->winref, offset};
    return false;
}

static bool only_has_window(const PlannerInfo *root)
{
    const Query *query = root->parse;

    return query->hasWindowFuncs && !query->hasAggs && !query->groupClause && !query->groupingSets &&
           !query->havingQual && !query->distinctClause && !query->sortClause && !query->limitCount &&
           !query->limitOffset && !query->hasTargetSRFs && !query->rowMarks && !root->init_plans &&
           root->qual_security_level == 0 && bms_membership(root->all_baserels) == BMS_SINGLETON;
}

static const WindowClause *window_of(const Query *query, Index reference)
{
    ListCell *cell;

    foreach (cell, query->windowClause)
        if (lfirst_node(WindowClause, cell)->winref == reference)
            return lfirst(cell);
    return NULL;
}

bool ecef_stage_take_window(EcefStage *stage, const EcefReading *subquery)
{
    PlannerInfo *inner = subquery->rel->subroot;
    EcefQuery *query = stage->query;
    Calls calls = {0};
    bool descending;

    if (!inner || !ecef_query_has_positions(inner) ||
        planner_rt_fetch(subquery->rel->relid, stage->root)->security_barrier || !only_has_window(inner) ||
        has_other_call((Node *)inner->parse->targetList, &calls) || calls.offset == 0)
        return false;

    const WindowClause *window = window_of(inner->parse, calls.window);
    const EcefReading *table =
        ecef_reading_of(inner, inner->simple_rel_array[bms_singleton_member(inner->all_baserels)]);
    List *order = get_sortgrouplist_exprs(window->orderClause, inner->parse->targetList);
    List *partition = get_sortgrouplist_exprs(window->partitionClause, inner->parse->targetList);
    ListCell *cell;

    if (table->kind != ECEF_READING_TABLE || table->problem || list_length(order) != 1 ||
        list_length(partition) > ECEF_MAX_KEYS || window->startOffset || window->endOffset ||
        !ecef_sort_is_natural(linitial(window->orderClause), &descending))
        return false;
    foreach (cell, list_concat_copy(order, partition)) {
        EcefType type = ecef_type_of(exprType(lfirst(cell)), -1);

        if (!ecef_type_is_canonical(type) ||
            (foreach_current_index(cell) == 0 && !ecef_type_is_ordered(type)))
            return false;
    }

    stage->shape->window_time = table->time + table->rel->rows * WINDOW_ROW;
    stage->shape->stock_window_time =
        ecef_time_of_stock(inner, table->rel->cheapest_total_path) + table->rel->rows * STOCK_WINDOW_ROW;
    stage->window_root = inner;
    stage->window_relation = subquery->rel->relid;
    stage->sides[1] = table;
    query->pairing = ECEF_PAIR_NEIGHBOURS;
    query->offset = descending ? -calls.offset : calls.offset;
    query->side_filters[1] =
        ecef_restate_within(stage, ecef_order_filters(inner, ecef_clauses_of(table->restrictions), NULL), 1);
    query->join_keys[1] = ecef_restate_within(stage, partition, 1);
    query->bands[1] = ecef_restate_within(stage, order, 1);
    return true;
}
