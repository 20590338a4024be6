/* Binds formats as a connector does, and shows what they decode. */
#include "format_table.h"

#include <stdio.h>
#include <stdlib.h>

#include "expr/session.h"
#include "expr/syntax.h"
#include "io/formats.h"

static const Format *bind_format(Type row, const char *const *options)
{
    OptionList given = {0};
    for (; *options; options += 2)
        ISO_APPEND(given, (TableOption){options[0], .value = options[1]});

    Options *open = iso_options_open(given);
    const Format *format =
        iso_format_bind(open, "format", FORMAT_READ, row.children->items, row.children->count);
    iso_options_finish(open, "the test");
    return format;
}

FormatTable format_table_bind(bool sql, const char *schema, const char *unread, const char *const *options)
{
    Type row = iso_parse_type(schema);
    iso_session_use(&(Session){.sql = sql});
    const Format *format = bind_format(row, options);
    iso_session_use(NULL);

    ISO_LIST(DecodedColumn) columns = {0};
    ISO_APPEND(columns, (DecodedColumn){"", TYPE_OF(BOOLEAN), .role = ROLE_RETRACT});
    for (int f = 0; f < format->field_count; f++)
        ISO_APPEND(columns,
                   (DecodedColumn){format->fields[f].name, format->fields[f].type, .role = ROLE_FIELD});
    for (int c = 1; c < (int)columns.count; c++) {
        DecodedColumn parent = columns.items[c];
        for (int f = 0; parent.type.kind == TYPE_ROW && f < parent.type.children->count; f++) {
            TypeChild field = parent.type.children->items[f];
            ISO_APPEND(columns, (DecodedColumn){iso_format("%s.%s", parent.name, field.name), field.type,
                                                ROLE_NESTED, .parent = c, .position = f});
        }
    }
    for (const TypeChild *key = format->type->metadata; key && key->name; key++)
        ISO_APPEND(columns, (DecodedColumn){key->name, key->type, .role = ROLE_METADATA});

    ISO_LIST(TypeChild) shown = {0};
    int *places = ISO_NEW_ARRAY(int, columns.count);
    columns.items[0].needed = true;
    for (int c = 1; c < (int)columns.count; c++) {
        DecodedColumn *column = &columns.items[c];
        column->needed = !strstr(iso_format(" %s ", unread), iso_format(" %s ", column->name));
        places[shown.count] = c;
        if (column->needed)
            ISO_APPEND(shown, (TypeChild){column->name, column->type});
    }

    const Format *lines = iso_format_json_lines(shown.items, (int)shown.count);
    return (FormatTable){format, columns.items, (int)columns.count, lines->type->open_encoder(lines, places)};
}

Decoder *format_table_decoder(const FormatTable *table, const char *simd)
{
    return table->format->type->open_decoder(table->format, table->columns, table->count, simd);
}

Records format_table_records(Text bytes, int separator)
{
    char *copy = (char *)iso_alloc_zero(bytes.length + 1 + 2 * RECORD_PADDING) + RECORD_PADDING;
    ISO_LIST(Message) messages = {0};
    for (size_t i = 0; i <= bytes.length; i++) {
        bool ends = i == bytes.length || (uint8_t)bytes.bytes[i] == separator;
        copy[i] = ends ? '\n' : bytes.bytes[i];
        if (ends && separator >= 0)
            ISO_APPEND(messages, (Message){i, .is_null = i == 0 || (uint8_t)bytes.bytes[i - 1] == separator});
    }
    return (Records){{copy, bytes.length + 1}, messages.items, messages.count, .starts_file = separator < 0};
}

void format_table_show(const FormatTable *table, Decoded decoded, const RowOrigin *origins, Buffer *out)
{
    for (size_t b = 0; b < decoded.batch_count; b++) {
        Batch batch = {.count = decoded.batches[b].count, .columns = decoded.batches[b].columns};
        for (int row = 0; row < batch.count; row++) {
            iso_buffer_printf(out, "%u ", origins++->record);
            table->shown->write(table->shown, &batch, row, batch.columns[0].integers[row], out);
        }
    }
    for (size_t i = 0; i < decoded.bad_count; i++)
        iso_buffer_printf(out, "%d %s\n", (int)decoded.bad[i].index, decoded.bad[i].problem);
    iso_buffer_printf(out, "%d records, %d ignored", (int)decoded.records, (int)decoded.ignored);
}

Buffer format_table_encode(const FormatTable *table, Decoded decoded)
{
    int *places = ISO_NEW_ARRAY(int, table->format->field_count);
    for (int f = 0; f < table->format->field_count; f++)
        places[f] = f + 1;

    Encoder *encoder = table->format->type->open_encoder(table->format, places);
    Buffer out = {0};
    for (size_t b = 0; b < decoded.batch_count; b++) {
        Batch batch = {.count = decoded.batches[b].count, .columns = decoded.batches[b].columns};
        for (int row = 0; row < batch.count; row++)
            encoder->write(encoder, &batch, row, batch.columns[0].integers[row], &out);
    }
    return out;
}

typedef struct {
    void (*body)(Text input);
    Text input;
} Trial;

static void run_trial(void *context)
{
    const Trial *trial = context;
    trial->body(trial->input);
}

int format_table_fuzz(void (*body)(Text input), const uint8_t *data, size_t size)
{
    Heap heap;
    IsoError error;
    iso_heap_init(&heap);
    if (!iso_try(&heap, &error, run_trial, &(Trial){body, {(const char *)data, size}})) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    iso_heap_destroy(&heap);
    return 0;
}

void format_table_require_same(Buffer expected, Buffer actual)
{
    if (expected.length == actual.length &&
        (actual.length == 0 || memcmp(expected.bytes, actual.bytes, actual.length) == 0))
        return;
    fprintf(stderr, "expected\n%.*s\nand got\n%.*s\n", (int)expected.length, expected.bytes,
            (int)actual.length, actual.bytes);
    abort();
}
