/* Binds what only a query's expressions have: subqueries, OVER and longer names. */
#include "sql/binder.h"
#include "sql/over.h"

static const OverSpec *merge_windows(const Select *select, const OverSpec *spec, size_t visible)
{
    if (!spec->base)
        return spec;
    while (visible > 0 && strcmp(select->windows.items[visible - 1].name->text, spec->base->text) != 0)
        visible--;
    if (!visible)
        iso_token_fail(spec->base, "unknown window \"%s\"", spec->base->text);

    OverSpec *merged = ISO_NEW(OverSpec);
    *merged = *merge_windows(select, select->windows.items[visible - 1].spec, visible - 1);
    if (spec->partition.count || (spec->order.count && merged->order.count) ||
        (spec->has_frame && merged->has_frame))
        iso_token_fail(spec->token, "a window may only add the ORDER BY or the frame that \"%s\" lacks",
                       spec->base->text);
    merged->order = spec->order.count ? spec->order : merged->order;
    if (spec->has_frame)
        *merged = (OverSpec){spec->token, NULL,          merged->partition, merged->order,
                             true,        spec->by_rows, spec->from,        spec->to};
    return merged;
}

static Expr *bind_over(RowScope *scope, Syntax *call)
{
    const Select *select = scope->select;

    if (!select)
        iso_token_fail(call->token,
                       "OVER belongs in SELECT, QUALIFY or ORDER BY, outside any aggregate or other OVER");

    const OverSpec *spec = merge_windows(select, call->over, select->windows.count);
    scope->select = NULL;
    iso_token_point(call->token);
    Expr *value = iso_over_bind(call, spec, &scope->base, &scope->node);
    scope->select = select;
    return value;
}

/* A column whose table has its database, and maybe its catalog, before it. */
static Expr *bind_long_name(RowScope *scope, const Syntax *syntax)
{
    const Syntax *table = syntax->args.items[0],
                 *first = iso_syntax_is_field(table) ? table->args.items[0] : table;

    if (first->kind != SYNTAX_COLUMN || !first->qualifier || iso_scope_has_table(scope, first->qualifier) ||
        !*iso_catalog_namespace(scope->context->catalog,
                                first == table ? (Namespace){scope->context->space.catalog, first->qualifier}
                                               : (Namespace){first->qualifier, first->name}))
        return NULL;
    iso_token_point(syntax->token);
    return iso_scope_find(scope, iso_syntax_name(table), iso_syntax_name(syntax));
}

/* As in Flink, even a CAST to its own type makes a time attribute a plain value. */
static Expr *bind_time_cast(RowScope *scope, Syntax *cast)
{
    Expr *value = iso_expr_bind(cast->args.items[0], &scope->base);

    return iso_type_equal(value->type, cast->type) && value->kind != EXPR_CONSTANT ? iso_expr_untimed(value)
                                                                                   : NULL;
}

/* What the earlier rows of its own file or partition have made the watermark. Flink's is a millisecond less.
 */
static Expr *bind_current_watermark(RowScope *scope, const Syntax *call)
{
    Expr *time = call->args.count == 1 ? iso_expr_bind(call->args.items[0], &scope->base) : NULL;
    Timing timing = time ? iso_node_timing(scope->node, time) : (Timing){0};

    if (!timing.trails || timing.moved || timing.zone || timing.bound || !iso_type_is_timestamp(time->type))
        iso_token_fail(call->token, "CURRENT_WATERMARK is supported only for the event time of a table, "
                                    "before any window, join or aggregate");

    Expr *mark =
        iso_expr_binary("NULLIF", iso_watermark_expr(timing), iso_expr_integer(TYPE_OF(BIGINT), INT64_MIN));
    Expr *value = iso_expr_binary("-", mark, iso_expr_integer(TYPE_OF(BIGINT), 1 - timing.offset));
    return iso_expr_call(time->type.kind == TYPE_TIMESTAMP ? "MILLIS AS TIMESTAMP" : "TO_TIMESTAMP_LTZ",
                         &value, 1);
}

Expr *iso_row_scope_special(Scope *base, Syntax *syntax)
{
    RowScope *scope = (RowScope *)base;

    if (syntax->over)
        return bind_over(scope, syntax);
    if (syntax->kind == SYNTAX_SUBQUERY)
        return scope->takes_subqueries ? iso_subquery_value(scope, syntax) : NULL;
    if (syntax->kind == SYNTAX_CAST && iso_type_is_timestamp(syntax->type))
        return bind_time_cast(scope, syntax);
    if (syntax->kind == SYNTAX_CALL && strcmp(syntax->name, "CURRENT_WATERMARK") == 0)
        return bind_current_watermark(scope, syntax);
    if (syntax->kind == SYNTAX_CALL && strcmp(syntax->name, "CURRENT_DATABASE") == 0 && !syntax->args.count)
        return iso_expr_bind(iso_syntax_text(scope->context->space.database), base);
    if (iso_syntax_is_star(syntax))
        iso_token_fail(syntax->token, "a * stands only by itself in SELECT");
    return iso_syntax_is_field(syntax) ? bind_long_name(scope, syntax) : NULL;
}

RowScope *iso_row_scope(const Context *context, Relation rows)
{
    RowScope *scope = iso_scope_new(context, rows);

    scope->base.special = iso_row_scope_special;
    return scope;
}

void iso_syntax_conjuncts(Syntax *condition, SyntaxList *conjuncts)
{
    if (condition && condition->kind == SYNTAX_CALL && strcmp(condition->name, "AND") == 0 &&
        condition->args.count == 2) {
        iso_syntax_conjuncts(condition->args.items[0], conjuncts);
        iso_syntax_conjuncts(condition->args.items[1], conjuncts);
    } else if (condition) {
        ISO_APPEND(*conjuncts, condition);
    }
}

static bool is_subquery(Syntax *part, void *context)
{
    (void)context;
    return part->kind == SYNTAX_SUBQUERY;
}

bool iso_syntax_has_subquery(Syntax *syntax)
{
    return iso_syntax_find(syntax, is_subquery, NULL);
}

static Expr *bind_condition(RowScope *scope, Syntax *condition)
{
    Expr *value = iso_expr_bind(condition, &scope->base);

    iso_token_point(condition->token);
    return iso_expr_condition(value);
}

/* The plain conditions come first, so that fewer rows reach the subqueries' joins. */
void iso_scope_filter(RowScope *scope, SyntaxList conditions)
{
    SyntaxList later = {0};
    Expr *plain = NULL;

    for (size_t i = 0; i < conditions.count; i++) {
        if (iso_syntax_has_subquery(conditions.items[i]))
            ISO_APPEND(later, conditions.items[i]);
        else
            plain = iso_expr_and(plain, bind_condition(scope, conditions.items[i]));
    }
    if (plain) {
        const char *place = iso_token_place(conditions.items[0]->token); /* a part of BETWEEN has none */

        scope->node = iso_filter_new(place ? place : scope->node->place, scope->node, plain);
    }
    for (size_t i = 0; i < later.count; i++) {
        if (iso_subquery_filter(scope, later.items[i]))
            continue;

        Expr *condition = bind_condition(scope, later.items[i]);
        scope->node = iso_filter_new(iso_token_place(later.items[i]->token), scope->node, condition);
    }
}
