/* Fuzzes the JSON decoder. Every instruction set, with whatever shapes it has learned, must give the rows and
 * the complaints that the general parser gives. The input's length picks the rules. */
#include "format_table.h"
#include "json/decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char schema[] =
    "ROW<id BIGINT, `small` INT, name STRING, eventTime TIMESTAMP(3), ratio DOUBLE, price DECIMAL(20, 2), "
    "ok BOOLEAN, I_D INT, b TINYINT, f FLOAT, y BYTES, d DATE, t TIME, z TIMESTAMP_LTZ(3), n TIMESTAMP(9), "
    "r ROW<x INT, s STRING, u INT, g ROW<v DOUBLE>>, a ARRAY<ROW<k STRING>>, m MAP<STRING, ARRAY<INT>>>";

static const char *const choices[][5] = {{"format", "json"},
                                         {"format", "json"},
                                         {"format", "json", "json.ignore-parse-errors", "true"},
                                         {"format", "json", "json.timestamp-format.standard", "ISO-8601"},
                                         {"format", "json", "json.decode.json-parser.enabled", "false"}};

/* An index with a bad escape sends all of its lines to the general parser. */
static void index_as_unsound(const char *bytes, size_t length, JsonIndex *index)
{
    iso_scanner_portable.index(bytes, length, index);
    index->has_bad_escape = true;
}

static Buffer show(const FormatTable *table, Decoder *decoder, Records records)
{
    Buffer out = {0};
    Decoded decoded = decoder->run(decoder, records);
    format_table_show(table, decoded, decoder->origins(decoder), &out);
    return out;
}

static void compare_readings(Text input)
{
    size_t choice = input.length % ISO_LENGTH(choices);
    FormatTable table = format_table_bind(choice > 0, schema, "I_D r r.u", choices[choice]);
    Records records = format_table_records(input, memchr(input.bytes, 1, input.length) ? 1 : -1);
    JsonScanner unsound = {.index = index_as_unsound};
    Buffer expected = show(
        &table,
        iso_json_decoder(((const JsonFormat *)table.format)->settings, table.columns, table.count, &unsound),
        records);
    for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++) {
        if (!(*scanner)->supported())
            continue;
        Decoder *decoder = format_table_decoder(&table, (*scanner)->name);
        for (int pass = 0; pass < 3; pass++)
            format_table_require_same(expected, show(&table, decoder, records));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return format_table_fuzz(compare_readings, data, size);
}
