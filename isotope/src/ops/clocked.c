/* Gives a retraction the processing time that its row had, and the seed of its random values. */
#include "ops/clocked.h"

#include <xxhash.h>

#include "state/table.h"
#include "state/timers.h"

/* Equal rows that came in one round. */
typedef struct Reading Reading;
struct Reading {
    Reading *next;
    int64_t clock, count;
};

typedef struct {
    Reading *readings;
    int64_t final_time;
} Entry;

typedef struct {
    Task base;
    Task *inner;
    Table entries;
    Pool pool;
    Timers timers; /* one for each entry, if rows become final */
} ClockedTask;

static void clocked_open(Task *base)
{
    ClockedTask *task = (ClockedTask *)base;
    task->inner = iso_task_new_inner(base);
    task->entries.payload_size = sizeof(Entry);
}

/* Returns the reading that now counts the rows. */
static Reading remember(ClockedTask *task, uint64_t hash, const Row *key, int64_t final_time, Reading reading)
{
    Entry *entry = iso_table_find(&task->entries, hash, key);
    if (!entry) {
        entry = iso_table_insert(&task->entries, &task->pool, hash, key);
        if (iso_has_final_times(&task->base))
            iso_timers_add(&task->timers, final_time, entry);
    }
    entry->final_time = final_time;
    if (entry->readings && entry->readings->clock == reading.clock) {
        entry->readings->count += reading.count;
        return *entry->readings;
    }
    reading.next = entry->readings;
    *(entry->readings = iso_pool_alloc(&task->pool, sizeof reading)) = reading;
    return reading;
}

static void drop_reading(ClockedTask *task, Entry *entry)
{
    Reading *reading = entry->readings;
    entry->readings = reading->next;
    iso_pool_free(&task->pool, reading, sizeof *reading);
}

/* Equal rows cannot be told apart, so the clock of any of them will do. */
static Reading recall(ClockedTask *task, uint64_t hash, const Row *key)
{
    Entry *entry = iso_table_find(&task->entries, hash, key);
    if (!entry || !entry->readings)
        return (Reading){.clock = task->base.context->clock};
    Reading reading = *entry->readings;
    if (--entry->readings->count <= 0)
        drop_reading(task, entry);
    if (!entry->readings && !iso_has_final_times(&task->base))
        iso_table_remove(&task->entries, &task->pool, entry);
    return reading;
}

static void clocked_push(Task *base, int port, const Batch *batch)
{
    ClockedTask *task = (ClockedTask *)base;
    const int64_t *retractions = batch->columns[COLUMN_RETRACT].integers;
    int64_t clocks[BATCH_ROWS], now = base->context->clock;
    uint64_t seeds[BATCH_ROWS];
    for (int row = 0; row < batch->count; row++) {
        const Row *key = batch->keys[row];
        Reading reading = retractions[row]
                              ? recall(task, batch->hashes[row], key)
                              : remember(task, batch->hashes[row], key, iso_final_time(base, batch, row),
                                         (Reading){.clock = now, .count = 1});
        clocks[row] = reading.clock;
        seeds[row] =
            XXH3_64bits_withSeed(key, iso_row_bytes(key), base->op->identity + (uint64_t)reading.count);
    }
    const Input *input = &base->op->inputs.items[port];
    ValueLineage lineage = iso_lineage_of_values(input->from, input->needs, batch->columns);
    task->inner->outlets = base->outlets;
    task->inner->type->push(
        task->inner, port,
        &(Batch){batch->count, batch->columns, .lineage = &lineage.base, .clocks = clocks, .seeds = seeds});
}

static Watermark clocked_advance(Task *base, Watermark watermark)
{
    ClockedTask *task = (ClockedTask *)base;
    for (int64_t floor = iso_timing_floor(base->op->finality.timing, watermark);
         iso_timers_due(&task->timers, floor);) {
        Timer timer = iso_timers_take(&task->timers);
        Entry *entry = timer.subject;
        if (entry->final_time > timer.time) {
            iso_timers_add(&task->timers, entry->final_time, entry);
            continue;
        }
        while (entry->readings)
            drop_reading(task, entry);
        iso_table_remove(&task->entries, &task->pool, entry);
    }
    return watermark;
}

static void clocked_save(Task *base, Snapshot *snapshot)
{
    Table *entries = &((ClockedTask *)base)->entries;

    for (Entry *entry; (entry = iso_table_next_unsaved(entries, snapshot));) {
        Buffer *out = iso_record_begin(snapshot, iso_table_key(entries, entry));

        iso_put(out, entry->final_time);
        for (const Reading *reading = entry->readings; reading; reading = reading->next) {
            iso_put(out, reading->clock);
            iso_put(out, reading->count);
        }
        iso_table_set_saved(entries, entry, iso_record_end(snapshot));
    }
}

static void clocked_load(Task *base, Record *record)
{
    ClockedTask *task = (ClockedTask *)base;

    for (int64_t final_time = (int64_t)iso_get(&record->words); !iso_reader_done(&record->words);) {
        const int64_t *words = (const int64_t *)iso_get_words(&record->words, 2);

        remember(task, record->hash, record->key, final_time,
                 (Reading){.clock = words[0], .count = words[1]});
    }
    iso_table_adopt(&task->entries, record);
}

static const char *clocked_describe(const Operator *op)
{
    return op->finality.timing.kind == TIME_NONE ? "kept for each row until it is retracted"
                                                 : "kept for each row while it can be retracted";
}

const OperatorType iso_clocked_operator = {.name = "processing time",
                                           .task_size = sizeof(ClockedTask),
                                           .open = clocked_open,
                                           .push = clocked_push,
                                           .advance = clocked_advance,
                                           .save = clocked_save,
                                           .load = clocked_load,
                                           .describe = clocked_describe};
