/* What both kinds of top n share: their columns, and their items in a checkpoint. */
#include "ops/topn.h"

#include <sys/param.h>

#include "ops/expiry.h"
#include "ops/sorting.h"

#define MOST_COPIES (UINT64_C(1) << 48)

void iso_topn_require(Operator *base)
{
    TopNOperator *op = (TopNOperator *)base;
    bool *needs = base->inputs.items[0].needs;
    iso_operator_pass_needs(base);
    needs[COLUMN_RETRACT] = false;
    op->stored = iso_operator_layout(base->inputs.items[0].from, needs);
    if (op->ties == TIES_BY_VALUE)
        iso_sort_by_fields(&op->by_value, &op->stored);
    if (op->number_column >= 0 && !base->needed[op->number_column])
        op->number_column = -1;
    for (size_t i = 0; i < op->order.count; i++)
        needs[op->order.items[i].column] = true;
    if (op->closing_column >= 0)
        needs[op->closing_column] = true;
    if (op->settling_column >= 0)
        needs[op->settling_column] = true;
}

void iso_topn_list_kept(const Operator *base, Kept *kept)
{
    const TopNOperator *op = (const TopNOperator *)base;

    kept->parts[0] = iso_kept_columns(base, 0, &op->stored);
    kept->form =
        iso_word_mix(op->ties + 8 * op->waits,
                     op->settling_column < 0 ? 0 : iso_topn_columns(op)->items[op->settling_column].meaning);
}

const char *iso_topn_describe(const Operator *base)
{
    const TopNOperator *op = (const TopNOperator *)base;
    if (op->closing_column >= 0)
        return "frees a partition at the watermark";
    if (base->inputs.items[0].from->updating && op->settling_column < 0)
        return base->ttl ? NULL : "keeps every row, since any may be retracted";
    return iso_format("keeps the first %lld final rows of each partition", (long long)op->n);
}

int64_t iso_topn_closed_below(const TopNOperator *op, Watermark watermark)
{
    return iso_timing_floor(op->closing_column >= 0 ? iso_topn_columns(op)->items[op->closing_column].timing
                                                    : (Timing){0},
                            watermark);
}

void *iso_topn_add_partition(TopNState *state, uint64_t hash, const Row *key, int64_t closes)
{
    const TopNOperator *op = (const TopNOperator *)state->base.op;
    int64_t *partition = iso_table_insert(&state->partitions, &state->pool, hash, key);

    *partition = closes;
    iso_renew(&state->base, &state->partitions, partition);
    if (op->closing_column >= 0 || op->waits)
        iso_timers_add(&state->closings, closes, partition);
    return partition;
}

Buffer *iso_topn_begin_record(TopNState *state, void *partition, Snapshot *snapshot)
{
    Buffer *out = iso_expiring_record_begin(&state->base, &state->partitions, partition, snapshot);

    iso_put(out, *(const int64_t *)partition);
    iso_put(out, state->arrivals);
    return out;
}

void *iso_topn_read_partition(TopNState *state, Record *record, int64_t *written)
{
    *written = iso_expiring_record_read(&state->base, record);

    const uint64_t *start = iso_get_words(&record->words, 2);
    void *partition = iso_table_find(&state->partitions, record->hash, record->key);

    state->arrivals = MAX(state->arrivals, start[1]);
    return partition ? partition
                     : iso_topn_add_partition(state, record->hash, record->key, (int64_t)start[0]);
}

void iso_topn_end_item(Buffer *words, uint64_t arrival, int64_t settles, const Row *row)
{
    size_t length = words->length / sizeof(uint64_t);

    iso_put(words, arrival);
    iso_put(words, settles);
    iso_put_row(words, row);
    iso_put(words, length);
}

void iso_topn_save_item(const Task *task, SavedItem item, const uint64_t *words, size_t length, Buffer *out)
{
    const uint64_t head[] = {item.count, item.shown, length};

    if (task->op->ttl)
        iso_put(out, item.written);
    iso_buffer_append(out, head, sizeof head);
    iso_buffer_append(out, words, length * sizeof *words);
}

static void read_words(const TopNOperator *op, Record *record, Reader saved, Buffer *words)
{
    const Columns *shape = iso_topn_columns(op);

    if (iso_reader_done(&saved))
        iso_raise_damaged();
    size_t length = *--saved.end;
    const uint64_t *rank = iso_get_words(&saved, length), *between = iso_get_words(&saved, WORD_ROW);
    const Row *row = iso_record_row_at(record, &saved, &op->stored, 0);
    Reader ties = {rank, rank + length};

    words->length = 0;
    if (record->conversions->picks) {
        Vector *columns = iso_arena_alloc(record->scratch, shape->count * sizeof *columns);

        for (const SortKey *key = op->order.items; key < op->order.items + op->order.count; key++)
            iso_order_skip(&ties, shape->items[key->column].type, key->descending);
        iso_buffer_append(words, rank, (ties.at - rank) * sizeof *rank);
        iso_record_unpack(record, &op->stored, row, columns);
        iso_sort_words(words, &op->by_value, shape, &(Batch){.count = 1, .columns = columns}, 0);
    } else {
        iso_buffer_append(words, rank, length * sizeof *rank);
    }
    iso_topn_end_item(words, between[WORD_ARRIVAL], (int64_t)between[WORD_SETTLES], row);
}

bool iso_topn_next_item(const Task *task, Record *record, SavedItem *item, Buffer *words)
{
    while (iso_record_next_item(record)) {
        int64_t written = record->stamped ? (int64_t)iso_get(&record->words) : task->context->clock;
        const uint64_t *counts = iso_get_words(&record->words, 2);
        Reader saved = iso_get_section(&record->words);

        if (record->item_struck)
            continue;
        if (counts[0] > MOST_COPIES || counts[1] > MOST_COPIES)
            iso_raise_damaged();
        *item = (SavedItem){written, (int64_t)counts[0], (int64_t)counts[1]};
        read_words((const TopNOperator *)task->op, record, saved, words);
        return true;
    }
    return false;
}
