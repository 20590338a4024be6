/* Builds a hash table of rows, and looks keys up in it. */
#include "ops/lookup.h"

#include "state/row_list.h"
#include "state/table.h"

typedef struct {
    Task base;
    Table keys; /* of RowList */
    Pool pool;
} TableTask;

static void table_require(Operator *base)
{
    const Layout *key = &((LookupTableOperator *)base)->key;

    iso_operator_pass_needs(base);
    for (size_t k = 0; k < key->count; k++)
        base->inputs.items[0].needs[key->items[k].column] = true;
}

static RowList *rows_of(TableTask *task, const Row *key)
{
    Context *context = task->base.context;

    task->keys.payload_size = sizeof(RowList);
    context->tables[task->base.op->id] = &task->keys;
    return iso_table_get(&task->keys, &task->pool, iso_row_hash(key, context->seed), key);
}

static void table_push(Task *base, int port, const Batch *batch)
{
    TableTask *task = (TableTask *)base;
    const LookupTableOperator *op = (const LookupTableOperator *)base->op;
    const int64_t *retractions = iso_retractions(base, port, batch);
    const Row *keys[BATCH_ROWS], *rows[BATCH_ROWS];

    iso_rows_pack(&op->key, batch, &base->context->scratch, keys);
    iso_rows_pack(op->stored, batch, &base->context->scratch, rows);
    for (int i = 0; i < batch->count; i++)
        (retractions && retractions[i] ? iso_row_list_take : iso_row_list_add)(rows_of(task, keys[i]),
                                                                               &task->pool, rows[i]);
}

static Watermark table_advance(Task *task, Watermark watermark)
{
    (void)task;
    return watermark;
}

/* The records' own key is empty, so that all return to one thread. */
static void table_save(Task *base, Buffer *out)
{
    const Table *keys = &((TableTask *)base)->keys;

    for (uint32_t i = 0; i < keys->count; i++) {
        size_t record = iso_record_begin(out, &(Row){1});

        iso_put_row(out, iso_table_key(keys, keys->entries[i]));
        iso_row_list_save(keys->entries[i], out);
        iso_section_end(out, record);
    }
}

static void table_load(Task *base, uint64_t hash, const Row *key, Reader *record)
{
    (void)hash, (void)key;
    TableTask *task = (TableTask *)base;
    const LookupTableOperator *op = (const LookupTableOperator *)base->op;

    iso_row_list_load(rows_of(task, iso_get_row(record, &op->key)), &task->pool, record, op->stored);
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
    (void)port;
    static const Table empty;
    LookupTask *task = (LookupTask *)base;
    Context *context = base->context;
    const Table *built = context->tables[base->op->inputs.items[1].from->id], *table = built ? built : &empty;
    size_t strict_keys = ((const LookupOperator *)base->op)->strict_keys;
    Batch values = {batch->count, .columns = iso_program_run(task->keys, batch, context->clock)};
    const Row *keys[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS];

    iso_rows_pack(&task->key, &values, &context->scratch, keys);
    for (int row = 0; row < batch->count; row++)
        hashes[row] = iso_row_hash(keys[row], context->seed);
    iso_table_prefetch_all(table, hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        const RowList *rows =
            iso_row_has_null(keys[row], strict_keys) ? NULL : iso_table_find(table, hashes[row], keys[row]);

        for (const RowItem *item = rows ? rows->first : NULL; item; item = item->next)
            iso_pairing_add(&task->pairing, batch, row, item->row);
        iso_pairing_end_row(&task->pairing, batch, row, rows && rows->first);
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
