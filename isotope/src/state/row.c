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
    if (field.type.kind == TYPE_STRING) {
        for (int i = 0; i < count; i++)
            cursors[i] = put_text(cursors[i], column.texts[i]);
    } else if (field.type.kind == TYPE_DECIMAL) {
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

void iso_rows_pack(const Layout *layout, const Batch *batch, Arena *arena, const Row **rows)
{
    size_t header = header_words(layout), fixed = header, total = 0;
    int count = batch->count;
    uint32_t sizes[BATCH_ROWS];
    Row *cursors[BATCH_ROWS];
    memset(sizes, 0, count * sizeof *sizes);
    for (size_t f = 0; f < layout->count; f++) {
        const Field *field = &layout->items[f];
        fixed += field->type.kind == TYPE_DECIMAL ? 2 : 1;
        for (int i = 0; field->type.kind == TYPE_STRING && i < count; i++) {
            size_t words = text_words(batch->columns[field->column].texts[i].length);
            sizes[i] += (uint32_t)words;
            total += words;
        }
    }
    Row *next = iso_arena_alloc(arena, (total + fixed * count) * sizeof(Row));
    for (int i = 0; i < count; i++) {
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

/* Reads one field and steps past it. */
static inline Cell take_cell(const Row **at, TypeKind kind)
{
    Cell cell = {.decimal = 0};
    if (kind == TYPE_STRING) {
        cell.text = (Text){(const char *)(*at + 1), **at};
        *at += 1 + text_words(cell.text.length);
    } else if (kind == TYPE_DECIMAL) {
        memcpy(&cell, *at, sizeof cell);
        *at += 2;
    } else {
        cell.integer = (int64_t) * (*at)++;
    }
    return cell;
}

static inline __attribute__((always_inline)) void unpack_field(TypeKind kind, size_t position,
                                                               const Row *const *rows, const Row **cursors,
                                                               int count, Vector column)
{
    for (int i = 0; i < count; i++) {
        Value value =
            rows[i] ? (Value){take_cell(&cursors[i], kind), iso_row_is_null(rows[i], position)} : NULL_VALUE;
        iso_vector_set(column, (Type){.kind = kind}, i, value);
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
        if (field.type.kind == TYPE_STRING)
            unpack_field(TYPE_STRING, f, rows, cursors, count, columns[field.column]);
        else if (field.type.kind == TYPE_DECIMAL)
            unpack_field(TYPE_DECIMAL, f, rows, cursors, count, columns[field.column]);
        else
            unpack_field(TYPE_BIGINT, f, rows, cursors, count, columns[field.column]);
    }
}

const Row *iso_row_of_cell(Type type, Cell cell, Arena *arena)
{
    size_t words =
        1 + (type.kind == TYPE_STRING ? 1 + text_words(cell.text.length) : iso_type_width(type) / 8);
    Row *row = iso_arena_alloc(arena, words * sizeof *row);
    row[0] = words;
    if (type.kind == TYPE_STRING)
        put_text(row + 1, cell.text);
    else
        memcpy(row + 1, &cell, iso_type_width(type));
    return row;
}

Cell iso_row_cell(const Row *row, Type type)
{
    row++;
    return take_cell(&row, type.kind);
}

bool iso_row_is_valid(const Layout *layout, const Row *row, size_t words)
{
    size_t at = header_words(layout);
    for (size_t f = 0; f < layout->count && at < words; f++) {
        TypeKind kind = layout->items[f].type.kind;
        if (kind == TYPE_STRING && row[at] > words * sizeof *row)
            return false;
        at += kind == TYPE_STRING ? 1 + text_words(row[at]) : kind == TYPE_DECIMAL ? 2 : 1;
        if (at >= words && f + 1 < layout->count)
            return false;
    }
    return at == words && (layout->count == 0 || words > header_words(layout));
}
