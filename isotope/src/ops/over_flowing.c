/* Window functions in the order of a time. A row waits until it is due: at its own time, or, if it came
 * behind the watermark, when that next moves. All that makes a row late is judged in that order, from the
 * watermark that the row itself met, so it does not matter where rounds end. */
#include <sys/param.h>

#include "ops/over.h"

/* The first words of a waiting row. Its note is its partition's `forgotten` when it came. */
enum {
    WORD_DUE,
    WORD_TIME,
    LEADING_WORDS
};

/* The lead word of a run in a checkpoint. */
enum {
    RUN_WAITING,
    RUN_CURSOR
};

/* Flink forgets a key whose ranges have all passed, up to half a range later, and then takes any row again.
 */
typedef struct {
    int64_t last_time, last_due; /* of the row that was emitted last */
    int64_t keep_until, expiry;  /* the time after which the key is forgotten, and when that falls due */
    int64_t forgotten;           /* the last expiry that passed */
} History;

/* A Cursor follows. */
typedef struct {
    Bag waiting;
    History history;
    int64_t alarm; /* its earliest timer */
    int64_t timers;
} Partition;

static uint64_t time_word(int64_t time)
{
    return (uint64_t)time ^ UINT64_C(1) << 63;
}

static int64_t time_at(const BagItem *item, int word)
{
    return (int64_t)time_word((int64_t)item->words[word]);
}

static Cursor *cursor_of(Partition *partition)
{
    return (Cursor *)(partition + 1);
}

static Timing timing_of(const OverOperator *op)
{
    return op->base.inputs.items[0].from->columns.items[op->time_column].timing;
}

static void flowing_open(Task *base)
{
    OverTask *task = (OverTask *)base;

    iso_over_open(task);
    task->partitions.payload_size =
        iso_expiring_size(base, sizeof(Partition) + iso_cursor_size(task->framer));
}

static void forget_history(OverTask *task, Partition *partition)
{
    iso_cursor_reset(task->framer, cursor_of(partition));
    partition->history =
        (History){iso_over_operator(task)->earliest, INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN};
}

static Partition *find_partition(OverTask *task, uint64_t hash, const Row *key)
{
    Partition *partition = iso_table_find(&task->partitions, hash, key);

    if (partition)
        return partition;
    partition = iso_table_insert(&task->partitions, &task->pool, hash, key);
    partition->alarm = INT64_MAX;
    forget_history(task, partition);
    return partition;
}

/* As in Flink, a partition with rows that wait does not expire. */
static void expire(Task *base, void *payload)
{
    OverTask *task = (OverTask *)base;
    Partition *partition = payload;

    iso_renew(base, &task->partitions, partition);
    if (!iso_bag_first(&partition->waiting))
        forget_history(task, partition);
    if (partition->timers == 0)
        iso_table_remove(&task->partitions, &task->pool, partition);
}

/* Sees to it that a timer rings for the next thing that falls due. */
static void set_alarm(OverTask *task, Partition *partition)
{
    const BagItem *first = iso_bag_first(&partition->waiting);
    int64_t time = first ? time_at(first, WORD_DUE) : partition->history.expiry;

    if ((!first && iso_over_operator(task)->range < 0) || (partition->timers && time >= partition->alarm))
        return;
    partition->alarm = time;
    partition->timers++;
    iso_timers_add(&task->timers, time, partition);
}

static void extend_life(History *history, int64_t time, int64_t floor, int64_t range)
{
    if (history->expiry < floor) {
        history->forgotten = history->expiry;
        history->keep_until = INT64_MIN;
    }
    if (history->keep_until > iso_saturating_add(time, range))
        return;
    history->keep_until = iso_saturating_add(time, range + range / 2 + 1);
    history->expiry = MAX(history->keep_until, floor);
}

static void flowing_push(Task *base, int port, const Batch *batch)
{
    (void)port;
    OverTask *task = (OverTask *)base;
    const OverOperator *op = iso_over_operator(task);
    Timing timing = timing_of(op);
    PackedRows packed;

    iso_over_pack(task, batch, &packed);
    for (int row = 0; row < batch->count; row++) {
        Partition *partition = find_partition(task, batch->hashes[row], batch->keys[row]);
        int64_t time = batch->columns[op->time_column].integers[row];
        int64_t floor =
            timing.trails ? iso_saturating_add(batch->columns[COLUMN_WATERMARK].integers[row], timing.offset)
                          : INT64_MIN;

        if (iso_has_expired(base, &task->partitions, partition) && !iso_bag_first(&partition->waiting))
            forget_history(task, partition);
        iso_renew(base, &task->partitions, partition);
        if (op->range >= 0)
            extend_life(&partition->history, time, floor, op->range);
        if (op->by_arrival) {
            iso_cursor_append(task->framer, cursor_of(partition), packed.arguments[row], false);
            iso_over_emit(task, packed.stored[row], iso_cursor_step(task->framer, cursor_of(partition)),
                          false);
            iso_cursor_trim(task->framer, cursor_of(partition));
        } else {
            task->words.length = 0;
            iso_put(&task->words, time_word(MAX(time, floor)));
            iso_put(&task->words, time_word(time));
            iso_over_insert(task, &partition->waiting, iso_over_write_order(task, batch, row),
                            partition->history.forgotten, &packed, row);
        }
        set_alarm(task, partition);
    }
}

/* Whether the key was forgotten before this row came. One that is on time may yet share a range with the rows
 * of a slower input, and then they are kept. */
static bool starts_afresh(const OverOperator *op, const History *history, const BagItem *item)
{
    int64_t time = time_at(item, WORD_TIME);

    return op->range >= 0 && history->last_due <= iso_over_note(item) &&
           (time < time_at(item, WORD_DUE) || iso_saturating_add(history->last_time, op->range) < time);
}

/* Emits, or leaves out, the first waiting row and all that share its times. */
static void release(OverTask *task, Partition *partition)
{
    const OverOperator *op = iso_over_operator(task);
    Cursor *cursor = cursor_of(partition);
    BagItem *item = iso_bag_first(&partition->waiting), *end = item;
    const uint64_t times[] = {item->words[WORD_DUE], item->words[WORD_TIME]};

    iso_table_touch(&task->partitions, partition);
    iso_renew(&task->base, &task->partitions, partition);
    if (starts_afresh(op, &partition->history, item)) {
        iso_cursor_reset(task->framer, cursor);
        partition->history.last_time = op->earliest;
    }

    bool is_late = time_at(item, WORD_TIME) <= partition->history.last_time;
    if (!is_late) {
        partition->history.last_time = time_at(item, WORD_TIME);
        partition->history.last_due = time_at(item, WORD_DUE);
    }
    for (BagItem *earlier = NULL; iso_item_starts_with(end, times, LEADING_WORDS); end = iso_bag_next(end)) {
        if (!is_late)
            iso_cursor_append(task->framer, cursor, iso_over_arguments(end), iso_over_is_peer(earlier, end));
        earlier = end;
    }
    for (BagItem *next; item != end; item = next) {
        next = iso_bag_next(item);
        if (is_late)
            task->base.context->counters.late_rows++;
        else
            iso_over_emit(task, iso_over_row(item), iso_cursor_step(task->framer, cursor), false);
        iso_bag_remove(&partition->waiting, &task->pool, item);
    }
    iso_cursor_trim(task->framer, cursor);
}

static bool has_passed(int64_t time, int64_t floor)
{
    return time < floor || floor == INT64_MAX;
}

static void ring(OverTask *task, Timer timer, int64_t floor)
{
    Partition *partition = timer.subject;
    const BagItem *first;

    partition->timers--;
    if (timer.time >= partition->alarm)
        partition->alarm = INT64_MAX;
    while ((first = iso_bag_first(&partition->waiting)) && has_passed(time_at(first, WORD_DUE), floor))
        release(task, partition);
    if (first || iso_over_operator(task)->range < 0 || !has_passed(partition->history.expiry, floor)) {
        set_alarm(task, partition);
    } else if (partition->timers == 0) {
        iso_cursor_reset(task->framer, cursor_of(partition));
        iso_table_remove(&task->partitions, &task->pool, partition);
    }
}

static Watermark flowing_advance(Task *base, Watermark watermark)
{
    OverTask *task = (OverTask *)base;
    int64_t floor = iso_timing_floor(timing_of(iso_over_operator(task)), watermark);

    while (iso_timers_due(&task->timers, floor))
        ring(task, iso_timers_take(&task->timers), floor);
    iso_output_flush(&task->output);
    iso_expiry_sweep(base, &task->partitions, expire);
    return watermark;
}

static void flowing_save(Task *base, Snapshot *snapshot)
{
    OverTask *task = (OverTask *)base;

    for (Partition *partition; (partition = iso_table_next_unsaved(&task->partitions, snapshot));) {
        ItemWriter items = {
            snapshot, iso_table_key(&task->partitions, partition), {RUN_WAITING}, .lead_words = 1};

        iso_bag_save_apart(&partition->waiting, &items, iso_over_save_item, NULL);
        items.lead[0] = RUN_CURSOR;
        if (!iso_cursor_save_apart(task->framer, cursor_of(partition), items))
            return;

        Buffer *out = iso_expiring_record_begin(base, &task->partitions, partition, snapshot);
        iso_buffer_append(out, &partition->history, sizeof(History));
        iso_cursor_save(task->framer, cursor_of(partition), out);
        iso_bag_save_within(&partition->waiting, out, iso_over_save_item, NULL);
        iso_table_set_saved(&task->partitions, partition, iso_record_end(snapshot));
    }
}

static void flowing_load(Task *base, Record *record)
{
    OverTask *task = (OverTask *)base;
    Partition *partition = find_partition(task, record->hash, record->key);
    int64_t written = iso_expiring_record_read(base, record);

    if (record->is_run && iso_get(&record->words) == RUN_CURSOR) {
        iso_cursor_load(task->framer, cursor_of(partition), record);
        return;
    }
    if (!record->is_run) {
        memcpy(&partition->history, iso_get_words(&record->words, sizeof(History) / sizeof(uint64_t)),
               sizeof(History));
        iso_cursor_load(task->framer, cursor_of(partition), record);
    }
    while (iso_record_next_item(record))
        iso_over_load_item(task, &partition->waiting, record, LEADING_WORDS);
    set_alarm(task, partition);
    iso_expiring_adopt(base, &task->partitions, partition, written, record);
}

static const char *flowing_describe(const Operator *base)
{
    const OverOperator *op = (const OverOperator *)base;

    return iso_format("emits a row %s%s", op->by_arrival ? "as it comes" : "at the watermark",
                      op->range >= 0 ? ", and frees a partition once its ranges have passed"
                      : op->frames.calls.count && !base->ttl ? ", and keeps the frames of every partition"
                                                             : "");
}

const OperatorType iso_flowing_over_operator = {.name = "order by time",
                                                .require = iso_over_require,
                                                .task_size = sizeof(OverTask),
                                                .open = flowing_open,
                                                .push = flowing_push,
                                                .advance = flowing_advance,
                                                .save = flowing_save,
                                                .load = flowing_load,
                                                .list_kept = iso_over_list_kept,
                                                .describe = flowing_describe};
