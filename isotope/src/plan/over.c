/* Works out when window functions can emit a row. */
#include "plan/over.h"

#include <sys/param.h>

#include "plan/rank.h"

bool iso_timing_orders(Timing timing)
{
    return timing.kind >= TIME_EVENT && (!timing.trails || (timing.kind == TIME_EVENT && !timing.moved));
}

bool iso_over_call_is_near(const OverCall *call, int64_t *back, int64_t *ahead)
{
    const Frame *frame = &call->frame;
    bool shifts = call->kind == OVER_SHIFT;

    if (!shifts &&
        (call->kind != OVER_MEASURE || !frame->by_rows || frame->from.unbounded || frame->to.unbounded))
        return false;
    *back = MAX(*back, shifts ? -call->count : -(int64_t)frame->from.distance.decimal);
    *ahead = MAX(*ahead, shifts ? call->count : (int64_t)frame->to.distance.decimal);
    return true;
}

/* For an order by time, whose distances are whole numbers. */
static bool looks_ahead(const OverCall *call)
{
    if (call->kind == OVER_MEASURE)
        return call->frame.to.unbounded || call->frame.to.distance.decimal > 0;
    return call->kind == OVER_SHIFT ? call->count > 0 : call->kind >= OVER_PERCENT_RANK;
}

/* The time that the rows can be emitted by, one after another; or TIME_NONE. */
static Timing find_flow(const OverNode *over)
{
    const Node *input = iso_node_input(&over->base, 0);

    if (over->final || input->updating || over->order.count == 0 || over->order.items[0].descending)
        return (Timing){0};
    for (size_t i = 0; i < over->calls.count; i++)
        if (looks_ahead(&over->calls.items[i]))
            return (Timing){0};

    Timing timing = iso_node_timing(input, over->order.items[0].value);
    return iso_timing_orders(timing) ? timing : (Timing){0};
}

static Timing find_closing(OverNode *over)
{
    Timing closing = {0};

    for (size_t k = 0; k < over->partition.count; k++) {
        Timing timing = iso_node_timing(iso_node_input(&over->base, 0), over->partition.items[k]);

        if (iso_timing_is_firm(timing) && iso_timing_beats(timing, closing)) {
            closing = timing;
            over->closing_key = (int)k;
        }
    }
    return closing;
}

static void derive_by_time(OverNode *over, Timing time)
{
    Columns *columns = &over->base.columns;

    over->mode = OVER_BY_TIME;
    for (size_t i = 0; i < over->calls.count; i++)
        over->drops_behind |=
            over->calls.items[i].kind != OVER_MEASURE || over->calls.items[i].frame.from.unbounded;
    for (size_t c = 0; c < columns->count; c++) {
        Timing *timing = &columns->items[c].timing;

        timing->trails &= !over->drops_behind;
        *timing = iso_timing_follows(*timing, time) ? *timing : (Timing){0};
    }
}

static void over_derive(Node *node)
{
    OverNode *over = (OverNode *)node;
    Timing time = find_flow(over);

    iso_node_mirror(node);
    over->closing_key = -1;
    over->drops_behind = false;
    if (time.kind == TIME_NONE) {
        Timing closing = find_closing(over);

        over->mode = over->final || closing.kind == TIME_WINDOW ? OVER_ONCE : OVER_UPDATES;
        node->updating = over->mode == OVER_UPDATES;
        iso_node_keep_family(node, closing);
    } else if (time.domain == PROCESSING_TIME && over->order.count == 1) {
        over->mode = OVER_BY_ARRIVAL;
    } else {
        derive_by_time(over, time);
    }
    node->ordered =
        over->partition.count == 0 && !node->updating && (node->ordered || over->mode != OVER_BY_ARRIVAL);
    for (size_t i = 0; i < over->calls.count; i++)
        iso_node_add_column(node, NULL, over->calls.items[i].call.measure.result);
}

static void visit_bound(NodeVisitor *visitor, FrameBound bound)
{
    iso_visit_number(visitor, bound.unbounded);
    iso_visit_number(visitor, (int64_t)bound.distance.decimal);
    iso_visit_number(visitor, (int64_t)(bound.distance.decimal >> 64));
}

static void over_visit(Node *node, NodeVisitor *visitor)
{
    OverNode *over = (OverNode *)node;

    ISO_OWN(over->order);
    ISO_OWN(over->calls);
    iso_visit_number(visitor, over->final);
    iso_visit_exprs(visitor, node, 0, &over->partition);
    for (size_t k = 0; k < over->order.count; k++) {
        iso_visit_number(visitor, over->order.items[k].descending + 2 * over->order.items[k].nulls_high);
        iso_visit_expr(visitor, node, 0, &over->order.items[k].value);
    }
    for (size_t i = 0; i < over->calls.count; i++) {
        OverCall *call = &over->calls.items[i];

        iso_visit_number(visitor, 2 * call->kind + call->frame.by_rows);
        iso_visit_number(visitor, call->count);
        visit_bound(visitor, call->frame.from);
        visit_bound(visitor, call->frame.to);
        iso_visit_measure(visitor, node, &call->call);
        iso_visit_expr(visitor, node, 0, &call->fallback);
    }
}

static void over_partition_by(Node *node, int column)
{
    ISO_APPEND(((OverNode *)node)->partition, iso_node_column(iso_node_input(node, 0), column));
}

const NodeType iso_over_node = {"over",
                                sizeof(OverNode),
                                .keeps_state = true,
                                .derive = over_derive,
                                .visit = over_visit,
                                .partition_by = over_partition_by};
