/* Emits the first row of each key. */
#include "ops/first.h"

#include "ops/expiry.h"
#include "ops/output.h"
#include "state/timers.h"

typedef struct {
    Row *held; /* NULL once emitted */
    int64_t time;
    int64_t timers; /* that point here. It is there only with a time to live */
} Earliest;

typedef struct {
    Task base;
    Table keys;
    Pool pool;
    Timers timers;
    Output output;
} FirstTask;

static const FirstOperator *operator_of(const FirstTask *task)
{
    return (const FirstOperator *)task->base.op;
}

static void first_require(Operator *base)
{
    FirstOperator *op = (FirstOperator *)base;
    iso_operator_pass_needs(base);
    op->stored = iso_operator_layout(base, base->needed);
    if (op->time_column >= 0)
        base->inputs.items[0].needs[op->time_column] = true;
}

static void first_open(Task *base)
{
    FirstTask *task = (FirstTask *)base;
    task->keys.payload_size =
        iso_expiring_size(base, base->op->ttl ? sizeof(Earliest) : offsetof(Earliest, timers));
    task->output.task = base;
    task->output.layout = &operator_of(task)->stored;
}

static void drop_held(FirstTask *task, Earliest *earliest)
{
    if (earliest->held)
        iso_pool_free(&task->pool, earliest->held, iso_row_bytes(earliest->held));
    earliest->held = NULL;
}

static void hold(FirstTask *task, Earliest *earliest, int64_t time, const Row *row)
{
    drop_held(task, earliest);
    earliest->held = iso_pool_alloc(&task->pool, iso_row_bytes(row));
    earliest->time = time;
    iso_row_copy(earliest->held, row);
    iso_timers_add(&task->timers, time, earliest);
    if (task->base.op->ttl)
        earliest->timers++;
}

/* Where the order of arrival would depend on the threads, the columns break a tie, as they do in a TopN. */
static bool wins_tie(FirstTask *task, const Batch *batch, int row, const Row *held)
{
    const FirstOperator *op = operator_of(task);
    if (op->ordered_input)
        return false;
    Arena *scratch = &task->base.context->scratch;
    Vector *columns = iso_arena_alloc(scratch, op->base.columns.count * sizeof *columns);
    for (size_t f = 0; f < op->stored.count; f++)
        columns[op->stored.items[f].column] = iso_vector_in(scratch, op->stored.items[f].type, 1);
    iso_rows_unpack(&op->stored, &held, 1, columns);
    for (size_t f = 0; f < op->stored.count; f++) {
        Field field = op->stored.items[f];
        Value a = iso_vector_get(batch->columns[field.column], field.type, row);
        Value b = iso_vector_get(columns[field.column], field.type, 0);
        int order = a.null || b.null ? b.null - a.null : iso_cell_compare(field.type, a.cell, b.cell);
        if (order && field.column >= FIRST_COLUMN)
            return order < 0;
    }
    return false;
}

static void first_push(Task *base, int port, const Batch *batch)
{
    (void)port;
    FirstTask *task = (FirstTask *)base;
    const FirstOperator *op = operator_of(task);
    const Row *rows[BATCH_ROWS];
    iso_rows_pack(&op->stored, batch, &base->context->scratch, rows);
    iso_table_prefetch_all(&task->keys, batch->hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        int64_t time = op->time_column >= 0 ? batch->columns[op->time_column].integers[row] : 0;
        Earliest *earliest = iso_table_peek(&task->keys, batch->hashes[row], batch->keys[row]);

        if (earliest && iso_has_expired(base, &task->keys, earliest) && earliest->timers == 0) {
            iso_table_remove(&task->keys, &task->pool, earliest);
            earliest = NULL;
        }
        if (earliest && (!earliest->held || time > earliest->time))
            continue;
        if (earliest && time == earliest->time && !wins_tie(task, batch, row, earliest->held))
            continue;
        if (!earliest)
            earliest = iso_table_insert(&task->keys, &task->pool, batch->hashes[row], batch->keys[row]);
        iso_table_touch(&task->keys, earliest);
        iso_renew(base, &task->keys, earliest);
        if (op->time_column >= 0)
            hold(task, earliest, time, rows[row]);
        else
            iso_output_add(&task->output, rows[row], false);
    }
}

static void expire(Task *base, void *earliest)
{
    FirstTask *task = (FirstTask *)base;

    if (((Earliest *)earliest)->timers == 0)
        iso_table_remove(&task->keys, &task->pool, earliest);
    else
        iso_renew(base, &task->keys, earliest);
}

static Watermark first_advance(Task *base, Watermark watermark)
{
    FirstTask *task = (FirstTask *)base;
    int column = operator_of(task)->time_column;
    while (
        column >= 0 &&
        iso_timers_due(&task->timers, iso_timing_floor(base->op->columns.items[column].timing, watermark))) {
        Earliest *earliest = iso_timers_take(&task->timers).subject;
        if (base->op->ttl)
            earliest->timers--;
        if (!earliest->held)
            continue;
        iso_table_touch(&task->keys, earliest);
        iso_renew(base, &task->keys, earliest);
        iso_output_add(&task->output, earliest->held, false);
        drop_held(task, earliest);
    }
    iso_output_flush(&task->output);
    iso_expiry_sweep(base, &task->keys, expire);
    return watermark;
}

static void first_save(Task *base, Snapshot *snapshot)
{
    Table *keys = &((FirstTask *)base)->keys;

    for (Earliest *earliest; (earliest = iso_table_next_unsaved(keys, snapshot));) {
        Buffer *out = iso_expiring_record_begin(base, keys, earliest, snapshot);

        if (earliest->held) {
            iso_put(out, earliest->time);
            iso_put_row(out, earliest->held);
        }
        iso_table_set_saved(keys, earliest, iso_record_end(snapshot));
    }
}

static void first_load(Task *base, Record *record)
{
    FirstTask *task = (FirstTask *)base;
    Earliest *earliest = iso_table_get(&task->keys, &task->pool, record->hash, record->key);
    int64_t written = iso_expiring_record_read(base, record);

    if (!iso_reader_done(&record->words)) {
        int64_t time = (int64_t)iso_get(&record->words);

        hold(task, earliest, time, iso_record_row(record, &operator_of(task)->stored, 0));
    }
    iso_expiring_adopt(base, &task->keys, earliest, written, record);
}

/* Only a row that waits is kept. */
static void first_list_kept(const Operator *base, Kept *kept)
{
    const FirstOperator *op = (const FirstOperator *)base;

    if (op->time_column >= 0)
        kept->parts[0] = iso_kept_columns(base, 0, &op->stored);
}

static const char *first_describe(const Operator *op)
{
    return op->ttl ? NULL : "keeps every key";
}

const OperatorType iso_first_operator = {.name = "first",
                                         .require = first_require,
                                         .task_size = sizeof(FirstTask),
                                         .open = first_open,
                                         .push = first_push,
                                         .advance = first_advance,
                                         .save = first_save,
                                         .load = first_load,
                                         .list_kept = first_list_kept,
                                         .describe = first_describe};
