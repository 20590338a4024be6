/* Binds the frame of a window, whose distances become units of its order. */
#include "sql/over_frame.h"

#include <inttypes.h>

#include "sql/grammar.h"
#include "value/decimal.h"

#define DAY_MILLIS 86400000
#define MILLI_NANOS 1000000

int64_t iso_over_count(Syntax *syntax, Scope *scope, int64_t least, const char *what)
{
    const Expr *count = iso_expr_bind(syntax, scope);

    if (count->kind != EXPR_CONSTANT || count->value.null || !iso_type_is_integer(count->type) ||
        count->value.cell.integer < least || count->value.cell.integer > INT32_MAX)
        iso_token_fail(syntax->token, "%s must be a constant whole number from %" PRId64 " to %d", what,
                       least, INT32_MAX);
    return count->value.cell.integer;
}

/* False unless the constant is a whole number of the key's units. */
static bool convert_distance(Expr *constant, Type key, Cell *distance)
{
    Cell given = constant->value.cell;

    if (iso_type_is_time(key) && constant->type.kind == TYPE_INTERVAL) {
        distance->decimal = key.kind == TYPE_DATE   ? given.integer / DAY_MILLIS
                            : iso_type_is_wide(key) ? (Decimal)given.integer * MILLI_NANOS
                                                    : given.integer;
        return key.kind != TYPE_DATE || given.integer % DAY_MILLIS == 0;
    }
    if (!iso_type_is_number(key) || !iso_type_is_number(constant->type))
        return false;
    if (iso_type_is_real(key)) {
        distance->real = iso_expr_cast(constant, TYPE_OF(DOUBLE), false)->value.cell.real;
        return true;
    }

    Scaled exact = {constant->type.kind == TYPE_DECIMAL ? given.decimal : given.integer,
                    constant->type.scale};
    return !iso_type_is_real(constant->type) &&
           iso_decimal_rescale(exact, iso_type_decimal(DECIMAL_MAX_PRECISION, key.scale),
                               &distance->decimal) &&
           iso_decimal_compare(exact, (Scaled){distance->decimal, key.scale}) == 0;
}

static Cell bind_range(Syntax *syntax, const OverNode *over, Scope *scope, int sign)
{
    Expr *constant = iso_expr_bind(syntax, scope);
    Cell distance = {.decimal = 0};

    if (over->order.count != 1)
        iso_token_fail(syntax->token, "a RANGE with a distance needs ORDER BY with one key");
    if (constant->kind != EXPR_CONSTANT || constant->value.null)
        iso_token_fail(syntax->token, "the distance of a RANGE must be a constant");

    Type key = over->order.items[0].value->type;
    if (!convert_distance(constant, key, &distance))
        iso_token_fail(syntax->token, "a RANGE over %s cannot have this %s as its distance",
                       iso_type_name(key), iso_type_name(constant->type));
    if (iso_type_is_real(key) ? !(distance.real >= 0) : distance.decimal < 0)
        iso_token_fail(syntax->token, "the distance of a RANGE cannot be negative");
    if (!iso_type_is_real(key))
        distance.decimal *= sign;
    else if (distance.real > 0)
        distance.real *= sign;
    return distance;
}

static FrameBound bind_edge(FrameEdge edge, const OverSpec *spec, const OverNode *over, Scope *scope)
{
    FrameBound bound = {.unbounded = !edge.distance && edge.side != EDGE_CURRENT_ROW, .distance.decimal = 0};
    int sign = edge.side == EDGE_PRECEDING ? -1 : 1;

    if (edge.distance && spec->by_rows)
        bound.distance.decimal = (Decimal)sign * iso_over_count(edge.distance, scope, 0, "a number of ROWS");
    else if (edge.distance)
        bound.distance = bind_range(edge.distance, over, scope, sign);
    return bound;
}

Frame iso_frame_bind(const OverSpec *spec, const OverNode *over, Scope *scope)
{
    if (spec->from.side > spec->to.side || (spec->from.side == EDGE_FOLLOWING && !spec->from.distance) ||
        (spec->to.side == EDGE_PRECEDING && !spec->to.distance))
        iso_token_fail(spec->token, "this frame ends before it starts");
    return (Frame){spec->by_rows, bind_edge(spec->from, spec, over, scope),
                   bind_edge(spec->to, spec, over, scope)};
}
