/* Lowers window functions to a projection of their keys and arguments, and the operator that fits them. */
#include "ops/over.h"

#include <sys/param.h>

#include "lower/lower.h"

static int column_of(Operator *arguments, Expr *value)
{
    return !value ? -1 : value->kind == EXPR_COLUMN ? value->column : iso_projection_add(arguments, value);
}

static bool is_bounded_range(const OverCall *call)
{
    return call->kind == OVER_MEASURE && !call->frame.by_rows && !call->frame.from.unbounded;
}

static int64_t longest_range(const OverNode *node)
{
    int64_t range = -1;

    for (size_t i = 0; i < node->calls.count; i++) {
        if (!is_bounded_range(&node->calls.items[i]))
            return -1;
        range = MAX(range, -(int64_t)node->calls.items[i].frame.from.distance.decimal);
    }
    return range;
}

static void plan_flowing(const OverNode *node, OverOperator *op)
{
    Input *input = op->base.inputs.items;

    op->base.type = &iso_flowing_over_operator;
    op->time_column = op->order.items[0].column;
    op->order.items++;
    op->order.capacity = --op->order.count;
    op->by_arrival = node->mode == OVER_BY_ARRIVAL;
    op->range = longest_range(node);
    op->base.ttl = node->calls.count && op->range < 0 ? node->base.ttl : 0;
    op->earliest = node->calls.count && !node->drops_behind ? 0 : INT64_MIN; /* Flink's frames start there */
    op->frames.shifts_peers = op->order.count == 0;
    if (node->drops_behind)
        input->from = iso_drop_late(&node->base, input->from, op->time_column, 0);
}

static void plan_sorting(const OverNode *node, OverOperator *op)
{
    TypeChild *results = ISO_NEW_ARRAY(TypeChild, node->calls.count);
    bool near = true;

    op->time_column =
        node->closing_key < 0 ? -1 : op->base.inputs.items[0].key.items[node->closing_key].column;
    for (size_t i = 0; i < node->calls.count; i++) {
        near &= iso_over_call_is_near(&node->calls.items[i], &op->back, &op->ahead);
        results[i] = (TypeChild){node->calls.items[i].call.name, node->calls.items[i].call.measure.result};
    }
    op->results = iso_type_nested(TYPE_ROW, results, (int)node->calls.count);
    if (!near)
        op->back = op->ahead = INT32_MAX;

    /* Where a round may change whole partitions, an input that ends is better waited for. */
    op->waits = node->mode == OVER_ONCE || (!near && node->base.bounded && node->closing_key < 0);
    op->base.ttl = op->waits || node->closing_key >= 0 ? 0 : node->base.ttl;
}

/* What a sum of doubles keeps of the values that have left it must not depend on the rounds. */
static bool repeats_rounding(const OverOperator *op, const OverCall *call)
{
    const Operator *input = op->base.inputs.items[0].from;

    if (op->base.type == &iso_sorting_over_operator || op->range < 0)
        return op->base.type != &iso_sorting_over_operator || call->frame.from.unbounded;
    return input->ordered && input->columns.items[op->time_column].timing.trails;
}

static void add_call(OverOperator *op, FrameCall call, Field position)
{
    const Frame *frame = &call.call.frame;
    Measure *measure = &call.call.call.measure;

    measure->in_order = measure->kind >= MEASURE_FIRST || repeats_rounding(op, &call.call);
    if (!frame->by_rows && (frame->from.distance.decimal || frame->to.distance.decimal))
        op->frames.position = position;
    ISO_APPEND(op->frames.calls, call);
}

Operator *iso_lower_over(const Lowering *lowering)
{
    const OverNode *node = (const OverNode *)lowering->node;
    const Operator *input = lowering->inputs.items[0];
    Operator *arguments = iso_projection_new(&node->base, lowering->inputs.items[0], true);
    OverOperator *op = iso_operator_new(&node->base, &iso_sorting_over_operator, sizeof *op, arguments);
    FrameCall *calls = ISO_NEW_ARRAY(FrameCall, node->calls.count);
    Field position = {.column = -1};

    op->width = (int)input->columns.count;
    op->ties_by_value = !input->ordered || input->updating;
    op->frames.position = position;
    for (size_t k = 0; k < node->partition.count; k++)
        iso_operator_add_key(&op->base, 0, column_of(arguments, node->partition.items[k]));
    for (size_t k = 0; k < node->order.count; k++) {
        OverKey key = node->order.items[k];

        ISO_APPEND(op->order, (SortKey){column_of(arguments, key.value), key.descending, key.nulls_high});
    }
    if (node->order.count) {
        position = (Field){op->order.items[0].column, node->order.items[0].value->type};
        op->frames.descending = node->order.items[0].descending;
    }
    for (size_t i = 0; i < node->calls.count; i++) {
        calls[i] = (FrameCall){node->calls.items[i], column_of(arguments, node->calls.items[i].fallback)};
        calls[i].call.call.measure.column = column_of(arguments, node->calls.items[i].call.argument);
    }
    (node->mode <= OVER_BY_ARRIVAL ? plan_flowing : plan_sorting)(node, op);
    for (size_t i = 0; i < node->calls.count; i++)
        add_call(op, calls[i], position);
    return &op->base;
}
