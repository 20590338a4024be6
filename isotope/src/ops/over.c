/* How the operators for window functions keep and emit a row. */
#include "ops/over.h"

#include <sys/param.h>

void iso_over_require(Operator *base)
{
    OverOperator *op = (OverOperator *)base;
    const Operator *input = base->inputs.items[0].from;
    bool *needs = base->inputs.items[0].needs, *read = ISO_NEW_ARRAY(bool, input->columns.count);

    memcpy(needs, base->needed, op->width * sizeof *needs);
    op->stored = iso_operator_layout(input, needs);
    for (size_t i = 0; i < op->frames.calls.count; i++) {
        const FrameCall *call = &op->frames.calls.items[i];

        if (call->call.call.argument)
            read[call->call.call.measure.column] = true;
        if (call->fallback >= 0)
            read[call->fallback] = true;
    }
    if (op->frames.position.column >= 0)
        read[op->frames.position.column] = true;
    op->frames.arguments = iso_operator_layout(input, read);
    for (size_t c = 0; c < input->columns.count; c++)
        needs[c] |= read[c];
    if (op->ties_by_value) {
        Layout all = iso_operator_layout(input, needs);

        iso_sort_by_fields(&op->ties, &all);
    }
    for (size_t k = 0; k < op->order.count; k++)
        needs[op->order.items[k].column] = true;
    if (op->time_column >= 0) {
        needs[op->time_column] = true;
        needs[COLUMN_WATERMARK] |= input->columns.items[op->time_column].timing.trails;
    }
}

void iso_over_open(OverTask *task)
{
    const OverOperator *op = iso_over_operator(task);

    task->framer = iso_framer_new(&op->frames, &task->pool, task->base.context->seed);
    task->output.task = &task->base;
    task->output.layout = &op->stored;
}

void iso_over_pack(OverTask *task, const Batch *batch, PackedRows *packed)
{
    const OverOperator *op = iso_over_operator(task);

    iso_rows_pack(&op->frames.arguments, batch, &task->base.context->scratch, packed->arguments);
    iso_rows_pack(&op->stored, batch, &task->base.context->scratch, packed->stored);
    iso_table_prefetch_all(&task->partitions, batch->hashes, batch->count);
}

OverTrailer iso_over_write_order(OverTask *task, const Batch *batch, int row)
{
    const OverOperator *op = iso_over_operator(task);
    const Columns *columns = &op->base.inputs.items[0].from->columns;
    OverTrailer trailer;

    iso_sort_words(&task->words, &op->order, columns, batch, row);
    trailer.peer_words = (uint32_t)(task->words.length / sizeof(uint64_t));
    iso_sort_words(&task->words, &op->ties, columns, batch, row);
    trailer.sort_words = (uint32_t)(task->words.length / sizeof(uint64_t));
    return trailer;
}

static BagItem *add_item(OverTask *task, Bag *bag, OverTrailer trailer, const Row *arguments,
                         const Row *stored)
{
    iso_put_row(&task->words, arguments);
    iso_put_row(&task->words, stored);
    iso_buffer_append(&task->words, &trailer, sizeof trailer);
    return iso_bag_get(bag, &task->pool, (const uint64_t *)task->words.bytes,
                       task->words.length / sizeof(uint64_t));
}

BagItem *iso_over_insert(OverTask *task, Bag *bag, OverTrailer trailer, int64_t note,
                         const PackedRows *packed, int row)
{
    iso_put(&task->words, ++task->arrivals);
    iso_put(&task->words, note);
    return add_item(task, bag, trailer, packed->arguments[row], packed->stored[row]);
}

void iso_over_emit(OverTask *task, const Row *stored, const Value *results, bool retraction)
{
    const OverOperator *op = iso_over_operator(task);

    iso_output_add(&task->output, stored, retraction);
    for (size_t i = 0; i < op->frames.calls.count; i++)
        iso_output_set(&task->output, op->width + (int)i, results[i]);
}

void iso_over_list_kept(const Operator *base, Kept *kept)
{
    const OverOperator *op = (const OverOperator *)base;

    kept->parts[PART_ARGUMENTS] = iso_kept_columns(base, 0, &op->frames.arguments);
    /* A row that is emitted as it comes is never stored. */
    kept->parts[PART_STORED] = iso_kept_columns(base, 0, op->by_arrival ? &(Layout){0} : &op->stored);
    kept->form = op->ties_by_value + 2 * op->by_arrival;
    for (size_t i = 0; i < op->frames.calls.count; i++)
        kept->form = iso_word_mix(kept->form, op->frames.calls.items[i].call.call.measure.in_order);
}

void iso_over_save_item(const void *unused, const BagItem *item, Buffer *out)
{
    (void)unused;
    iso_put(out, item->length);
    iso_buffer_append(out, item->words, item->length * sizeof *item->words);
}

/* Appends to the task's words the ties of a row that has been read. */
static void write_ties(OverTask *task, const Record *record, const Row *arguments, const Row *stored)
{
    const OverOperator *op = iso_over_operator(task);
    const Columns *shape = &op->base.inputs.items[0].from->columns;
    Vector *columns = iso_arena_alloc(record->scratch, shape->count * sizeof *columns);

    iso_record_unpack(record, &op->frames.arguments, arguments, columns);
    iso_record_unpack(record, &op->stored, stored, columns);
    iso_sort_words(&task->words, &op->ties, shape, &(Batch){.count = 1, .columns = columns}, 0);
}

/* An item is put together again, since its ties follow from the columns that it has today. */
BagItem *iso_over_load_item(OverTask *task, Bag *bag, Record *record, size_t leading_words)
{
    const OverOperator *op = iso_over_operator(task);
    Reader words = iso_get_section(&record->words);
    OverTrailer trailer;

    if (record->item_struck)
        return NULL;
    if (iso_reader_done(&words))
        iso_raise_damaged();
    memcpy(&trailer, --words.end, sizeof trailer);

    const uint64_t *order = iso_get_words(&words, trailer.sort_words),
                   *arrival_and_note = iso_get_words(&words, 2);
    const Row *arguments = iso_record_row_at(record, &words, &op->frames.arguments, PART_ARGUMENTS);
    const Row *stored = iso_record_row_at(record, &words, &op->stored, PART_STORED);

    if (!iso_reader_done(&words) || trailer.peer_words < leading_words ||
        trailer.peer_words > trailer.sort_words)
        iso_raise_damaged();
    task->arrivals = MAX(task->arrivals, arrival_and_note[0]);
    task->words.length = 0;
    iso_buffer_append(&task->words, order, trailer.peer_words * sizeof *order);
    write_ties(task, record, arguments, stored);
    trailer.sort_words = (uint32_t)(task->words.length / sizeof *order);
    iso_buffer_append(&task->words, arrival_and_note, 2 * sizeof *order);

    BagItem *item = add_item(task, bag, trailer, arguments, stored);
    iso_bag_adopt(bag, item, record);
    return item;
}
