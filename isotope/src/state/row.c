/* Packs and unpacks rows, a column at a time. */
#include "state/row.h"

static size_t header_words(const Layout *layout)
{
    return (32 + layout->count + 63) / 64;
}

static size_t text_words(size_t length)
{
    return (length + 7) / 8;
}

static Row *put_text(Row *at, Text text)
{
    size_t words = text_words(text.length);
    at[words] = 0;
    at[0] = text.length;
    if (text.length)
        memcpy(at + 1, text.bytes, text.length);
    return at + 1 + words;
}

static void pack_field(Field field, size_t position, const Batch *batch, const Row **rows, Row **cursors)
{
    Vector column = batch->columns[field.column];
    int count = batch->count;
    if (iso_type_has_text(field.type)) {
        for (int i = 0; i < count; i++)
            cursors[i] = put_text(cursors[i], column.texts[i]);
    } else if (iso_type_form(field.type) == CELL_DECIMAL) {
        for (int i = 0; i < count; i++)
            cursors[i] = mempcpy(cursors[i], column.decimals + i, sizeof(Decimal));
    } else {
        for (int i = 0; i < count; i++)
            *cursors[i]++ = iso_word_load(column.integers + i);
    }
    if (!memchr(column.nulls, true, count))
        return;
    for (int i = 0; i < count; i++)
        ((Row *)rows[i])[(32 + position) / 64] |= (Row)column.nulls[i] << (32 + position) % 64;
}

void iso_rows_pack_in_order(const Layout *layout, const Batch *batch, const RowIndex *order, Arena *arena,
                            const Row **rows)
{
    size_t header = header_words(layout), fixed = header, total = 0;
    int count = batch->count;
    uint32_t sizes[BATCH_ROWS];
    Row *cursors[BATCH_ROWS];
    memset(sizes, 0, count * sizeof *sizes);
    for (size_t f = 0; f < layout->count; f++) {
        const Field *field = &layout->items[f];
        fixed += iso_type_form(field->type) == CELL_DECIMAL ? 2 : 1;
        for (int i = 0; iso_type_has_text(field->type) && i < count; i++) {
            size_t words = text_words(batch->columns[field->column].texts[i].length);
            sizes[i] += (uint32_t)words;
            total += words;
        }
    }
    Row *next = iso_arena_alloc(arena, (total + fixed * count) * sizeof(Row));
    for (int place = 0; place < count; place++) {
        int i = order ? order[place] : place;
        rows[i] = next;
        cursors[i] = next + header;
        next[0] = fixed + sizes[i];
        next += next[0];
    }
    for (int i = 0; header > 1 && i < count; i++)
        memset(cursors[i] - (header - 1), 0, (header - 1) * sizeof(Row));
    for (size_t f = 0; f < layout->count; f++)
        pack_field(layout->items[f], f, batch, rows, cursors);
}

void iso_rows_pack(const Layout *layout, const Batch *batch, Arena *arena, const Row **rows)
{
    iso_rows_pack_in_order(layout, batch, NULL, arena, rows);
}

/* Reads one field and steps past it. */
static inline Cell take_cell(const Row **at, CellForm form)
{
    Cell cell = {.decimal = 0};
    if (form == CELL_TEXT) {
        cell.text = (Text){(const char *)(*at + 1), **at};
        *at += 1 + text_words(cell.text.length);
    } else if (form == CELL_DECIMAL) {
        memcpy(&cell, *at, sizeof cell);
        *at += 2;
    } else {
        cell.integer = (int64_t) * (*at)++;
    }
    return cell;
}

static inline __attribute__((always_inline)) void unpack_field(CellForm form, size_t position,
                                                               const Row *const *rows, const Row **cursors,
                                                               int count, Vector column)
{
    for (int i = 0; i < count; i++) {
        Value value =
            rows[i] ? (Value){take_cell(&cursors[i], form), iso_row_is_null(rows[i], position)} : NULL_VALUE;
        iso_vector_set(column, form == CELL_INTEGER ? TYPE_OF(BIGINT) : TYPE_OF(STRING), i, value);
    }
}

void iso_rows_unpack(const Layout *layout, const Row *const *rows, int count, const Vector *columns)
{
    const Row *cursors[BATCH_ROWS];
    size_t header = header_words(layout);
    for (int i = 0; i < count; i++)
        cursors[i] = rows[i] ? rows[i] + header : NULL;
    for (size_t f = 0; f < layout->count; f++) {
        Field field = layout->items[f];
        if (iso_type_has_text(field.type))
            unpack_field(CELL_TEXT, f, rows, cursors, count, columns[field.column]);
        else if (iso_type_form(field.type) == CELL_DECIMAL)
            unpack_field(CELL_DECIMAL, f, rows, cursors, count, columns[field.column]);
        else
            unpack_field(CELL_INTEGER, f, rows, cursors, count, columns[field.column]);
    }
}

Value iso_row_field(const Layout *layout, const Row *row, size_t field)
{
    const Row *at = row + header_words(layout);

    for (size_t f = 0; f < field; f++)
        take_cell(&at, iso_type_form(layout->items[f].type));
    return (Value){take_cell(&at, iso_type_form(layout->items[field].type)), iso_row_is_null(row, field)};
}

const Row *iso_row_of_cell(Type type, Cell cell, Arena *arena)
{
    size_t words =
        1 + (iso_type_has_text(type) ? 1 + text_words(cell.text.length) : iso_type_width(type) / 8);
    Row *row = iso_arena_alloc(arena, words * sizeof *row);
    row[0] = words;
    if (iso_type_has_text(type))
        put_text(row + 1, cell.text);
    else
        memcpy(row + 1, &cell, iso_type_width(type));
    return row;
}

Cell iso_row_cell(const Row *row, Type type)
{
    row++;
    return take_cell(&row, iso_type_form(type));
}

bool iso_row_is_valid(const Layout *layout, const Row *row, size_t words)
{
    size_t at = header_words(layout);
    for (size_t f = 0; f < layout->count && at < words; f++) {
        CellForm form = iso_type_form(layout->items[f].type);
        if (form == CELL_TEXT && row[at] > words * sizeof *row)
            return false;
        at += form == CELL_TEXT ? 1 + text_words(row[at]) : form == CELL_DECIMAL ? 2 : 1;
        if (at >= words && f + 1 < layout->count)
            return false;
    }
    return at == words && (layout->count == 0 || words > header_words(layout));
}
