/* Aggregation without a window to wait for. A group that changed in a round retracts its row and emits a new
 * one. */
#include "ops/aggregate.h"

#include "ops/expiry.h"
#include "plan/measure.h"
#include "state/timers.h"

#define FETCH_AHEAD 4

/* A Group follows. */
typedef struct {
    int64_t time;
    bool changed;
} Entry;

/* What a group showed before this round, if anything. */
typedef struct {
    Entry *entry;
    const Value *shown;
} Change;

typedef struct {
    AggregateTask common;
    Table groups;
    Timers expiries;
    ISO_LIST(Change) changes;
    Arena shown;
} UpdatingTask;

void iso_aggregate_require(Operator *base)
{
    AggregateOperator *op = (AggregateOperator *)base;
    bool *needs = base->inputs.items[0].needs;
    for (size_t i = 0; i < op->measures.count; i++)
        if (op->measures.items[i].column >= 0)
            needs[op->measures.items[i].column] = true;
    if (op->time_column >= 0)
        needs[op->time_column] = true;
    if (op->first_end_column >= 0)
        needs[op->first_end_column] = true;
    needs[COLUMN_WATERMARK] = op->timing.trails;
    for (size_t k = 0; k < op->output_key.count; k++)
        base->needed[op->output_key.items[k].column] = true; /* a message names a row by them */
}

GroupShape iso_aggregate_shape(const AggregateOperator *op)
{
    return iso_group_shape(op->measures.items, (int)op->measures.count,
                           op->base.inputs.items[0].from->updating);
}

void iso_aggregate_list_kept(const Operator *base, Kept *kept)
{
    const AggregateOperator *op = (const AggregateOperator *)base;
    const Column *given = base->inputs.items[0].from->columns.items;
    GroupShape shape = iso_aggregate_shape(op);

    for (const Accumulator *a = shape.accumulators.items;
         a < shape.accumulators.items + shape.accumulators.count; a++) {
        Column argument = given[a->measure->column];
        const char *name = base->columns.items[FIRST_COLUMN + op->output_key.count + a->position].name;
        uint64_t encoding = iso_accumulator_encoding(a);
        uint64_t meaning =
            iso_word_mix(iso_word_mix(argument.meaning, iso_measure_digest(a->measure)), encoding);

        ISO_APPEND(kept->parts[0], (KeptValue){iso_digest_type(meaning, argument.type), encoding,
                                               iso_format("%s of %s", name,
                                                          iso_kept_name(&base->inputs.items[0].from->columns,
                                                                        a->measure->column))});
    }
    kept->form = iso_word_mix(op->time_column < 0 ? 0 : given[op->time_column].meaning, op->slide);
}

void iso_aggregate_open(AggregateTask *task)
{
    const AggregateOperator *op = (const AggregateOperator *)task->base.op;
    Context *context = task->base.context;
    task->shape = iso_aggregate_shape(op);
    task->memory = (GroupMemory){&task->pool, &context->scratch, context->seed, &task->arrivals};
    task->results = ISO_NEW_ARRAY(Value, op->measures.count);
    task->output.task = &task->base;
    task->output.layout = &op->output_key;
}

static Group *group_of(Entry *entry)
{
    return (Group *)(entry + 1);
}

static const AggregateOperator *operator_of(const UpdatingTask *task)
{
    return (const AggregateOperator *)task->common.base.op;
}

static void updating_open(Task *base)
{
    UpdatingTask *task = (UpdatingTask *)base;
    iso_aggregate_open(&task->common);
    task->groups.payload_size = iso_expiring_size(base, sizeof(Entry) + task->common.shape.size);
}

static Entry *add_entry(UpdatingTask *task, uint64_t hash, const Row *key, int64_t time)
{
    Entry *entry = iso_table_insert(&task->groups, &task->common.pool, hash, key);
    entry->time = time;
    if (operator_of(task)->time_column >= 0)
        iso_timers_add(&task->expiries, time, entry);
    return entry;
}

static void note_change(UpdatingTask *task, Entry *entry)
{
    const GroupShape *shape = &task->common.shape;
    Value *shown = NULL;
    if (group_of(entry)->rows > 0) {
        shown = iso_arena_alloc(&task->shown, shape->measure_count * sizeof *shown);
        iso_group_results(shape, group_of(entry), shown);
        for (int i = 0; i < shape->measure_count; i++)
            if (iso_type_has_text(shape->measures[i].result))
                shown[i].cell.text = iso_text_copy(&task->shown, shown[i].cell.text);
    }
    entry->changed = true;
    ISO_APPEND(task->changes, (Change){entry, shown});
}

static void empty_entry(UpdatingTask *task, Entry *entry)
{
    iso_group_release(&task->common.shape, group_of(entry), &task->common.pool);
    memset(group_of(entry), 0, task->common.shape.size);
}

static void updating_push(Task *base, int port, const Batch *batch)
{
    UpdatingTask *task = (UpdatingTask *)base;
    const int64_t *retractions = iso_retractions(base, port, batch);
    int time_column = operator_of(task)->time_column;
    Group *groups[BATCH_ROWS];

    iso_table_prefetch_all(&task->groups, batch->hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        Entry *entry = iso_table_find(&task->groups, batch->hashes[row], batch->keys[row]);
        bool retraction = retractions && retractions[row];
        groups[row] = NULL;
        if (entry && iso_has_expired(base, &task->groups, entry))
            empty_entry(task, entry);
        if (retraction && (!entry || group_of(entry)->rows == 0))
            continue; /* its insert was lost to a time to live */
        if (!entry)
            entry = add_entry(task, batch->hashes[row], batch->keys[row],
                              time_column >= 0 ? batch->columns[time_column].integers[row] : 0);
        iso_renew(base, &task->groups, entry);
        if (!entry->changed)
            note_change(task, entry);
        groups[row] = group_of(entry);
        groups[row]->rows += iso_group_weight(batch, retractions, row);
    }
    iso_groups_add(&task->common.shape, groups, batch, 0, batch->count, retractions, &task->common.memory);
}

static bool same_results(const GroupShape *shape, const Value *a, const Value *b)
{
    for (int i = 0; i < shape->measure_count; i++) {
        Type type = shape->measures[i].result;
        if (a[i].null != b[i].null ||
            (iso_type_is_wide(type) ? iso_cell_compare(type, a[i].cell, b[i].cell) != 0
                                    : a[i].cell.integer != b[i].cell.integer))
            return false;
    }
    return true;
}

static void remove_entry(UpdatingTask *task, Entry *entry)
{
    iso_group_release(&task->common.shape, group_of(entry), &task->common.pool);
    iso_table_remove(&task->groups, &task->common.pool, entry);
}

static void emit_change(UpdatingTask *task, Change change)
{
    AggregateTask *common = &task->common;
    const Row *key = iso_table_key(&task->groups, change.entry);
    bool exists = group_of(change.entry)->rows > 0;
    change.entry->changed = false;
    iso_group_results(&common->shape, group_of(change.entry), common->results);
    /* As in Flink, a row that stays the same is repeated where it would otherwise expire further on. */
    if (change.shown && exists && !common->base.op->ttl &&
        same_results(&common->shape, change.shown, common->results))
        return;
    if (change.shown)
        iso_aggregate_emit(common, key, change.shown, true);
    if (exists)
        iso_aggregate_emit(common, key, common->results, false);
    else if (operator_of(task)->time_column < 0)
        remove_entry(task, change.entry); /* otherwise its timer does that */
}

static void expire(Task *base, void *entry)
{
    UpdatingTask *task = (UpdatingTask *)base;

    empty_entry(task, entry);
    iso_renew(base, &task->groups, entry);
    if (operator_of(task)->time_column < 0)
        remove_entry(task, entry);
}

static Watermark updating_advance(Task *base, Watermark watermark)
{
    UpdatingTask *task = (UpdatingTask *)base;
    for (size_t i = 0; i < task->changes.count; i++) {
        if (i + FETCH_AHEAD < task->changes.count)
            iso_prefetch_bytes(task->changes.items[i + FETCH_AHEAD].entry, task->groups.payload_size);
        emit_change(task, task->changes.items[i]);
    }
    iso_output_flush(&task->common.output);
    task->changes.count = 0;
    iso_arena_reset(&task->shown);
    for (int64_t floor = iso_timing_floor(operator_of(task)->timing, watermark);
         iso_timers_due(&task->expiries, floor);)
        remove_entry(task, iso_timers_take(&task->expiries).subject);
    iso_expiry_sweep(base, &task->groups, expire);
    return watermark;
}

static void updating_save(Task *base, Snapshot *snapshot)
{
    UpdatingTask *task = (UpdatingTask *)base;
    const GroupShape *shape = &task->common.shape;

    for (Entry *entry; (entry = iso_table_next_unsaved(&task->groups, snapshot));) {
        const Row *key = iso_table_key(&task->groups, entry);

        if (!iso_group_save_apart(shape, group_of(entry),
                                  (ItemWriter){snapshot, key, {entry->time}, .lead_words = 1}))
            return;

        Buffer *out = iso_expiring_record_begin(base, &task->groups, entry, snapshot);
        iso_put(out, entry->time);
        iso_group_save(shape, group_of(entry), out, &base->context->scratch);
        iso_table_set_saved(&task->groups, entry, iso_record_end(snapshot));
    }
}

static void updating_load(Task *base, Record *record)
{
    UpdatingTask *task = (UpdatingTask *)base;
    int64_t written = iso_expiring_record_read(base, record), time = (int64_t)iso_get(&record->words);
    Entry *entry = iso_table_find(&task->groups, record->hash, record->key);

    entry = entry ? entry : add_entry(task, record->hash, record->key, time);
    iso_group_load(&task->common.shape, group_of(entry), record, 0, &task->common.memory);
    iso_expiring_adopt(base, &task->groups, entry, written, record);
}

static const char *updating_describe(const Operator *op)
{
    return ((const AggregateOperator *)op)->time_column >= 0
               ? "frees a group when the watermark passes its time"
           : op->ttl ? NULL
                     : "keeps every group";
}

const OperatorType iso_aggregate_operator = {.name = "aggregate",
                                             .require = iso_aggregate_require,
                                             .task_size = sizeof(UpdatingTask),
                                             .open = updating_open,
                                             .push = updating_push,
                                             .advance = updating_advance,
                                             .save = updating_save,
                                             .load = updating_load,
                                             .list_kept = iso_aggregate_list_kept,
                                             .describe = updating_describe};
