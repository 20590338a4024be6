/* Ends each live key's messages with one of its rows. */
#include "ops/keyed_sink.h"

#include "ops/output.h"
#include "ops/sink.h"
#include "state/table.h"
#include "state/timers.h"

typedef struct KnownRow KnownRow;

typedef struct {
    KnownRow *newest; /* of its live rows */
    KnownRow *final;  /* a live row that cannot be retracted; one is enough */
    int64_t rows;     /* that point here, live or not */
    bool ends_retracted, unwritten;
} Key;

struct KnownRow {
    Key *key;
    KnownRow *newer, *older;
    int64_t count;  /* of live copies */
    int64_t change; /* in this round */
    int64_t final_time;
    bool changed;
};

typedef struct {
    Task base;
    Task *writer;
    Layout layout;
    Table keys, rows;
    Pool pool;
    Timers timers; /* one for each row but the keys' final ones, if rows become final */
    bool keys_end; /* a key whose rows are final gets no more, or the user has chosen to forget it */
    ISO_LIST(KnownRow *) changed;
    Output output;
} KeyedTask;

static bool writes_upserts(const KeyedTask *task)
{
    return ((const SinkOperator *)task->base.op)->writer->upserts;
}

static void keyed_open(Task *base)
{
    KeyedTask *task = (KeyedTask *)base;
    const Operator *op = base->op;
    task->writer = iso_task_new_inner(base);
    ISO_APPEND(base->outlets, (Outlet){task->writer, 0});
    task->layout = iso_operator_layout(op, op->needed);
    task->keys.payload_size = sizeof(Key);
    task->rows.payload_size = sizeof(KnownRow);
    task->output.task = base;
    task->output.layout = &task->layout;
    const Layout *key = &op->inputs.items[0].key;
    task->keys_end = op->finality.column < 0;
    for (size_t k = 0; k < key->count; k++)
        task->keys_end |= key->items[k].column == op->finality.column;
}

static KnownRow *find_row(KeyedTask *task, uint64_t key_hash, const Row *key, const Row *packed,
                          int64_t final_time)
{
    KnownRow *row =
        iso_table_get(&task->rows, &task->pool, iso_row_hash(packed, task->base.context->seed), packed);
    row->final_time = final_time;
    if (row->key) {
        iso_table_touch(&task->keys, row->key);
        return row;
    }
    row->key = iso_table_get(&task->keys, &task->pool, key_hash, key);
    row->key->rows++;
    if (iso_has_final_times(&task->base))
        iso_timers_add(&task->timers, final_time, row);
    return row;
}

static void set_count(KnownRow *row, int64_t count)
{
    if (row->count > 0 && count <= 0) {
        *(row->newer ? &row->newer->older : &row->key->newest) = row->older;
        if (row->older)
            row->older->newer = row->newer;
    } else if (row->count <= 0 && count > 0) {
        row->newer = NULL;
        row->older = row->key->newest;
        if (row->older)
            row->older->newer = row;
        row->key->newest = row;
    }
    row->count = count > 0 ? count : 0; /* a row that it has forgotten may be retracted too */
}

static void forget(KeyedTask *task, KnownRow *row)
{
    iso_table_touch(&task->keys, row->key);
    set_count(row, 0);
    if (--row->key->rows == 0)
        iso_table_remove(&task->keys, &task->pool, row->key);
    iso_table_remove(&task->rows, &task->pool, row);
}

static void keyed_push(Task *base, int port, const Batch *batch)
{
    KeyedTask *task = (KeyedTask *)base;
    const int64_t *retractions = iso_retractions(base, port, batch);
    const Row *packed[BATCH_ROWS];
    iso_rows_pack(&task->layout, batch, &base->context->scratch, packed);
    for (int i = 0; i < batch->count; i++) {
        KnownRow *row =
            find_row(task, batch->hashes[i], batch->keys[i], packed[i], iso_final_time(base, batch, i));
        int step = retractions[i] ? -1 : 1;
        int64_t count = row->count + step;
        if (step > 0 && writes_upserts(task))
            set_count(row, 0); /* a further copy makes it the newest */
        set_count(row, count);
        row->change += step;
        if (!row->changed)
            ISO_APPEND(task->changed, row);
        row->changed = true;
    }
}

static void write_row(KeyedTask *task, KnownRow *row, bool retraction)
{
    iso_output_add(&task->output, iso_table_key(&task->rows, row), retraction);
    row->key->ends_retracted = retraction;
}

static void write_differences(KeyedTask *task)
{
    KnownRow **changed = task->changed.items;
    for (size_t i = 0; i < task->changed.count; i++)
        for (; changed[i]->change < 0; changed[i]->change++)
            write_row(task, changed[i], true);
    for (size_t i = 0; i < task->changed.count; i++)
        for (; changed[i]->change > 0; changed[i]->change--)
            write_row(task, changed[i], false);
    for (size_t i = 0; i < task->changed.count; i++) {
        Key *key = changed[i]->key;
        if (key->ends_retracted && key->newest) {
            write_row(task, key->newest, true);
            write_row(task, key->newest, false);
        }
    }
}

/* One record for each key that has changed: its newest row, or else a retraction. */
static void write_upserts(KeyedTask *task)
{
    KnownRow **changed = task->changed.items;
    for (size_t i = 0; i < task->changed.count; i++)
        changed[i]->key->unwritten = true;
    for (size_t i = 0; i < task->changed.count; i++) {
        Key *key = changed[i]->key;
        if (key->unwritten && (key->newest || changed[i]->change < 0)) {
            write_row(task, key->newest ? key->newest : changed[i], !key->newest);
            key->unwritten = false;
        }
        changed[i]->change = 0;
    }
}

static void write_changes(KeyedTask *task)
{
    KnownRow **changed = task->changed.items;
    if (writes_upserts(task))
        write_upserts(task);
    else
        write_differences(task);
    for (size_t i = 0; i < task->changed.count; i++) {
        changed[i]->changed = false;
        if (changed[i]->count == 0 && !iso_has_final_times(&task->base))
            forget(task, changed[i]);
    }
    task->changed.count = 0;
    iso_output_flush(&task->output);
}

static Watermark keyed_advance(Task *base, Watermark watermark)
{
    KeyedTask *task = (KeyedTask *)base;
    write_changes(task);
    for (int64_t floor = iso_timing_floor(base->op->finality.timing, watermark);
         iso_timers_due(&task->timers, floor);) {
        Timer timer = iso_timers_take(&task->timers);
        KnownRow *row = timer.subject, *earlier = row->key->final;
        if (row->final_time > timer.time) {
            iso_timers_add(&task->timers, row->final_time, row);
        } else if (row->count == 0 || task->keys_end) {
            forget(task, row);
        } else {
            row->key->final = row;
            if (earlier)
                forget(task, earlier);
        }
    }
    return watermark;
}

static void keyed_flush(Task *base)
{
    Task *writer = ((KeyedTask *)base)->writer;
    writer->type->flush(writer);
}

/* A key's rows go from the oldest to the newest, so that loading links them as they were. */
static void keyed_save(Task *base, Snapshot *snapshot)
{
    KeyedTask *task = (KeyedTask *)base;
    for (Key *key; (key = iso_table_next_unsaved(&task->keys, snapshot));) {
        const KnownRow *row = key->newest;
        while (row && row->older)
            row = row->older;
        Buffer *out = iso_record_begin(snapshot, iso_table_key(&task->keys, key));
        for (; row; row = row->newer) {
            iso_put(out, row->count);
            iso_put(out, row->final_time);
            iso_put_row(out, iso_table_key(&task->rows, row));
        }
        iso_table_set_saved(&task->keys, key, iso_record_end(snapshot));
    }
}

static void keyed_load(Task *base, Record *record)
{
    KeyedTask *task = (KeyedTask *)base;

    while (!iso_reader_done(&record->words)) {
        const int64_t *head = (const int64_t *)iso_get_words(&record->words, 2);
        KnownRow *row =
            find_row(task, record->hash, record->key, iso_record_row(record, &task->layout, 0), head[1]);

        set_count(row, iso_saturating_add(row->count, head[0]));
    }
    iso_table_adopt(&task->keys, record);
}

static void keyed_list_kept(const Operator *op, Kept *kept)
{
    Layout layout = iso_operator_layout(op, op->needed);

    kept->parts[0] = iso_kept_columns(op, 0, &layout);
}

static const char *keyed_describe(const Operator *op)
{
    return iso_format("%s; keeps each key's live rows%s", ((const SinkOperator *)op)->endpoint.name,
                      op->finality.timing.kind == TIME_NONE ? "" : " while they can be retracted");
}

const OperatorType iso_keyed_sink_operator = {.name = "sink",
                                              .task_size = sizeof(KeyedTask),
                                              .open = keyed_open,
                                              .push = keyed_push,
                                              .flush = keyed_flush,
                                              .advance = keyed_advance,
                                              .save = keyed_save,
                                              .load = keyed_load,
                                              .list_kept = keyed_list_kept,
                                              .describe = keyed_describe};
