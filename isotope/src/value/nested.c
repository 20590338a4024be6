/* Packs and reads ROW, ARRAY and MAP values. */
#include "value/nested.h"

static size_t padded(size_t length)
{
    return (length + 7) / 8 * 8;
}

static Type type_at(Type type, size_t position)
{
    return iso_type_child(type, (int)(position % (size_t)type.children->count));
}

Text iso_nested_pack(Type type, const Value *items, size_t count, Arena *arena)
{
    size_t header = iso_nested_header_bytes(count), size = header;

    for (size_t i = 0; i < count; i++)
        size += iso_type_has_text(type_at(type, i)) ? 8 + padded(items[i].cell.text.length)
                                                    : iso_type_width(type_at(type, i));

    uint8_t *start = memset(iso_arena_alloc(arena, size), 0, size), *at = start + header;
    memcpy(start, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        const Cell *cell = &items[i].cell;

        start[(32 + i) / 8] |= items[i].null << i % 8;
        if (!iso_type_has_text(type_at(type, i))) {
            at = mempcpy(at, cell, iso_type_width(type_at(type, i)));
            continue;
        }
        at = mempcpy(at, &(uint64_t){cell->text.length}, 8);
        if (cell->text.length)
            memcpy(at, cell->text.bytes, cell->text.length);
        at += padded(cell->text.length);
    }
    return (Text){(const char *)start, size};
}

Value iso_nested_next(NestedReader *reader)
{
    Type type = iso_nested_type(reader);
    size_t bit = 32 + reader->position++;
    Value value = {.cell.decimal = 0, .null = reader->start[bit / 8] >> bit % 8 & 1};

    if (iso_type_has_text(type)) {
        size_t length = iso_word_load(reader->at);

        value.cell.text = (Text){length ? reader->at + 8 : NULL, length};
        reader->at += 8 + padded(length);
    } else {
        memcpy(&value.cell, reader->at, iso_type_width(type));
        reader->at += iso_type_width(type);
    }
    return value;
}

Value iso_nested_item(Type type, Text packed, size_t position)
{
    NestedReader reader = iso_nested_open(type, packed);

    if (position >= reader.count)
        return NULL_VALUE;
    if (type.kind == TYPE_ARRAY && !iso_type_has_text(iso_type_child(type, 0))) {
        reader.at += position * iso_type_width(iso_type_child(type, 0));
        reader.position = position;
    }
    while (reader.position < position)
        iso_nested_next(&reader);
    return iso_nested_next(&reader);
}
