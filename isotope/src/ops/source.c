/* Tells the decoders which fields the plan needs. */
#include "ops/source.h"

static void source_require(Operator *base)
{
    SourceOperator *op = (SourceOperator *)base;
    bool *read = ISO_NEW_ARRAY(bool, base->columns.count);

    if (op->time_column >= 0)
        base->needed[op->time_column] = true;
    for (size_t c = FIRST_COLUMN; c < base->columns.count; c++) {
        if (!base->needed[c])
            op->computed[c] = NULL;
        else if (op->computed[c])
            iso_expr_mark_columns(op->computed[c], read);
        else
            read[c] = true;
        op->computes |= op->computed[c] != NULL;
    }
    read[COLUMN_RETRACT] = base->updating;
    for (size_t c = 0; c < base->columns.count; c++)
        op->supplied[c].needed = read[c];
}

static const char *source_describe(const Operator *base)
{
    const SourceOperator *op = (const SourceOperator *)base;

    if (op->time_column < 0)
        return iso_source_name(op);

    const char *time = base->columns.items[op->time_column].name;
    return iso_format("%s, watermark %lld ms behind %s", iso_source_name(op), (long long)op->delay,
                      time ? time : "a computed time");
}

const OperatorType iso_source_operator = {
    .name = "source", .require = source_require, .task_size = sizeof(Task), .describe = source_describe};
