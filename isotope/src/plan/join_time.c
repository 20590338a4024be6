/* Gives a join's rows their spans of time, and works out what remains known about the times of its result. */
#include <string.h>
#include <sys/param.h>

#include "plan/join.h"

static Timing timing_of(const JoinNode *join, int port, const Expr *expr)
{
    return iso_node_timing(iso_node_input(&join->base, port), expr);
}

/* The result's rows have a time of this side at or above watermark + `offset`. Its family follows along. */
static void carry_timing(JoinNode *join, int port, Timing known, int64_t offset)
{
    const Node *input = iso_node_input(&join->base, port);
    int family = join->sides[port].family = iso_timing_new_family();

    if (known.kind == TIME_NONE ||
        (iso_join_emits_pairs(join->kind) && join->sides[!port].alone != ALONE_NEVER))
        return;
    for (int c = FIRST_COLUMN; c < iso_node_width(input); c++) {
        Timing timing = input->columns.items[c].timing;

        if (!iso_timing_follows(timing, known))
            continue;
        *(timing.zone && !known.zone ? &timing.lead : &timing.offset) += offset - known.offset;
        timing.family = family;
        timing.trails = false;
        join->base.columns.items[join->sides[port].first_output + c - FIRST_COLUMN].timing =
            join->base.updating ? iso_timing_when_updating(timing) : timing;
    }
}

/* Picks the pair of keys, if any, whose passing ends their rows' chance of a match. */
static void find_time_keys(JoinNode *join)
{
    size_t count = join->sides[LEFT].keys.count;
    Timing *keys[2] = {ISO_NEW_ARRAY(Timing, count), ISO_NEW_ARRAY(Timing, count)};
    Timing best = {0};

    for (size_t k = 0; k < 2 * count; k++)
        keys[k % 2][k / 2] = timing_of(join, (int)k % 2, join->sides[k % 2].keys.items[k / 2]);
    for (size_t k = 0; k < count; k++) {
        if (!iso_timing_closes(keys[LEFT], count, k) || !iso_timing_closes(keys[RIGHT], count, k) ||
            keys[LEFT][k].domain != keys[RIGHT][k].domain)
            continue;

        Timing both = keys[LEFT][k];
        both.kind = MIN(both.kind, keys[RIGHT][k].kind);
        both.loose |= keys[RIGHT][k].loose;
        if (!iso_timing_beats(both, best))
            continue;
        best = both;
        join->time_key = (int)k;
        for (int port = LEFT; port <= RIGHT; port++) {
            join->sides[port].low = join->sides[port].high = join->sides[port].keys.items[k];
            join->sides[port].horizon = keys[!port][k];
            join->sides[port].horizon.trails = false;
        }
    }
    join->waits = best.kind == TIME_WINDOW;
}

/* A matched left row has to >= the right row's time >= from. So a column that `to` is computed from settles,
 * even if it is no event time. */
static void settle_upper_bound(JoinNode *join, Timing right)
{
    int64_t shift;
    const Expr *to = iso_expr_unshift(join->sides[LEFT].high, &shift);

    if (to->kind == EXPR_COLUMN && join->sides[LEFT].alone != ALONE_IF_UNMATCHED &&
        join->sides[RIGHT].alone == ALONE_NEVER)
        join->base.columns.items[to->column].timing =
            (Timing){TIME_SETTLES, right.domain, right.offset - shift, .family = iso_timing_new_family()};
}

static void derive_interval(JoinNode *join, Expr *low, Expr *high, Expr *right_time)
{
    JoinInput *left = &join->sides[LEFT], *right = &join->sides[RIGHT];
    Timing from = timing_of(join, LEFT, left->low = low), to = timing_of(join, LEFT, left->high = high);
    Timing time = timing_of(join, RIGHT, right->low = right->high = right_time);

    /* A side's results lag by as much as its rows can wait for a partner, so its rows may be that late. */
    left->slack = MAX(to.offset - time.offset, 0);
    right->slack = MAX(time.offset - from.offset, 0);
    time.trails = from.trails = false;
    left->horizon = time;
    right->horizon = from;
    join->is_interval = join->waits = true;
    if (to.kind)
        carry_timing(join, LEFT, to, MIN(to.offset, time.offset));
    if (!from.kind)
        return;
    carry_timing(join, RIGHT, time, MIN(time.offset, from.offset));
    time.offset = MIN(time.offset, from.offset);
    if (!to.kind)
        settle_upper_bound(join, time);
}

/* The bounds that the other side's row puts on a time column of one side. */
typedef struct {
    Expr *column, *ends[2];
    size_t conjuncts[2];
} Range;

/* Notes a conjunct such as `column + 5s > limit`, whose two sides are on `port` and on the other. */
static void read_bound(const JoinNode *join, int port, const Expr *conjunct, size_t position, Range *range)
{
    if (conjunct->kind != EXPR_CALL || !strchr("<>", conjunct->name[0]) || strcmp(conjunct->name, "<>") == 0)
        return;

    int own = iso_join_side_of(join, conjunct->args[0]) != port;
    int64_t shift;
    if (iso_join_side_of(join, conjunct->args[own]) != port ||
        iso_join_side_of(join, conjunct->args[!own]) != !port ||
        !iso_type_is_timestamp(conjunct->args[own]->type) || !iso_type_is_instant(conjunct->args[own]->type))
        return;

    const Expr *column = iso_expr_unshift(iso_join_move_down(join, port, conjunct->args[own]), &shift);
    bool upper = (conjunct->name[0] == '<') == (own == 0), strict = conjunct->name[1] != '=';
    if (column->kind != EXPR_COLUMN || column->column != range->column->column || range->ends[upper])
        return;
    range->ends[upper] = iso_expr_shift(iso_join_move_down(join, !port, conjunct->args[!own]),
                                        (upper ? -strict : strict) - shift);
    range->conjuncts[upper] = position;
}

/* Flink has a time attribute only in the very column. Where no row can be late, that makes no difference. */
static bool is_attribute(const JoinNode *join, int port, const Expr *expr)
{
    Timing timing = timing_of(join, port, iso_expr_unshift(expr, &(int64_t){0}));

    return timing.kind >= TIME_EVENT && !(timing.trails && (timing.moved || timing.bound));
}

/* Of a window's times, Flink has an attribute only in the last millisecond. */
static bool is_edge(Timing timing)
{
    return timing.bound == BOUND_START || timing.bound == BOUND_END;
}

static bool is_interval(const JoinNode *join, Range range)
{
    Timing from = timing_of(join, LEFT, range.ends[0]), time = timing_of(join, RIGHT, range.column);

    return is_attribute(join, RIGHT, range.column) && is_attribute(join, LEFT, range.ends[0]) &&
           from.family == timing_of(join, LEFT, range.ends[1]).family && from.domain == time.domain &&
           ((iso_join_emits_pairs(join->kind) && from.kind == TIME_EVENT && time.kind == TIME_EVENT) ||
            (!from.trails && !time.trails) ||
            (iso_join_emits_pairs(join->kind) &&
             !is_edge(timing_of(join, LEFT, iso_expr_unshift(range.ends[0], &(int64_t){0}))) &&
             !is_edge(time)));
}

static bool find_range(const JoinNode *join, int port, ExprList *conjuncts, bool intervals_only, Range *range)
{
    const Node *input = iso_node_input(&join->base, port);

    for (int c = FIRST_COLUMN; c < iso_node_width(input); c++) {
        if (input->columns.items[c].timing.kind == TIME_NONE)
            continue;
        *range = (Range){.column = iso_node_column(input, c)};
        for (size_t i = 0; i < conjuncts->count; i++)
            read_bound(join, port, conjuncts->items[i], i, range);
        if (!range->ends[0] || !range->ends[1] || (intervals_only && !is_interval(join, *range)))
            continue;

        size_t kept = 0;
        for (size_t i = 0; i < conjuncts->count; i++)
            if (i != range->conjuncts[0] && i != range->conjuncts[1])
                conjuncts->items[kept++] = conjuncts->items[i];
        conjuncts->count = kept;
        return true;
    }
    return false;
}

/* In a plain join every pair counts, however late its rows are. So a side is freed only by a time of the
 * other side that is never late. */
static void derive_range(JoinNode *join, int port, Range range)
{
    JoinInput *point = &join->sides[port], *span = &join->sides[!port];
    Timing time = timing_of(join, port, point->low = point->high = range.column),
           from = timing_of(join, !port, span->low = range.ends[0]);

    span->high = range.ends[1];
    span->horizon = iso_timing_is_firm(time) ? time : (Timing){0};
    point->horizon = iso_timing_is_firm(from) ? from : (Timing){0};
}

/* Two time attributes that are equal are an interval of no length. */
static bool find_instant(JoinNode *join)
{
    for (size_t k = 0; k < join->strict_keys && iso_join_emits_pairs(join->kind); k++) {
        Expr *left = join->sides[LEFT].keys.items[k], *right = join->sides[RIGHT].keys.items[k];

        if (iso_type_is_timestamp(left->type) &&
            is_interval(join, (Range){.column = right, .ends = {left, left}})) {
            derive_interval(join, left, left, right);
            return true;
        }
    }
    return false;
}

static void find_spans(JoinNode *join, ExprList *conjuncts)
{
    Range range;

    if (find_range(join, RIGHT, conjuncts, true, &range)) {
        derive_interval(join, range.ends[0], range.ends[1], range.column);
        return;
    }
    if (find_instant(join))
        return;
    for (int port = RIGHT; port >= LEFT && !join->base.ttl && !join->sides[LEFT].low; port--)
        if (find_range(join, port, conjuncts, false, &range))
            derive_range(join, port, range);
}

void iso_join_derive_time(JoinNode *join, ExprList *conjuncts)
{
    JoinInput *sides = join->sides;
    bool updates =
        iso_node_input(&join->base, LEFT)->updating || iso_node_input(&join->base, RIGHT)->updating;

    join->time_key = -1;
    join->is_interval = join->waits = false;
    if (join->from) {
        derive_interval(join, join->from, join->to, join->right_time);
        return;
    }
    find_time_keys(join);
    if (join->finds_spans && join->time_key < 0 && !updates)
        find_spans(join, conjuncts);
    join->base.updating = updates || (!join->waits && (sides[LEFT].alone == ALONE_IF_UNMATCHED ||
                                                       sides[RIGHT].alone == ALONE_IF_UNMATCHED));
    for (int port = LEFT; port <= RIGHT; port++) {
        if (join->time_key >= 0)
            carry_timing(join, port, timing_of(join, port, sides[port].low),
                         MIN(sides[LEFT].horizon.offset, sides[RIGHT].horizon.offset));
        else if (join->base.ttl && !sides[port].low)
            sides[port].horizon = (Timing){.kind = TIME_SETTLES, .domain = PROCESSING_TIME};
    }
}
