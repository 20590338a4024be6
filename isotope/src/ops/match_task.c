/* Puts rows in order of time for the matcher, and keeps the partitions that have runs. */
#include "ops/match.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ops/compute.h"
#include "ops/matcher.h"
#include "state/bag.h"
#include "state/order.h"
#include "state/table.h"
#include "state/waiting_rows.h"

/* The kinds of record in a checkpoint. */
enum {
    RECORD_WAITING,
    RECORD_PARTITION
};

/* One of several rows with the same time. */
typedef struct {
    WaitingRow *row;
    const uint64_t *rank;
    size_t length;
} Tied;

typedef struct {
    Search search;
    bool has_timer; /* then it stays until that is due */
} Partition;

typedef struct {
    Task base;
    Pool pool;
    Table partitions;
    WaitingRows waiting;
    Timers deadlines;
    Vector *columns; /* room to unpack stored rows */
    Arena ranks;
    Matcher *matcher;
    Output output;
} MatchTask;

static const MatchOperator *operator_of(const MatchTask *task)
{
    return (const MatchOperator *)task->base.op;
}

static void match_require(Operator *base)
{
    MatchOperator *op = (MatchOperator *)base;
    const MatchNode *node = iso_match_node_of(op);
    const Input *input = base->inputs.items;

    for (int v = 0; v < (int)node->values.count; v++) {
        const MatchValue *value = &node->values.items[v];

        if (iso_match_needs_value(op, v) && value->kind != MATCH_AGGREGATE)
            input->needs[op->value_columns[v]] = true;
        else if (iso_match_needs_value(op, v) && value->call.argument)
            iso_expr_mark_columns(value->call.argument, input->needs);
    }
    for (size_t i = 0; i < op->order.count; i++)
        input->needs[op->order.items[i].column] = true;
    op->stored = iso_operator_layout(input->from, input->needs);

    /* Where the order of arrival would depend on the threads, the columns break a tie. */
    for (size_t f = 0; !input->from->ordered && f < op->stored.count; f++)
        ISO_APPEND(op->order, (SortKey){.column = op->stored.items[f].column});
    input->needs[op->time_column] = true;
}

static void match_open(Task *base)
{
    MatchTask *task = (MatchTask *)base;
    const Layout *stored = &operator_of(task)->stored;

    task->columns = ISO_NEW_ARRAY(Vector, base->op->inputs.items[0].from->columns.count);
    for (size_t f = 0; f < stored->count; f++)
        task->columns[stored->items[f].column] = iso_vector_new(stored->items[f].type);
    task->partitions.payload_size = sizeof(Partition);
    task->output.task = base;
    task->output.layout = &operator_of(task)->output_key;
    task->matcher = iso_matcher_new(&task->output, &task->pool, task->columns);
}

/* Frees a partition without runs, and sees that one with runs has a timer if they expire. */
static void review(MatchTask *task, Partition *partition)
{
    if (partition->has_timer)
        return;
    if (iso_search_is_empty(&partition->search)) {
        iso_table_remove(&task->partitions, &task->pool, partition);
    } else if (iso_match_node_of(operator_of(task))->within) {
        iso_timers_add(&task->deadlines, iso_matcher_deadline(task->matcher, &partition->search), partition);
        partition->has_timer = true;
    }
}

static void feed(MatchTask *task, uint64_t hash, const Row *key, const Row *row, int64_t time)
{
    Partition *partition = iso_table_get(&task->partitions, &task->pool, hash, key);

    iso_matcher_expire(task->matcher, &partition->search, key, time);
    iso_matcher_feed(task->matcher, &partition->search, key, row, time);
    review(task, partition);
}

static void match_push(Task *base, int port, const Batch *batch)
{

    MatchTask *task = (MatchTask *)base;
    const MatchOperator *op = operator_of(task);
    Vector times = batch->columns[op->time_column];
    const Row *rows[BATCH_ROWS];

    iso_task_reject_nulls(base, port, batch, op->time_column, "a row's time for ORDER BY is null");
    iso_rows_pack(&op->stored, batch, &base->context->scratch, rows);
    for (int row = 0; row < batch->count; row++) {
        if (times.nulls[row])
            continue;
        if (iso_match_node_of(op)->by_arrival)
            feed(task, batch->hashes[row], batch->keys[row], rows[row], base->context->clock);
        else
            iso_waiting_add(&task->waiting,
                            &(WaitingRow){.due = times.integers[row], .hash = batch->hashes[row]},
                            batch->keys[row], rows[row]);
    }
}

static Tied rank_of(MatchTask *task, WaitingRow *waiting)
{
    const MatchOperator *op = operator_of(task);
    const Column *columns = op->base.inputs.items[0].from->columns.items;
    const Row *row = iso_waiting_row(waiting);
    size_t most = 0;

    iso_rows_unpack(&op->stored, &row, 1, task->columns);
    for (const SortKey *key = op->order.items; key < op->order.items + op->order.count; key++) {
        Type type = columns[key->column].type;

        most += iso_order_words(type, iso_vector_get(task->columns[key->column], type, 0));
    }

    uint64_t *rank = iso_arena_alloc(&task->ranks, (most + 1) * sizeof *rank), *end = rank;
    for (const SortKey *key = op->order.items; key < op->order.items + op->order.count; key++) {
        Type type = columns[key->column].type;

        end =
            iso_order_write(end, type, iso_vector_get(task->columns[key->column], type, 0), key->descending);
    }
    *end++ = waiting->arrival;
    return (Tied){waiting, rank, end - rank};
}

static int compare_tied(const void *left, const void *right)
{
    const Tied *a = left, *b = right;

    return iso_words_compare(a->rank, b->rank, MIN(a->length, b->length));
}

static void sort_ties(MatchTask *task, WaitingRow **rows, size_t count)
{
    Tied *tied = iso_arena_alloc(&task->ranks, count * sizeof *tied);

    for (size_t i = 0; i < count; i++)
        tied[i] = rank_of(task, rows[i]);
    qsort(tied, count, sizeof *tied, compare_tied);
    for (size_t i = 0; i < count; i++)
        rows[i] = tied[i].row;
    iso_arena_reset(&task->ranks);
}

static void feed_waiting(MatchTask *task, int64_t floor)
{
    iso_waiting_take(&task->waiting, floor);

    WaitingRow **rows = task->waiting.taken.items;
    for (size_t at = 0, end = 0, count = task->waiting.taken.count; at < count;) {
        while (end < count && rows[end]->due == rows[at]->due)
            end++;
        if (end - at > 1 && operator_of(task)->order.count)
            sort_ties(task, rows + at, end - at);
        for (; at < end; at++)
            feed(task, rows[at]->hash, rows[at]->key, iso_waiting_row(rows[at]), rows[at]->due);
    }
    iso_waiting_free_taken(&task->waiting);
}

static Watermark match_advance(Task *base, Watermark watermark)
{
    MatchTask *task = (MatchTask *)base;
    const MatchNode *node = iso_match_node_of(operator_of(task));
    int64_t floor = iso_timing_floor(node->timing, watermark);

    /* As in Flink, the end of the input does not move the clock on. */
    if (node->by_arrival)
        floor = base->context->clock;
    feed_waiting(task, floor);
    while (iso_timers_due(&task->deadlines, floor)) {
        Timer timer = iso_timers_take(&task->deadlines);
        Partition *partition = timer.subject;

        iso_table_touch(&task->partitions, partition);

        iso_matcher_expire(task->matcher, &partition->search, iso_table_key(&task->partitions, partition),
                           timer.time);
        partition->has_timer = false;
        review(task, partition);
    }
    iso_output_flush(&task->output);
    return watermark;
}

static void match_save(Task *base, Snapshot *snapshot)
{
    MatchTask *task = (MatchTask *)base;

    iso_waiting_save(&task->waiting, RECORD_WAITING, snapshot);
    for (Partition *partition; (partition = iso_table_next_unsaved(&task->partitions, snapshot));) {
        Buffer *out = iso_record_begin(snapshot, iso_table_key(&task->partitions, partition));

        iso_put(out, RECORD_PARTITION);
        if (!iso_search_is_empty(&partition->search))
            iso_matcher_save(task->matcher, &partition->search, out);
        iso_table_set_saved(&task->partitions, partition, iso_record_end(snapshot));
    }
}

static void match_load(Task *base, Record *record)
{
    MatchTask *task = (MatchTask *)base;
    const Layout *stored = &operator_of(task)->stored;

    if (iso_get(&record->words) == RECORD_WAITING) {
        iso_waiting_load(&task->waiting, record, (const Layout *[]){stored, stored}, (int[]){0, 0});
        return;
    }
    if (iso_reader_done(&record->words))
        return;
    if (iso_table_find(&task->partitions, record->hash, record->key))
        iso_raise_damaged();

    Partition *partition = iso_table_insert(&task->partitions, &task->pool, record->hash, record->key);
    iso_matcher_load(task->matcher, &partition->search, record);
    review(task, partition);
    iso_table_adopt(&task->partitions, record);
}

static void match_list_kept(const Operator *op, Kept *kept)
{
    kept->parts[0] = iso_kept_columns(op, 0, &((const MatchOperator *)op)->stored);
}

static const char *match_describe(const Operator *base)
{
    const MatchNode *node = iso_match_node_of((const MatchOperator *)base);

    if (node->timing.kind == TIME_NONE && !node->by_arrival)
        return "keeps every row until the input ends";
    return node->within ? iso_format("keeps a partial match for at most %lld ms", (long long)node->within)
                        : "keeps a partial match until a row of its partition ends it";
}

const OperatorType iso_match_operator = {.name = "match",
                                         .require = match_require,
                                         .task_size = sizeof(MatchTask),
                                         .open = match_open,
                                         .push = match_push,
                                         .advance = match_advance,
                                         .save = match_save,
                                         .load = match_load,
                                         .list_kept = match_list_kept,
                                         .describe = match_describe};
