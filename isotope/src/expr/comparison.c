/* Comparisons, IN, GREATEST and LEAST. */
#include <stdlib.h>

#include "expr/function.h"
#include "value/decimal.h"

/* A comparison is the set of orders for which it holds. */
enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4
};

static bool holds(int comparison, int order)
{
    return comparison & (order < 0 ? BELOW : order == 0 ? EQUAL : ABOVE);
}

static void compare_integers(const Call *call)
{
    const int64_t *a = call->args[0]->integers, *b = call->args[1]->integers;
    int64_t *out = call->out.integers;
    int comparison = call->expr->variant;
    for (int i = 0, count = call->count; i < count; i++)
        out[i] = comparison >> ((a[i] >= b[i]) + (a[i] > b[i])) & 1;
}

/* As in Java, NaN is unequal to everything and in no order. */
static void compare_doubles(const Call *call)
{
    const double *a = call->args[0]->reals, *b = call->args[1]->reals;
    int64_t *out = call->out.integers;
    int comparison = call->expr->variant;
    for (int i = 0, count = call->count; i < count; i++) {
        int orders = (a[i] < b[i]) * BELOW | (a[i] == b[i]) * EQUAL | (a[i] > b[i]) * ABOVE;
        out[i] = comparison == (BELOW | ABOVE) ? orders != EQUAL : (orders & comparison) != 0;
    }
}

static void compare_texts(const Call *call)
{
    const Cell *a = call->args[0]->cells, *b = call->args[1]->cells;
    int comparison = call->expr->variant;
    bool ordered = comparison != EQUAL && comparison != (BELOW | ABOVE);
    for (int i = 0; i < call->count; i++) {
        bool differ = !ordered && a[i].text.length != b[i].text.length;
        call->out.integers[i] = holds(comparison, differ ? 1 : iso_cell_compare(TYPE_OF(STRING), a[i], b[i]));
    }
}

static bool compare_decimals(const Call *call, const Cell *args, Cell *result)
{
    Scaled a = {args[0].decimal, iso_call_type(call, 0).scale},
           b = {args[1].decimal, iso_call_type(call, 1).scale};
    result->integer = holds(call->expr->variant, iso_decimal_compare(a, b));
    return true;
}

/* Whether the arguments' common type would round one of them. */
static bool would_round(const Expr *call)
{
    Type common = TYPE_OF(NULL);
    bool rounds = false;
    for (int i = 0; i < call->arg_count; i++)
        if (!iso_type_common(common, call->args[i]->type, &common))
            return false;
    for (int i = 0; i < call->arg_count; i++)
        rounds |= iso_type_rounds(call->args[i]->type, common);
    return rounds;
}

static Expr *bind_comparison(Expr *call)
{
    Type common;
    /* Decimals keep their own scales: a common type might round one of them. */
    if (iso_type_common(call->args[0]->type, call->args[1]->type, &common) && common.kind == TYPE_DECIMAL) {
        for (int i = 0; i < 2; i++)
            call->args[i] = iso_expr_cast(call->args[i], iso_type_as_decimal(call->args[i]->type), false);
        call->scalar = compare_decimals;
        return call;
    }
    common = iso_unify_arguments(call);
    call->kernel = common.kind == TYPE_STRING   ? compare_texts
                   : common.kind == TYPE_DOUBLE ? compare_doubles
                                                : compare_integers;
    return call;
}

static void compare_with_nulls(const Call *call)
{
    Type type = iso_call_type(call, 0);
    for (int i = 0; i < call->count; i++) {
        Value a = iso_vector_get(*call->args[0], type, i), b = iso_vector_get(*call->args[1], type, i);
        call->out.integers[i] = a.null == b.null && iso_cell_compare(type, a.cell, b.cell) == 0;
    }
}

static Expr *bind_not_distinct(Expr *call)
{
    if (would_round(call))
        return iso_expr_binary("COALESCE", iso_expr_call("=", call->args, 2),
                               iso_expr_binary("AND", iso_expr_call("IS NULL", call->args, 1),
                                               iso_expr_call("IS NULL", call->args + 1, 1)));
    iso_unify_arguments(call);
    call->kernel = compare_with_nulls;
    call->sees_nulls = true;
    return call;
}

typedef struct {
    ISO_LIST(Cell) sorted;
    bool has_null;
} ConstantSet;

static bool find_in_set(const Call *call, const Cell *args, Cell *result)
{
    const ConstantSet *set = call->expr->data;
    for (size_t low = 0, high = set->sorted.count; low < high && !result->integer;) {
        size_t middle = (low + high) / 2;
        int order = iso_cell_compare(iso_call_type(call, 0), args[0], set->sorted.items[middle]);
        result->integer = order == 0;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return result->integer || !set->has_null;
}

static int order_cells(const void *a, const void *b, void *type)
{
    return iso_cell_compare(*(Type *)type, *(const Cell *)a, *(const Cell *)b);
}

static Expr *equals_any(Expr *subject, Expr **choices, int count)
{
    if (count == 1)
        return iso_expr_binary("=", subject, choices[0]);
    Expr *first_half = equals_any(subject, choices, count / 2);
    return iso_expr_binary("OR", first_half, equals_any(subject, choices + count / 2, count - count / 2));
}

static Expr *bind_in(Expr *call)
{
    const int few = 4; /* below this, comparing with each is quicker than searching */
    bool searchable = call->arg_count > few && !would_round(call);
    for (int i = 1; i < call->arg_count; i++)
        searchable &= call->args[i]->kind == EXPR_CONSTANT;
    if (!searchable)
        return equals_any(call->args[0], call->args + 1, call->arg_count - 1);
    Type type = iso_unify_arguments(call);
    ConstantSet *set = ISO_NEW(ConstantSet);
    for (int i = 1; i < call->arg_count; i++) {
        if (call->args[i]->value.null)
            set->has_null = true;
        else
            ISO_APPEND(set->sorted, iso_constant_argument(call, i));
    }
    if (set->sorted.count)
        qsort_r(set->sorted.items, set->sorted.count, sizeof(Cell), order_cells, &type);
    call->data = set;
    call->arg_count = 1;
    return call;
}

static bool extreme(const Call *call, const Cell *args, Cell *result)
{
    *result = args[0];
    for (int i = 1; i < call->expr->arg_count; i++)
        if (holds(call->expr->variant, iso_cell_compare(call->expr->type, args[i], *result)))
            *result = args[i];
    return true;
}

static Expr *bind_extreme(Expr *call)
{
    call->type = iso_unify_arguments(call);
    return call;
}

const Function iso_comparison_functions[] = {
    {"=", "??", TYPE_BOOLEAN, .variant = EQUAL, .bind = bind_comparison},
    {"<>", "??", TYPE_BOOLEAN, .variant = BELOW | ABOVE, .bind = bind_comparison},
    {"<", "??", TYPE_BOOLEAN, .variant = BELOW, .bind = bind_comparison},
    {"<=", "??", TYPE_BOOLEAN, .variant = BELOW | EQUAL, .bind = bind_comparison},
    {">", "??", TYPE_BOOLEAN, .variant = ABOVE, .bind = bind_comparison},
    {">=", "??", TYPE_BOOLEAN, .variant = ABOVE | EQUAL, .bind = bind_comparison},
    {"IS NOT DISTINCT FROM", "??", TYPE_BOOLEAN, .bind = bind_not_distinct},
    {"IN", "??+", TYPE_BOOLEAN, .scalar = find_in_set, .bind = bind_in},
    {"GREATEST", "?+", .scalar = extreme, .variant = ABOVE, .bind = bind_extreme},
    {"LEAST", "?+", .scalar = extreme, .variant = BELOW, .bind = bind_extreme},
    {0},
};
