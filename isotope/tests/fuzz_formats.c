/* Fuzzes the formats other than plain JSON. The first byte picks one. A decoder must give the same again, and
 * a format that cuts files must cut where a record ends. */
#include <stdlib.h>

#include "format_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FLAT                                                                                                 \
    "ROW<i INT, s STRING, m DECIMAL(6, 2), t TIMESTAMP(3), p BOOLEAN, y BYTES, a ARRAY<INT>, r ROW<x "       \
    "DOUBLE, d DATE>>"

static const struct {
    const char *schema, *options[12];
} choices[] = {
    {FLAT, {"format", "csv"}},
    {FLAT,
     {"format", "csv", "csv.field-delimiter", "é", "csv.escape-character", "\\", "csv.allow-comments", "true",
      "csv.null-literal", "n"}},
    {FLAT, {"format", "csv", "csv.disable-quote-character", "true", "csv.ignore-parse-errors", "true"}},
    {FLAT, {"format", "debezium-json"}},
    {FLAT,
     {"format", "debezium-json", "debezium-json.schema-include", "true", "debezium-json.ignore-parse-errors",
      "true"}},
    {FLAT, {"format", "canal-json"}},
    {FLAT, {"format", "maxwell-json"}},
    {"ROW<s STRING>", {"format", "raw"}},
    {"ROW<s STRING>", {"format", "raw", "raw.charset", "UTF-16BE"}},
    {"ROW<i INT>", {"format", "raw"}},
};

static Buffer show(const FormatTable *table, Decoder *decoder, Records records)
{
    Buffer out = {0};
    Decoded decoded = decoder->run(decoder, records);

    format_table_show(table, decoded, decoder->origins(decoder), &out);
    format_table_encode(table, decoded);
    return out;
}

static void read_twice(Text input)
{
    if (input.length == 0)
        return;

    size_t choice = (unsigned char)*input.bytes % ISO_LENGTH(choices);
    Text bytes = {input.bytes + 1, input.length - 1};
    FormatTable table = format_table_bind(true, choices[choice].schema, "", choices[choice].options);
    Records records = format_table_records(bytes, memchr(bytes.bytes, 1, bytes.length) ? 1 : -1);
    Decoder *decoder = format_table_decoder(&table, NULL);
    Buffer first = show(&table, decoder, records);

    format_table_require_same(first, show(&table, decoder, records));

    size_t whole = table.format->frame ? table.format->frame(table.format, records.bytes) : 0;
    if (whole > records.bytes.length || (whole && !strchr("\r\n", records.bytes.bytes[whole - 1])))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return format_table_fuzz(read_twice, data, size);
}
