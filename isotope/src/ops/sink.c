/* Counts, digests and writes the rows that leave a plan. */
#include "ops/sink.h"

#include "value/hash.h"
#include "json/encode.h"

#define LARGEST_PENDING ((size_t)1 << 20)

typedef struct {
    Task base;
    Encoder *rows, *keys;
    Buffer pending;
} SinkTask;

static void sink_require(Operator *op)
{
    for (size_t c = FIRST_COLUMN; c < op->columns.count; c++)
        op->needed[c] = true;
    iso_operator_pass_needs(op);
}

static void sink_open(Task *base)
{
    SinkTask *task = (SinkTask *)base;
    const SinkOperator *op = (const SinkOperator *)base->op;
    const Column *columns = op->base.columns.items;
    int count = (int)op->base.columns.count - FIRST_COLUMN, keys = (int)op->key.count;
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, count + keys);
    int *places = ISO_NEW_ARRAY(int, count + keys);
    for (int i = 0; i < count + keys; i++) {
        places[i] = i < count ? FIRST_COLUMN + i : op->key.items[i - count].column;
        fields[i] = (TypeChild){columns[places[i]].name, columns[places[i]].type};
    }
    task->rows = iso_json_encoder((JsonSettings){0}, fields, count, places);
    task->keys = keys ? iso_json_encoder((JsonSettings){0}, fields + count, keys, places + count) : NULL;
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

static void sink_flush(Task *base)
{
    Buffer *pending = &((SinkTask *)base)->pending;
    Sink *sink = base->shared;
    if (pending->length)
        sink->type->write(sink, (Text){pending->bytes, pending->length});
    pending->length = 0;
}

static void sink_push(Task *base, int port, const Batch *batch)
{
    SinkTask *task = (SinkTask *)base;
    Counters *counters = &base->context->counters;
    const int64_t *retractions = iso_retractions(base, port, batch);
    uint64_t retracted = 0;
    for (int row = 0; retractions && row < batch->count; row++)
        retracted += retractions[row];
    counters->retractions += retracted;
    counters->rows_out += batch->count - retracted;
    if (base->context->digest)
        counters->digest += digest(base->op, batch, retractions);
    for (int row = 0; base->shared && row < batch->count; row++) {
        if (task->keys)
            task->keys->write(task->keys, batch, row, false, &task->pending);
        task->rows->write(task->rows, batch, row, retractions && retractions[row], &task->pending);
    }
    /* Rows in a source's order wait for their turn, and one piece of input bounds them. */
    if (base->shared && !base->op->ordered && task->pending.length > LARGEST_PENDING)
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
