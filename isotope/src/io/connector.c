/* Matches a table's columns with the fields and the metadata of records. */
#include "io/connector.h"

#include "common/suggest.h"
#include "io/formats.h"

TypeChild *iso_part_fields(const ExternalTable *table, const RecordPart *part, const char *prefix)
{
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, part->columns.count);

    for (size_t f = 0; f < part->columns.count; f++) {
        const TableColumn *column = &table->columns.items[part->columns.items[f]];

        if (strncmp(column->name, prefix, strlen(prefix)) != 0)
            iso_raise(ISO_ERROR_PLAN, "the key's column \"%s\" must start with the prefix '%s'", column->name,
                      prefix);
        fields[f] = (TypeChild){column->name + strlen(prefix), column->type};
    }
    return fields;
}

void iso_part_take_columns(RecordPart *part, const ExternalTable *table, const int *left_out, size_t count)
{
    for (int c = 0; c < (int)table->columns.count; c++) {
        bool taken = !table->columns.items[c].metadata;

        for (size_t i = 0; i < count; i++)
            taken &= left_out[i] != c;
        if (taken)
            ISO_APPEND(part->columns, c);
    }
}

static const char *enter_column(const ExternalTable *table, const TableColumn *column)
{
    return iso_error_place(column->place ? column->place : table->place);
}

void iso_reader_add_attribute(TableReader *reader, const ExternalTable *table, Attribute attribute)
{
    const TableColumn *column = &table->columns.items[attribute.column];
    const char *outer = enter_column(table, column);

    attribute.conversion = iso_expr_cast(iso_expr_column(0, attribute.type), column->type, false);
    iso_error_place(outer);
    ISO_APPEND(reader->attributes, attribute);
}

static int find_key(const TypeChild *offered, const char *key)
{
    for (int i = 0; offered && offered[i].name; i++)
        if (strcmp(offered[i].name, key) == 0)
            return i;
    return -1;
}

static void offer_keys(Suggestion *suggestion, Buffer *list, const TypeChild *offered, const char *prefix)
{
    for (; offered && offered->name; offered++) {
        const char *key = iso_format("%s%s", prefix, offered->name);

        common_suggest_offer(suggestion, key);
        iso_buffer_printf(list, "%s'%s'", list->length ? ", " : "", key);
    }
}

static const char *suggest_key(const char *typed, const TypeChild *offered, const Format *format,
                               const char *format_prefix)
{
    Suggestion suggestion = {.typed = typed};
    Buffer list = {0};

    offer_keys(&suggestion, &list, offered, "");
    offer_keys(&suggestion, &list, format ? format->type->metadata : NULL, format_prefix);
    return suggestion.best ? iso_format("did you mean '%s'?", suggestion.best)
                           : iso_format("it has %s", list.length ? list.bytes : "none");
}

void iso_reader_add_metadata(TableReader *reader, const ExternalTable *table, const TypeChild *offered,
                             const char *format_prefix)
{
    const Format *format = reader->value.format;
    size_t skipped = strlen(format_prefix);

    for (int c = 0; c < (int)table->columns.count; c++) {
        const char *key = table->columns.items[c].metadata;
        if (!key)
            continue;

        int number = find_key(offered, key);
        const Type *type = format && strncmp(key, format_prefix, skipped) == 0
                               ? iso_format_metadata(format, key + skipped)
                               : NULL;
        if (number < 0 && !type) {
            enter_column(table, &table->columns.items[c]);
            iso_raise(ISO_ERROR_PLAN, "the table has no metadata '%s' to read; %s", key,
                      suggest_key(key, offered, format, format_prefix));
        }
        iso_reader_add_attribute(reader, table,
                                 number >= 0 ? (Attribute){c, NULL, number, .type = offered[number].type}
                                             : (Attribute){c, key + skipped, .type = *type});
    }
}

void iso_writer_add_metadata(TableWriter *writer, const ExternalTable *table, const TypeChild *offered)
{
    for (int c = 0; c < (int)table->columns.count; c++) {
        const TableColumn *column = &table->columns.items[c];
        if (!column->metadata)
            continue;

        const char *outer = enter_column(table, column);
        int number = find_key(offered, column->metadata);
        if (number < 0)
            iso_raise(ISO_ERROR_PLAN,
                      "the table has no metadata '%s' to write, so a column for it must be VIRTUAL; %s",
                      column->metadata, suggest_key(column->metadata, offered, NULL, ""));
        ISO_APPEND(writer->attributes,
                   (Attribute){c, NULL, number, offered[number].type,
                               iso_expr_cast(iso_expr_column(0, column->type), offered[number].type, false)});
        iso_error_place(outer);
    }
}
