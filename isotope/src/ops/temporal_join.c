/* Plays rows and versions back in the order of their times. */
#include "ops/temporal_join.h"

#include <assert.h>
#include <sys/param.h>

#include "ops/expiry.h"
#include "plan/join.h"
#include "state/row_list.h"

#include "state/waiting_rows.h"

#define TAG_RETRACTS 2 /* a waiting row's tag is this and its port */

enum {
    RECORD_WAITING,
    RECORD_VERSION,
    RECORD_SHOWN,
};

enum {
    PART_WAITING,
    PART_VERSION,
    PART_IDENTITY
};

/* A deleted key keeps its time, so that an older version that comes late does not bring it back. */
typedef struct {
    int64_t time;
    Row *row; /* NULL if deleted */
} Version;

/* What a left row met, which its retraction must meet again. Equal rows may have met different versions. */
typedef struct {
    Row *key;
    RowList partners;
    int64_t alone;
} Shown;

typedef struct {
    Task base;
    WaitingRows waiting;
    Table versions;
    Table shown; /* by left row without its watermark, if that input retracts */

    Pool pool;

    /* The left rows that are due, with copies of their partners. */
    Pairing pairing;
    Arena arena;
    Vector *columns;
    int count;
    const WaitingRow *due[BATCH_ROWS];
    const Row *partners[BATCH_ROWS];
} TemporalTask;

static const TemporalJoinOperator *operator_of(const TemporalTask *task)
{
    return (const TemporalJoinOperator *)task->base.op;
}

static bool trails(const TemporalJoinOperator *op, int port)
{
    return op->pairing.base.inputs.items[port].from->columns.items[op->time_columns[port]].timing.trails;
}

static void temporal_require(Operator *base)
{
    TemporalJoinOperator *op = (TemporalJoinOperator *)base;
    const Input *left = &base->inputs.items[LEFT];

    iso_pairing_require(base);
    for (size_t k = 0; base->updating && k < left->key.count; k++)
        left->needs[left->key.items[k].column] = true;
    left->needs[op->time_columns[LEFT]] |= base->updating;
    op->waiting = iso_operator_layout(left->from, left->needs);
    for (size_t f = 0; f < op->waiting.count; f++)
        if (op->waiting.items[f].column != COLUMN_WATERMARK)
            ISO_APPEND(op->identity, op->waiting.items[f]);
    for (int port = LEFT; port <= RIGHT; port++) {
        base->inputs.items[port].needs[op->time_columns[port]] = true;
        base->inputs.items[port].needs[COLUMN_WATERMARK] |= trails(op, port);
    }
}

static void temporal_open(Task *base)
{
    TemporalTask *task = (TemporalTask *)base;
    const Layout *waiting = &operator_of(task)->waiting;

    task->versions.payload_size = iso_expiring_size(base, sizeof(Version));
    task->shown.payload_size = sizeof(Shown);
    task->columns = ISO_NEW_ARRAY(Vector, base->op->inputs.items[LEFT].from->columns.count);
    task->columns[COLUMN_RETRACT] = iso_vector_new(TYPE_OF(BOOLEAN));
    for (size_t f = 0; f < waiting->count; f++)
        task->columns[waiting->items[f].column] = iso_vector_new(waiting->items[f].type);
    iso_pairing_open(&task->pairing, base);
}

static void temporal_push(Task *base, int port, const Batch *batch)
{
    TemporalTask *task = (TemporalTask *)base;
    const TemporalJoinOperator *op = operator_of(task);
    const int64_t *retractions = iso_retractions(base, port, batch),
                  *watermarks = trails(op, port) ? batch->columns[COLUMN_WATERMARK].integers : NULL;
    Vector times = batch->columns[op->time_columns[port]];
    const Row *rows[BATCH_ROWS];

    iso_rows_pack(port == LEFT ? &op->waiting : &op->pairing.stored, batch, &base->context->scratch, rows);
    for (int i = 0; i < batch->count; i++) {
        int64_t retraction = retractions ? retractions[i] : 0, time = times.integers[i];
        int64_t watermark = watermarks ? watermarks[i] : INT64_MIN;

        /* The old row of an update stays valid up to the new one's time. */
        if (port == RIGHT &&
            (retraction == RETRACT_TO_UPDATE || iso_row_has_null(batch->keys[i], op->strict_keys)))
            continue;
        /* A deletion that has only its key counts from where it stands in its table. */
        if (times.nulls[i])
            time = MAX(watermark, TIMESTAMP_MIN) + op->offset;
        base->context->counters.late_rows += !retraction && time - op->offset < watermark;
        iso_waiting_add(&task->waiting,
                        &(WaitingRow){MAX(time - op->offset, watermark), port == LEFT, time,
                                      (retraction ? TAG_RETRACTS : 0) | port, .hash = batch->hashes[i]},
                        batch->keys[i], rows[i]);
    }
}

static Row *keep(TemporalTask *task, const Row *row)
{
    Row *copy = iso_pool_alloc(&task->pool, iso_row_bytes(row));

    iso_row_copy(copy, row);
    return copy;
}

/* A copy that lasts until the due rows are emitted. */
static const Row *borrow(TemporalTask *task, const Row *row)
{
    return memcpy(iso_arena_alloc(&task->arena, iso_row_bytes(row)), row, iso_row_bytes(row));
}

static void forget_version(Task *base, void *payload)
{
    TemporalTask *task = (TemporalTask *)base;
    Version *version = payload;

    if (version->row)
        iso_pool_free(&task->pool, version->row, iso_row_bytes(version->row));
    iso_table_remove(&task->versions, &task->pool, version);
}

/* As in Flink, a row of either side keeps a key alive. */
static Version *find_version(TemporalTask *task, uint64_t hash, const Row *key)
{
    Version *version = iso_table_peek(&task->versions, hash, key);

    if (!version || !task->base.op->ttl)
        return version;
    if (iso_has_expired(&task->base, &task->versions, version)) {
        forget_version(&task->base, version);
        return NULL;
    }
    iso_table_touch(&task->versions, version);
    iso_renew(&task->base, &task->versions, version);
    return version;
}

/* `row` is NULL for a deletion. */
static Version *set_version(TemporalTask *task, uint64_t hash, const Row *key, int64_t time, const Row *row)
{
    Version *version = find_version(task, hash, key);

    if (version && version->time > time)
        return version;
    if (!version)
        version = iso_table_insert(&task->versions, &task->pool, hash, key);
    if (version->row)
        iso_pool_free(&task->pool, version->row, iso_row_bytes(version->row));
    *version = (Version){time, row ? keep(task, row) : NULL};
    iso_table_touch(&task->versions, version);
    iso_renew(&task->base, &task->versions, version);
    return version;
}

static Shown *get_shown(TemporalTask *task, const Row *key, const Row *row)
{
    Shown *shown = iso_table_get(&task->shown, &task->pool, iso_row_hash(row, task->base.context->seed), row);

    shown->key = shown->key ? shown->key : keep(task, key);
    return shown;
}

/* Notes an insert's partner, or replaces a retraction's. False if the row to retract never came. */
static bool track(TemporalTask *task, const WaitingRow *due, const Row *row, const Row **partner)
{
    Shown *shown = get_shown(task, due->key, row);
    bool retraction = due->tag & TAG_RETRACTS, known = shown->partners.first || shown->alone;

    if (retraction)
        *partner = shown->partners.first ? borrow(task, shown->partners.first->row) : NULL;
    if (*partner && retraction)
        iso_row_list_take_first(&shown->partners, &task->pool);
    else if (*partner)
        iso_row_list_add(&shown->partners, &task->pool, *partner);
    else
        shown->alone += retraction ? -known : 1;
    if (!shown->partners.first && !shown->alone) {
        iso_pool_free(&task->pool, shown->key, iso_row_bytes(shown->key));
        iso_table_remove(&task->shown, &task->pool, shown);
    }
    return known || !retraction;
}

/* A row's watermark moves on by the time that it has waited, so that it is as late as it was. */
static void emit_due(TemporalTask *task)
{
    const TemporalJoinOperator *op = operator_of(task);
    const Operator *base = task->base.op;
    Batch batch = {task->count, .columns = task->columns};
    int64_t *watermarks = task->columns[COLUMN_WATERMARK].integers;
    const Row *rows[BATCH_ROWS];

    for (int i = 0; i < batch.count; i++)
        rows[i] = iso_waiting_row(task->due[i]);
    iso_rows_unpack(&op->waiting, rows, batch.count, task->columns);
    if (base->updating)
        iso_rows_pack(&op->identity, &batch, &task->arena, rows);
    for (int i = 0; i < batch.count; i++) {
        const Row *partner = task->partners[i];

        if (base->updating && !track(task, task->due[i], rows[i], &partner))
            continue;
        iso_vector_set(task->columns[COLUMN_RETRACT], TYPE_OF(BOOLEAN), i,
                       (Value){.cell.integer = (task->due[i]->tag & TAG_RETRACTS) != 0});
        if (watermarks)
            watermarks[i] = iso_saturating_add(watermarks[i], op->delay);
        if (partner)
            iso_pairing_add(&task->pairing, &batch, i, partner);
        iso_pairing_end_row(&task->pairing, &batch, i, partner);
    }
    iso_pairing_flush(&task->pairing, &batch);
    iso_arena_reset(&task->arena);
    task->count = 0;
}

static Watermark temporal_advance(Task *base, Watermark watermark)
{
    TemporalTask *task = (TemporalTask *)base;

    iso_waiting_take(&task->waiting, watermark.at[EVENT_TIME]);
    for (size_t i = 0; i < task->waiting.taken.count; i++) {
        const WaitingRow *due = task->waiting.taken.items[i];

        assert(i == 0 || task->waiting.taken.items[i - 1]->due <= due->due);
        if (due->tag & RIGHT) {
            set_version(task, due->hash, due->key, due->time,
                        due->tag & TAG_RETRACTS ? NULL : iso_waiting_row(due));
            continue;
        }

        const Version *version = find_version(task, due->hash, due->key);
        task->partners[task->count] =
            version && version->row && version->time <= due->time ? borrow(task, version->row) : NULL;
        task->due[task->count++] = due;
        if (task->count == BATCH_ROWS)
            emit_due(task);
    }
    if (task->count)
        emit_due(task);
    iso_waiting_free_taken(&task->waiting);
    iso_expiry_sweep(base, &task->versions, forget_version);
    return watermark;
}

static void temporal_save(Task *base, Snapshot *snapshot)
{
    TemporalTask *task = (TemporalTask *)base;

    iso_waiting_save(&task->waiting, RECORD_WAITING, snapshot);
    for (Version *version; (version = iso_table_next_unsaved(&task->versions, snapshot));) {
        Buffer *out = iso_record_begin(snapshot, iso_table_key(&task->versions, version));

        iso_put(out, RECORD_VERSION);
        if (base->op->ttl)
            iso_put(out, *iso_written_at(&task->versions, version));
        iso_put(out, version->time);
        if (version->row)
            iso_put_row(out, version->row);
        iso_table_set_saved(&task->versions, version, iso_record_end(snapshot));
    }
    for (Shown *shown; (shown = iso_table_next_unsaved(&task->shown, snapshot));) {
        Buffer *out = iso_record_begin(snapshot, shown->key);

        iso_put(out, RECORD_SHOWN);
        iso_put_row(out, iso_table_key(&task->shown, shown));
        iso_put(out, shown->alone);
        iso_row_list_save(&shown->partners, out);
        iso_table_set_saved(&task->shown, shown, iso_record_end(snapshot));
    }
}

static void temporal_load(Task *base, Record *record)
{
    TemporalTask *task = (TemporalTask *)base;
    const TemporalJoinOperator *op = operator_of(task);
    const Layout *stored = &op->pairing.stored;
    uint64_t kind = iso_get(&record->words);

    if (kind == RECORD_WAITING) {
        iso_waiting_load(&task->waiting, record, (const Layout *[]){&op->waiting, stored},
                         (int[]){PART_WAITING, PART_VERSION});
    } else if (kind == RECORD_VERSION) {
        int64_t written = iso_expiring_record_read(base, record), time = (int64_t)iso_get(&record->words);
        const Row *row =
            iso_reader_done(&record->words) ? NULL : iso_record_row(record, stored, PART_VERSION);
        Version *version = set_version(task, record->hash, record->key, time, row);

        iso_table_touch(&task->versions, version);
        iso_expiring_adopt(base, &task->versions, version, written, record);
    } else if (kind == RECORD_SHOWN) {
        Shown *shown = get_shown(task, record->key, iso_record_row(record, &op->identity, PART_IDENTITY));

        shown->alone = iso_saturating_add(shown->alone, (int64_t)iso_get(&record->words));
        iso_row_list_load(&shown->partners, &task->pool, record, stored, PART_VERSION);
        iso_table_set_saved(&task->shown, shown, iso_serial_take(&record->serial));
    } else {
        iso_raise_damaged();
    }
}

static void temporal_list_kept(const Operator *base, Kept *kept)
{
    const TemporalJoinOperator *op = (const TemporalJoinOperator *)base;

    kept->parts[PART_WAITING] = iso_kept_columns(base, LEFT, &op->waiting);
    kept->parts[PART_VERSION] = iso_kept_columns(base, RIGHT, &op->pairing.stored);
    kept->parts[PART_IDENTITY] = iso_kept_columns(base, LEFT, &op->identity);
}

static const char *temporal_describe(const Operator *op)
{
    return iso_format("keeps each key's version at the watermark, and %s",
                      op->updating ? "every left row until it is retracted" : "what is ahead of that");
}

const OperatorType iso_temporal_join_operator = {.name = "temporal join",
                                                 .require = temporal_require,
                                                 .task_size = sizeof(TemporalTask),
                                                 .open = temporal_open,
                                                 .push = temporal_push,
                                                 .advance = temporal_advance,
                                                 .save = temporal_save,
                                                 .load = temporal_load,
                                                 .list_kept = temporal_list_kept,
                                                 .describe = temporal_describe};
