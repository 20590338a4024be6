/* Window functions in any order. After a round, the stretch of rows around each change is computed again, and
 * the results that differ are replaced. */
#include <assert.h>

#include "ops/over.h"
#include "value/nested.h"

/* An item's `count`. Its `data` is what it shows, if anything. */
enum {
    ROW_STANDING,
    ROW_ADDED,     /* in this round, and not yet seen by a stretch */
    ROW_RETRACTED, /* likewise */
    ROW_GONE,
};

typedef struct {
    size_t length;
    char results[];
} Shown;

typedef struct {
    Bag rows;
    int64_t closes;
} Partition;

typedef struct {
    Partition *partition;
    BagItem *item;
} Change;

typedef struct {
    OverTask common;
    Cursor *cursor;
    ISO_LIST(Change) changes;
    ISO_LIST(BagItem *) replaced; /* emitted after all of a round's retractions */
    Value *results;
    Arena packing;
} SortingTask;

static bool is_live(const BagItem *item)
{
    return item->count <= ROW_ADDED;
}

/* Then a timer removes a partition. */
static bool has_timers(const OverOperator *op)
{
    return op->waits || op->time_column >= 0;
}

static void sorting_open(Task *base)
{
    SortingTask *task = (SortingTask *)base;

    iso_over_open(&task->common);
    task->common.partitions.payload_size = iso_expiring_size(base, sizeof(Partition));
    task->cursor = iso_alloc_zero(iso_cursor_size(task->common.framer));
    task->results = ISO_NEW_ARRAY(Value, iso_over_operator(&task->common)->frames.calls.count);
}

static Partition *find_partition(OverTask *task, uint64_t hash, const Row *key, int64_t closes)
{
    Partition *partition = iso_table_find(&task->partitions, hash, key);

    if (partition)
        return partition;
    partition = iso_table_insert(&task->partitions, &task->pool, hash, key);
    partition->closes = closes;
    if (has_timers(iso_over_operator(task)))
        iso_timers_add(&task->timers, closes, partition);
    return partition;
}

static void forget_shown(OverTask *task, BagItem *item)
{
    Shown *shown = item->data;

    if (shown)
        iso_pool_free(&task->pool, shown, sizeof *shown + shown->length);
    item->data = NULL;
}

static void remember_shown(OverTask *task, BagItem *item, Text results)
{
    Shown *shown = item->data = iso_pool_alloc(&task->pool, sizeof *shown + results.length);

    shown->length = results.length;
    memcpy(shown->results, results.bytes, results.length);
}

static void emit_shown(SortingTask *task, const BagItem *item, bool retraction)
{
    const Shown *shown = item->data;
    NestedReader results =
        iso_nested_open(iso_over_operator(&task->common)->results, (Text){shown->results, shown->length});

    for (size_t i = 0; i < results.count; i++)
        task->results[i] = iso_nested_next(&results);
    iso_over_emit(&task->common, iso_over_row(item), task->results, retraction);
}

static void withdraw(SortingTask *task, BagItem *item)
{
    if (item->data)
        emit_shown(task, item, true);
    forget_shown(&task->common, item);
}

static void note_change(SortingTask *task, Partition *partition, BagItem *item, int64_t state)
{
    if (item->count == ROW_STANDING)
        ISO_APPEND(task->changes, (Change){partition, item});
    item->count = state;
}

/* Among retractions, the sort words hold all of a row. */
static void retract(SortingTask *task, Partition *partition, size_t sort_words)
{
    const uint64_t *words = (const uint64_t *)task->common.words.bytes;
    BagItem *item = iso_bag_seek(&partition->rows, words, sort_words);

    while (iso_item_starts_with(item, words, sort_words) && !is_live(item))
        item = iso_bag_next(item);
    if (!iso_item_starts_with(item, words, sort_words))
        return; /* its insert was lost to a time to live */
    withdraw(task, item);
    if (iso_over_operator(&task->common)->waits)
        iso_bag_remove(&partition->rows, &task->common.pool, item);
    else
        note_change(task, partition, item, ROW_RETRACTED);
}

static void sorting_push(Task *base, int port, const Batch *batch)
{
    SortingTask *task = (SortingTask *)base;
    OverTask *common = &task->common;
    const OverOperator *op = iso_over_operator(common);
    const int64_t *retractions = iso_retractions(base, port, batch);
    PackedRows packed;

    iso_over_pack(common, batch, &packed);
    for (int row = 0; row < batch->count; row++) {
        int64_t closes = op->time_column >= 0 ? batch->columns[op->time_column].integers[row] : 0;
        Partition *partition = find_partition(common, batch->hashes[row], batch->keys[row], closes);

        iso_renew(base, &common->partitions, partition);
        common->words.length = 0;

        OverTrailer trailer = iso_over_write_order(common, batch, row);
        if (retractions && retractions[row]) {
            retract(task, partition, trailer.sort_words);
            continue;
        }

        BagItem *item = iso_over_insert(common, &partition->rows, trailer, 0, &packed, row);
        if (!op->waits)
            note_change(task, partition, item, ROW_ADDED);
    }
}

/* Goes on until `reach` live rows lie beyond the last change that it met, which it marks as seen. Returns the
 * last row that it took. */
static BagItem *extend(BagItem *item, BagItem *(*step)(BagItem *), int64_t reach)
{
    for (int64_t left = reach;; item = step(item)) {
        left = item->count == ROW_ADDED || item->count == ROW_RETRACTED ? reach : left - is_live(item);
        item->count = is_live(item) ? ROW_STANDING : ROW_GONE;
        if (left == 0 || !step(item))
            return item;
    }
}

/* Gives the cursor the live rows from `first` up to `end`. */
static void fill_cursor(SortingTask *task, BagItem *first, const BagItem *end)
{
    for (BagItem *item = first, *earlier = NULL; item != end; item = iso_bag_next(item)) {
        if (!is_live(item))
            continue;
        iso_cursor_append(task->common.framer, task->cursor, iso_over_arguments(item),
                          iso_over_is_peer(earlier, item));
        earlier = item;
    }
}

static void replace(SortingTask *task, Partition *partition, BagItem *item, const Value *results)
{
    const OverOperator *op = iso_over_operator(&task->common);
    const Shown *shown = item->data;
    Text packed = iso_nested_pack(op->results, results, op->frames.calls.count, &task->packing);

    if (!shown || shown->length != packed.length ||
        memcmp(shown->results, packed.bytes, packed.length) != 0) {
        iso_bag_touch(&partition->rows, item);
        withdraw(task, item);
        remember_shown(&task->common, item, packed);
        ISO_APPEND(task->replaced, item);
    }
    iso_arena_reset(&task->packing);
}

/* The rows at either end of a stretch are there only for the frames of the others. */
static void recompute(SortingTask *task, Partition *partition, BagItem *changed)
{
    const OverOperator *op = iso_over_operator(&task->common);
    int64_t state = changed->count, reach = op->back + op->ahead;
    BagItem *first = extend(changed, iso_bag_previous, reach);

    changed->count = state;

    const BagItem *end = iso_bag_next(extend(changed, iso_bag_next, reach));
    fill_cursor(task, first, end);

    int64_t from = iso_bag_previous(first) ? op->back : 0, to = task->cursor->end - (end ? op->ahead : 0);
    for (BagItem *item = first; task->cursor->next < to; item = iso_bag_next(item)) {
        if (!is_live(item))
            continue;

        const Value *results = iso_cursor_step(task->common.framer, task->cursor);
        if (task->cursor->next > from)
            replace(task, partition, item, results);
    }
    iso_cursor_reset(task->common.framer, task->cursor);
}

static void apply_changes(SortingTask *task)
{
    OverTask *common = &task->common;

    for (size_t i = 0; i < task->changes.count; i++) {
        Change change = task->changes.items[i];

        iso_table_touch(&common->partitions, change.partition);
        if (change.item->count == ROW_ADDED || change.item->count == ROW_RETRACTED)
            recompute(task, change.partition, change.item);
    }
    for (size_t i = 0; i < task->replaced.count; i++)
        emit_shown(task, task->replaced.items[i], false);
    for (size_t i = 0; i < task->changes.count; i++) {
        Change change = task->changes.items[i];

        assert(is_live(change.item) == (change.item->data != NULL));
        if (is_live(change.item))
            continue;
        iso_bag_remove(&change.partition->rows, &common->pool, change.item);
        if (!iso_bag_first(&change.partition->rows) && !has_timers(iso_over_operator(common)))
            iso_table_remove(&common->partitions, &common->pool, change.partition);
    }
    task->changes.count = task->replaced.count = 0;
}

static void close_partition(Task *base, void *payload)
{
    SortingTask *task = (SortingTask *)base;
    Partition *partition = payload;
    OverTask *common = &task->common;
    const OverOperator *op = iso_over_operator(common);
    bool computes = op->waits && op->frames.calls.count;

    if (computes)
        fill_cursor(task, iso_bag_first(&partition->rows), NULL);
    for (BagItem *item = iso_bag_first(&partition->rows), *next; item; item = next) {
        next = iso_bag_next(item);
        if (op->waits) {
            withdraw(task, item); /* a checkpoint may be from a run whose input had no end */
            iso_over_emit(common, iso_over_row(item),
                          computes ? iso_cursor_step(common->framer, task->cursor) : NULL, false);
        }
        forget_shown(common, item);
        iso_bag_remove(&partition->rows, &common->pool, item);
    }
    iso_cursor_reset(common->framer, task->cursor);
    iso_table_remove(&common->partitions, &common->pool, partition);
}

static Watermark sorting_advance(Task *base, Watermark watermark)
{
    SortingTask *task = (SortingTask *)base;
    int column = iso_over_operator(&task->common)->time_column;
    Timing timing = column < 0 ? (Timing){0} : base->op->inputs.items[0].from->columns.items[column].timing;

    apply_changes(task);
    while (iso_timers_due(&task->common.timers, iso_timing_floor(timing, watermark)))
        close_partition(base, iso_timers_take(&task->common.timers).subject);
    iso_expiry_sweep(base, &task->common.partitions, close_partition);
    iso_output_flush(&task->common.output);
    return watermark;
}

static void save_item(const void *unused, const BagItem *item, Buffer *out)
{
    const Shown *shown = item->data;

    iso_over_save_item(unused, item, out);
    iso_put_text(out, shown ? (Text){shown->results, shown->length} : (Text){0});
}

static void sorting_save(Task *base, Snapshot *snapshot)
{
    Table *partitions = &((OverTask *)base)->partitions;

    for (Partition *partition; (partition = iso_table_next_unsaved(partitions, snapshot));) {
        ItemWriter items = {
            snapshot, iso_table_key(partitions, partition), {partition->closes}, .lead_words = 1};

        iso_bag_save_apart(&partition->rows, &items, save_item, NULL);
        if (snapshot->unfinished)
            return;

        Buffer *out = iso_expiring_record_begin(base, partitions, partition, snapshot);
        iso_put(out, partition->closes);
        iso_bag_save_within(&partition->rows, out, save_item, NULL);
        iso_table_set_saved(partitions, partition, iso_record_end(snapshot));
    }
}

static void sorting_load(Task *base, Record *record)
{
    SortingTask *task = (SortingTask *)base;
    const OverOperator *op = iso_over_operator(&task->common);
    int64_t written = iso_expiring_record_read(base, record);
    Partition *partition =
        find_partition(&task->common, record->hash, record->key, (int64_t)iso_get(&record->words));

    while (iso_record_next_item(record)) {
        BagItem *item = iso_over_load_item(&task->common, &partition->rows, record, 0);
        Text results = iso_get_text(&record->words);

        if (!item)
            continue;
        if (results.length && (results.length < sizeof(uint64_t) ||
                               iso_nested_open(op->results, results).count != op->frames.calls.count))
            iso_raise_damaged();
        if (results.length)
            remember_shown(&task->common, item, results);
        else if (!op->waits)
            note_change(task, partition, item, ROW_ADDED);
    }
    iso_expiring_adopt(base, &task->common.partitions, partition, written, record);
}

static const char *sorting_describe(const Operator *base)
{
    const OverOperator *op = (const OverOperator *)base;

    if (op->time_column >= 0)
        return "frees a partition at the watermark";
    return op->waits ? "keeps every row until the input ends" : base->ttl ? NULL : "keeps every row";
}

const OperatorType iso_sorting_over_operator = {.name = "sort",
                                                .require = iso_over_require,
                                                .task_size = sizeof(SortingTask),
                                                .open = sorting_open,
                                                .push = sorting_push,
                                                .advance = sorting_advance,
                                                .save = sorting_save,
                                                .load = sorting_load,
                                                .list_kept = iso_over_list_kept,
                                                .describe = sorting_describe};
