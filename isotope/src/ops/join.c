/* A symmetric hash join. */
#include "ops/join.h"

#include <sys/param.h>

#include "ops/compute.h"
#include "state/join_store.h"
#include "state/timers.h"

#define MOST_FETCHED (32 * CACHE_LINE)

typedef struct {
    JoinStore store;
    Timers unmatched; /* by `high`; the subject is a position in the store */
    int64_t floor;
} SideState;

/* A row of the arriving batch and a stored row of the other side, before the condition is checked. */
typedef struct {
    StoredRow *stored;
    uint32_t position;
    RowIndex row;
} Candidate;

typedef struct {
    Task base;
    SideState sides[2];
    Program *condition;

    /* The arriving batch. */
    int port;
    const int64_t *retractions;
    const Row *rows[BATCH_ROWS];
    uint32_t positions[BATCH_ROWS], matches[BATCH_ROWS];
    bool ignored[BATCH_ROWS];
    StorePositions found;
    Candidate candidates[BATCH_ROWS];
    int candidate_count;

    const Row *output[2][BATCH_ROWS];
    int output_count;
} JoinTask;

static const JoinOperator *operator_of(const JoinTask *task)
{
    return (const JoinOperator *)task->base.op;
}

static void join_require(Operator *base)
{
    JoinOperator *op = (JoinOperator *)base;
    if (op->condition)
        iso_expr_mark_columns(op->condition, base->needed);
    for (int port = 0; port < 2; port++) {
        JoinSide *side = &op->sides[port];
        bool *needs = base->inputs.items[port].needs;
        for (int i = 0; i < side->output_count; i++) {
            int column = side->first_output + i;
            if (!base->needed[column])
                continue;
            ISO_APPEND(side->stored, (Field){FIRST_COLUMN + i, base->columns.items[column].type});
            ISO_APPEND(side->output, (Field){column, base->columns.items[column].type});
            needs[FIRST_COLUMN + i] = true;
        }
        base->inputs.items[port].packed = side->stored;
        if (side->low_column >= 0)
            needs[side->low_column] = needs[side->high_column] = true;
        needs[COLUMN_WATERMARK] = side->low.trails;
    }
}

static void join_open(Task *base)
{
    JoinTask *task = (JoinTask *)base;
    if (operator_of(task)->condition)
        task->condition = iso_program_new(&operator_of(task)->condition, 1);
    for (int port = 0; port < 2; port++)
        task->sides[port] = (SideState){.store.crowds.seed = base->context->seed, .floor = INT64_MIN};
    memset(base->buffers[COLUMN_RETRACT].nulls, false, BATCH_ROWS);
}

static void unpack_output(JoinTask *task, int count)
{
    for (int port = 0; port < 2; port++)
        iso_rows_unpack(&operator_of(task)->sides[port].output, task->output[port], count,
                        task->base.buffers);
}

/* Output points into the stores and the arriving batch, so it is flushed before either changes. */
static void flush_output(JoinTask *task)
{
    unpack_output(task, task->output_count);
    iso_task_emit_own(&task->base, task->output_count);
    task->output_count = 0;
}

static void emit(JoinTask *task, int port, const Row *row, const Row *other, bool retraction)
{
    task->output[port][task->output_count] = row;
    task->output[!port][task->output_count] = other;
    task->base.buffers[COLUMN_RETRACT].integers[task->output_count] = retraction;
    if (++task->output_count == BATCH_ROWS)
        flush_output(task);
}

static bool is_inner(const JoinOperator *op)
{
    return op->sides[0].alone == ALONE_NEVER && op->sides[1].alone == ALONE_NEVER;
}

/* For pairs that are unpacked already. */
static void emit_kept(JoinTask *task, const RowIndex *kept)
{
    const Operator *op = task->base.op;
    Vector *columns = task->base.buffers;

    for (size_t c = 0; c < op->columns.count; c++)
        if (op->needed[c])
            iso_vector_gather(columns[c], columns[c], op->columns.items[c].type, kept, task->candidate_count);
    iso_task_emit_own(&task->base, task->candidate_count);
}

static void apply_condition(JoinTask *task)
{
    int count = task->candidate_count;
    flush_output(task);
    for (int i = 0; i < count; i++) {
        task->output[task->port][i] = task->rows[task->candidates[i].row];
        task->output[!task->port][i] = iso_stored_row(task->candidates[i].stored);
        task->base.buffers[COLUMN_RETRACT].integers[i] =
            task->retractions && task->retractions[task->candidates[i].row];
    }
    unpack_output(task, count);
    ValueLineage lineage = iso_lineage_of_values(task->base.op, task->base.op->needed, task->base.buffers);
    Batch pairs = {.count = count, .columns = task->base.buffers, .lineage = &lineage.base};
    const int64_t *passes =
        iso_task_test(&task->base, task->condition, &pairs, task->base.op, task->base.op->needed);
    RowIndex kept[BATCH_ROWS];

    task->candidate_count = 0;
    for (int i = 0; i < count; i++) {
        kept[task->candidate_count] = (RowIndex)i;
        task->candidates[task->candidate_count] = task->candidates[i];
        task->candidate_count += passes[i] != 0;
    }
    if (is_inner(operator_of(task)))
        emit_kept(task, kept);
}

static void match_candidates(JoinTask *task)
{
    const JoinOperator *op = operator_of(task);
    int port = task->port;
    Alone alone = op->sides[!port].alone;
    bool tracks = alone == ALONE_IF_MATCHED || (alone == ALONE_IF_UNMATCHED && !op->waits);
    if (task->condition)
        apply_condition(task);
    for (int i = 0; i < task->candidate_count; i++) {
        Candidate match = task->candidates[i];
        StoredRow *other = match.stored;
        bool retraction = task->retractions && task->retractions[match.row], was_matched = other->matches > 0;
        other->matches += retraction ? -(uint32_t)was_matched : 1;
        task->matches[match.row]++;
        if (alone != ALONE_NEVER && other->serial)
            iso_store_touch(&task->sides[!port].store, match.position);
        if (tracks && was_matched != (other->matches > 0))
            emit(task, !port, iso_stored_row(other), NULL, was_matched == (alone == ALONE_IF_MATCHED));
        if (op->emits_pairs && !(task->condition && is_inner(op)))
            emit(task, port, task->rows[match.row], iso_stored_row(other), retraction);
    }
    task->candidate_count = 0;
}

/* A field lies after the one before, so unpacking a long row would wait for each of its lines in turn. */
static void probe(JoinTask *task, const StoredRow *times, const Row *key, int row)
{
    JoinStore *store = &task->sides[!task->port].store;

    iso_store_find(store, times, key, &task->found);
    for (size_t i = 0; i < task->found.count; i++) {
        StoredRow *stored = iso_store_at(store, task->found.items[i]);

        iso_prefetch_bytes(iso_stored_row(stored), MIN(iso_row_bytes(iso_stored_row(stored)), MOST_FETCHED));
        task->candidates[task->candidate_count++] = (Candidate){stored, task->found.items[i], (RowIndex)row};
        if (task->candidate_count == BATCH_ROWS)
            match_candidates(task);
    }
}

static inline void start_at_watermark(const JoinTask *task, int64_t watermark, int64_t offset,
                                      StoredRow *times)
{
    if (__builtin_expect(watermark <= times->low - offset, 1))
        return;
    times->low = watermark + offset;
    task->base.context->counters.late_rows++;
}

/* False if the row can meet nothing: its key or its span has a null, or the span is empty. */
static bool find_span(const JoinTask *task, const Batch *batch, int row, StoredRow *times)
{
    const JoinOperator *op = operator_of(task);
    const JoinSide *side = &op->sides[task->port];
    *times = (StoredRow){.low = INT64_MIN, .high = INT64_MAX, .hash = (uint32_t)batch->hashes[row]};
    if (side->low_column >= 0) {
        Vector low = batch->columns[side->low_column], high = batch->columns[side->high_column];
        times->low = low.integers[row];
        times->high = high.integers[row];
        if (low.nulls[row] || high.nulls[row] || times->low > times->high)
            return false;
        if (side->low.trails)
            start_at_watermark(task, batch->columns[COLUMN_WATERMARK].integers[row], side->low.offset, times);
    } else if (op->base.ttl) {
        times->low = task->base.context->clock;
        times->high = times->low + op->base.ttl;
    }
    return !iso_row_has_null(batch->keys[row], op->strict_keys);
}

static void watch(JoinTask *task, int port, uint32_t position)
{
    SideState *side = &task->sides[port];
    const StoredRow *stored = iso_store_at(&side->store, position);
    if (operator_of(task)->waits && operator_of(task)->sides[port].alone == ALONE_IF_UNMATCHED &&
        stored->matches == 0)
        iso_timers_add(&side->unmatched, stored->high, (void *)(uintptr_t)position);
}

/* Once a row's matches are known: records them, and emits it alone if that is called for. */
static void settle(JoinTask *task, int row)
{
    const JoinOperator *op = operator_of(task);
    Alone alone = op->sides[task->port].alone;
    bool stored = task->positions[row] != NO_STORED_ROW, matched = task->matches[row] > 0;
    if (stored) {
        iso_store_at(&task->sides[task->port].store, task->positions[row])->matches = task->matches[row];
        watch(task, task->port, task->positions[row]);
    }
    if (!task->ignored[row] && (alone == ALONE_IF_MATCHED ? matched : !matched && !(op->waits && stored)))
        emit(task, task->port, task->rows[row], NULL, task->retractions && task->retractions[row]);
}

static void join_push(Task *base, int port, const Batch *batch)
{
    JoinTask *task = (JoinTask *)base;
    SideState *own = &task->sides[port];
    task->port = port;
    task->retractions = iso_retractions(base, port, batch);
    if (batch->packed)
        memcpy(task->rows, batch->packed, batch->count * sizeof *task->rows);
    else
        iso_rows_pack(&operator_of(task)->sides[port].stored, batch, &base->context->scratch, task->rows);
    for (int row = 0; row < batch->count; row++) {
        iso_store_prefetch(&task->sides[0].store, (uint32_t)batch->hashes[row]);
        iso_store_prefetch(&task->sides[1].store, (uint32_t)batch->hashes[row]);
    }
    for (int row = 0; row < batch->count; row++)
        iso_store_prefetch_row(&task->sides[!port].store, (uint32_t)batch->hashes[row]);
    for (int row = 0; row < batch->count; row++) {
        StoredRow times;
        task->positions[row] = NO_STORED_ROW;
        task->matches[row] = 0;
        task->ignored[row] = false;
        if (!find_span(task, batch, row, &times))
            continue;
        bool keeps = times.high >= own->floor;
        if (keeps && task->retractions && task->retractions[row])
            task->ignored[row] = !iso_store_take(&own->store, &times, batch->keys[row], task->rows[row]);
        else if (keeps)
            task->positions[row] = iso_store_add(&own->store, &times, batch->keys[row], task->rows[row]);
        if (!task->ignored[row])
            probe(task, &times, batch->keys[row], row);
    }
    match_candidates(task);
    for (int row = 0; operator_of(task)->sides[port].alone != ALONE_NEVER && row < batch->count; row++)
        settle(task, row);
    flush_output(task);
}

static Watermark join_advance(Task *base, Watermark watermark)
{
    JoinTask *task = (JoinTask *)base;
    for (int port = 0; port < 2; port++) {
        SideState *side = &task->sides[port];
        side->floor = iso_timing_floor(operator_of(task)->sides[port].horizon, watermark);
        while (iso_timers_due(&side->unmatched, side->floor)) {
            uint32_t position = (uint32_t)(uintptr_t)iso_timers_take(&side->unmatched).subject;
            const StoredRow *stored = iso_store_at(&side->store, position);

            if (stored->matches > 0)
                continue;
            emit(task, port, iso_stored_row(stored), NULL, false);
            iso_store_touch(&side->store, position); /* a restore must not bring it back */
        }
        flush_output(task);
        if (!iso_store_sweep(&side->store, side->floor) || side->unmatched.count == 0)
            continue;
        side->unmatched.count = 0;
        for (uint32_t position = NO_STORED_ROW; (position = iso_store_after(&side->store, position));)
            watch(task, port, position);
    }
    return watermark;
}

static void join_save(Task *base, Snapshot *snapshot)
{
    JoinTask *task = (JoinTask *)base;
    for (int port = 0; port < 2; port++) {
        SideState *side = &task->sides[port];

        if (side->floor == INT64_MAX)
            iso_store_clear(&side->store);
        for (StoredRow *stored; (stored = iso_store_next_unsaved(&side->store, side->floor, snapshot));) {
            Buffer *out = iso_record_begin(snapshot, iso_stored_key(stored));
            const uint64_t head[] = {(uint64_t)port << 32 | stored->matches, stored->low, stored->high};

            iso_buffer_append(out, head, sizeof head);
            iso_put_row(out, iso_stored_row(stored));
            stored->serial = iso_record_end(snapshot);
        }
    }
}

static void join_load(Task *base, Record *record)
{
    JoinTask *task = (JoinTask *)base;
    const uint64_t *head = iso_get_words(&record->words, 3);
    int port = head[0] >> 32 != 0;
    StoredRow times = {.low = (int64_t)head[1],
                       .high = (int64_t)head[2],
                       .hash = (uint32_t)record->hash,
                       .matches = (uint32_t)head[0]};
    const Row *row = iso_record_row(record, &operator_of(task)->sides[port].stored, port);
    uint32_t position = iso_store_add(&task->sides[port].store, &times, record->key, row);

    iso_store_set_saved(&task->sides[port].store, position, iso_serial_take(&record->serial));
    watch(task, port, position);
}

static void join_list_kept(const Operator *base, Kept *kept)
{
    const JoinOperator *op = (const JoinOperator *)base;

    for (int port = 0; port < 2; port++)
        kept->parts[port] = iso_kept_columns(base, port, &op->sides[port].stored);
    kept->form = op->waits;
}

static const char *join_describe(const Operator *base)
{
    const JoinOperator *op = (const JoinOperator *)base;
    const char *fates[2];
    for (int port = 0; port < 2; port++)
        fates[port] = op->sides[port].horizon.kind == TIME_NONE ? "kept for ever"
                      : op->base.ttl                            ? "freed after their time to live"
                                                                : "freed at the watermark";
    return iso_format("left rows %s, right rows %s", fates[0], fates[1]);
}

const OperatorType iso_join_operator = {.name = "join",
                                        .require = join_require,
                                        .task_size = sizeof(JoinTask),
                                        .open = join_open,
                                        .push = join_push,
                                        .advance = join_advance,
                                        .save = join_save,
                                        .load = join_load,
                                        .list_kept = join_list_kept,
                                        .describe = join_describe};
