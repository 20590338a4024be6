/* Keeps the latest row of each key. */
#include "ops/normalize.h"

#include "ops/expiry.h"
#include "ops/output.h"

typedef struct {
    Row *row; /* never NULL: a key goes with its row */
    int64_t order;
} Latest;

typedef struct {
    Task base;
    Layout layout;
    Table latest;
    Pool pool;
    Output output;
} NormalizeTask;

static void normalize_require(Operator *op)
{
    int order = ((NormalizeOperator *)op)->order_column;

    iso_operator_pass_needs(op);
    if (order >= 0)
        op->inputs.items[0].needs[order] = true;
}

static Layout layout_of(const Operator *op)
{
    Layout layout = {0};

    for (int c = COLUMN_WATERMARK + 1; c < (int)op->columns.count; c++)
        if (op->needed[c])
            ISO_APPEND(layout, (Field){c, op->columns.items[c].type});
    return layout;
}

static void normalize_list_kept(const Operator *op, Kept *kept)
{
    Layout layout = layout_of(op);

    kept->parts[0] = iso_kept_columns(op, 0, &layout);
}

static void normalize_open(Task *base)
{
    NormalizeTask *task = (NormalizeTask *)base;

    task->layout = layout_of(base->op);
    task->latest.payload_size = iso_expiring_size(base, sizeof(Latest));
    task->output.task = base;
    task->output.layout = &task->layout;
}

static void keep(NormalizeTask *task, Latest *latest, const Row *row, int64_t order)
{
    *latest = (Latest){iso_pool_alloc(&task->pool, iso_row_bytes(row)), order};
    iso_row_copy(latest->row, row);
    iso_renew(&task->base, &task->latest, latest);
}

static void forget(Task *base, void *payload)
{
    NormalizeTask *task = (NormalizeTask *)base;
    Latest *latest = payload;

    iso_pool_free(&task->pool, latest->row, iso_row_bytes(latest->row));
    iso_table_remove(&task->latest, &task->pool, latest);
}

/* A change has the watermark of the row that caused it. */
static void emit(NormalizeTask *task, const Row *row, int64_t retraction, const Batch *batch, int cause)
{
    iso_output_add(&task->output, row, false);
    iso_output_set(&task->output, COLUMN_RETRACT, (Value){.cell.integer = retraction});
    if (task->base.op->needed[COLUMN_WATERMARK])
        iso_output_set(&task->output, COLUMN_WATERMARK,
                       iso_vector_get(batch->columns[COLUMN_WATERMARK], TYPE_OF(BIGINT), cause));
}

static void normalize_push(Task *base, int port, const Batch *batch)
{
    NormalizeTask *task = (NormalizeTask *)base;
    const int64_t *retractions = iso_retractions(base, port, batch);
    int order_column = ((const NormalizeOperator *)base->op)->order_column;
    const Row *rows[BATCH_ROWS];

    iso_rows_pack(&task->layout, batch, &base->context->scratch, rows);
    iso_table_prefetch_all(&task->latest, batch->hashes, batch->count);
    for (int i = 0; i < batch->count; i++) {
        Latest *latest = iso_table_find(&task->latest, batch->hashes[i], batch->keys[i]);
        int64_t retraction = retractions ? retractions[i] : 0;
        int64_t order = order_column < 0 ? 0 : batch->columns[order_column].integers[i];

        if (latest && iso_has_expired(base, &task->latest, latest)) {
            forget(base, latest);
            latest = NULL;
        }
        if (latest ? order < latest->order : retraction)
            continue;
        if (latest && !retraction && !base->op->ttl && iso_row_equal(latest->row, rows[i])) {
            latest->order = order;
            continue;
        }
        if (latest) {
            emit(task, latest->row, retraction ? retraction : RETRACT_TO_UPDATE, batch, i);
            iso_pool_free(&task->pool, latest->row, iso_row_bytes(latest->row));
        } else {
            latest = iso_table_insert(&task->latest, &task->pool, batch->hashes[i], batch->keys[i]);
        }
        if (retraction) {
            iso_table_remove(&task->latest, &task->pool, latest);
        } else {
            keep(task, latest, rows[i], order);
            emit(task, rows[i], 0, batch, i);
        }
    }
}

static Watermark normalize_advance(Task *base, Watermark watermark)
{
    iso_output_flush(&((NormalizeTask *)base)->output);
    iso_expiry_sweep(base, &((NormalizeTask *)base)->latest, forget);
    return watermark;
}

static void normalize_save(Task *base, Snapshot *snapshot)
{
    Table *table = &((NormalizeTask *)base)->latest;

    for (Latest *latest; (latest = iso_table_next_unsaved(table, snapshot));) {
        Buffer *out = iso_expiring_record_begin(base, table, latest, snapshot);

        iso_put(out, latest->order);
        iso_put_row(out, latest->row);
        iso_table_set_saved(table, latest, iso_record_end(snapshot));
    }
}

static void normalize_load(Task *base, Record *record)
{
    NormalizeTask *task = (NormalizeTask *)base;
    int64_t written = iso_expiring_record_read(base, record), order = (int64_t)iso_get(&record->words);
    const Row *row = iso_record_row(record, &task->layout, 0);
    Latest *latest = iso_table_get(&task->latest, &task->pool, record->hash, record->key);

    keep(task, latest, row, order);
    iso_expiring_adopt(base, &task->latest, latest, written, record);
}

static const char *normalize_describe(const Operator *op)
{
    (void)op;
    return "keeps each key's latest row";
}

const OperatorType iso_normalize_operator = {.name = "normalize",
                                             .require = normalize_require,
                                             .task_size = sizeof(NormalizeTask),
                                             .open = normalize_open,
                                             .push = normalize_push,
                                             .advance = normalize_advance,
                                             .save = normalize_save,
                                             .load = normalize_load,
                                             .list_kept = normalize_list_kept,
                                             .describe = normalize_describe};
