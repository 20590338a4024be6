/* Turns a filter on the number of a row into a ranking, which keeps only the first rows. */
#include <sys/param.h>

#include "expr/session.h"
#include "plan/over.h"
#include "plan/rank.h"
#include "plan/rows.h"
#include "rewrite/rewrite.h"

#define NO_LIMIT INT64_MAX

static bool is_number(const Expr *expr, int column)
{
    return expr->kind == EXPR_COLUMN && expr->column == column;
}

static int64_t constant_less(const Expr *expr, int64_t less)
{
    bool known = expr->kind == EXPR_CONSTANT && iso_type_is_integer(expr->type) && !expr->value.null;

    return known ? MAX(expr->value.cell.integer, 0) - less : NO_LIMIT;
}

/* n, if the condition holds for just the numbers up to n. */
static int64_t exact_limit(const Expr *test, int number)
{
    for (int side = 0; test->arg_count == 2 && side < 2; side++) {
        if (!is_number(test->args[side], number))
            continue;
        if (iso_expr_is_call(test, side ? ">" : "<"))
            return constant_less(test->args[!side], 1);

        int64_t limit = constant_less(test->args[!side], 0);
        if (iso_expr_is_call(test, side ? ">=" : "<=") || (iso_expr_is_call(test, "=") && limit == 1))
            return limit;
    }
    return NO_LIMIT;
}

/* The condition holds for no number above this. */
static int64_t find_limit(const Expr *test, int number)
{
    if (iso_expr_is_call(test, "AND") || iso_expr_is_call(test, "OR")) {
        int64_t a = find_limit(test->args[0], number), b = find_limit(test->args[1], number);

        return iso_expr_is_call(test, "AND") ? MIN(a, b) : MAX(a, b);
    }
    if (iso_expr_is_call(test, "=") && is_number(test->args[1], number))
        return constant_less(test->args[0], 0);
    if ((!iso_expr_is_call(test, "=") && !iso_expr_is_call(test, "IN")) || !is_number(test->args[0], number))
        return exact_limit(test, number);

    int64_t limit = 0;
    for (int a = 1; a < test->arg_count; a++)
        limit = MAX(limit, constant_less(test->args[a], 0));
    return limit;
}

/* By a time alone, Flink deduplicates: of equal times the first or the last to come wins. In mini-batches it
 * does not wait for the watermark to prove a row the first, but ranks as it does by any other column. */
static void choose_rule(RankNode *rank, const OverNode *over)
{
    OverKind kind = over->calls.items[0].kind;
    const char *mini_batch = iso_session_setting("table.exec.mini-batch.enabled");

    rank->rule = kind == OVER_RANK ? RANK_WITH_TIES : kind == OVER_DENSE_RANK ? RANK_DENSE : RANK_ROWS;
    if (kind != OVER_ROW_NUMBER || over->order.count != 1)
        return;

    OverKey key = over->order.items[0];
    Timing timing = iso_node_timing(iso_node_input(&over->base, 0), key.value);
    if (!iso_timing_orders(timing))
        return;
    if (timing.domain == PROCESSING_TIME)
        rank->order.count = 0;
    else if (rank->n > 1 || over->final ||
             (!key.descending && mini_batch && strcasecmp(mini_batch, "true") == 0))
        return;
    rank->rule = key.descending ? RANK_LAST : RANK_FIRST;
}

/* It has the same columns as `over`. */
static const Node *rank_rows(const OverNode *over, int64_t n)
{
    const char *place = over->base.place;
    const Node *input = iso_node_input(&over->base, 0);
    RankNode *rank = iso_node_new(&iso_rank_node, place, NULL);
    int width = iso_node_width(input);

    for (size_t k = 0; k < over->partition.count; k++)
        ISO_APPEND(rank->partition, iso_node_materialize(&input, place, over->partition.items[k]));
    for (size_t k = 0; k < over->order.count; k++) {
        OverKey key = over->order.items[k];

        ISO_APPEND(rank->order,
                   (SortKey){iso_node_materialize(&input, place, key.value), key.descending, key.nulls_high});
    }
    ISO_APPEND(rank->base.inputs, input);
    rank->n = n;
    rank->numbered = n > 1;
    rank->final = over->final;
    choose_rule(rank, over);

    const Node *ranked = iso_node_finish(rank);
    ProjectNode *project = iso_project_begin(place, ranked, width);
    iso_project_add(project, NULL,
                    n > 1 ? iso_node_column(ranked, iso_node_width(input))
                          : iso_expr_integer(TYPE_OF(BIGINT), 1));
    return iso_node_finish(project);
}

const Node *iso_filter_as_rank(const Node *node)
{
    if (node->type != &iso_filter_node || iso_node_input(node, 0)->type != &iso_over_node)
        return NULL;

    const OverNode *over = (const OverNode *)iso_node_input(node, 0);
    if (over->calls.count != 1 || over->calls.items[0].kind < OVER_ROW_NUMBER ||
        over->calls.items[0].kind > OVER_DENSE_RANK)
        return NULL;

    int number = iso_node_width(&over->base) - 1;
    int64_t n = NO_LIMIT;
    ExprList conjuncts = {0};
    Expr *rest = NULL;
    iso_expr_conjuncts(((const FilterNode *)node)->condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        int64_t exact = exact_limit(conjuncts.items[i], number),
                limit = find_limit(conjuncts.items[i], number);

        n = MIN(n, limit);
        if (exact == NO_LIMIT || exact < 1)
            rest = iso_expr_and(rest, conjuncts.items[i]);
    }
    return n == NO_LIMIT ? NULL : iso_filter_new(node->place, rank_rows(over, MAX(n, 1)), rest);
}
