/* Lowers sources and sinks. */
#include "lower/lower.h"
#include "ops/sink.h"
#include "ops/source.h"
#include "plan/sink.h"
#include "plan/source.h"

Operator *iso_lower_source(const Lowering *lowering)
{
    const SourceNode *node = (const SourceNode *)lowering->node;
    SourceOperator *op = iso_operator_new(&node->base, &iso_source_operator, sizeof *op, NULL);

    if (node->time && node->time->kind != EXPR_COLUMN)
        iso_raise(ISO_ERROR_PLAN, "a watermark on a computed column is not supported");
    op->connector = node->reader->connector;
    op->endpoint = node->reader->endpoint;
    op->time_column = node->time_column;
    op->delay = node->delay;
    op->idle_timeout = node->idle_timeout;
    return &op->base;
}

Operator *iso_lower_sink(const Lowering *lowering)
{
    const SinkNode *node = (const SinkNode *)lowering->node;
    SinkOperator *op =
        iso_operator_new(&node->base, &iso_sink_operator, sizeof *op, lowering->inputs.items[0]);

    if (node->base.updating && !node->writer->takes_updates)
        iso_raise(ISO_ERROR_PLAN,
                  "the query revises rows that it has emitted, and this table only takes inserts");
    for (size_t k = 0; k < node->writer->key.count; k++) {
        int column = FIRST_COLUMN + node->writer->key.items[k];

        ISO_APPEND(op->key, (Field){column, node->base.columns.items[column].type});
    }
    op->connector = node->writer->connector;
    op->endpoint = node->writer->endpoint;
    op->endpoint.keyed = op->key.count > 0;
    op->endpoint.updating = node->base.updating;
    return &op->base;
}
