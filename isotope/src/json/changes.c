/* Reads and writes the records of a change log, whose own keys its ChangeFormat knows. */
#include "json/changes.h"

#include "json/encode.h"
#include "json/messages.h"

const TypeChildren iso_string_element = {1, 1, {{.type.kind = TYPE_STRING}}};
const TypeChildren iso_string_to_string = {2, 1, {{.type.kind = TYPE_STRING}, {.type.kind = TYPE_STRING}}};
const TypeChildren iso_string_to_int = {2, 1, {{.type.kind = TYPE_STRING}, {.type.kind = TYPE_INT}}};

const JsonValue *iso_change_member(ChangeDecoder *decoder, const char *key)
{
    return iso_json_member(decoder->payload, key, &decoder->rows.arena);
}

Text iso_change_text(ChangeDecoder *decoder, const char *key)
{
    const JsonValue *value = iso_change_member(decoder, key);

    return !value                       ? (Text){"", 0}
           : value->kind == JSON_STRING ? iso_json_plain(value->text, &decoder->rows.arena)
                                        : value->text;
}

int iso_change_kind(ChangeDecoder *decoder, const char *key, const char *const *words)
{
    Text text = iso_change_text(decoder, key);
    Buffer *message = &decoder->rows.message;

    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == text.length && memcmp(words[i], text.bytes, text.length) == 0)
            return i;
    iso_buffer_printf(message, "field \"%s\": expected ", key);
    for (int i = 0; words[i]; i++)
        iso_buffer_printf(message, "%s\"%s\"", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    if (iso_change_member(decoder, key))
        iso_buffer_printf(message, ", not \"%.*s\"", QUOTED(text));
    else
        iso_buffer_printf(message, ", and it is missing");
    return -1;
}

bool iso_change_expect(ChangeDecoder *decoder, const char *key, const JsonValue *value, JsonKind kind)
{
    if (value && value->kind == kind)
        return true;

    Text found = value ? value->text : (Text){"missing", strlen("missing")};
    iso_buffer_printf(&decoder->rows.message, "field \"%s\": expected %s, and it is %.*s", key,
                      kind == JSON_OBJECT ? "a row" : "an array of rows", QUOTED(found));
    return false;
}

static bool read_metadata(ChangeDecoder *decoder, RowSlot slot)
{
    const Field *keys = &decoder->metadata.fields->record;

    for (int k = 0; k < keys->child_count; k++) {
        const MetadataPath *path = decoder->paths[k];
        const JsonValue *value = iso_json_member(path->outside_payload ? decoder->record : decoder->payload,
                                                 path->key, &decoder->rows.arena);

        if (path->inner_key)
            value = iso_json_member(value, path->inner_key, &decoder->rows.arena);
        if (!iso_row_read_field(&decoder->metadata, &keys->children[k], value, slot))
            return false;

        int64_t *cell = &slot.columns[keys->children[k].column].integers[slot.row];
        if (path->in_seconds)
            *cell = (int64_t)((uint64_t)*cell * MILLIS_PER_SECOND);
    }
    return true;
}

bool iso_change_emit(ChangeDecoder *decoder, const JsonValue *row, const JsonValue *changes, int retraction)
{
    DecodedRows *rows = &decoder->rows;
    RowSlot slot =
        iso_decoded_add_row(rows, decoder->bytes_left / 2, (RowOrigin){.record = (uint32_t)rows->records});

    if (decoder->retract_column >= 0)
        slot.columns[decoder->retract_column].integers[slot.row] = retraction;
    if (!iso_row_read_object(&decoder->fields, row, changes, slot) || !read_metadata(decoder, slot))
        return false;
    decoder->has_bad_time = !iso_decoded_check_time(rows, slot);
    return !decoder->has_bad_time;
}

/* A blank line or a tombstone has no object. */
static void read_line(ChangeDecoder *decoder, Text line)
{
    DecodedRows *rows = &decoder->rows;
    JsonLine *parsed = &decoder->fields.parsed;
    size_t before = iso_decoded_rows(rows);

    decoder->has_bad_time = false;
    for (iso_row_start_line(&decoder->fields, line.bytes);
         iso_json_find_object(parsed) && iso_json_parse(parsed);) {
        decoder->record = decoder->payload = parsed->values.items;
        if (!decoder->format->read(decoder))
            break;
    }
    if (!iso_row_has_problem(&decoder->fields))
        return;
    iso_decoded_keep(rows, before);
    if (decoder->fields.settings.ignores_errors && !decoder->has_bad_time)
        rows->ignored++;
    else
        iso_decoded_reject(rows, rows->records, line);
}

static bool is_one_line_each(Records records)
{
    const char *at = records.bytes.bytes;

    for (size_t i = 0; records.messages && i < records.message_count; i++, at++) {
        at = rawmemchr(at, '\n');
        if (at != records.bytes.bytes + records.messages[i].end)
            return false;
    }
    return true;
}

static Decoded run(Decoder *base, Records records)
{
    ChangeDecoder *decoder = (ChangeDecoder *)base;
    Text lines = is_one_line_each(records)
                     ? records.bytes
                     : iso_json_join_lines(records, decoder->fields.settings.as_flink, &decoder->joined);

    iso_decoded_start(&decoder->rows);
    iso_row_start_run(&decoder->fields, records);
    decoder->metadata.settings = decoder->fields.settings;
    for (const char *at = lines.bytes, *end = at + lines.length, *next; at < end; at = next) {
        next = (const char *)rawmemchr(at, '\n') + 1;
        decoder->bytes_left = end - at;
        read_line(decoder, (Text){at, next - at});
        decoder->rows.records++;
    }
    return iso_decoded_finish(&decoder->rows);
}

/* The needed metadata is read as fields of its own. A narrow timestamp's cell is that of its BIGINT. */
static const FieldTree *list_metadata(ChangeDecoder *decoder, const DecodedColumn *columns, int count)
{
    const TypeChild *offered = decoder->format->json.base.type->metadata;
    DecodedColumn *keys = ISO_NEW_ARRAY(DecodedColumn, count);

    decoder->paths = ISO_NEW_ARRAY(const MetadataPath *, count);
    for (int c = 0, listed = 0; c < count; c++) {
        if (columns[c].role != ROLE_METADATA || !columns[c].needed)
            continue;

        int key = 0;
        while (strcmp(offered[key].name, columns[c].name) != 0)
            key++;
        decoder->paths[listed++] = &decoder->format->paths[key];
        keys[c] = (DecodedColumn){columns[c].name,
                                  iso_type_is_timestamp(columns[c].type) ? TYPE_OF(BIGINT) : columns[c].type,
                                  ROLE_FIELD, .needed = true};
    }
    return iso_fields_build(keys, count);
}

Decoder *iso_change_decoder(const Format *format, const DecodedColumn *columns, int count, const char *simd)
{
    ChangeDecoder *decoder = ISO_NEW(ChangeDecoder);

    (void)simd;
    decoder->format = (const ChangeFormat *)format;
    iso_decoded_init(&decoder->rows, run, columns, count);
    iso_row_reader_init(&decoder->fields, &decoder->rows, decoder->format->json.settings,
                        iso_fields_build(columns, count));
    iso_row_reader_init(&decoder->metadata, &decoder->rows, decoder->format->json.settings,
                        list_metadata(decoder, columns, count));
    decoder->retract_column = -1;
    for (int c = 0; c < count; c++)
        if (columns[c].role == ROLE_RETRACT && columns[c].needed)
            decoder->retract_column = c;
    return &decoder->rows.base;
}

typedef struct {
    Encoder base;
    const Envelope *envelopes;
    Encoder *rows;
} ChangeEncoder;

static bool write_change(Encoder *base, const Batch *batch, int row, bool retraction, Buffer *out)
{
    const ChangeEncoder *encoder = (const ChangeEncoder *)base;
    Envelope envelope = encoder->envelopes[retraction];

    iso_buffer_append(out, envelope.before, strlen(envelope.before));
    encoder->rows->write(encoder->rows, batch, row, false, out);
    out->length--; /* its line feed */
    iso_buffer_append(out, envelope.after, strlen(envelope.after));
    return true;
}

Encoder *iso_change_encoder(const Format *base, const int *columns)
{
    const ChangeFormat *format = (const ChangeFormat *)base;
    ChangeEncoder *encoder = ISO_NEW(ChangeEncoder);

    *encoder =
        (ChangeEncoder){{write_change},
                        format->envelopes,
                        iso_json_encoder(format->json.settings, base->fields, base->field_count, columns)};
    return &encoder->base;
}
