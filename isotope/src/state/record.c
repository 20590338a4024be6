/* Reads a record's items, and its rows in today's layout. */
#include "state/record.h"

bool iso_record_next_item(Record *record)
{
    iso_journal_strike(&record->item_serial);
    if (iso_reader_done(&record->words) || !record->is_run)
        return !iso_reader_done(&record->words);
    if (record->next_item == record->end_item)
        iso_raise_damaged();
    record->item_struck = iso_is_struck(record->struck, record->next_item);
    record->item_serial = record->continued && !record->item_struck ? record->next_item : 0;
    record->next_item++;
    return true;
}

void iso_record_unpack(const Record *record, const Layout *layout, const Row *row, Vector *columns)
{
    for (size_t f = 0; f < layout->count; f++)
        columns[layout->items[f].column] = iso_vector_in(record->scratch, layout->items[f].type, 1);
    iso_rows_unpack(layout, &row, 1, columns);
}

static Type type_in(uint64_t form)
{
    return form == CELL_TEXT ? TYPE_OF(STRING) : form == CELL_DECIMAL ? TYPE_OF(DECIMAL) : TYPE_OF(BIGINT);
}

static const Row *convert(const Record *record, Reader *words, const Layout *layout,
                          const Conversion *conversion)
{
    size_t count = conversion->saved.count;
    Layout saved = {iso_arena_alloc(record->scratch, count * sizeof(Field)), .count = count};
    Layout picked = {iso_arena_alloc(record->scratch, layout->count * sizeof(Field)), .count = layout->count};
    Vector *columns = iso_arena_alloc(record->scratch, count * sizeof *columns);
    const Row *row;

    for (size_t f = 0; f < count; f++)
        saved.items[f] = (Field){(int)f, type_in(conversion->saved.items[f].encoding)};
    for (size_t f = 0; f < layout->count; f++)
        picked.items[f] = saved.items[conversion->picks[f]];
    iso_record_unpack(record, &saved, iso_get_row(words, &saved), columns);
    iso_rows_pack(&picked, &(Batch){.count = 1, .columns = columns}, record->scratch, &row);
    return row;
}

const Row *iso_record_row_at(const Record *record, Reader *words, const Layout *layout, int part)
{
    const Conversion *conversion = &record->conversions[part];

    return conversion->picks ? convert(record, words, layout, conversion) : iso_get_row(words, layout);
}

const Row *iso_record_row(Record *record, const Layout *layout, int part)
{
    return iso_record_row_at(record, &record->words, layout, part);
}
