/* Matches a parsed line's keys with columns, and converts its values. A column takes the key that has its
 * name. Without one, it takes the key that differs only in case, underscores and hyphens. */
#include "json/row_reader.h"

#include <sys/param.h>

#include "value/escape.h"
#include "value/number.h"
#include "json/convert.h"
#include "json/encode.h"

#define QUOTED_BYTES 60
#define NO_COLUMN (-1)
#define SEVERAL_COLUMNS (-2)

/* The arguments of "%.*s" for a prefix that is short enough for a message and ends between characters. */
#define QUOTED(text) quotable(text), (text).bytes

static int quotable(Text text)
{
    return (int)iso_utf8_valid_prefix((Text){text.bytes, MIN(text.length, QUOTED_BYTES)});
}

static const char *name_of(const JsonField *field)
{
    return field->name ? field->name : field->unread_name;
}

static int exact_column(const RowReader *reader, Text key)
{
    for (int i = 0; i < reader->field_count; i++) {
        const char *name = name_of(&reader->fields[i]);
        if (name && *name == *key.bytes && strlen(name) == key.length &&
            memcmp(name, key.bytes, key.length) == 0)
            return i;
    }
    return NO_COLUMN;
}

/* The next character that counts, in lower case, or -1. */
static int next_letter(Text text, size_t *at)
{
    while (*at < text.length && (text.bytes[*at] == '_' || text.bytes[*at] == '-'))
        ++*at;
    int c = *at < text.length ? (unsigned char)text.bytes[(*at)++] : -1;
    return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

/* A leading underscore marks another field, as in "_id". */
static bool is_alike(Text a, Text b)
{
    if (a.length == 0 || b.length == 0 || (*a.bytes == '_') != (*b.bytes == '_'))
        return false;
    size_t in_a = 0, in_b = 0;
    for (int c; (c = next_letter(a, &in_a)) == next_letter(b, &in_b);)
        if (c < 0)
            return true;
    return false;
}

static int loose_column(const RowReader *reader, Text key)
{
    int found = NO_COLUMN;
    for (int i = 0; i < reader->field_count; i++) {
        const char *name = name_of(&reader->fields[i]);
        if (name && is_alike((Text){name, strlen(name)}, key))
            found = found == NO_COLUMN ? i : SEVERAL_COLUMNS;
    }
    return found;
}

/* Read as one more row, a retraction would count its row twice. */
static bool check_retraction(RowReader *reader, const JsonValue *value)
{
    reader->has_retract_key = true;
    if (value->kind == JSON_SCALAR && (*value->text.bytes == 'f' || *value->text.bytes == 'n'))
        return true;
    iso_buffer_printf(&reader->message,
                      "field \"" JSON_RETRACT_KEY
                      "\": this line takes a row back, and a source only inserts rows; "
                      "compute from the earlier job's input, or give the schema a column " JSON_RETRACT_KEY
                      " to read such lines as rows");
    return false;
}

static bool match_key(RowReader *reader, size_t position)
{
    Text written = reader->parsed.values.items[position].key;
    ISO_APPEND(reader->columns, NO_COLUMN);
    if (!written.bytes)
        return true;
    Value key;
    iso_json_convert(written, JSON_STRING, TYPE_OF(STRING), reader->arena, &key);
    int column = exact_column(reader, key.cell.text);
    if (column >= 0) {
        reader->keys[column].exact = true;
        reader->columns.items[position] = reader->fields[column].name ? column : NO_COLUMN;
        return true;
    }
    if (key.cell.text.length == strlen(JSON_RETRACT_KEY) &&
        memcmp(key.cell.text.bytes, JSON_RETRACT_KEY, key.cell.text.length) == 0)
        return check_retraction(reader, &reader->parsed.values.items[position]);
    column = loose_column(reader, key.cell.text);
    if (column == SEVERAL_COLUMNS)
        iso_buffer_printf(&reader->message,
                          "field \"%.*s\" could mean several columns; spell it as the schema does",
                          QUOTED(written));
    if (column >= 0 && reader->keys[column].loose_count < 2)
        reader->keys[column].loose[reader->keys[column].loose_count++] = position;
    return column != SEVERAL_COLUMNS;
}

static bool match_keys(RowReader *reader)
{
    const JsonValue *values = reader->parsed.values.items;
    reader->columns.count = 0;
    reader->has_retract_key = false;
    memset(reader->keys, 0, reader->field_count * sizeof *reader->keys);
    for (size_t i = 0; i < reader->parsed.values.count; i++)
        if (!match_key(reader, i))
            return false;
    for (int column = 0; column < reader->field_count; column++) {
        ColumnKey keys = reader->keys[column];
        if (keys.exact || keys.loose_count == 0 || !reader->fields[column].name)
            continue;
        if (keys.loose_count > 1) {
            iso_buffer_printf(&reader->message,
                              "fields \"%.*s\" and \"%.*s\" could both mean the column \"%s\"",
                              QUOTED(values[keys.loose[0]].key), QUOTED(values[keys.loose[1]].key),
                              reader->fields[column].name);
            return false;
        }
        reader->columns.items[keys.loose[0]] = column;
    }
    return true;
}

static const char *advice_on_time(Text text)
{
    double number;
    if (!iso_double_parse(text, &number))
        return ", such as \"2026-01-01 00:00:00.123\"";
    return iso_json_is_epoch_seconds(number)
               ? "; it looks like epoch seconds, so declare the field as a number and convert it with "
                 "TO_TIMESTAMP_LTZ(x, 0)"
               : "; a number must be whole epoch milliseconds, without quotes";
}

static void describe_mismatch(Buffer *message, const JsonField *field, const JsonValue *value)
{
    const char *quote = value->kind == JSON_STRING ? "\"" : "", *type = iso_type_name(field->type);
    iso_buffer_printf(message, "field \"%s\": %s%.*s%s%s is not a valid %s%s", field->name, quote,
                      QUOTED(value->text), (size_t)quotable(value->text) < value->text.length ? "..." : "",
                      quote, type, field->type.kind == TYPE_TIMESTAMP ? advice_on_time(value->text) : "");
    if (field->type.kind == TYPE_DECIMAL)
        iso_free((char *)type); /* skipped lines would add up */
}

static bool convert(RowReader *reader, const Vector *columns, int row)
{
    for (size_t i = 0; i < reader->parsed.values.count; i++) {
        const JsonValue *value = &reader->parsed.values.items[i];
        int column = reader->columns.items[i];
        if (column < 0)
            continue;
        Value converted;
        if (!iso_json_convert(value->text, value->kind, reader->fields[column].type, reader->arena,
                              &converted)) {
            describe_mismatch(&reader->message, &reader->fields[column], value);
            return false;
        }
        iso_vector_set(columns[column], reader->fields[column].type, row, converted);
    }
    for (int i = 0; i < reader->field_count; i++) {
        if (!reader->fields[i].is_event_time || !iso_is_bad_event_time(columns[i], row))
            continue;
        iso_buffer_printf(&reader->message, "field \"%s\": the event time is %s", reader->fields[i].name,
                          columns[i].nulls[row]
                              ? "missing or null"
                              : "outside the years 0000 to 9999; it must be in milliseconds");
        return false;
    }
    return true;
}

bool iso_row_read(RowReader *reader, const Vector *columns, int row)
{
    return iso_json_parse_object(&reader->parsed) && match_keys(reader) && convert(reader, columns, row);
}

const char *iso_row_problem(RowReader *reader)
{
    const JsonLine *parsed = &reader->parsed;
    Buffer *message = &reader->message;
    if (parsed->problem) {
        iso_buffer_printf(message, "malformed JSON at column %td", parsed->problem_at - parsed->start + 1);
        if (parsed->problem_key.bytes)
            iso_buffer_printf(message, ", in field \"%.*s\"", QUOTED(parsed->problem_key));
        iso_buffer_printf(message, ": %s", parsed->problem);
    } else if (message->length && (parsed->in_array || parsed->objects > 1)) {
        iso_buffer_printf(message, " (in object %llu)", (unsigned long long)parsed->objects);
    }
    return message->length ? iso_text_copy(reader->arena, (Text){message->bytes, message->length + 1}).bytes
                           : NULL;
}
