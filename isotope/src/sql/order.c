/* Binds ORDER BY, LIMIT and OFFSET. A limit is a ranking of one partition, and a sort a window without calls.
 */
#include "sql/order.h"

#include "expr/session.h"
#include "plan/over.h"
#include "plan/rank.h"
#include "plan/rows.h"

/* Unfinished. It follows the watermark where it can, and else waits for the end. */
static OverNode *begin_sort(const char *place, const Node *input, OrderKeys keys)
{
    OverNode *sort = iso_node_new(&iso_over_node, place, input);

    for (size_t k = 0; k < keys.count; k++) {
        OrderKey key = keys.items[k];

        ISO_APPEND(sort->order, (OverKey){iso_node_column(input, key.column), key.descending,
                                          key.nulls_first == key.descending});
    }
    sort->final = iso_session()->batch || input->updating || !keys.count || keys.items[0].descending ||
                  !iso_timing_orders(input->columns.items[keys.items[0].column].timing);
    if (sort->final && !input->bounded)
        iso_raise(ISO_ERROR_PLAN,
                  "%s needs a LIMIT, an input that ends, or an ascending time attribute as its first "
                  "key",
                  keys.count ? "ORDER BY" : "OFFSET");
    return sort;
}

/* Drops the rows whose number, in the last column, is within the offset; and then that column. */
static const Node *skip_rows(const char *place, const Node *numbered, int64_t offset)
{
    int number = iso_node_width(numbered) - 1;
    Expr *beyond =
        iso_expr_binary(">", iso_node_column(numbered, number), iso_expr_integer(TYPE_OF(BIGINT), offset));

    return iso_node_finish(iso_project_begin(place, iso_filter_new(place, numbered, beyond), number));
}

/* Any rows will do for a LIMIT alone, but not others on other threads. Those that have been through several
 * are taken by their time; or else, if the input ends, by their values. */
static void choose_any(RankNode *rank)
{
    const Node *input = iso_node_input(&rank->base, 0);
    int time = iso_event_time_column(&input->columns, FIRST_COLUMN, iso_node_width(input));

    if (input->updating)
        return;
    if (!input->ordered && !rank->final && time >= 0 && iso_timing_is_firm(input->columns.items[time].timing))
        rank->base.inputs.items[0] = input = iso_node_finish(
            begin_sort(rank->base.place, input, (OrderKeys){&(OrderKey){time, .nulls_first = true}, 1, 1}));
    rank->final = !input->ordered && input->bounded;
    rank->rule = rank->final ? RANK_ROWS : RANK_FIRST;
}

static const Node *limit_rows(const char *place, const Node *input, OrderKeys keys, int64_t offset,
                              int64_t limit)
{
    RankNode *rank = iso_node_new(&iso_rank_node, place, input);

    for (size_t k = 0; k < keys.count; k++) {
        OrderKey key = keys.items[k];

        ISO_APPEND(rank->order, (SortKey){key.column, key.descending, key.nulls_first == key.descending});
    }
    rank->n = iso_saturating_add(offset, limit);
    rank->numbered = offset > 0;
    rank->final = iso_session()->batch;
    if (!keys.count)
        choose_any(rank);
    return offset ? skip_rows(place, iso_node_finish(rank), offset) : iso_node_finish(rank);
}

const Node *iso_order_bind(const char *place, const Node *input, OrderKeys keys, int64_t offset,
                           int64_t limit, bool shows)
{
    if (limit == 0)
        return iso_filter_new(place, input, iso_expr_integer(TYPE_OF(BOOLEAN), false));
    if (limit > 0)
        return limit_rows(place, input, keys, offset, limit);
    if (!offset && (!shows || !keys.count))
        return input;

    OverNode *sort = begin_sort(place, input, keys);
    if (!offset)
        return iso_node_finish(sort);
    ISO_APPEND(sort->calls,
               (OverCall){OVER_ROW_NUMBER, .call = {"OFFSET", .measure.result = TYPE_OF(BIGINT)}});
    return skip_rows(place, iso_node_finish(sort), offset);
}

const Node *iso_final_rows(const char *place, const Node *input)
{
    if (!input->updating)
        return input;

    OverNode *rows = iso_node_new(&iso_over_node, place, input);
    for (size_t k = 0; input->has_key && k < input->key.count; k++)
        ISO_APPEND(rows->partition, iso_node_column(input, input->key.items[k]));
    rows->final = true;
    return iso_node_finish(rows);
}
