/* Keeps the rows and the bad records of a decoder's run. */
#include "format/decoded.h"

#include <sys/param.h>

static const RowOrigin *listed_origins(Decoder *decoder)
{
    return ((DecodedRows *)decoder)->origins.items;
}

void iso_decoded_init(DecodedRows *output, Decoded (*run)(Decoder *, Records), const DecodedColumn *columns,
                      int count)
{
    *output = (DecodedRows){{run, listed_origins}, columns, .column_count = count};
}

void iso_decoded_start(DecodedRows *output)
{
    iso_arena_reset(&output->arena);
    output->batches.count = output->origins.count = output->bad.count = 0;
    output->records = output->ignored = 0;
}

Decoded iso_decoded_finish(const DecodedRows *output)
{
    return (Decoded){output->batches.items, output->batches.count, output->records,
                     output->bad.items,     output->bad.count,     output->ignored};
}

static void clear_rows(const DecodedRows *output, DecodedBatch *batch, int first, int count)
{
    for (int c = 0; c < output->column_count; c++) {
        const DecodedColumn *column = &output->columns[c];
        if (!iso_column_is_decoded(column))
            continue;

        Vector rows = iso_vector_slice(batch->columns[c], column->type, first);
        memset(rows.cells, 0, count * iso_type_width(column->type));
        memset(rows.nulls, column->role != ROLE_RETRACT, count);
    }
}

DecodedBatch *iso_decoded_batch(DecodedRows *output, size_t most)
{
    size_t count = output->batches.count;
    if (count && output->batches.items[count - 1].count < BATCH_ROWS)
        return &output->batches.items[count - 1];

    int rows = (int)MIN(BATCH_ROWS, most);
    DecodedBatch batch = {0, iso_arena_alloc(&output->arena, output->column_count * sizeof(Vector))};
    for (int c = 0; c < output->column_count; c++)
        batch.columns[c] = iso_column_is_decoded(&output->columns[c])
                               ? iso_vector_in(&output->arena, output->columns[c].type, rows)
                               : (Vector){0};
    clear_rows(output, &batch, 0, rows);
    ISO_APPEND(output->batches, batch);
    return &output->batches.items[count];
}

RowSlot iso_decoded_add_row(DecodedRows *output, size_t most, RowOrigin origin)
{
    DecodedBatch *batch = iso_decoded_batch(output, most);

    ISO_APPEND(output->origins, origin);
    return (RowSlot){batch->columns, batch->count++};
}

size_t iso_decoded_rows(const DecodedRows *output)
{
    size_t count = output->batches.count;

    return count ? (count - 1) * BATCH_ROWS + output->batches.items[count - 1].count : 0;
}

void iso_decoded_keep(DecodedRows *output, size_t count)
{
    if (count == iso_decoded_rows(output))
        return;

    DecodedBatch *last = &output->batches.items[count / BATCH_ROWS];
    int kept = (int)(count % BATCH_ROWS);
    clear_rows(output, last, kept, last->count - kept);
    last->count = kept;
    output->batches.count = count / BATCH_ROWS + 1;
    output->origins.count = MIN(output->origins.count, count);
}

void iso_decoded_reject(DecodedRows *output, uint64_t index, Text record)
{
    Text problem = {output->message.bytes, output->message.length + 1};

    ISO_APPEND(output->bad, (BadRecord){index, record, iso_text_copy(&output->arena, problem).bytes});
}

bool iso_decoded_check_time(DecodedRows *output, RowSlot slot)
{
    for (int c = 0; c < output->column_count; c++) {
        const DecodedColumn *column = &output->columns[c];
        if (!column->is_event_time || !iso_column_is_decoded(column) ||
            !iso_is_bad_event_time(slot.columns[c], slot.row))
            continue;

        const char *name = column->role == ROLE_NESTED
                               ? output->columns[column->parent].type.children->items[column->position].name
                               : column->name;
        iso_buffer_printf(&output->message, "field \"%s\": the event time is %s", name,
                          slot.columns[c].nulls[slot.row]
                              ? "missing or null"
                              : "outside the years 0000 to 9999; it must be in milliseconds");
        return false;
    }
    return true;
}
