/* A top n that keeps each partition's rows in a tree. A row is dropped once n rows that cannot be retracted
 * beat it. */

#include <sys/param.h>

#include "ops/expiry.h"
#include "ops/output.h"
#include "ops/sorting.h"
#include "ops/topn.h"
#include "state/cut.h"

/* Up to this many rows, it is quickest to go through all that are shown. */
#define FEW_SHOWN 64

#define FETCH_AHEAD ((size_t)4)

/* With a time to live, each row expires by itself, and the partition has the time of its oldest. */
typedef struct {
    int64_t closes;
    Bag items;
    const BagItem *bar; /* the nth final row, when there is one: rows that rank behind it never show */
    Cut *cut;           /* while it shows many rows, unless their numbers matter */
    int64_t size, size_after_trim, shown;

    bool changed;
} Partition;

typedef struct {
    TopNState common;
    ISO_LIST(Partition *) changed;
    int64_t settled_below;
    Buffer words;
    Output output;
} TopNTask;

static const TopNOperator *operator_of(const TopNTask *task)
{
    return (const TopNOperator *)task->common.base.op;
}

static size_t rank_length(const BagItem *item)
{
    return item->words[item->length - 1];
}

static const uint64_t *after_rank(const BagItem *item)
{
    return item->words + rank_length(item);
}

static int compare_rank(const uint64_t *rank, size_t length, const BagItem *item)
{
    return iso_words_compare(rank, item->words, MIN(length, rank_length(item)));
}

static bool is_tied(const TopNTask *task, const BagItem *item, const BagItem *with)
{
    return operator_of(task)->ties == TIES_KEPT && compare_rank(item->words, rank_length(item), with) == 0;
}

static void topn_open(Task *base)
{
    TopNTask *task = (TopNTask *)base;
    task->common.partitions.payload_size = iso_expiring_size(base, sizeof(Partition));
    task->settled_below = base->op->inputs.items[0].from->updating ? INT64_MIN : INT64_MAX;
    task->output.task = base;
    task->output.layout = &operator_of(task)->stored;
}

static void remove_item(TopNTask *task, Partition *partition, BagItem *item)
{
    partition->size--;
    iso_bag_remove(&partition->items, &task->common.pool, item);
}

static void forget_cut(TopNTask *task, Partition *partition)
{
    if (!partition->cut)
        return;
    iso_bag_clear(&partition->cut->touched, &task->common.pool);
    iso_pool_free(&task->common.pool, partition->cut, sizeof(Cut));
    partition->cut = NULL;
}

/* Drops the rows behind the bar. One that is still shown stays, with a count of zero, until it is retracted.
 */
static void trim(TopNTask *task, Partition *partition)
{
    int64_t final_rows = 0;
    BagItem *item = iso_bag_first(&partition->items), *counted = NULL;

    forget_cut(task, partition);
    for (partition->bar = NULL; item && !partition->bar; item = iso_bag_next(item)) {
        if ((int64_t)after_rank(item)[WORD_SETTLES] >= task->settled_below || item->count == 0)
            continue;
        final_rows += operator_of(task)->dense ? !counted || !is_tied(task, item, counted) : item->count;
        counted = item;
        if (final_rows >= operator_of(task)->n)
            partition->bar = item;
    }
    for (BagItem *next; item; item = next) {
        next = iso_bag_next(item);
        if (is_tied(task, item, partition->bar))
            continue;
        iso_bag_touch(&partition->items, item);
        item->count = 0;
        if (item->shown == 0)
            remove_item(task, partition, item);
    }
    partition->size_after_trim = partition->size;
}

/* An item's stamp is the low half of a time, in units of which the time to live has at most a million. */
static int64_t stamp_unit(const Task *task)
{
    return (task->op->ttl >> 20) + 1;
}

static uint32_t stamp_at(const Task *task, int64_t time)
{
    return (uint32_t)(MAX(time, task->context->clock - 2 * task->op->ttl) / stamp_unit(task) +
                      (stamp_unit(task) > 1));
}

static int64_t time_of(const Task *task, const BagItem *item)
{
    int64_t unit = stamp_unit(task), next = task->context->clock / unit + 1;

    return (next - (uint32_t)(next - item->stamp)) * unit;
}

/* Nothing is retracted. A large partition is gone through only eight times in a time to live. */
static void drop_expired(TopNTask *task, Partition *partition)
{
    int64_t ttl = task->common.base.op->ttl, limit = task->common.base.context->clock - ttl,
            oldest = task->common.base.context->clock;

    forget_cut(task, partition);
    partition->bar = NULL;
    for (BagItem *item = iso_bag_first(&partition->items), *next; item; item = next) {
        next = iso_bag_next(item);
        if (time_of(&task->common.base, item) > limit) {
            oldest = MIN(oldest, time_of(&task->common.base, item));
            continue;
        }
        partition->shown -= item->shown;
        remove_item(task, partition, item);
    }
    partition->size_after_trim = MIN(partition->size_after_trim, partition->size);
    *iso_written_at(&task->common.partitions, partition) =
        partition->size > FEW_SHOWN ? MAX(oldest, limit + ttl / 8) : oldest;
}

/* Completes the item whose rank has been written. */
static void write_item(TopNTask *task, const Batch *batch, int row)
{
    const TopNOperator *op = operator_of(task);
    for (size_t i = 0; i < op->stored.count; i++) {
        Field field = op->stored.items[i];
        task->common.base.view[field.column] =
            iso_vector_slice(batch->columns[field.column], field.type, row);
    }
    const Row *packed;
    iso_rows_pack(&op->stored, &(Batch){.count = 1, .columns = task->common.base.view},
                  &task->common.base.context->scratch, &packed);
    iso_topn_end_item(&task->words, iso_topn_arrival(op, ++task->common.arrivals),
                      op->settling_column >= 0 ? batch->columns[op->settling_column].integers[row] : 0,
                      packed);
}

/* A retraction does not know when its row arrived, so it looks through the rows of its rank. */
static BagItem *find_retracted(TopNTask *task, Partition *partition, const uint64_t *words, size_t length)
{
    size_t rank = words[length - 1];
    if (operator_of(task)->ties == TIES_BY_VALUE || operator_of(task)->ties == TIES_KEPT)
        return iso_bag_find(&partition->items, words, length);
    for (BagItem *item = iso_bag_seek(&partition->items, words, rank);
         iso_item_starts_with(item, words, rank); item = iso_bag_next(item))
        if (item->count > 0 && iso_row_equal(after_rank(item) + WORD_ROW, words + rank + WORD_ROW) &&
            after_rank(item)[WORD_SETTLES] == words[rank + WORD_SETTLES])
            return item;
    return NULL;
}

static void change(TopNTask *task, Partition *partition, bool retraction)
{
    const uint64_t *words = (const uint64_t *)task->words.bytes;
    size_t length = task->words.length / sizeof *words;
    BagItem *item = retraction ? find_retracted(task, partition, words, length)
                               : iso_bag_get(&partition->items, &task->common.pool, words, length);
    if (!item || (retraction && item->count == 0))
        return; /* it was dropped behind the bar */
    partition->size += item->count == 0 && item->shown == 0;
    iso_table_touch(&task->common.partitions, partition);
    iso_bag_touch(&partition->items, item);
    item->count += retraction ? -1 : 1;
    if (task->common.base.op->ttl && !retraction)
        item->stamp = stamp_at(&task->common.base, task->common.base.context->clock);
    if (partition->cut)
        iso_cut_note(partition->cut, item, retraction ? -1 : 1);
    if (item->count == 0 && item->shown == 0)
        remove_item(task, partition, item);
    if (partition->size > partition->size_after_trim + partition->size_after_trim / 2 &&
        task->settled_below > INT64_MIN)
        trim(task, partition);
    if (!operator_of(task)->waits && !partition->changed) {
        partition->changed = true;
        ISO_APPEND(task->changed, partition);
    }
}

/* Writes a row's rank, or is false if that is behind the bar. Mostly the first key says so, and the others
 * may be long. */
static bool write_rank(TopNTask *task, const BagItem *bar, const Batch *batch, int row)
{
    const TopNOperator *op = operator_of(task);
    const Columns *columns = iso_topn_columns(op);
    SortKeys first = {op->order.items, MIN(op->order.count, 1), 0};
    Buffer *words = &task->words;

    words->length = 0;
    iso_sort_words(words, &first, columns, batch, row);

    int order = bar ? iso_words_compare((const uint64_t *)words->bytes, bar->words,
                                        MIN(words->length / sizeof(uint64_t), bar->length))
                    : -1;

    if (order > 0)
        return false;
    if (first.count)
        iso_sort_words(words, &(SortKeys){op->order.items + 1, op->order.count - 1, 0}, columns, batch, row);
    iso_sort_words(words, &op->by_value, columns, batch, row);
    return order < 0 ||
           compare_rank((const uint64_t *)words->bytes, words->length / sizeof(uint64_t), bar) <= 0;
}

static void topn_push(Task *base, int port, const Batch *batch)
{
    TopNTask *task = (TopNTask *)base;
    const int64_t *retractions = iso_retractions(base, port, batch);

    Partition *partitions[BATCH_ROWS];

    iso_table_prefetch_all(&task->common.partitions, batch->hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        partitions[row] = iso_topn_partition(&task->common, batch, row);
        iso_item_prefetch(partitions[row]->bar ? partitions[row]->bar : partitions[row]->items.rbh_root);
    }
    for (int row = 0; row < batch->count; row++) {
        Partition *partition = partitions[row];

        if (iso_has_expired(base, &task->common.partitions, partition)) {
            iso_table_touch(&task->common.partitions, partition);
            drop_expired(task, partition);
        }
        if (!write_rank(task, partition->bar, batch, row))
            continue;
        write_item(task, batch, row);
        change(task, partition, retractions && retractions[row]);
    }
}

/* Counts along a partition. */
typedef struct {
    int64_t rows, latest;
    bool tied; /* the item that comes next is tied with the latest row */
} Numbering;

static int64_t next_number(const TopNOperator *op, const Numbering *numbering)
{
    return numbering->tied ? numbering->latest : (op->dense ? numbering->latest : numbering->rows) + 1;
}

static void count_rows(Numbering *numbering, int64_t number, int64_t rows, bool ties_with_next)
{
    numbering->rows += rows;
    numbering->latest = rows ? number : numbering->latest;
    numbering->tied = ties_with_next && (rows || numbering->tied);
}

/* Emits or retracts copies of an item, the first of which has this number, until `wanted` are shown. */
static void show_item(TopNTask *task, Partition *partition, BagItem *item, int64_t number, int64_t wanted)
{
    const TopNOperator *op = operator_of(task);
    bool retracting = item->shown > wanted;
    if (item->shown != wanted)
        iso_bag_touch(&partition->items, item);
    partition->shown += wanted - item->shown;
    for (; item->shown != wanted; item->shown += retracting ? -1 : 1) {
        iso_output_add(&task->output, after_rank(item) + WORD_ROW, retracting);
        if (op->number_column >= 0)
            iso_output_set(
                &task->output, op->number_column,
                (Value){.cell.integer = number + (op->ties == TIES_KEPT ? 0 : item->shown - retracting)});
    }
}

/* Brings what is shown in line with the top n: in one pass the retractions, in another the inserts. */
static void show(TopNTask *task, Partition *partition, bool retracting)
{
    const TopNOperator *op = operator_of(task);
    int64_t unseen = retracting ? partition->shown : 0;
    Numbering before = {0}, after = {0};
    for (BagItem *item = iso_bag_first(&partition->items), *next; item; item = next) {
        int64_t old = next_number(op, &before), number = next_number(op, &after);
        if (retracting ? unseen == 0 : number > op->n)
            break;
        next = iso_bag_next(item);
        int64_t wanted = number > op->n          ? 0
                         : op->ties == TIES_KEPT ? item->count
                                                 : MIN(item->count, op->n - after.rows);
        bool ties_with_next = next && is_tied(task, next, item);
        count_rows(&before, old, item->shown, ties_with_next);
        count_rows(&after, number, wanted, ties_with_next);
        if (retracting) {
            unseen -= item->shown;
            show_item(task, partition, item, old,
                      op->number_column >= 0 && old != number ? 0 : MIN(wanted, item->shown));
        } else {
            show_item(task, partition, item, number, wanted);
        }
        if (item->count == 0)
            remove_item(task, partition, item);
    }
}

/* The same for only the items that the cut has touched. */
static void show_touched(TopNTask *task, Partition *partition, bool retracting)
{
    for (BagItem *copy = iso_bag_first(&partition->cut->touched); copy; copy = iso_bag_next(copy)) {
        BagItem *item = iso_bag_find(&partition->items, copy->words, copy->length);
        int64_t wanted = item ? iso_cut_share(partition->cut, item) : 0;

        if (item && (wanted < item->shown) == retracting)
            show_item(task, partition, item, 0, wanted);
        if (item && item->count == 0)
            remove_item(task, partition, item);
    }
}

static void show_changes(TopNTask *task, Partition *partition)
{
    const TopNOperator *op = operator_of(task);

    if (partition->cut)
        iso_cut_move(partition->cut);
    if (partition->cut && partition->cut->edge->count > 0) {
        show_touched(task, partition, true);
        show_touched(task, partition, false);
        iso_bag_clear(&partition->cut->touched, &task->common.pool);
        return;
    }
    forget_cut(task, partition);
    show(task, partition, true);
    show(task, partition, false);
    if (partition->shown <= FEW_SHOWN || op->number_column >= 0 || op->dense)
        return;
    partition->cut = iso_pool_alloc(&task->common.pool, sizeof(Cut));
    *partition->cut = (Cut){&task->common.pool, op->n, .ties = op->ties == TIES_KEPT};
    iso_cut_start(partition->cut, &partition->items);
}

static void remove_partition(TopNTask *task, Partition *partition)
{
    forget_cut(task, partition);
    iso_bag_clear(&partition->items, &task->common.pool);
    iso_table_remove(&task->common.partitions, &task->common.pool, partition);
}

static void expire(Task *base, void *partition)
{
    drop_expired((TopNTask *)base, partition);
    if (((Partition *)partition)->size == 0)
        remove_partition((TopNTask *)base, partition);
}

static Watermark topn_advance(Task *base, Watermark watermark)
{
    TopNTask *task = (TopNTask *)base;
    const TopNOperator *op = operator_of(task);
    for (size_t i = 0; i < task->changed.count; i++) {
        Partition *partition = task->changed.items[i];

        if (i + 2 * FETCH_AHEAD < task->changed.count) {
            iso_prefetch(task->changed.items[i + 2 * FETCH_AHEAD]);
            iso_item_prefetch(task->changed.items[i + FETCH_AHEAD]->items.rbh_root);
        }
        partition->changed = false;
        show_changes(task, partition);
        partition->size_after_trim = MIN(partition->size_after_trim, partition->size);
        if (partition->size == 0 && op->closing_column < 0)
            remove_partition(task, partition);
    }
    task->changed.count = 0;
    if (op->settling_column >= 0)
        task->settled_below =
            iso_timing_floor(iso_topn_columns(op)->items[op->settling_column].timing, watermark);
    while (iso_timers_due(&task->common.closings, iso_topn_closed_below(op, watermark))) {
        Partition *partition = iso_timers_take(&task->common.closings).subject;
        show(task, partition, false);
        remove_partition(task, partition);
    }
    iso_output_flush(&task->output);
    iso_expiry_sweep(base, &task->common.partitions, expire);
    return watermark;
}

static void save_item(const void *context, const BagItem *item, Buffer *out)
{
    const Task *task = context;
    SavedItem saved = {task->op->ttl ? time_of(task, item) : 0, item->count, item->shown};

    iso_topn_save_item(task, saved, item->words, item->length, out);
}

static void topn_save(Task *base, Snapshot *snapshot)
{
    TopNTask *task = (TopNTask *)base;

    for (Partition *partition; (partition = iso_table_next_unsaved(&task->common.partitions, snapshot));) {
        ItemWriter items = {snapshot,
                            iso_table_key(&task->common.partitions, partition),
                            {partition->closes, task->common.arrivals},
                            .lead_words = 2};

        iso_bag_save_apart(&partition->items, &items, save_item, base);
        if (snapshot->unfinished)
            return;

        Buffer *out = iso_topn_begin_record(&task->common, partition, snapshot);

        iso_bag_save_within(&partition->items, out, save_item, base);
        iso_table_set_saved(&task->common.partitions, partition, iso_record_end(snapshot));
    }
}

static void load_item(TopNTask *task, Partition *partition, SavedItem saved, Record *record)
{
    BagItem *item = iso_bag_get(&partition->items, &task->common.pool, (const uint64_t *)task->words.bytes,
                                task->words.length / sizeof(uint64_t));
    partition->size += item->count == 0 && item->shown == 0;
    partition->shown += saved.shown;
    item->count += saved.count;
    item->shown += saved.shown;
    item->stamp = stamp_at(&task->common.base, MIN(saved.written, task->common.base.context->clock));
    iso_bag_adopt(&partition->items, item, record);
}

static void topn_load(Task *base, Record *record)
{
    TopNTask *task = (TopNTask *)base;
    int64_t written;
    Partition *partition = iso_topn_read_partition(&task->common, record, &written);

    for (SavedItem saved; iso_topn_next_item(base, record, &saved, &task->words);)
        load_item(task, partition, saved, record);
    iso_expiring_adopt(base, &task->common.partitions, partition, written, record);
}

const OperatorType iso_topn_tree_operator = {.name = "top n",
                                             .require = iso_topn_require,
                                             .task_size = sizeof(TopNTask),
                                             .open = topn_open,
                                             .push = topn_push,
                                             .advance = topn_advance,
                                             .save = topn_save,
                                             .load = topn_load,
                                             .list_kept = iso_topn_list_kept,
                                             .describe = iso_topn_describe};
