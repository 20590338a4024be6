/* Fuzzes the decoder. Every instruction set, with whatever shapes it has learned, must give the rows and the
 * complaints that the general parser gives line by line. */
#include <stdlib.h>

#include "json/encode.h"
#include "json/row_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const JsonField fields[] = {{"id", .type.kind = TYPE_BIGINT},
                                   {"small", .type.kind = TYPE_INT},
                                   {"name", .type.kind = TYPE_STRING},
                                   {"eventTime", .type = {TYPE_TIMESTAMP, .precision = MILLIS_PRECISION}},
                                   {"ratio", .type.kind = TYPE_DOUBLE},
                                   {"price", .type = {TYPE_DECIMAL, .precision = 20, .scale = 2}},
                                   {"ok", .type.kind = TYPE_BOOLEAN},
                                   {.unread_name = "I_D"}};

#define FIELDS ((int)ISO_LENGTH(fields))
#define READ_FIELDS (FIELDS - 1)

typedef struct {
    Buffer rows, complaints;
} Reading;

static Reading read_line_by_line(Text lines, JsonEncoder *encoder)
{
    Reading reading = {0};
    Arena arena = {0};
    RowReader reader = {fields, FIELDS, &arena, .keys = ISO_NEW_ARRAY(ColumnKey, FIELDS)};
    Vector columns[FIELDS];
    int index = 0;
    for (const char *at = lines.bytes; at < lines.bytes + lines.length;
         at = (char *)rawmemchr(at, '\n') + 1, index++) {
        size_t before = reading.rows.length;
        for (iso_row_start_line(&reader, at); iso_json_find_object(&reader.parsed);) {
            for (int f = 0; f < READ_FIELDS; f++) {
                columns[f] = iso_vector_in(&arena, fields[f].type, 1);
                iso_vector_set(columns[f], fields[f].type, 0, NULL_VALUE);
            }
            if (!iso_row_read(&reader, columns, 0))
                break;
            iso_encoder_write(encoder, &(Batch){.count = 1, .columns = columns}, 0, false, &reading.rows);
        }
        const char *problem = iso_row_problem(&reader);
        if (problem) {
            iso_buffer_printf(&reading.complaints, "%d %s\n", index, problem);
            reading.rows.length = before;
        }
    }
    return reading;
}

static Reading decode(Text lines, JsonDecoder *decoder, JsonEncoder *encoder)
{
    Reading reading = {0};
    Decoded decoded = iso_decoder_run(decoder, lines);
    for (size_t i = 0; i < decoded.bad_count; i++)
        iso_buffer_printf(&reading.complaints, "%d %s\n", (int)decoded.bad[i].index, decoded.bad[i].problem);
    for (size_t b = 0; b < decoded.batch_count; b++) {
        Batch batch = {.count = decoded.batches[b].count, .columns = decoded.batches[b].columns};
        for (int row = 0; row < batch.count; row++)
            iso_encoder_write(encoder, &batch, row, false, &reading.rows);
    }
    return reading;
}

static bool same(Buffer a, Buffer b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static void compare_readings(void *context)
{
    const Text *input = context;
    char *padded = iso_alloc_zero(input->length + 1 + 2 * JSON_PADDING);
    Text lines = {memcpy(padded + JSON_PADDING, input->bytes, input->length), input->length + 1};
    padded[JSON_PADDING + input->length] = '\n';
    JsonEncoder *encoder = iso_encoder_new();
    for (int f = 0; f < READ_FIELDS; f++)
        iso_encoder_add(encoder, fields[f].name, fields[f].type, f);
    Reading expected = read_line_by_line(lines, encoder);
    for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++) {
        if (!(*scanner)->supported())
            continue;
        JsonDecoder *decoder = iso_decoder_new(fields, FIELDS, *scanner);
        for (int pass = 0; pass < 3; pass++) {
            Reading actual = decode(lines, decoder, encoder);
            if (!same(expected.rows, actual.rows) || !same(expected.complaints, actual.complaints))
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Heap heap;
    IsoError error;
    iso_heap_init(&heap);
    if (!iso_try(&heap, &error, compare_readings, &(Text){(const char *)data, size}))
        abort();
    iso_heap_destroy(&heap);
    return 0;
}
