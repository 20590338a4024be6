/* Three-valued logic, tests for null, and choices. A null BOOLEAN's cell is 0, like FALSE's. */
#include <string.h>

#include "base/clones.h"
#include "expr/function.h"

enum {
    AND,
    OR,
    NOT,
    IS_NULL,
    IS_TRUE
};

ISO_CLONED static void compute_connective(const Call *call)
{
    Vector a = *call->args[0], b = *call->args[1], out = call->out;
    bool either = call->expr->variant == OR;
    for (int i = 0, count = call->count; i < count; i++) {
        int64_t x = a.integers[i], y = b.integers[i];
        int64_t decided = either ? x | y : ((x | a.nulls[i]) & (y | b.nulls[i])) ^ 1;
        out.integers[i] = either ? x | y : x & y;
        out.nulls[i] = (a.nulls[i] | b.nulls[i]) & (decided ^ 1);
    }
}

static Expr *bind_connective(Expr *call)
{
    call->kernel = compute_connective;
    call->sees_nulls = true;
    call->laziness = call->variant == AND ? LAZY_AND : LAZY_OR;
    return call;
}

static void compute_test(const Call *call)
{
    Vector a = *call->args[0];
    int64_t *out = call->out.integers;
    int test = call->expr->variant;
    for (int i = 0, count = call->count; i < count; i++)
        out[i] = test == IS_NULL ? a.nulls[i] : a.integers[i] ^ (test == NOT);
}

static Expr *bind_test(Expr *call)
{
    call->kernel = compute_test;
    call->sees_nulls = call->variant != NOT;
    return call;
}

/* Where `test` is true, `out` takes the value of `from`. No branch could predict that. */
static inline __attribute__((always_inline)) void choose(Vector out, Vector from, const int64_t *test,
                                                         int count, int words)
{
    for (int row = 0; row < count; row++) {
        int64_t mask = -(int64_t)(test[row] != 0);

        for (int at = row * words; at < (row + 1) * words; at++)
            out.integers[at] ^= (out.integers[at] ^ from.integers[at]) & mask;
        out.nulls[row] ^= (out.nulls[row] ^ from.nulls[row]) & mask;
    }
}

/* The arguments are tests and results in turn, then the result for ELSE. An earlier one overwrites a later.
 */
ISO_CLONED static void compute_case(const Call *call)
{
    int last = call->expr->arg_count - 1, count = call->count;

    memcpy(call->out.cells, call->args[last]->cells, count * iso_type_width(call->expr->type));
    memcpy(call->out.nulls, call->args[last]->nulls, count);
    for (int test = last - 2; test >= 0; test -= 2) {
        if (iso_type_is_wide(call->expr->type))
            choose(call->out, *call->args[test + 1], call->args[test]->integers, count, 2);
        else
            choose(call->out, *call->args[test + 1], call->args[test]->integers, count, 1);
    }
}

static Expr *bind_case(Expr *call)
{
    int last = call->arg_count - 1;
    Expr results = {
        .name = call->name, .args = ISO_NEW_ARRAY(Expr *, last / 2 + 1), .arg_count = last / 2 + 1};
    for (int i = 0; i <= last; i += 2)
        results.args[i / 2] = call->args[i + (i < last)];
    call->type = iso_unify_arguments(&results);
    for (int i = 0; i <= last; i += 2) {
        if (i < last)
            call->args[i] = iso_expr_condition(call->args[i]);
        call->args[i + (i < last)] = results.args[i / 2];
    }
    call->kernel = compute_case;
    call->sees_nulls = true;
    call->laziness = LAZY_CASE;
    return call;
}

/* Between two times, Flink takes the type of the first. */
static Expr *bind_if(Expr *call)
{
    if (iso_type_is_timestamp(call->args[1]->type) && iso_type_is_timestamp(call->args[2]->type))
        call->args[2] = iso_expr_cast(call->args[2], call->args[1]->type, false);
    return bind_case(call);
}

static void compute_coalesce(const Call *call)
{
    Type type = call->expr->type;

    if (!memchr(call->args[0]->nulls, true, call->count)) {
        memcpy(call->out.cells, call->args[0]->cells, call->count * iso_type_width(type));
        return;
    }
    for (int row = 0; row < call->count; row++) {
        int chosen = 0;
        while (chosen < call->expr->arg_count - 1 && call->args[chosen]->nulls[row])
            chosen++;
        iso_vector_set(call->out, type, row, iso_vector_get(*call->args[chosen], type, row));
    }
}

static Expr *bind_coalesce(Expr *call)
{
    call->type = iso_merge_arguments(call);
    call->kernel = compute_coalesce;
    call->sees_nulls = true;
    call->laziness = LAZY_COALESCE;
    return call;
}

static Expr *bind_nullif(Expr *call)
{
    Expr *value = call->args[0];
    Expr *args[] = {iso_expr_binary("=", value, call->args[1]), iso_expr_constant(value->type, NULL_VALUE),
                    value};
    return iso_expr_call("IF", args, 3);
}

/* The value of a subquery, and how many rows it has. */
static bool only_row(const Call *call, const Cell *args, Cell *result)
{
    *result = args[0];
    if (args[1].integer > 1)
        return iso_call_fail(call, call->row, "a subquery that stands for a value has more than one row");
    return !iso_call_is_null(call, 0);
}

static Expr *bind_only_row(Expr *call)
{
    call->type = call->args[0]->type;
    return iso_bind_seeing_nulls(call);
}

const Function iso_logic_functions[] = {
    {"AND", "bb", TYPE_BOOLEAN, .variant = AND, .bind = bind_connective},
    {"OR", "bb", TYPE_BOOLEAN, .variant = OR, .bind = bind_connective},
    {"NOT", "b", TYPE_BOOLEAN, .variant = NOT, .bind = bind_test},
    {"IS NULL", "?", TYPE_BOOLEAN, .variant = IS_NULL, .bind = bind_test},
    {"IS TRUE", "b", TYPE_BOOLEAN, .variant = IS_TRUE, .bind = bind_test},
    {"CASE", "???+", .bind = bind_case},
    {"IF", "b??", .bind = bind_if},
    {"COALESCE", "?+", .bind = bind_coalesce},
    {"IFNULL", "??", .bind = bind_coalesce},
    {"NULLIF", "??", .bind = bind_nullif},
    {"ONLY ROW", "?i", .scalar = only_row, .bind = bind_only_row},
    {0},
};
