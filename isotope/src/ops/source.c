/* Tells the decoder which fields the plan needs. */
#include "ops/source.h"

static void source_require(Operator *base)
{
    SourceOperator *op = (SourceOperator *)base;
    if (op->time_column >= 0)
        base->needed[op->time_column] = true;
    op->fields = ISO_NEW_ARRAY(JsonField, base->columns.count);
    for (int c = FIRST_COLUMN; c < (int)base->columns.count; c++) {
        Column column = base->columns.items[c];
        op->fields[c] = base->needed[c]
                            ? (JsonField){column.name, column.type, .is_event_time = c == op->time_column}
                            : (JsonField){.unread_name = column.name};
    }
}

static const char *source_describe(const Operator *base)
{
    const SourceOperator *op = (const SourceOperator *)base;
    if (op->time_column < 0)
        return op->endpoint.name;
    return iso_format("%s, watermark %lld ms behind %s", op->endpoint.name, (long long)op->delay,
                      base->columns.items[op->time_column].name);
}

const OperatorType iso_source_operator = {
    .name = "source", .require = source_require, .task_size = sizeof(Task), .describe = source_describe};
