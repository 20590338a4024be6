/* A top n that keeps each partition's rows in a short sorted list. Most rows are told apart by one word,
 * their score, and the others by comparing their packed fields, so a row is copied once and has no sort key
 * written. */
#include <sys/param.h>

#include "ops/output.h"
#include "ops/sorting.h"
#include "ops/topn.h"

#define FETCH_AHEAD 8

/* The order words of the leading keys follow its row. */
typedef struct {
    uint64_t arrival;
    uint64_t lead_words;
    Row row[];
} Item;

typedef struct {
    int64_t score; /* the lower, the better */
    Item *item;
} Place;

typedef struct {
    int64_t closes;
    uint32_t change; /* its position among the task's changes, plus one; or zero */
    uint16_t count;
    uint16_t fresh; /* a bit for each place whose row has not been emitted */
    Place places[];
} Partition;

_Static_assert(SHORT_LIST_ROWS <= 16, "a place has no bit");

/* A row that was emitted, and has lost its place in this round. */
typedef struct Loser Loser;
struct Loser {
    Loser *next;
    Item *item;
};

typedef struct {
    Partition *partition;
    Loser *losers; /* the best first */
} Change;

/* A sort key that is read from the stored row. */
typedef struct {
    SortKey key;
    size_t field;
} StoredKey;

typedef struct {
    TopNState common;
    SortKeys leading; /* the keys up to the last that no stored field can stand for */
    ISO_LIST(StoredKey) trailing;
    ISO_LIST(Change) changes;
    Arena losers;
    Buffer words;
    Output output;
} ListTask;

static const TopNOperator *operator_of(const ListTask *task)
{
    return (const TopNOperator *)task->common.base.op;
}

/* The number of fields if it is not stored. */
static size_t field_of(const TopNOperator *op, int column)
{
    size_t field = 0;
    while (field < op->stored.count && op->stored.items[field].column != column)
        field++;
    return field;
}

/* The first key gives the score. */
static SortKeys leading_keys(const TopNOperator *op)
{
    size_t count = op->order.count;
    while (count > 1 && field_of(op, op->order.items[count - 1].column) < op->stored.count)
        count--;
    return (SortKeys){op->order.items, count, 0};
}

static void list_require(Operator *base)
{
    const TopNOperator *op = (const TopNOperator *)base;
    Input *input = base->inputs.items;

    iso_topn_require(base);
    input->packed = op->stored;
    for (size_t k = 0; k < leading_keys(op).count; k++)
        ISO_APPEND(input->loose, op->order.items[k].column);
}

static void add_trailing(ListTask *task, const SortKeys *keys, size_t first)
{
    for (size_t k = first; k < keys->count; k++)
        ISO_APPEND(task->trailing,
                   (StoredKey){keys->items[k], field_of(operator_of(task), keys->items[k].column)});
}

static void list_open(Task *base)
{
    ListTask *task = (ListTask *)base;
    const TopNOperator *op = operator_of(task);

    task->leading = leading_keys(op);
    add_trailing(task, &op->order, task->leading.count);
    add_trailing(task, &op->by_value, 0);
    task->common.partitions.payload_size = (uint32_t)(sizeof(Partition) + op->n * sizeof(Place));
    task->output.task = base;
    task->output.layout = &op->stored;
}

static uint64_t *lead_of(const Item *item)
{
    return (uint64_t *)item->row + iso_row_words(item->row);
}

static size_t item_size(size_t lead_words, const Row *row)
{
    return sizeof(Item) + lead_words * sizeof(uint64_t) + iso_row_bytes(row);
}

static Item *new_item(ListTask *task, uint64_t arrival, const uint64_t *lead, size_t lead_words,
                      const Row *row)
{
    Item *item = iso_pool_alloc(&task->common.pool, item_size(lead_words, row));

    *item = (Item){arrival, lead_words};
    uint64_t *end = iso_row_copy(item->row, row);
    for (size_t i = 0; i < lead_words; i++)
        end[i] = lead[i];
    return item;
}

static void free_item(ListTask *task, Item *item)
{
    iso_pool_free(&task->common.pool, item, item_size(item->lead_words, item->row));
}

/* A value's order words are whether it is null, and then at least one more. */
static int64_t score_of(const ListTask *task, const uint64_t *lead)
{
    if (task->leading.count == 0)
        return 0;
    SortKey key = task->leading.items[0];
    bool null = !(lead[0] & 1) ^ key.descending ^ key.nulls_high;

    return null ? (lead[0] & 1 ? INT64_MAX : INT64_MIN) : (int64_t)(lead[1] ^ UINT64_C(1) << 63);
}

static int compare_stored(const Layout *stored, StoredKey by, const Row *a, const Row *b)
{
    Value x = iso_row_field(stored, a, by.field), y = iso_row_field(stored, b, by.field);
    int order = x.null || y.null ? (by.key.nulls_high ? x.null - y.null : y.null - x.null)
                                 : iso_cell_compare(stored->items[by.field].type, x.cell, y.cell);

    return by.key.descending ? -order : order;
}

/* A row that may get a place. */
typedef struct {
    int64_t score;
    uint64_t arrival;
    const uint64_t *lead;
    size_t lead_words;
    const Row *row;
} Entrant;

static bool wins_tie(const ListTask *task, const Entrant *entrant, const Item *item)
{
    int order = iso_words_compare(entrant->lead, lead_of(item), MIN(entrant->lead_words, item->lead_words));

    for (size_t k = 0; !order && k < task->trailing.count; k++)
        order = compare_stored(&operator_of(task)->stored, task->trailing.items[k], entrant->row, item->row);
    return order ? order < 0 : entrant->arrival < item->arrival;
}

static Change *change_of(ListTask *task, Partition *partition)
{
    if (!partition->change) {
        ISO_APPEND(task->changes, (Change){.partition = partition});
        partition->change = (uint32_t)task->changes.count;
    }
    return &task->changes.items[partition->change - 1];
}

static void drop_last(ListTask *task, Partition *partition)
{
    Item *item = partition->places[--partition->count].item;

    if (partition->fresh >> partition->count & 1) {
        partition->fresh ^= 1U << partition->count;
        free_item(task, item);
        return;
    }
    Change *change = change_of(task, partition);
    Loser *loser = iso_arena_alloc(&task->losers, sizeof *loser);
    *loser = (Loser){change->losers, item};
    change->losers = loser;
}

/* `fresh` is false for a row that an earlier run has emitted. False if it gets no place. */
static bool enter(ListTask *task, Partition *partition, const Entrant *entrant, bool fresh)
{
    Place *places = partition->places;
    int at = partition->count;

    while (at > 0 && (entrant->score != places[at - 1].score ? entrant->score < places[at - 1].score
                                                             : wins_tie(task, entrant, places[at - 1].item)))
        at--;
    if (at == operator_of(task)->n)
        return false;

    iso_table_touch(&task->common.partitions, partition);
    if (partition->count == operator_of(task)->n)
        drop_last(task, partition);
    for (int i = partition->count++; i > at; i--)
        places[i] = places[i - 1];
    places[at] = (Place){entrant->score,
                         new_item(task, entrant->arrival, entrant->lead, entrant->lead_words, entrant->row)};

    unsigned better = partition->fresh & ((1U << at) - 1);
    partition->fresh = (uint16_t)(better | (unsigned)fresh << at | (partition->fresh ^ better) << 1);
    if (fresh && !operator_of(task)->waits)
        change_of(task, partition);
    return true;
}

/* Packs only the chosen rows, unless the exchange has packed all. */
static void pack_chosen(ListTask *task, const Batch *batch, const RowIndex *chosen, int count,
                        const Row **rows)
{
    const Layout *stored = &operator_of(task)->stored;
    Arena *scratch = &task->common.base.context->scratch;

    for (int i = 0; batch->packed && i < count; i++)
        rows[i] = batch->packed[chosen[i]];
    if (batch->packed)
        return;
    for (const Field *field = stored->items; field < stored->items + stored->count; field++) {
        task->common.base.view[field->column] = iso_vector_in(scratch, field->type, count);
        iso_vector_gather(task->common.base.view[field->column], batch->columns[field->column], field->type,
                          chosen, count);
    }
    iso_rows_pack(stored, &(Batch){.count = count, .columns = task->common.base.view}, scratch, rows);
}

static void list_push(Task *base, int port, const Batch *batch)
{
    (void)port;
    ListTask *task = (ListTask *)base;
    const TopNOperator *op = operator_of(task);
    Partition *partitions[BATCH_ROWS];
    RowIndex chosen[BATCH_ROWS];
    size_t starts[BATCH_ROWS + 1];
    const Row *rows[BATCH_ROWS];
    int count = 0;

    task->words.length = starts[0] = 0;
    iso_buffer_reserve(&task->words, sizeof(uint64_t));
    iso_table_prefetch_all(&task->common.partitions, batch->hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        Partition *partition = iso_topn_partition(&task->common, batch, row);
        const Place *last = partition->count == op->n ? &partition->places[op->n - 1] : NULL;

        task->words.length = starts[count] * sizeof(uint64_t);
        iso_sort_words(&task->words, &task->leading, iso_topn_columns(op), batch, row);
        if (last && score_of(task, (const uint64_t *)task->words.bytes + starts[count]) > last->score)
            continue;
        iso_prefetch(last ? last->item : NULL);
        partitions[count] = partition;
        chosen[count] = (RowIndex)row;
        starts[++count] = task->words.length / sizeof(uint64_t);
    }

    pack_chosen(task, batch, chosen, count, rows);
    for (int i = 0; i < count; i++) {
        const uint64_t *lead = (const uint64_t *)task->words.bytes + starts[i];

        if (i + FETCH_AHEAD < count)
            iso_row_prefetch(rows[i + FETCH_AHEAD]);
        enter(task, partitions[i],
              &(Entrant){score_of(task, lead), iso_topn_arrival(op, ++task->common.arrivals), lead,
                         starts[i + 1] - starts[i], rows[i]},
              true);
    }
}

/* The item must last until the output is flushed. */
static void emit(ListTask *task, const Item *item, int number, bool retraction)
{
    iso_row_prefetch(item->row);
    iso_output_lend(&task->output, item->row, retraction);
    if (operator_of(task)->number_column >= 0)
        iso_output_set(&task->output, operator_of(task)->number_column, (Value){.cell.integer = number});
}

/* Where numbers are read, a row behind a fresh one has another. */
static void emit_change(ListTask *task, Change change)
{
    Partition *partition = change.partition;
    unsigned fresh = partition->fresh, moved = operator_of(task)->number_column >= 0 ? fresh | -fresh : fresh;
    int shown = 0;

    for (int at = 0; at < partition->count; at++) {
        shown += !(fresh >> at & 1);
        if ((moved & ~fresh) >> at & 1)
            emit(task, partition->places[at].item, shown, true);
    }
    for (const Loser *loser = change.losers; loser; loser = loser->next)
        emit(task, loser->item, ++shown, true);
    for (int at = 0; at < partition->count; at++)
        if (moved >> at & 1)
            emit(task, partition->places[at].item, at + 1, false);
    partition->fresh = 0;
    partition->change = 0;
}

static void remove_partition(ListTask *task, Partition *partition)
{
    for (int at = 0; at < partition->count; at++)
        free_item(task, partition->places[at].item);
    iso_table_remove(&task->common.partitions, &task->common.pool, partition);
}

static Watermark list_advance(Task *base, Watermark watermark)
{
    ListTask *task = (ListTask *)base;
    size_t changed = task->changes.count;

    while (iso_timers_due(&task->common.closings, iso_topn_closed_below(operator_of(task), watermark)))
        ISO_APPEND(task->changes, (Change){.partition = iso_timers_take(&task->common.closings).subject});
    for (size_t i = 0; i < task->changes.count; i++) {
        if (i + FETCH_AHEAD < task->changes.count)
            iso_prefetch(task->changes.items[i + FETCH_AHEAD].partition);
        iso_table_touch(&task->common.partitions, task->changes.items[i].partition);
        emit_change(task, task->changes.items[i]);
    }
    iso_output_flush(&task->output);

    for (size_t i = 0; i < task->changes.count; i++) {
        for (const Loser *loser = task->changes.items[i].losers; loser; loser = loser->next)
            free_item(task, loser->item);
        if (i >= changed)
            remove_partition(task, task->changes.items[i].partition);
    }
    task->changes.count = 0;
    iso_arena_reset(&task->losers);
    return watermark;
}

static void save_item(ListTask *task, const Item *item, bool shown, Buffer *out)
{
    const Layout *stored = &operator_of(task)->stored;

    task->words.length = 0;
    iso_buffer_append(&task->words, lead_of(item), item->lead_words * sizeof(uint64_t));
    for (const StoredKey *by = task->trailing.items; by < task->trailing.items + task->trailing.count; by++)
        iso_sort_value(&task->words, by->key, stored->items[by->field].type,
                       iso_row_field(stored, item->row, by->field));
    iso_topn_end_item(&task->words, item->arrival, 0, item->row);
    iso_topn_save_item(&task->common.base, (SavedItem){.count = 1, .shown = shown},
                       (const uint64_t *)task->words.bytes, task->words.length / sizeof(uint64_t), out);
}

static void list_save(Task *base, Snapshot *snapshot)
{
    ListTask *task = (ListTask *)base;

    for (Partition *partition; (partition = iso_table_next_unsaved(&task->common.partitions, snapshot));) {
        Buffer *out = iso_topn_begin_record(&task->common, partition, snapshot);

        for (int at = 0; at < partition->count; at++)
            save_item(task, partition->places[at].item, !(partition->fresh >> at & 1), out);
        iso_table_set_saved(&task->common.partitions, partition, iso_record_end(snapshot));
    }
}

/* The item that has just been read into the task's words. */
static Entrant read_entrant(const ListTask *task)
{
    const uint64_t *words = (const uint64_t *)task->words.bytes;
    const uint64_t *after_rank = words + words[task->words.length / sizeof *words - 1];
    Reader rank = {words, after_rank};

    for (const SortKey *key = task->leading.items; key < task->leading.items + task->leading.count; key++)
        iso_order_skip(&rank, iso_topn_columns(operator_of(task))->items[key->column].type, key->descending);
    return (Entrant){score_of(task, words), after_rank[WORD_ARRIVAL], words, rank.at - words,
                     after_rank + WORD_ROW};
}

/* A tree's partition may come in several records, and with rows that are behind the first n. */
static void list_load(Task *base, Record *record)
{
    ListTask *task = (ListTask *)base;
    int64_t written;
    Partition *partition = iso_topn_read_partition(&task->common, record, &written);
    bool is_whole = partition->count == 0;

    for (SavedItem saved; iso_topn_next_item(base, record, &saved, &task->words);) {
        Entrant entrant = read_entrant(task);

        for (int64_t copy = 0; copy < saved.count && enter(task, partition, &entrant, copy >= saved.shown);)
            copy++;
    }
    if (is_whole && !partition->change)
        iso_table_set_saved(&task->common.partitions, partition, iso_serial_take(&record->serial));
}

const OperatorType iso_topn_list_operator = {.name = "top n",
                                             .require = list_require,
                                             .task_size = sizeof(ListTask),
                                             .open = list_open,
                                             .push = list_push,
                                             .advance = list_advance,
                                             .save = list_save,
                                             .load = list_load,
                                             .list_kept = iso_topn_list_kept,
                                             .describe = iso_topn_describe};
