/* Builds Join and IntervalJoin: finds the keys in `on`, gives rows their spans of time, and works out what
 * remains known about the time columns of the result. */
#include <sys/param.h>

#include "common/duration.h"
#include "ops/join.h"
#include "plan/build.h"

enum {
    LEFT,
    RIGHT
};

/* While a join is built, each of its inputs is a projection that can take further columns. */
static Operator *input_of(const JoinOperator *op, int port)
{
    return op->base.inputs.items[port].from;
}

static Timing timing_of(const JoinOperator *op, int port, int column)
{
    return input_of(op, port)->columns.items[column].timing;
}

static void set_type(const Element *element, JoinOperator *op)
{
    static const struct {
        Alone left, right;
        bool pairs;
    } types[] = {{ALONE_NEVER, ALONE_NEVER, true},        {ALONE_IF_UNMATCHED, ALONE_NEVER, true},
                 {ALONE_NEVER, ALONE_IF_UNMATCHED, true}, {ALONE_IF_UNMATCHED, ALONE_IF_UNMATCHED, true},
                 {ALONE_IF_MATCHED, ALONE_NEVER, false},  {ALONE_IF_UNMATCHED, ALONE_NEVER, false}};
    int type =
        iso_property_choice(element->json, "type", KEYS("inner", "left", "right", "full", "semi", "anti"));
    op->sides[LEFT].alone = types[type].left;
    op->sides[RIGHT].alone = types[type].right;
    op->emits_pairs = types[type].pairs;
}

/* The side that all of an expression's columns are on, or -1. */
static int side_of(const JoinOperator *op, Expr *expr)
{
    bool *used = ISO_NEW_ARRAY(bool, op->base.columns.count), sides[2] = {false, false};
    iso_expr_mark_columns(expr, used);
    for (int c = 0; c < (int)op->base.columns.count; c++)
        sides[c >= op->sides[RIGHT].first_output] |= used[c];
    return sides[LEFT] == sides[RIGHT] ? -1 : sides[RIGHT];
}

/* Adds an expression over the join's output to the input that has its columns. Returns its column there. */
static int push_down(const Element *element, JoinOperator *op, int port, Expr *expr)
{
    iso_expr_move_columns(expr, FIRST_COLUMN - op->sides[port].first_output);
    return iso_project_add(element, input_of(op, port), NULL, expr);
}

/* Past 38 digits, the keys' common type has fewer decimals than one of them. A value that it would round
 * equals none of the other side's, so its key is null. */
static void add_key(const Element *element, JoinOperator *op, int port, Expr *value, Type type)
{
    iso_expr_move_columns(value, FIRST_COLUMN - op->sides[port].first_output);
    Expr *key = iso_expr_cast(value, type, false);
    if (iso_type_rounds(value->type, type))
        key = iso_expr_call(
            "IF", (Expr *[]){iso_expr_binary("=", key, value), key, iso_expr_constant(type, NULL_VALUE)}, 3);
    iso_operator_add_key(&op->base, port, iso_project_add(element, input_of(op, port), NULL, key));
}

static void split_condition(const Element *element, JoinOperator *op, Expr *condition)
{
    if (iso_expr_is_call(condition, "AND")) {
        split_condition(element, op, condition->args[0]);
        split_condition(element, op, condition->args[1]);
        return;
    }
    int first = iso_expr_is_call(condition, "=") ? side_of(op, condition->args[0]) : -1;
    if (first < 0 || side_of(op, condition->args[1]) != !first) {
        op->condition = op->condition ? iso_expr_binary("AND", op->condition, condition) : condition;
        return;
    }
    Type type;
    iso_type_common(condition->args[0]->type, condition->args[1]->type, &type);
    for (int port = LEFT; port <= RIGHT; port++)
        add_key(element, op, port, condition->args[port != first], type);
}

/* Only the columns that users see, from FIRST_COLUMN on, so that moving an expression down is a subtraction.
 */
static Operator *visible_part(const Element *element, Operator *input)
{
    Operator *visible = iso_project_new(element, input, false);
    ColumnList columns = iso_visible_columns(input);
    for (size_t i = 0; i < columns.count; i++)
        iso_project_add(element, visible, input->columns.items[columns.items[i]].name,
                        iso_column_expr(input, columns.items[i]));
    return visible;
}

static JoinOperator *start_join(const Element *element)
{
    JoinOperator *op = iso_operator_new(element, &iso_join_operator, sizeof *op, NULL);
    set_type(element, op);
    for (int port = LEFT; port <= RIGHT; port++) {
        Operator *input = iso_project_new(element, visible_part(element, element->inputs.items[port]), true);
        JoinSide *side = &op->sides[port];
        iso_operator_add_input(&op->base, input);
        side->low_column = side->high_column = -1;
        side->first_output = (int)op->base.columns.count;
        side->output_count = (int)input->columns.count - FIRST_COLUMN;
        for (size_t c = FIRST_COLUMN; c < input->columns.count; c++)
            ISO_APPEND(op->base.columns,
                       (Column){input->columns.items[c].name, port == LEFT ? "left" : "right",
                                .type = input->columns.items[c].type});
    }
    split_condition(element, op, iso_expr_condition(iso_bind_property(element, "on", &op->base)));
    if (op->condition && iso_expr_reads_clock(op->condition) &&
        (input_of(op, LEFT)->updating || input_of(op, RIGHT)->updating))
        iso_raise(ISO_ERROR_PLAN,
                  "a join of updating results cannot read PROCTIME(): a retraction would miss its "
                  "row's pairs; select PROCTIME() in a <Map> first");
    return op;
}

/* The result's rows have this input column at or above watermark + `offset`. Its family follows along. */
static void carry_timing(const Element *element, JoinOperator *op, int port, int column, int64_t offset)
{
    Timing known = timing_of(op, port, column);
    int family = op->sides[port].family = ++*element->families;
    if (!iso_timing_is_firm(known) || (op->emits_pairs && op->sides[!port].alone != ALONE_NEVER))
        return;
    for (int i = 0; i < op->sides[port].output_count; i++) {
        Timing timing = timing_of(op, port, FIRST_COLUMN + i);
        if (timing.family != known.family)
            continue;
        timing.offset += offset - known.offset;
        timing.family = family;
        op->base.columns.items[op->sides[port].first_output + i].timing =
            op->base.updating ? iso_timing_when_updating(timing) : timing;
    }
}

static Operator *finish_join(JoinOperator *op)
{
    for (size_t c = op->sides[RIGHT].first_output; !op->emits_pairs && c < op->base.columns.count; c++)
        op->base.columns.items[c] = (Column){.type = op->base.columns.items[c].type};
    return &op->base;
}

/* Picks the pair of keys, if any, whose passing ends their rows' chance of a match. */
static void find_time_keys(JoinOperator *op)
{
    TimeKind best = TIME_NONE;
    for (size_t k = 0; k < op->base.inputs.items[LEFT].key.count; k++) {
        int columns[] = {op->base.inputs.items[LEFT].key.items[k].column,
                         op->base.inputs.items[RIGHT].key.items[k].column};
        Timing left = timing_of(op, LEFT, columns[LEFT]), right = timing_of(op, RIGHT, columns[RIGHT]);
        if (!iso_timing_is_firm(left) || !iso_timing_is_firm(right) || left.domain != right.domain ||
            MIN(left.kind, right.kind) <= best)
            continue;
        best = MIN(left.kind, right.kind);
        for (int port = LEFT; port <= RIGHT; port++) {
            op->sides[port].low_column = op->sides[port].high_column = columns[port];
            op->sides[port].horizon = port == LEFT ? right : left;
        }
    }
    op->waits = best == TIME_WINDOW;
}

Operator *iso_build_join(const Element *element)
{
    JoinOperator *op = start_join(element);
    JoinSide *sides = op->sides;
    find_time_keys(op);
    bool pads = sides[LEFT].alone == ALONE_IF_UNMATCHED || sides[RIGHT].alone == ALONE_IF_UNMATCHED;
    op->base.updating = input_of(op, LEFT)->updating || input_of(op, RIGHT)->updating || (pads && !op->waits);
    int64_t ttl =
        iso_property_find(element->json, "stateTtl") ? iso_property_duration(element->json, "stateTtl") : 0;
    for (int port = LEFT; port <= RIGHT; port++) {
        if (sides[port].low_column >= 0) {
            carry_timing(element, op, port, sides[port].low_column,
                         MIN(sides[LEFT].horizon.offset, sides[RIGHT].horizon.offset));
        } else if (ttl) {
            op->ttl = ttl;
            sides[port].horizon = (Timing){.kind = TIME_SETTLES, .domain = PROCESSING_TIME};
        }
    }
    return finish_join(op);
}

/* A side's event time, over the join's output. That of a window's results is its last millisecond. */
static Expr *event_time(const JoinOperator *op, int port)
{
    int column = iso_event_time_column(input_of(op, port)->columns.items, FIRST_COLUMN,
                                       FIRST_COLUMN + op->sides[port].output_count);
    if (column < 0)
        iso_raise(ISO_ERROR_PLAN,
                  "the %s input has no event time; give its source a watermark, and keep that column in "
                  "every <Map>",
                  port == LEFT ? "left" : "right");
    return iso_expr_shift(iso_column_expr(&op->base, op->sides[port].first_output + column - FIRST_COLUMN),
                          timing_of(op, port, column).kind == TIME_WINDOW ? -1 : 0);
}

/* A bound is a time computed from the left row, or a distance from that row's event time. */
static int bind_bound(const Element *element, JoinOperator *op, const char *key)
{
    const char *text = iso_property_text(iso_property_find(element->json, "interval"), key, NULL);
    Operator left = op->base;
    left.columns.count = op->sides[RIGHT].first_output;
    OperatorScope scope = iso_scope_of(&left);
    int64_t millis;
    Expr *bound = common_duration_parse(text, &millis)
                      ? iso_expr_integer(TYPE_OF(INTERVAL), millis)
                      : iso_bind_text(element, iso_format("interval.%s", key), text, &scope.base);
    if (bound->type.kind == TYPE_INTERVAL ||
        (bound->kind == EXPR_CONSTANT && bound->type.kind == TYPE_INT && bound->value.cell.integer == 0))
        bound =
            iso_expr_binary("+", event_time(op, LEFT),
                            bound->type.kind == TYPE_INT ? iso_expr_integer(TYPE_OF(INTERVAL), 0) : bound);
    if (!iso_type_is_instant(bound->type))
        iso_raise(
            ISO_ERROR_PLAN,
            "interval.%s \"%s\" is %s; it must be a time from the left row, or a duration such as \"-5s\"",
            key, text, iso_type_name(bound->type));
    return push_down(element, op, LEFT, bound);
}

/* A matched left row has to >= the right row's time >= from. So a column that `to` is computed from settles,
 * even if it is no event time. */
static void settle_upper_bound(const Element *element, JoinOperator *op, const Expr *to, Timing right)
{
    int64_t shift;
    to = iso_expr_unshift(to, &shift);
    if (to->kind == EXPR_COLUMN && op->sides[LEFT].alone != ALONE_IF_UNMATCHED &&
        op->sides[RIGHT].alone == ALONE_NEVER)
        op->base.columns.items[to->column].timing =
            (Timing){TIME_SETTLES, right.domain, right.offset - shift, .family = ++*element->families};
}

static void guard_side(const Element *element, JoinOperator *op, int port, int64_t slack)
{
    JoinSide *side = &op->sides[port];
    Operator *unguarded = input_of(op, port);
    side->low = timing_of(op, port, side->low_column);
    Operator *guarded = iso_drop_late(element, iso_drop_late(element, unguarded, side->low_column, slack),
                                      side->high_column, slack);
    side->guard = guarded == unguarded ? NULL : (FilterOperator *)guarded;
    op->base.inputs.items[port].from = guarded;
}

Operator *iso_build_interval_join(const Element *element)
{
    JoinOperator *op = start_join(element);
    JoinSide *left = &op->sides[LEFT], *right = &op->sides[RIGHT];
    if (input_of(op, LEFT)->updating || input_of(op, RIGHT)->updating)
        iso_raise(ISO_ERROR_PLAN,
                  "an interval join cannot take updating results; use a <Join> with the bounds in \"on\"");
    iso_property_check(iso_property_require(element->json, "interval"), "interval", KEYS("from", "to"));
    left->low_column = bind_bound(element, op, "from");
    left->high_column = bind_bound(element, op, "to");
    right->low_column = right->high_column = push_down(element, op, RIGHT, event_time(op, RIGHT));
    const Expr *upper = ((ProjectOperator *)input_of(op, LEFT))->exprs->items[left->high_column];
    Timing from = timing_of(op, LEFT, left->low_column), to = timing_of(op, LEFT, left->high_column);
    Timing time = timing_of(op, RIGHT, right->low_column);
    if ((from.kind && from.domain != time.domain) || (to.kind && to.domain != time.domain))
        iso_raise(ISO_ERROR_PLAN, "one input has event time and the other processing time");
    if (from.kind && from.family == to.family && from.offset > to.offset)
        iso_raise(ISO_ERROR_PLAN, "interval.from is after interval.to, so no rows could match");
    /* A side's results lag by as much as its rows can wait for a partner, so its rows may be that late. */
    guard_side(element, op, LEFT, MAX(to.offset - time.offset, 0));
    guard_side(element, op, RIGHT, MAX(time.offset - from.offset, 0));
    time.trails = from.trails = false;
    left->horizon = time;
    right->horizon = from;
    op->waits = true;
    if (to.kind)
        carry_timing(element, op, LEFT, left->high_column, MIN(to.offset, time.offset));
    if (from.kind) {
        time.offset = MIN(time.offset, from.offset);
        carry_timing(element, op, RIGHT, right->low_column, time.offset);
        if (!to.kind)
            settle_upper_bound(element, op, upper, time);
    }
    return finish_join(op);
}
