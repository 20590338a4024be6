/* Builds a hash table of rows, and looks keys up in it. */
#include "ops/lookup.h"

#include "ops/compute.h"
#include "state/row_list.h"
#include "state/table.h"

typedef struct {
    RowList rows;
    Table retracted; /* row -> how many of it are still to be taken out */
} Partners;

typedef struct {
    Task base;
    Table keys; /* of Partners */
    Pool pool;
    size_t rows, retractions; /* in all of them */
} TableTask;

static void table_require(Operator *base)
{
    const Layout *key = &((LookupTableOperator *)base)->key;

    iso_operator_pass_needs(base);
    for (size_t k = 0; k < key->count; k++)
        base->inputs.items[0].needs[key->items[k].column] = true;
}

static Partners *partners_of(TableTask *task, const Row *key)
{
    Context *context = task->base.context;

    task->keys.payload_size = sizeof(Partners);
    context->tables[task->base.op->id] = &task->keys;
    return iso_table_get(&task->keys, &task->pool, iso_row_hash(key, context->seed), key);
}

static void retract(TableTask *task, Partners *partners, const Row *row)
{
    partners->retracted.payload_size = sizeof(size_t);
    ++*(size_t *)iso_table_get(&partners->retracted, &task->pool, iso_row_hash(row, task->base.context->seed),
                               row);
    task->retractions++;
}

/* Nothing is looked up before the table is whole, so one pass can take out many rows. */
static void apply_retractions(TableTask *task)
{
    if (task->retractions == 0)
        return;
    task->rows = task->retractions = 0;
    for (uint32_t i = 0; i < task->keys.count; i++) {
        Partners *partners = task->keys.entries[i];
        RowList unchecked = partners->rows;

        for (partners->rows = (RowList){0}; unchecked.first;) {
            const Row *row = unchecked.first->row;
            size_t *times =
                iso_table_find(&partners->retracted, iso_row_hash(row, task->base.context->seed), row);

            if (times && *times) {
                --*times;
            } else {
                iso_row_list_add(&partners->rows, &task->pool, row);
                task->rows++;
            }
            iso_row_list_take_first(&unchecked, &task->pool);
        }
        iso_table_clear(&partners->retracted, &task->pool);
    }
}

static void table_push(Task *base, int port, const Batch *batch)
{
    TableTask *task = (TableTask *)base;
    const LookupTableOperator *op = (const LookupTableOperator *)base->op;
    const int64_t *retractions = iso_retractions(base, port, batch);
    const Row *keys[BATCH_ROWS], *rows[BATCH_ROWS];

    iso_rows_pack(&op->key, batch, &base->context->scratch, keys);
    iso_rows_pack(op->stored, batch, &base->context->scratch, rows);
    for (int i = 0; i < batch->count; i++) {
        Partners *partners = partners_of(task, keys[i]);

        if (retractions && retractions[i]) {
            retract(task, partners, rows[i]);
        } else {
            iso_row_list_add(&partners->rows, &task->pool, rows[i]);
            task->rows++;
        }
    }
}

static Watermark table_advance(Task *base, Watermark watermark)
{
    TableTask *task = (TableTask *)base;

    if (watermark.at[EVENT_TIME] == INT64_MAX || 3 * task->retractions > task->rows + task->keys.count)
        apply_retractions(task);
    return watermark;
}

/* The records' own key is empty, so that all return to one thread. */
static void table_save(Task *base, Snapshot *snapshot)
{
    Table *keys = &((TableTask *)base)->keys;

    apply_retractions((TableTask *)base);
    for (Partners *partners; (partners = iso_table_next_unsaved(keys, snapshot));) {
        Buffer *out = iso_record_begin(snapshot, &(Row){1});

        iso_put_row(out, iso_table_key(keys, partners));
        iso_row_list_save(&partners->rows, out);
        iso_table_set_saved(keys, partners, iso_record_end(snapshot));
    }
}

static void table_load(Task *base, Record *record)
{
    TableTask *task = (TableTask *)base;
    const LookupTableOperator *op = (const LookupTableOperator *)base->op;
    Partners *partners = partners_of(task, iso_get_row(&record->words, &op->key));

    iso_row_list_load(&partners->rows, &task->pool, record, op->stored, 0);
    for (const RowItem *item = partners->rows.first; item; item = item->next)
        task->rows++;
    iso_table_set_saved(&task->keys, partners, iso_serial_take(&record->serial));
}

static void table_list_kept(const Operator *base, Kept *kept)
{
    const LookupTableOperator *op = (const LookupTableOperator *)base;

    kept->parts[0] = iso_kept_columns(base, 0, op->stored);
    kept->parts[1] = iso_kept_columns(base, 0, &op->key);
}

static const char *table_describe(const Operator *op)
{
    (void)op;
    return "is read first, and kept whole";
}

const OperatorType iso_lookup_table_operator = {.name = "lookup table",
                                                .require = table_require,
                                                .task_size = sizeof(TableTask),
                                                .push = table_push,
                                                .advance = table_advance,
                                                .save = table_save,
                                                .load = table_load,
                                                .list_kept = table_list_kept,
                                                .describe = table_describe};

typedef struct {
    Task base;
    Program *keys;
    Layout key; /* of that program's results */
    Pairing pairing;
} LookupTask;

static void lookup_require(Operator *base)
{
    const ExprList *keys = &((LookupOperator *)base)->keys;

    iso_pairing_require(base);
    for (size_t k = 0; k < keys->count; k++)
        iso_expr_mark_columns(keys->items[k], base->inputs.items[0].needs);
}

static void lookup_open(Task *base)
{
    LookupTask *task = (LookupTask *)base;
    const ExprList *keys = &((const LookupOperator *)base->op)->keys;

    task->keys = iso_program_new(keys->items, (int)keys->count);
    for (size_t k = 0; k < keys->count; k++)
        ISO_APPEND(task->key, (Field){(int)k, keys->items[k]->type});
    iso_pairing_open(&task->pairing, base);
}

static void lookup_push(Task *base, int port, const Batch *batch)
{
    static const Table empty;
    LookupTask *task = (LookupTask *)base;
    Context *context = base->context;
    const Table *built = context->tables[base->op->inputs.items[1].from->id], *table = built ? built : &empty;
    size_t strict_keys = ((const LookupOperator *)base->op)->strict_keys;
    const Vector *computed = iso_task_compute(base, task->keys, port, &batch);
    Batch values = {batch->count, .columns = computed};
    const Row *keys[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS];

    iso_rows_pack(&task->key, &values, &context->scratch, keys);
    for (int row = 0; row < batch->count; row++)
        hashes[row] = iso_row_hash(keys[row], context->seed);
    iso_table_prefetch_all(table, hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        const Partners *partners =
            iso_row_has_null(keys[row], strict_keys) ? NULL : iso_table_peek(table, hashes[row], keys[row]);

        for (const RowItem *item = partners ? partners->rows.first : NULL; item; item = item->next)
            iso_pairing_add(&task->pairing, batch, row, item->row);
        iso_pairing_end_row(&task->pairing, batch, row, partners && partners->rows.first);
    }
    iso_pairing_flush(&task->pairing, batch);
}

static const char *lookup_describe(const Operator *op)
{
    (void)op;
    return "keeps no row";
}

const OperatorType iso_lookup_operator = {.name = "lookup join",
                                          .require = lookup_require,
                                          .task_size = sizeof(LookupTask),
                                          .open = lookup_open,
                                          .push = lookup_push,
                                          .describe = lookup_describe};
