/* Keeps the latest row of each key. */
#include "ops/normalize.h"

#include <assert.h>

#include "ops/output.h"
#include "state/table.h"

typedef struct {
    Task base;
    Layout layout;
    Table latest; /* of Row *, never NULL: a key goes with its row */
    Pool pool;
    Output output;
} NormalizeTask;

static void normalize_open(Task *base)
{
    NormalizeTask *task = (NormalizeTask *)base;

    task->layout = iso_operator_layout(base->op, base->op->needed);
    task->latest.payload_size = sizeof(Row *);
    task->output.task = base;
    task->output.layout = &task->layout;
}

static void keep(NormalizeTask *task, Row **latest, const Row *row)
{
    *latest = iso_pool_alloc(&task->pool, iso_row_bytes(row));
    iso_row_copy(*latest, row);
}

static void normalize_push(Task *base, int port, const Batch *batch)
{
    NormalizeTask *task = (NormalizeTask *)base;
    const int64_t *retractions = iso_retractions(base, port, batch);
    const Row *rows[BATCH_ROWS];

    assert(retractions);
    iso_rows_pack(&task->layout, batch, &base->context->scratch, rows);
    iso_table_prefetch_all(&task->latest, batch->hashes, batch->count);
    for (int i = 0; i < batch->count; i++) {
        Row **latest = iso_table_find(&task->latest, batch->hashes[i], batch->keys[i]);

        if (latest ? !retractions[i] && iso_row_equal(*latest, rows[i]) : retractions[i])
            continue;
        if (latest) {
            iso_output_add(&task->output, *latest, true);
            iso_pool_free(&task->pool, *latest, iso_row_bytes(*latest));
        } else {
            latest = iso_table_insert(&task->latest, &task->pool, batch->hashes[i], batch->keys[i]);
        }
        if (retractions[i]) {
            iso_table_remove(&task->latest, &task->pool, (void *)latest);
        } else {
            keep(task, latest, rows[i]);
            iso_output_add(&task->output, rows[i], false);
        }
    }
}

static Watermark normalize_advance(Task *base, Watermark watermark)
{
    iso_output_flush(&((NormalizeTask *)base)->output);
    return watermark;
}

static void normalize_save(Task *base, Buffer *out)
{
    const Table *table = &((NormalizeTask *)base)->latest;

    for (uint32_t i = 0; i < table->count; i++) {
        size_t record = iso_record_begin(out, iso_table_key(table, table->entries[i]));

        iso_put_row(out, *(Row **)table->entries[i]);
        iso_section_end(out, record);
    }
}

static void normalize_load(Task *base, uint64_t hash, const Row *key, Reader *record)
{
    NormalizeTask *task = (NormalizeTask *)base;

    keep(task, (Row **)iso_table_get(&task->latest, &task->pool, hash, key),
         iso_get_row(record, &task->layout));
}

static const char *normalize_describe(const Operator *op)
{
    (void)op;
    return "keeps each key's latest row";
}

const OperatorType iso_normalize_operator = {.name = "normalize",
                                             .require = iso_operator_pass_needs,
                                             .task_size = sizeof(NormalizeTask),
                                             .open = normalize_open,
                                             .push = normalize_push,
                                             .advance = normalize_advance,
                                             .save = normalize_save,
                                             .load = normalize_load,
                                             .describe = normalize_describe};
