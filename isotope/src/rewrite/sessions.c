/* Lets an aggregation by sessions merge them itself, so that no row is kept. As in Flink, a filter in between
 * then comes first, and the rows that it drops prolong no session. */
#include "plan/aggregate.h"
#include "plan/rows.h"
#include "plan/window.h"
#include "rewrite/rewrite.h"

static const SessionsNode *find_sessions(const Node *input)
{
    const Node *origin = iso_rows_origin(input);

    if (origin->type != &iso_sessions_node)
        return NULL;
    for (const Node *node = input; node != origin; node = iso_node_input(node, 0))
        if (node->type == &iso_filter_node &&
            iso_reads_window_bounds(iso_rows_trace(node, ((const FilterNode *)node)->condition)))
            return NULL;
    return (const SessionsNode *)origin;
}

/* Whether the keys, traced, are both bounds, the whole partition, and else only values of the bounds. */
static bool groups_by_session(const SessionsNode *sessions, const ExprList *keys)
{
    int width = iso_node_width(&sessions->base);
    bool *grouped = ISO_NEW_ARRAY(bool, width), *wanted = ISO_NEW_ARRAY(bool, width);

    wanted[COLUMN_WINDOW_START] = wanted[COLUMN_WINDOW_END] = true;
    for (size_t k = 0; k < sessions->partition.count; k++)
        wanted[sessions->partition.items[k]] = true;
    for (size_t k = 0; k < keys->count; k++) {
        if (keys->items[k]->kind == EXPR_COLUMN)
            grouped[keys->items[k]->column] = true;
        else if (iso_expr_reads(keys->items[k], FIRST_COLUMN, width))
            return false;
    }
    return memcmp(grouped, wanted, width * sizeof(bool)) == 0;
}

const Node *iso_aggregate_within_sessions(const Node *node)
{
    const AggregateNode *aggregate = (const AggregateNode *)node;
    const Node *input = node->type == &iso_aggregate_node ? iso_node_input(node, 0) : NULL;
    const SessionsNode *sessions = input ? find_sessions(input) : NULL;
    ExprList keys = {0};

    if (!sessions)
        return NULL;
    for (size_t i = 0; i < aggregate->measures.count; i++)
        if (iso_reads_window_bounds(iso_rows_trace(input, aggregate->measures.items[i].argument)))
            return NULL;
    for (size_t k = 0; k < aggregate->keys.count; k++)
        ISO_APPEND(keys, iso_rows_trace(input, aggregate->keys.items[k]));
    if (!groups_by_session(sessions, &keys))
        return NULL;

    AggregateNode *merging = iso_node_copy(node);
    const Node *rows = merging->base.inputs.items[0] =
        iso_rows_replace_origin(input, iso_node_input(&sessions->base, 0));
    Expr **results = ISO_NEW_ARRAY(Expr *, iso_node_width(&sessions->base));
    merging->keys = (ExprList){0};
    for (int c = COLUMN_WINDOW_START; c <= COLUMN_WINDOW_END; c++) {
        results[c] = iso_expr_column(FIRST_COLUMN + (int)merging->keys.count, TYPE_OF(TIMESTAMP));
        ISO_APPEND(merging->keys, iso_node_column(rows, c));
    }
    for (size_t k = 0; k < keys.count; k++) {
        if (!iso_expr_reads(keys.items[k], FIRST_COLUMN, INT32_MAX))
            continue;
        results[keys.items[k]->column] =
            iso_expr_column(FIRST_COLUMN + (int)merging->keys.count, keys.items[k]->type);
        ISO_APPEND(merging->keys, aggregate->keys.items[k]);
    }

    ProjectNode *result = iso_project_begin(node->place, iso_node_finish(merging), FIRST_COLUMN);
    for (size_t k = 0; k < keys.count; k++)
        iso_project_add(result, node->columns.items[FIRST_COLUMN + k].name,
                        iso_expr_substitute(keys.items[k], results));
    iso_project_add_columns(result, FIRST_COLUMN + (int)merging->keys.count, iso_node_width(&merging->base));
    return iso_node_finish(result);
}
