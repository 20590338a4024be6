/* Comparisons, IN, GREATEST and LEAST. */
#include <stdlib.h>

#include "base/clones.h"
#include "expr/characters.h"
#include "expr/convert.h"
#include "expr/function.h"
#include "expr/session.h"
#include "value/decimal.h"
#include "value/nested.h"

/* A comparison is the set of orders for which it holds. */
enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4
};

static bool asks_order(int comparison)
{
    return comparison != EQUAL && comparison != (BELOW | ABOVE);
}

static bool holds(int comparison, int order)
{
    return comparison & (order < 0 ? BELOW : order == 0 ? EQUAL : ABOVE);
}

ISO_CLONED static void compare_integers(const Call *call)
{
    const int64_t *a = call->args[0]->integers, *b = call->args[1]->integers;
    int64_t *out = call->out.integers;
    int64_t comparison = call->expr->variant;

    for (int i = 0, count = call->count; i < count; i++)
        out[i] = (a[i] < b[i]    ? comparison / BELOW
                  : a[i] == b[i] ? comparison / EQUAL
                                 : comparison / ABOVE) &
                 1;
}

/* As in Java, NaN is unequal to everything and in no order. */
ISO_CLONED static void compare_doubles(const Call *call)
{
    const double *a = call->args[0]->reals, *b = call->args[1]->reals;
    int64_t *out = call->out.integers;
    int comparison = call->expr->variant;
    for (int i = 0, count = call->count; i < count; i++) {
        int orders = (a[i] < b[i]) * BELOW | (a[i] == b[i]) * EQUAL | (a[i] > b[i]) * ABOVE;
        out[i] = comparison == (BELOW | ABOVE) ? orders != EQUAL : (orders & comparison) != 0;
    }
}

/* Lengths tell most texts apart, and no branch could predict which. */
static void equate_texts(const Call *call)
{
    const Text *a = call->args[0]->texts, *b = call->args[1]->texts;
    int64_t *out = call->out.integers, unequal = call->expr->variant != EQUAL;
    RowIndex alike[BATCH_ROWS];
    size_t count = 0;

    for (int i = 0, rows = call->count; i < rows; i++) {
        out[i] = unequal;
        alike[count] = (RowIndex)i;
        count += a[i].length == b[i].length;
    }
    for (size_t i = 0; i < count; i++)
        out[alike[i]] ^= text_equal(a[alike[i]], b[alike[i]]);
}

static void compare_texts(const Call *call)
{
    const Cell *a = call->args[0]->cells, *b = call->args[1]->cells;

    for (int i = 0; i < call->count; i++)
        call->out.integers[i] = holds(call->expr->variant, iso_cell_compare(TYPE_OF(STRING), a[i], b[i]));
}

/* Numbers that fit a word are brought to one scale without a check, and compared without a branch. */
static void compare_decimals(const Call *call)
{
    const int word_digits = 18;
    const Decimal *a = call->args[0]->decimals, *b = call->args[1]->decimals;
    int8_t a_scale = iso_call_type(call, 0).scale, b_scale = iso_call_type(call, 1).scale;
    int comparison = call->expr->variant;
    bool near = abs(a_scale - b_scale) <= word_digits;
    int64_t factor = near ? (int64_t)iso_powers_of_ten[abs(a_scale - b_scale)] : 0;
    int64_t a_factor = a_scale < b_scale ? factor : 1, b_factor = b_scale < a_scale ? factor : 1;

    for (int i = 0, count = call->count; i < count; i++) {
        Decimal x = (Decimal)(int64_t)a[i] * a_factor, y = (Decimal)(int64_t)b[i] * b_factor;

        if (__builtin_expect(near && a[i] == (int64_t)a[i] && b[i] == (int64_t)b[i], 1))
            call->out.integers[i] = comparison >> ((x >= y) + (x > y)) & 1;
        else
            call->out.integers[i] =
                holds(comparison, iso_decimal_compare((Scaled){a[i], a_scale}, (Scaled){b[i], b_scale}));
    }
}

static bool compare_cells(const Call *call, const Cell *args, Cell *result)
{
    result->integer = holds(call->expr->variant, iso_cell_compare(iso_call_type(call, 0), args[0], args[1]));
    return true;
}

static bool compare_nested(const Call *call, const Cell *args, Cell *result)
{
    bool equal = iso_nested_equal(iso_call_type(call, 0), args[0].text, args[1].text);

    result->integer = equal == (call->expr->variant == EQUAL);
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

/* Text is read as the time or the number that it meets. A pipeline reads none as a number. */
static Expr *read_like(Expr *value, Type other, bool lenient)
{
    bool reads = iso_type_is_time(other) || (iso_type_is_number(other) && iso_session()->sql);

    return value->type.kind == TYPE_STRING && reads ? iso_expr_cast(value, other, lenient) : value;
}

static bool is_written_row(const Expr *expr)
{
    return iso_expr_is_call(expr, "ROW") ||
           (expr->kind == EXPR_CONSTANT && expr->type.kind == TYPE_ROW && !expr->value.null);
}

static Expr *written_field(Expr *row, int field)
{
    return row->kind == EXPR_CALL ? row->args[field]
                                  : iso_expr_field(row, row->type.children->items[field].name);
}

/* (a, b) = (c, d) is a = c AND b = d, so a null in it may make it null. In a ROW as a value, and in Flink's
 * <>, nulls are equal.
 */
static Expr *compare_fields(Expr *call)
{
    int count = call->args[0]->type.children->count;
    Expr *all = NULL;

    if (count != call->args[1]->type.children->count)
        iso_raise_argument_types(call);
    for (int f = 0; f < count; f++)
        all = iso_expr_and(
            all, iso_expr_binary("=", written_field(call->args[0], f), written_field(call->args[1], f)));
    return all;
}

static Expr *bind_comparison(Expr *call)
{
    bool ordered = asks_order(call->variant);
    Expr **args = call->args;
    Type common = TYPE_OF(NULL);

    if (call->variant == EQUAL && is_written_row(args[0]) && is_written_row(args[1]))
        return compare_fields(call);
    /* As in Flink, text equals no number, and a row's text that is no time makes an equality null. */
    for (int i = 0; i < 2; i++)
        if (ordered || !iso_type_is_number(args[!i]->type))
            args[i] = read_like(args[i], args[!i]->type,
                                !ordered && iso_session()->sql && args[i]->kind != EXPR_CONSTANT);
    if (!iso_type_common(args[0]->type, args[1]->type, &common) || (ordered && iso_type_is_nested(common)))
        iso_raise_argument_types(call);

    if (common.kind == TYPE_DECIMAL) {
        /* Decimals keep their own scales: a common type might round one of them. */
        for (int i = 0; i < 2; i++)
            args[i] = iso_expr_cast(args[i], iso_type_as_decimal(args[i]->type), false);
        call->kernel = compare_decimals;
        return call;
    }
    if (ordered && args[1]->type.kind == TYPE_DOUBLE)
        common = args[1]->type;
    for (int i = 0; i < 2; i++)
        if (!iso_session()->sql || !iso_conversion_is_free(args[i]->type, common))
            args[i] = iso_expr_cast(args[i], common, false);
    if (iso_type_is_nested(common))
        call->scalar = compare_nested;
    else if (iso_type_form(common) == CELL_DECIMAL)
        call->scalar = compare_cells;
    else
        call->kernel = iso_type_has_text(common)  ? (ordered ? compare_texts : equate_texts)
                       : iso_type_is_real(common) ? compare_doubles
                                                  : compare_integers;
    return call;
}

static void compare_with_nulls(const Call *call)
{
    Type type = iso_call_type(call, 0);
    for (int i = 0; i < call->count; i++) {
        Value a = iso_vector_get(*call->args[0], type, i), b = iso_vector_get(*call->args[1], type, i);
        call->out.integers[i] =
            a.null == b.null && (iso_type_is_nested(type) ? iso_nested_equal(type, a.cell.text, b.cell.text)
                                                          : iso_cell_compare(type, a.cell, b.cell) == 0);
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

/* Unlike =, IN takes text for a number and a number for text, and rounds a number to the FLOAT that it meets.
 */
static Expr *as_choice(Expr *choice, Type subject)
{
    bool adapts = subject.kind == TYPE_FLOAT || (subject.kind == TYPE_STRING && iso_session()->sql);

    return adapts && iso_type_is_number(choice->type)
               ? iso_expr_cast(choice, TYPE_OF_KIND(subject.kind), false)
               : read_like(choice, subject, false);
}

static Expr *bind_in(Expr *call)
{
    const int few = 4; /* below this, comparing with each is quicker than searching */
    Type subject = call->args[0]->type;
    bool searchable = call->arg_count > few && !iso_type_is_nested(subject);

    for (int i = 1; i < call->arg_count; i++) {
        call->args[i] = as_choice(call->args[i], subject);
        searchable &= call->args[i]->kind == EXPR_CONSTANT;
    }
    searchable &= !would_round(call);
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
    call->type = iso_merge_arguments(call);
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
