/* Tells the decoders which fields the plan needs. */
#include "ops/source.h"

#include "base/buffer.h"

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

static const char *path_of(const SourceOperator *op, int column)
{
    const DecodedColumn *field = &op->supplied[column];

    return field->role == ROLE_NESTED ? iso_format("%s.%s", path_of(op, field->parent), field->name)
                                      : field->name;
}

static const char *source_describe(const Operator *base)
{
    const SourceOperator *op = (const SourceOperator *)base;
    const char *time = op->time_column < 0 ? NULL : base->columns.items[op->time_column].name;
    Buffer out = {0};

    iso_buffer_printf(&out, "%s", iso_source_name(op));
    if (op->time_column >= 0)
        iso_buffer_printf(&out, ", watermark %lld ms behind %s", (long long)op->delay,
                          time ? time : "a computed time");
    for (int c = FIRST_COLUMN; c < (int)base->columns.count; c++)
        if (op->supplied[c].role == ROLE_NESTED && op->supplied[c].needed)
            iso_buffer_printf(&out, "; reads the field %s", path_of(op, c));
    return out.bytes;
}

const OperatorType iso_source_operator = {
    .name = "source", .require = source_require, .task_size = sizeof(Task), .describe = source_describe};
