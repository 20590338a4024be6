/* Walks a parsed object along the tree of fields, converts the values that are wanted, and packs the nested
 * ones. */
#include "json/row_reader.h"

#include "value/map.h"
#include "value/nested.h"
#include "json/convert.h"
#include "json/encode.h"

void iso_row_reader_init(RowReader *reader, DecodedRows *output, JsonSettings settings,
                         const FieldTree *fields)
{
    *reader = (RowReader){output,
                          settings,
                          fields,
                          .parsed.as_flink = settings.as_flink,
                          .members = ISO_NEW_ARRAY(Member, fields->count),
                          .values = ISO_NEW_ARRAY(Value, fields->count)};
}

static bool has_decimal(Type type)
{
    for (int i = 0; iso_type_is_nested(type) && i < type.children->count; i++)
        if (has_decimal(iso_type_child(type, i)))
            return true;
    return type.kind == TYPE_DECIMAL;
}

/* Flink parses numbers as decimals if its row has a DECIMAL. For a file, that row has only what is read. */
void iso_row_start_run(RowReader *reader, Records records)
{
    const Field *record = &reader->fields->record;

    reader->settings.exact_numbers = false;
    for (const Field *field = record->children; field < record->children + record->child_count; field++)
        if ((field->wanted || records.messages) && has_decimal(field->type))
            reader->settings.exact_numbers = true;
}

static bool read_value(RowReader *reader, const Field *field, const JsonValue *value, RowSlot slot,
                       Value *result);

static bool match_keys(RowReader *reader, const Field *row, const JsonValue *object)
{
    return row->child_count == 0 || iso_json_match_keys(object, row, !reader->settings.as_flink,
                                                        reader->members + row->children->number,
                                                        &reader->output->arena, &reader->output->message);
}

/* Reads the members that have been matched. */
static bool read_members(RowReader *reader, const Field *row, RowSlot slot)
{
    for (const Field *field = row->children; field < row->children + row->child_count; field++) {
        const JsonValue *value = reader->members[field->number].value;
        if (!field->wanted)
            continue;
        if (!value && reader->settings.needs_all_fields) {
            iso_field_name(&reader->output->message, field);
            iso_buffer_printf(&reader->output->message, "it is missing, and '%sfail-on-missing-field' is set",
                              reader->settings.prefix);
            return false;
        }
        if (value && reader->targets.count)
            reader->targets.items[value - reader->parsed.values.items] = field;
        if (!read_value(reader, field, value, slot, &reader->values[field->number]))
            return false;
    }
    return true;
}

static bool read_row(RowReader *reader, const Field *row, const JsonValue *object, RowSlot slot,
                     Value *result)
{
    if (!match_keys(reader, row, object) || !read_members(reader, row, slot))
        return false;
    if (row->whole)
        result->cell.text =
            iso_nested_pack(row->type, reader->values + (row->child_count ? row->children->number : 0),
                            row->child_count, &reader->output->arena);
    return true;
}

static bool push_item(RowReader *reader, const Field *field, const JsonValue *value, RowSlot slot)
{
    Value item;

    if (!read_value(reader, field, value, slot, &item))
        return false;
    ISO_APPEND(reader->items, item);
    return true;
}

static bool read_collection(RowReader *reader, const Field *field, const JsonValue *container, RowSlot slot,
                            Value *result)
{
    size_t first = reader->items.count;
    bool is_map = container->kind == JSON_OBJECT;

    FOR_EACH_MEMBER (member, container) {
        JsonValue key = {.text = member->key, JSON_STRING, .size = 1};

        if ((is_map && !push_item(reader, field->children, &key, slot)) ||
            !push_item(reader, field->children + is_map, member, slot)) {
            reader->items.count = first;
            return false;
        }
    }

    size_t count = reader->items.count - first;
    result->cell.text = (is_map ? iso_map_pack : iso_nested_pack)(
        field->type, count ? reader->items.items + first : NULL, count, &reader->output->arena);
    reader->items.count = first;
    return true;
}

static bool refuse(RowReader *reader, const Field *field, const JsonValue *value)
{
    Buffer *message = &reader->output->message;

    iso_field_mismatch(message, field, value->text, value->kind == JSON_STRING ? "\"" : "");
    iso_json_advise(&reader->settings, value, field->type, message);
    return false;
}

/* `value` is NULL if it is missing. The result counts only if the field is whole. */
static bool read_value(RowReader *reader, const Field *field, const JsonValue *value, RowSlot slot,
                       Value *result)
{
    Type type = field->type;
    bool is_null = !value || iso_json_is_null(value), fits = true;

    *result = (Value){.cell.decimal = 0, .null = is_null};
    if (!is_null && !iso_type_is_nested(type))
        fits = iso_json_convert(&reader->settings, value, type, &reader->output->arena, result);
    else if (!is_null && value->kind != (type.kind == TYPE_ARRAY ? JSON_ARRAY : JSON_OBJECT))
        fits = false;
    else if (!is_null &&
             !(type.kind == TYPE_ROW ? read_row : read_collection)(reader, field, value, slot, result))
        return false;
    if (!fits && !reader->settings.ignores_errors)
        return refuse(reader, field, value);
    if (!fits)
        *result = NULL_VALUE;
    for (int i = 0; result->null && type.kind == TYPE_ROW && i < field->child_count; i++)
        read_value(reader, &field->children[i], NULL, slot, &(Value){0});
    if (field->column >= 0)
        iso_vector_set(slot.columns[field->column], type, slot.row, *result);
    return true;
}

bool iso_row_read_field(RowReader *reader, const Field *field, const JsonValue *value, RowSlot slot)
{
    reader->targets.count = reader->output->message.length = 0;
    return read_value(reader, field, value, slot, &(Value){0});
}

bool iso_row_read_object(RowReader *reader, const JsonValue *object, const JsonValue *changes, RowSlot slot)
{
    const Field *record = &reader->fields->record;

    reader->targets.count = 0;
    if (!match_keys(reader, record, object))
        return false;
    for (const Field *field = record->children; changes && field < record->children + record->child_count;
         field++) {
        const JsonValue *changed =
            field->wanted ? iso_json_member(changes, field->name.bytes, &reader->output->arena) : NULL;

        if (changed)
            reader->members[field->number].value = changed;
    }
    return read_members(reader, record, slot);
}

/* Read as one more row, a retraction in a pipeline's own output would count its row twice. */
static bool check_retraction(RowReader *reader, const JsonValue *object)
{
    const Field *record = &reader->fields->record;
    const JsonValue *value = iso_json_member(object, JSON_RETRACT_KEY, &reader->output->arena);

    for (int i = 0; value && i < record->child_count; i++)
        if (strcmp(record->children[i].name.bytes, JSON_RETRACT_KEY) == 0)
            value = NULL;
    reader->has_retract_key = value;
    if (!value || iso_json_is_null(value) || (value->kind == JSON_SCALAR && *value->text.bytes == 'f'))
        return true;
    iso_buffer_printf(&reader->output->message,
                      "field \"" JSON_RETRACT_KEY
                      "\": this line takes a row back, and a source only inserts rows; "
                      "compute from the earlier job's input, or give the schema a column " JSON_RETRACT_KEY
                      " to read such lines as rows");
    return false;
}

bool iso_row_read(RowReader *reader, RowSlot slot)
{
    const Field *record = &reader->fields->record;

    if (!iso_json_parse(&reader->parsed))
        return false;

    const JsonValue *object = reader->parsed.values.items;
    for (reader->targets.count = 0; reader->targets.count < object->size;)
        ISO_APPEND(reader->targets, NULL);
    return (reader->settings.as_flink || check_retraction(reader, object)) &&
           match_keys(reader, record, object) && read_members(reader, record, slot);
}

bool iso_row_has_problem(RowReader *reader)
{
    const JsonLine *parsed = &reader->parsed;
    Buffer *message = &reader->output->message;

    if (parsed->problem)
        iso_json_describe(parsed, message);
    else if (message->length && (parsed->in_array || parsed->objects > 1))
        iso_buffer_printf(message, " (in object %llu)", (unsigned long long)parsed->objects);
    return message->length;
}
