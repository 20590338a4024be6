/* Builds the tree of fields from a decoder's columns, and names fields in messages. */
#include "format/fields.h"

#include <sys/param.h>

#include "value/escape.h"

#define QUOTED_BYTES 60

static Field new_field(FieldTree *tree, Field *parent, const char *name, Type type)
{
    name = name ? name : "";
    return (Field){{name, strlen(name)}, type, .column = -1, .number = tree->count++, .parent = parent};
}

static void want(FieldTree *tree, Field *field)
{
    if (field->wanted)
        return;
    field->wanted = true;
    field->type_name = iso_type_name(field->type);
    if (!iso_type_is_nested(field->type))
        return;
    field->child_count = field->type.children->count;
    field->children = ISO_NEW_ARRAY(Field, field->child_count);
    for (int i = 0; i < field->child_count; i++)
        field->children[i] =
            new_field(tree, field, field->type.children->items[i].name, iso_type_child(field->type, i));
}

static void want_whole(FieldTree *tree, Field *field)
{
    want(tree, field);
    field->whole = true;
    for (int i = 0; i < field->child_count; i++)
        want_whole(tree, &field->children[i]);
}

/* The field of a column. `places` has those of the record's own. */
static Field *reach(FieldTree *tree, const DecodedColumn *columns, Field **places, int column)
{
    if (columns[column].role == ROLE_FIELD)
        return places[column];

    Field *row = reach(tree, columns, places, columns[column].parent);
    want(tree, row);
    return &row->children[columns[column].position];
}

const FieldTree *iso_fields_build(const DecodedColumn *columns, int count)
{
    FieldTree *tree = ISO_NEW(FieldTree);
    Field *record = &tree->record, **places = ISO_NEW_ARRAY(Field *, count);

    *record = new_field(tree, NULL, NULL, TYPE_OF(ROW));
    record->wanted = true;
    record->type_name = "ROW";
    record->children = ISO_NEW_ARRAY(Field, count);
    for (int c = 0; c < count; c++) {
        if (columns[c].role != ROLE_FIELD)
            continue;
        places[c] = &record->children[record->child_count++];
        *places[c] = new_field(tree, record, columns[c].name, columns[c].type);
    }
    for (int c = 0; c < count; c++) {
        if (!columns[c].needed || (columns[c].role != ROLE_FIELD && columns[c].role != ROLE_NESTED))
            continue;

        Field *field = reach(tree, columns, places, c);
        field->column = c;
        want_whole(tree, field);
    }
    iso_free(places);
    return tree;
}

static void write_path(Buffer *message, const Field *field)
{
    const Field *parent = field->parent;

    if (parent->parent)
        write_path(message, parent);
    iso_buffer_printf(message, "%s%s",
                      !parent->parent                 ? ""
                      : parent->type.kind == TYPE_ROW ? "."
                                                      : "[]",
                      field->name.bytes);
}

void iso_field_name(Buffer *message, const Field *field)
{
    iso_buffer_printf(message, "field \"");
    write_path(message, field);
    iso_buffer_printf(message, "\": ");
}

int iso_quotable(Text text)
{
    size_t length = 0;

    while (length < MIN(text.length, QUOTED_BYTES) && (uint8_t)text.bytes[length] >= '\t' &&
           text.bytes[length] != '\n' && text.bytes[length] != '\r')
        length++;
    return (int)iso_utf8_valid_prefix((Text){text.bytes, length});
}

void iso_field_mismatch(Buffer *message, const Field *field, Text value, const char *quote)
{
    iso_field_name(message, field);
    iso_buffer_printf(message, "%s%.*s%s%s is not a valid %s", quote, QUOTED(value),
                      (size_t)iso_quotable(value) < value.length ? "..." : "", quote, field->type_name);
}
