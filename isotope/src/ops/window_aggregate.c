/* Aggregation over fixed windows. Rows that are in the same windows share a pane, so each row is added once.
 * Overlapping windows are read off one running total, which a pane enters before its first window and leaves
 * after its last. The work per window therefore does not grow with size / slide. Cumulative windows need no
 * total: each pane melts into the first of its period. */
#include "ops/aggregate.h"

#include <assert.h>
#include <sys/param.h>

#include "state/leaders.h"
#include "state/order.h"
#include "state/table.h"
#include "state/timers.h"

/* About how many rows one round may emit; the windows after those wait for the next. */
#define ROUND_OUTPUT 65536

#define PREFETCH_DISTANCE 8

typedef struct {
    int64_t first_end, last_end;
    int64_t saved_end; /* the first end that its records have, or the least of them */
    bool was_saved;
    Table groups;
    Pool pool;
} Pane;

typedef struct {
    AggregateTask common;
    Table panes;
    Timers waiting; /* by first_end */
    Timers entered; /* by last_end */
    GroupShape total_shape;
    Table total;      /* each Group is followed by its place among the leaders */
    Leaders leaders;  /* only with a limit */
    int64_t next_end; /* of the window that the total stands for, while any pane has entered */
} WindowTask;

static const AggregateOperator *operator_of(const WindowTask *task)
{
    return (const AggregateOperator *)task->common.base.op;
}

static void window_open(Task *base)
{
    WindowTask *task = (WindowTask *)base;
    iso_aggregate_open(&task->common);
    task->panes.payload_size = sizeof(Pane);
    task->total_shape = iso_group_shape(task->common.shape.measures, task->common.shape.measure_count, true);
    task->total.payload_size = (uint32_t)(task->total_shape.size + sizeof(LeaderPlace));
}

static Pane *find_pane(WindowTask *task, int64_t first_end, int64_t last_end)
{
    const Row key[] = {3, (Row)first_end, (Row)last_end};
    uint64_t hash = iso_row_hash(key, task->common.memory.seed);
    Pane *pane = iso_table_find(&task->panes, hash, key);
    if (pane)
        return pane;
    pane = iso_table_insert(&task->panes, &task->common.pool, hash, key);
    *pane = (Pane){first_end, last_end, first_end, .groups.payload_size = (uint32_t)task->common.shape.size};
    iso_timers_add(&task->waiting, first_end, pane);
    return pane;
}

static GroupMemory memory_of(const WindowTask *task, Pane *pane)
{
    GroupMemory memory = task->common.memory;

    memory.pool = &pane->pool;
    return memory;
}

/* Windows that take retractions share no panes, so each finds its row's group, if the row ever came. */
static void take_back(WindowTask *task, Pane *pane, const Batch *batch, int row, const GroupMemory *memory)
{
    Group *group = iso_table_find(&pane->groups, batch->hashes[row], batch->keys[row]);
    assert(pane->first_end == pane->last_end);
    if (!group)
        return;
    iso_group_add(&task->common.shape, group, batch, row, -1, memory);
    if (group->rows > 0)
        return;
    iso_group_release(&task->common.shape, group, &pane->pool);
    iso_table_remove(&pane->groups, &pane->pool, group);
}

static void window_push(Task *base, int port, const Batch *batch)
{
    const int64_t *retractions = iso_retractions(base, port, batch);
    WindowTask *task = (WindowTask *)base;
    const int64_t *first_ends = batch->columns[operator_of(task)->first_end_column].integers;
    const int64_t *last_ends = batch->columns[operator_of(task)->time_column].integers;
    Group *groups[BATCH_ROWS];

    for (int first = 0, end; first < batch->count; first = end) {
        Pane *pane = find_pane(task, first_ends[first], last_ends[first]);
        GroupMemory memory = memory_of(task, pane);

        for (end = first; end < batch->count && first_ends[end] == pane->first_end &&
                          last_ends[end] == pane->last_end && !(retractions && retractions[end]);)
            end++;
        if (end == first) {
            take_back(task, pane, batch, end++, &memory);
            continue;
        }
        iso_table_prefetch_all(&pane->groups, batch->hashes + first, end - first);
        for (int row = first; row < end; row++) {
            groups[row] = iso_table_get(&pane->groups, &pane->pool, batch->hashes[row], batch->keys[row]);
            groups[row]->rows += iso_group_weight(batch, NULL, row);
        }
        iso_groups_add(&task->common.shape, groups, batch, first, end, NULL, &memory);
    }
}

static void emit_group(WindowTask *task, const Table *groups, const GroupShape *shape, const Group *group,
                       int64_t end)
{
    AggregateTask *common = &task->common;
    iso_group_results(shape, group, common->results);
    iso_aggregate_emit(common, iso_table_key(groups, group), common->results, false);
    iso_output_set(&common->output, COLUMN_WINDOW_END, (Value){.cell.integer = end});
}

/* These return how many rows they emitted. */
static size_t emit_all(WindowTask *task, const Table *groups, const GroupShape *shape, int64_t end)
{
    for (uint32_t i = 0; i < groups->count; i++)
        emit_group(task, groups, shape, groups->entries[i], end);
    return groups->count;
}

static size_t emit_leaders(WindowTask *task, int64_t end)
{
    iso_leaders_find(&task->leaders, operator_of(task)->limit.n);
    for (size_t i = 0; i < task->leaders.best.count; i++)
        emit_group(task, &task->total, &task->total_shape,
                   (const Group *)((char *)task->leaders.best.items[i] - task->total_shape.size), end);
    return task->leaders.best.count;
}

static void rank(WindowTask *task, Group *total)
{
    GroupLimit limit = operator_of(task)->limit;
    LeaderPlace *place = (LeaderPlace *)((char *)total + task->total_shape.size);
    if (total->rows == 0) {
        iso_leaders_remove(&task->leaders, place);
        return;
    }
    iso_group_results(&task->total_shape, total, task->common.results);
    int64_t score = iso_order_score(task->total_shape.measures[limit.measure].result,
                                    task->common.results[limit.measure]);
    iso_leaders_set(&task->leaders, place, limit.descending ? ~score : score);
}

static void move_pane(WindowTask *task, const Pane *pane, int64_t weight)
{
    AggregateTask *common = &task->common;
    for (uint32_t i = 0; i < pane->groups.count; i++) {
        if (i + PREFETCH_DISTANCE < pane->groups.count)
            iso_table_prefetch(&task->total, iso_table_hash(pane->groups.entries[i + PREFETCH_DISTANCE]),
                               FETCH_SLOT);
        const Group *part = pane->groups.entries[i];
        Group *total = iso_table_get(&task->total, &common->pool, iso_table_hash(part),
                                     iso_table_key(&pane->groups, part));
        iso_group_merge(&task->total_shape, total, &common->shape, part, weight, &common->memory);
        if (operator_of(task)->limit.n)
            rank(task, total);
        if (total->rows == 0) {
            iso_group_release(&task->total_shape, total, &common->pool);
            iso_table_remove(&task->total, &common->pool, total);
        }
    }
    iso_arena_reset(common->memory.scratch);
}

static void free_pane(WindowTask *task, Pane *pane)
{
    for (uint32_t i = 0; pane->was_saved && i < pane->groups.count; i++) {
        iso_journal_strike(&iso_table_head(pane->groups.entries[i])->serial);
        iso_group_release(&task->common.shape, pane->groups.entries[i], &pane->pool);
    }
    iso_pool_release(&pane->pool);
    iso_table_remove(&task->panes, &task->common.pool, pane);
}

static void melt_pane(WindowTask *task, Pane *pane, Pane *into)
{
    const GroupShape *shape = &task->common.shape;
    GroupMemory memory = memory_of(task, into);

    assert(pane->last_end == into->last_end);
    for (uint32_t i = 0; i < pane->groups.count; i++) {
        const Group *part = pane->groups.entries[i];
        Group *sum = iso_table_get(&into->groups, &into->pool, iso_table_hash(part),
                                   iso_table_key(&pane->groups, part));
        iso_group_merge(shape, sum, shape, part, 1, &memory);
    }
    iso_arena_reset(memory.scratch);
    free_pane(task, pane);
}

/* These return how many rows they emitted. */
static size_t fire_cumulative(WindowTask *task, int64_t end)
{
    while (iso_timers_due(&task->waiting, end + 1)) {
        Pane *pane = iso_timers_take(&task->waiting).subject;
        if (task->entered.count)
            melt_pane(task, pane, task->entered.items[0].subject);
        else
            iso_timers_add(&task->entered, pane->last_end, pane);
    }
    Pane *sum = task->entered.items[0].subject;
    size_t rows = emit_all(task, &sum->groups, &task->common.shape, end);
    if (sum->last_end == end)
        free_pane(task, iso_timers_take(&task->entered).subject);
    task->next_end = end + operator_of(task)->slide;
    return rows;
}

static size_t fire(WindowTask *task, int64_t end)
{
    int64_t slide = operator_of(task)->slide;
    if (slide == 0) {
        Pane *pane = iso_timers_take(&task->waiting).subject;
        size_t rows = emit_all(task, &pane->groups, &task->common.shape, end);
        free_pane(task, pane);
        return rows;
    }
    while (iso_timers_due(&task->waiting, end + 1)) {
        Pane *pane = iso_timers_take(&task->waiting).subject;
        move_pane(task, pane, 1);
        iso_timers_add(&task->entered, pane->last_end, pane);
    }
    size_t rows = operator_of(task)->limit.n ? emit_leaders(task, end)
                                             : emit_all(task, &task->total, &task->total_shape, end);
    while (iso_timers_due(&task->entered, end + 1)) {
        Pane *pane = iso_timers_take(&task->entered).subject;
        move_pane(task, pane, -1);
        free_pane(task, pane);
    }
    task->next_end = end + slide;
    return rows;
}

static Watermark window_advance(Task *base, Watermark watermark)
{
    WindowTask *task = (WindowTask *)base;
    Timing timing = operator_of(task)->timing;
    int64_t floor = iso_timing_floor(timing, watermark);
    for (size_t emitted = 0; task->entered.count || task->waiting.count;) {
        int64_t end = task->entered.count ? task->next_end : task->waiting.items[0].time;
        if (end >= floor && floor != INT64_MAX)
            break;
        if (emitted >= ROUND_OUTPUT) {
            watermark.at[timing.domain] = iso_timing_deadline(timing, end);
            break;
        }
        emitted += operator_of(task)->cumulative ? fire_cumulative(task, end) : fire(task, end);
    }
    iso_output_flush(&task->common.output);
    return watermark;
}

/* A pane's records stay as they are while its windows fire, and a restore leaves out those that the watermark
 * had passed. */
static int64_t first_unfired(const WindowTask *task, int64_t first_end, int64_t last_end)
{
    uint64_t slide = operator_of(task)->slide;
    int64_t floor = MIN(iso_timing_floor(operator_of(task)->timing, *task->common.base.passed), last_end);

    if (slide == 0 || first_end >= floor)
        return first_end;
    return (int64_t)(first_end + ((uint64_t)floor - first_end + slide - 1) / slide * slide);
}

/* For a thread that has fired windows which another has not. */
static void unsave_pane(WindowTask *task, Pane *pane)
{
    GroupMemory memory = memory_of(task, pane);

    while (pane->groups.saved)
        iso_table_unsave(&pane->groups, pane->groups.entries[pane->groups.saved - 1]);
    for (uint32_t i = 0; pane->was_saved && i < pane->groups.count; i++)
        iso_group_unsave(&task->common.shape, pane->groups.entries[i], &memory);
}

static void save_pane(WindowTask *task, Pane *pane, int64_t next_end, Snapshot *snapshot)
{
    const GroupShape *shape = &task->common.shape;

    if (first_unfired(task, pane->saved_end, pane->last_end) != next_end) {
        unsave_pane(task, pane);
        pane->saved_end = next_end;
    }
    pane->was_saved = true;
    for (Group *group; (group = iso_table_next_unsaved(&pane->groups, snapshot));) {
        ItemWriter items = {snapshot,
                            iso_table_key(&pane->groups, group),
                            {pane->saved_end, pane->last_end},
                            .lead_words = 2};

        if (!iso_group_save_apart(shape, group, items))
            return;

        Buffer *out = iso_record_begin(snapshot, items.key);
        iso_put(out, pane->saved_end);
        iso_put(out, pane->last_end);
        iso_group_save(shape, group, out, task->common.memory.scratch);
        iso_table_set_saved(&pane->groups, group, iso_record_end(snapshot));
    }
}

/* The total is not saved. Its panes are, and wait for the next window after a restore. */
static void window_save(Task *base, Snapshot *snapshot)
{
    WindowTask *task = (WindowTask *)base;

    for (size_t p = 0; p < task->waiting.count && !snapshot->unfinished; p++)
        save_pane(task, task->waiting.items[p].subject, task->waiting.items[p].time, snapshot);
    for (size_t p = 0; p < task->entered.count && !snapshot->unfinished; p++)
        save_pane(task, task->entered.items[p].subject, task->next_end, snapshot);
}

/* Panes that have the same windows left become one. A group that was in several has no record of its own. */
static void window_load(Task *base, Record *record)
{
    WindowTask *task = (WindowTask *)base;
    const int64_t *ends = (const int64_t *)iso_get_words(&record->words, 2);
    Pane *pane = find_pane(task, first_unfired(task, ends[0], ends[1]), ends[1]);
    GroupMemory memory = memory_of(task, pane);
    Group *group = iso_table_get(&pane->groups, &pane->pool, record->hash, record->key);
    bool is_new = group->rows == 0;

    pane->saved_end = MIN(pane->saved_end, ends[0]);
    pane->was_saved = true;
    iso_group_load(&task->common.shape, group, record, 0, &memory);
    if (is_new)
        iso_table_set_saved(&pane->groups, group, iso_serial_take(&record->serial));
}

static const char *window_describe(const Operator *op)
{
    int64_t n = ((const AggregateOperator *)op)->limit.n;
    return n ? iso_format("emits the first %lld groups of a window at the watermark, and frees it",
                          (long long)n)
             : "emits and frees a window at the watermark";
}

const OperatorType iso_window_aggregate_operator = {.name = "window aggregate",
                                                    .require = iso_aggregate_require,
                                                    .task_size = sizeof(WindowTask),
                                                    .open = window_open,
                                                    .push = window_push,
                                                    .advance = window_advance,
                                                    .save = window_save,
                                                    .load = window_load,
                                                    .list_kept = iso_aggregate_list_kept,
                                                    .describe = window_describe};
