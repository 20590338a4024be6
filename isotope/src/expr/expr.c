/* Builds and inspects typed expressions. */
#include "expr/expr.h"

#include <string.h>

/* Each takes a vector on every thread. The constants of an IN list do not count. */
#define MOST_NODES 10000

Expr *iso_expr_column(int column, Type type)
{
    Expr *expr = ISO_NEW(Expr);
    *expr = (Expr){.kind = EXPR_COLUMN, .type = type, .column = column};
    return expr;
}

Expr *iso_expr_constant(Type type, Value value)
{
    Expr *expr = ISO_NEW(Expr);
    *expr =
        (Expr){.kind = EXPR_CONSTANT, .type = value.null ? iso_type_nullable(type) : type, .value = value};
    return expr;
}

Expr *iso_expr_integer(Type type, int64_t integer)
{
    return iso_expr_constant(type, (Value){.cell.integer = integer});
}

Expr *iso_expr_binary(const char *name, Expr *left, Expr *right)
{
    return iso_expr_call(name, (Expr *[]){left, right}, 2);
}

Expr *iso_expr_field(Expr *row, const char *name)
{
    return iso_expr_binary("ROW FIELD", row,
                           iso_expr_constant(TYPE_OF(STRING), (Value){.cell.text = {name, strlen(name)}}));
}

Expr *iso_expr_and(Expr *a, Expr *b)
{
    return a && b ? iso_expr_binary("AND", a, b) : a ? a : b;
}

Expr *iso_expr_condition(Expr *expr)
{
    if (expr->type.kind != TYPE_BOOLEAN && expr->type.kind != TYPE_NULL)
        iso_raise(ISO_ERROR_PLAN, "a condition must be BOOLEAN, not %s", iso_type_name(expr->type));
    return iso_expr_cast(expr, TYPE_OF(BOOLEAN), false);
}

Expr *iso_expr_shift(Expr *time, int64_t millis)
{
    return millis ? iso_expr_binary("+", time, iso_expr_integer(TYPE_OF(INTERVAL), millis)) : time;
}

static bool is_amount(const Expr *expr)
{
    const int64_t most = INT64_C(1) << 50; /* a sum of thousands cannot overflow */
    return expr->kind == EXPR_CONSTANT && !expr->value.null &&
           (expr->type.kind == TYPE_INTERVAL || iso_type_is_integer(expr->type)) &&
           expr->value.cell.integer < most && expr->value.cell.integer > -most;
}

const Expr *iso_expr_unshift(const Expr *expr, int64_t *millis)
{
    for (*millis = 0; iso_type_is_instant(expr->type);) {
        bool plus = iso_expr_is_call(expr, "+");
        if ((plus || iso_expr_is_call(expr, "-")) && is_amount(expr->args[1])) {
            *millis += plus ? expr->args[1]->value.cell.integer : -expr->args[1]->value.cell.integer;
            expr = expr->args[0];
        } else if (plus && is_amount(expr->args[0])) {
            *millis += expr->args[0]->value.cell.integer;
            expr = expr->args[1];
        } else if (iso_expr_is_call(expr, "TO_TIMESTAMP_LTZ") && !expr->variant) {
            expr = expr->args[0];
        } else {
            break;
        }
    }
    return expr;
}

static void list_nodes(Expr *expr, ExprList *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] == expr)
            return;
    if (nodes->count == MOST_NODES)
        iso_raise(ISO_ERROR_PLAN, "an expression has more than %d operators and operands", MOST_NODES);
    ISO_APPEND(*nodes, expr);
    for (int i = 0; i < expr->arg_count; i++)
        list_nodes(expr->args[i], nodes);
}

ExprList iso_expr_nodes(const Expr *expr)
{
    ExprList nodes = {0};
    list_nodes((Expr *)expr, &nodes);
    return nodes;
}

void iso_expr_label(Expr *expr, const char *label)
{
    if (!label || expr->kind != EXPR_CALL || expr->label)
        return;
    expr->label = label;
    for (int i = 0; i < expr->arg_count; i++)
        iso_expr_label(expr->args[i], label);
}

bool iso_expr_reads_clock(const Expr *expr)
{
    ExprList nodes = iso_expr_nodes(expr);
    bool reads = false;
    for (size_t i = 0; i < nodes.count; i++)
        reads |= nodes.items[i]->reads_clock;
    iso_free(nodes.items);
    return reads;
}

void iso_expr_mark_columns(Expr *expr, bool *used)
{
    ExprList nodes = iso_expr_nodes(expr);
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i]->kind == EXPR_COLUMN)
            used[nodes.items[i]->column] = true;
    iso_free(nodes.items);
}

bool iso_expr_reads(const Expr *expr, int first, int end)
{
    ExprList nodes = iso_expr_nodes(expr);
    bool reads = false;

    for (size_t i = 0; i < nodes.count; i++)
        reads |= nodes.items[i]->kind == EXPR_COLUMN && nodes.items[i]->column >= first &&
                 nodes.items[i]->column < end;
    iso_free(nodes.items);
    return reads;
}

void iso_expr_conjuncts(Expr *expr, ExprList *conjuncts)
{
    if (expr && iso_expr_is_call(expr, "AND")) {
        iso_expr_conjuncts(expr->args[0], conjuncts);
        iso_expr_conjuncts(expr->args[1], conjuncts);
    } else if (expr) {
        ISO_APPEND(*conjuncts, expr);
    }
    if (conjuncts->count > MOST_NODES)
        iso_raise(ISO_ERROR_PLAN, "an expression has more than %d operators and operands", MOST_NODES);
}

bool iso_expr_is_cheap(const Expr *expr)
{
    const int most_steps = 4;

    for (int step = 0; step < most_steps && expr->kind == EXPR_CALL; step++) {
        bool shift = (iso_expr_is_call(expr, "+") || iso_expr_is_call(expr, "-")) &&
                     iso_type_is_timestamp(expr->type) && is_amount(expr->args[1]);

        if (!shift && !iso_expr_is_call(expr, "ROW FIELD") && !iso_expr_is_call(expr, "WINDOW TIME"))
            return false;
        expr = expr->args[0];
    }
    return expr->kind != EXPR_CALL;
}

static bool cannot_fail(const Expr *call)
{
    static const char *const safe[] = {
        "=",   "<>",        "<",       "<=",    ">",       ">=",          "IS NOT DISTINCT FROM",
        "IN",  "AND",       "OR",      "NOT",   "IS NULL", "IS TRUE",     "CASE",
        "IF",  "COALESCE",  "IFNULL",  "+",     "-",       "*",           "NEGATE",
        "ABS", "ROW FIELD", "ITEM OF", "UPPER", "LOWER",   "CHAR_LENGTH", "EXTRACT"};
    const Expr *last = call->arg_count ? call->args[call->arg_count - 1] : NULL;

    for (size_t i = 0; i < ISO_LENGTH(safe); i++)
        if (iso_expr_is_call(call, safe[i]))
            return true;
    if (!last)
        return false;
    if (iso_expr_is_call(call, "CAST"))
        return call->variant || iso_expr_uncast(call) != call ||
               (!iso_type_has_text(last->type) && !iso_type_is_real(last->type));
    if (iso_expr_is_call(call, "/") || iso_expr_is_call(call, "%") || iso_expr_is_call(call, "MOD"))
        return last->kind == EXPR_CONSTANT && last->value.cell.integer != 0;
    return iso_expr_is_call(call, "LIKE") && last->kind == EXPR_CONSTANT;
}

bool iso_expr_may_fail(const Expr *expr)
{
    ExprList nodes = iso_expr_nodes(expr);
    bool may = false;

    for (size_t i = 0; i < nodes.count; i++)
        may |= nodes.items[i]->kind == EXPR_CALL && !cannot_fail(nodes.items[i]);
    iso_free(nodes.items);
    return may;
}

Expr *iso_expr_untimed(Expr *time)
{
    return iso_expr_call("COALESCE", &time, 1);
}
