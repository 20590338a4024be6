/* Counts, digests and writes the rows that leave a plan. */
#include "ops/sink.h"

#include "ops/compute.h"
#include "value/hash.h"

#define LARGEST_PENDING ((size_t)1 << 20)

/* The keys or the values that have not been written yet. */
typedef struct {
    Encoder *encoder;
    Buffer bytes;
    ISO_LIST(Message) messages;
} Pending;

typedef struct {
    Task base;
    Pending keys, values;
    Program *program;
    ISO_LIST(Value) attributes;
    Arena texts; /* of the attributes */
} SinkTask;

static void sink_require(Operator *op)
{
    for (size_t c = FIRST_COLUMN; c < op->columns.count; c++)
        op->needed[c] = true;
    iso_operator_pass_needs(op);
}

static Encoder *open_encoder(RecordPart part)
{
    int *columns = ISO_NEW_ARRAY(int, part.columns.count);

    for (size_t f = 0; f < part.columns.count; f++)
        columns[f] = FIRST_COLUMN + part.columns.items[f];
    return part.format->type->open_encoder(part.format, columns);
}

static void sink_open(Task *base)
{
    SinkTask *task = (SinkTask *)base;
    const SinkOperator *op = (const SinkOperator *)base->op;

    if (!base->shared)
        return;
    task->values.encoder = open_encoder(op->writer->parts.value);
    if (op->writer->parts.key.format)
        task->keys.encoder = open_encoder(op->writer->parts.key);
    else if (op->connector->has_partitions && op->base.updating)
        task->keys.encoder = task->values.encoder;
    task->program = iso_program_new(op->attributes.items, (int)op->attributes.count);
}

/* The sum of a hash of each row, less those of the retracted ones. */
static uint64_t digest(const Operator *op, const Batch *batch, const int64_t *retractions)
{
    uint64_t hashes[BATCH_ROWS], sum = 0;
    for (int row = 0; row < batch->count; row++)
        hashes[row] = UINT64_C(0x69736f746f706521);
    for (size_t c = FIRST_COLUMN; c < op->columns.count; c++)
        iso_vector_hash(batch->columns[c], op->columns.items[c].type, batch->count, 0, hashes);
    for (int row = 0; row < batch->count; row++) {
        uint64_t hash = iso_word_mix(hashes[row], 0);
        sum += retractions && retractions[row] ? -hash : hash;
    }
    return sum;
}

static Records take_records(Pending *pending)
{
    Records records = {{pending->bytes.bytes, pending->bytes.length},
                       pending->messages.items,
                       .message_count = pending->messages.count};

    pending->bytes.length = pending->messages.count = 0;
    return records;
}

static void sink_flush(Task *base)
{
    SinkTask *task = (SinkTask *)base;
    Sink *sink = base->shared;

    if (task->values.messages.count == 0)
        return;
    sink->type->write(sink, &(Outgoing){take_records(&task->values), take_records(&task->keys),
                                        task->attributes.items,
                                        ((const SinkOperator *)base->op)->attributes.count});
    task->attributes.count = 0;
    iso_arena_reset(&task->texts);
}

static void add_message(Pending *pending, const Batch *batch, int row, bool retraction)
{
    bool present = pending->encoder->write(pending->encoder, batch, row, retraction, &pending->bytes);

    ISO_APPEND(pending->messages, (Message){pending->bytes.length - 1, !present});
}

static void add_null(Pending *pending)
{
    ISO_APPEND(pending->messages, (Message){pending->bytes.length, true});
    iso_buffer_append(&pending->bytes, "\n", 1);
}

static void drop_message(Pending *pending)
{
    size_t count = --pending->messages.count;

    pending->bytes.length = count ? pending->messages.items[count - 1].end + 1 : 0;
}

static bool ends_with_tombstone(const SinkTask *task)
{
    size_t count = task->values.messages.count;

    return ((const SinkOperator *)task->base.op)->writer->upserts && count &&
           task->values.messages.items[count - 1].is_null;
}

/* The key that was just added repeats a tombstone's, which an upsert makes needless. */
static void replace_tombstone(SinkTask *task)
{
    Records keys = {
        {task->keys.bytes.bytes, 0}, task->keys.messages.items, .message_count = task->keys.messages.count};
    Text key = iso_message_text(keys, keys.message_count - 1),
         earlier = iso_message_text(keys, keys.message_count - 2);

    if (!key.bytes || !earlier.bytes || key.length != earlier.length ||
        memcmp(key.bytes, earlier.bytes, key.length) != 0)
        return;
    drop_message(&task->keys);
    drop_message(&task->values);
    task->attributes.count -= ((const SinkOperator *)task->base.op)->attributes.count;
}

static void add_attributes(SinkTask *task, const Vector *vectors, int row)
{
    const ExprList *exprs = &((const SinkOperator *)task->base.op)->attributes;

    for (size_t a = 0; a < exprs->count; a++) {
        Value value = exprs->items[a] ? iso_vector_get(vectors[a], exprs->items[a]->type, row) : NULL_VALUE;

        if (!value.null && iso_type_has_text(exprs->items[a]->type))
            value.cell.text = iso_text_copy(&task->texts, value.cell.text);
        ISO_APPEND(task->attributes, value);
    }
}

static void add_records(SinkTask *task, const Batch *batch, const int64_t *retractions)
{
    const TableWriter *writer = ((const SinkOperator *)task->base.op)->writer;
    const Vector *attributes = iso_program_run(task->program, batch, task->base.context->clock);

    for (int row = 0; row < batch->count; row++) {
        bool retraction = retractions && retractions[row];

        if (writer->parts.key.format || (task->keys.encoder && retraction))
            add_message(&task->keys, batch, row, false);
        else if (task->keys.encoder)
            add_null(&task->keys);
        if (ends_with_tombstone(task))
            replace_tombstone(task);
        if (retraction && writer->upserts)
            add_null(&task->values);
        else
            add_message(&task->values, batch, row, retraction);
        add_attributes(task, attributes, row);
    }
}

/* Returns the rows that have no null where the table allows none. */
static const Batch *check_nulls(Task *task, const Batch *batch)
{
    const TableWriter *writer = ((const SinkOperator *)task->op)->writer;

    for (size_t i = 0; !writer->drops_nulls && i < writer->not_null.count; i++) {
        int column = FIRST_COLUMN + writer->not_null.items[i];
        const char *reasons[BATCH_ROWS];

        if (!memchr(batch->columns[column].nulls, true, batch->count))
            continue;

        char *reason = iso_format(
            "the column \"%s\" is NOT NULL, but gets a null; SET 'table.exec.sink.not-null-enforcer' = "
            "'DROP' leaves such rows out",
            task->op->columns.items[column].name);
        for (int row = 0; row < batch->count; row++)
            reasons[row] = batch->columns[column].nulls[row] ? reason : NULL;
        iso_task_reject(task, 0, batch, reasons);
        batch = iso_task_sound_rows(task, 0, batch, reasons);
        iso_free(reason);
    }
    return batch;
}

static void sink_push(Task *base, int port, const Batch *given)
{
    SinkTask *task = (SinkTask *)base;
    const Batch *batch = check_nulls(base, given);
    Counters *counters = &base->context->counters;
    const int64_t *retractions = iso_retractions(base, port, batch);
    uint64_t retracted = 0;
    for (int row = 0; retractions && row < batch->count; row++)
        retracted += retractions[row];
    counters->retractions += retracted;
    counters->rows_out += batch->count - retracted;
    if (base->context->digest)
        counters->digest += digest(base->op, batch, retractions);

    if (!base->shared)
        return;
    add_records(task, batch, retractions);
    /* Rows in a source's order wait for their turn, and one piece of input bounds them. */
    if (!base->op->ordered && task->values.bytes.length > LARGEST_PENDING && !ends_with_tombstone(task))
        sink_flush(base);
}

static const char *sink_describe(const Operator *op)
{
    return ((const SinkOperator *)op)->endpoint.name;
}

const OperatorType iso_sink_operator = {.name = "sink",
                                        .require = sink_require,
                                        .task_size = sizeof(SinkTask),
                                        .open = sink_open,
                                        .push = sink_push,
                                        .flush = sink_flush,
                                        .describe = sink_describe};
