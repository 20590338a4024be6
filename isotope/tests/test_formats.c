/* What the formats make of records, where a SQL case cannot show it: messages, positions and complaints. */
#include "common/tests/unit.h"
#include "format_table.h"
#include "in_heap.h"
#include "random.h"

typedef struct {
    const char *schema, *unread;
    const char *options[8];
    const char *input; /* a file; or messages, if it has a \1 between them */
    const char *expected;
    bool pipeline;
} Case;

/* The second pass has the shapes that the first has learned. */
static void check_case(void *context)
{
    const Case *test = context;
    FormatTable table = format_table_bind(!test->pipeline, test->schema, test->unread, test->options);
    Records records =
        format_table_records((Text){test->input, strlen(test->input)}, strchr(test->input, 1) ? 1 : -1);
    Decoder *decoder = format_table_decoder(&table, NULL);
    for (int pass = 0; pass < 2; pass++) {
        Buffer out = {0};
        Decoded decoded = decoder->run(decoder, records);
        format_table_show(&table, decoded, decoder->origins(decoder), &out);
        if (!strstr(out.bytes, test->expected))
            fail_msg("%s\ngave\n%s\nand not\n%s", test->input, out.bytes, test->expected);
    }
}

/* What binding raises is compared too. */
static void check_cases(const Case *cases, size_t count)
{
    for (const Case *test = cases; test < cases + count; test++) {
        Heap heap;
        IsoError error;
        iso_heap_init(&heap);
        if (!iso_try(&heap, &error, check_case, (void *)test) && !strstr(error.message, test->expected))
            fail_msg("expected \"%s\", got \"%s\"", test->expected, error.message);
        iso_heap_destroy(&heap);
    }
}

#define CHECK(...) check_cases((Case[]){__VA_ARGS__}, ISO_LENGTH(((Case[]){__VA_ARGS__})))
#define NESTED "ROW<r ROW<x INT, u INT, g ROW<v DOUBLE>>, a ARRAY<ROW<k INT>>>"

TEST(nested_fields_become_columns_and_unread_ones_are_only_skipped)
{
    CHECK({NESTED,
           "r r.u r.g a",
           {"format", "json"},
           "{\"r\":{\"x\":1,\"u\":\"bad\",\"g\":{\"v\":2}},\"a\":[1,{}]}\n{\"r\":null,\"a\":[]}",
           .expected = "0 {\"r.x\":1,\"r.g.v\":2.0}\n1 {\"r.x\":null,\"r.g.v\":null}\n"},
          {NESTED,
           "r.u r.g r.g.v a",
           {"format", "json"},
           "{\"r\":{\"x\":1},\"r\":{\"u\":2}}",
           .expected = "0 {\"r\":{\"x\":null,\"u\":2,\"g\":null},\"r.x\":null}\n"},
          {NESTED, "r r.u r.g a", {"format", "json"}, "{\"R\":{\"X\":1}}", "0 {\"r.x\":1,", .pipeline = true},
          {NESTED, "r r.u r.g a", {"format", "json"}, "{\"R\":{\"X\":1}}", .expected = "0 {\"r.x\":null,"});
}

TEST(a_bad_json_value_names_its_field_and_the_fix)
{
    CHECK({NESTED,
           "r",
           {"format", "json"},
           "{}\n{\"r\":{\"g\":{\"v\":\"x\"}}}",
           .expected = "1 field \"r.g.v\": \"x\" is not a valid DOUBLE"},
          {NESTED,
           "r",
           {"format", "json"},
           "{\"a\":[{\"k\":1},{\"k\":true}]}",
           .expected = "0 field \"a[].k\": true is not a valid INT"},
          {NESTED,
           "r",
           {"format", "json"},
           "{\"r\":null}\n{\"r\":5}",
           .expected = "1 field \"r\": 5 is not a valid ROW"},
          {"ROW<t TIMESTAMP(3)>",
           "",
           {"format", "json"},
           "{\"t\":\"2026-01-01 00:00:00\"}\n{\"t\":\"2026-01-01T00:00:00\"}",
           .expected = "set 'json.timestamp-format.standard' = 'ISO-8601'"},
          {"ROW<t TIMESTAMP(3)>",
           "",
           {"format", "json"},
           "{\"t\":\"2026-01-01 00:00:00\"}\n{\"t\":\"2026-01-01 00:00:00Z\"}",
           .expected = "ends in Z is a TIMESTAMP_LTZ"},
          {"ROW<t TIMESTAMP(3)>",
           "",
           {"format", "json"},
           "{\"t\":1741944413000}",
           .expected = "TO_TIMESTAMP_LTZ(x, 3)"},
          {"ROW<a INT, b INT>",
           "",
           {"format", "json", "json.fail-on-missing-field", "true"},
           "{\"a\":null}",
           .expected = "0 field \"b\": it is missing"});
}

TEST(json_messages_may_span_lines_or_be_null)
{
    CHECK({"ROW<s STRING>",
           "",
           {"format", "json"},
           "{\n\"s\":\"a\nb\"\n}\1\1[{\"s\":\"c\"},\n{}]",
           .expected = "0 {\"s\":\"a\\nb\"}\n2 {\"s\":\"c\"}\n2 {\"s\":null}\n3 records"},
          {"ROW<i INT>",
           "",
           {"format", "json", "json.ignore-parse-errors", "true"},
           "x\1{\"i\":\"x\"}\1[{\"i\":1},2]\1{\"i\":2}",
           .expected = "1 {\"i\":null}\n2 {\"i\":1}\n3 {\"i\":2}\n4 records, 2 ignored"});
}

TEST(a_map_has_the_order_of_flinks)
{
    CHECK({"ROW<m MAP<STRING, INT>>",
           "",
           {"format", "json"},
           "{\"m\":{\"a\":1,\"b\":2,\"key\":3,\"é\":4,\"longer key\":5,\"a\":6}}",
           .expected = "{\"a\":6,\"longer key\":5,\"é\":4,\"key\":3,\"b\":2}"});
}

#define WIDE_COMMA "\xc2\xa7"

/* Mostly values that suit their columns. The odd ones may also end a cell or a record. */
static void write_random_csv(Buffer *text, bool as_messages, uint64_t *seed)
{
    static const char *const cells[][3] = {
        {"127", "-5", "007"},
        {"a b", "\"x,y\"", ""},
        {"1.5", "-0", "12345678901.234567"},
        {"12.345", "-1", "\"2\""},
        {"true", "false", "TRUE"},
        {"2026-02-28 23:59:07.25", "2026-03-01 00:00:00", "2026-03-01 00:00:00.125"},
        {"2026-03-01 00:00:01Z", "2026-03-01 00:00:01.5Z", "2026-03-01 00:00:01.55Z"},
        {"1;2", "", "3"},
        {"z", "\"\"", "N"}};
    static const char *const odd[] = {"",
                                      "N",
                                      "128",
                                      "-",
                                      " 1",
                                      "1e3",
                                      "9999.999",
                                      "\"a\"\"b\"",
                                      "a\"b\"",
                                      "\"a\" ",
                                      "\"a\nb\"",
                                      "\\,",
                                      "#",
                                      ",",
                                      "\r",
                                      "\n",
                                      "2026-03-01T00:00:00",
                                      "2026-02-30 00:00:00",
                                      "\xef\xbb\xbf"};
    uint32_t oddness = 20 + random_below(seed, 2000);

    for (uint32_t records = random_below(seed, 10) ? 30 : 1200; records > 0; records--) {
        for (size_t c = 0; c < ISO_LENGTH(cells); c++)
            iso_buffer_printf(text, "%s%s", c ? "," : "",
                              random_below(seed, oddness) ? cells[c][random_below(seed, 3)]
                                                          : odd[random_below(seed, ISO_LENGTH(odd))]);
        iso_buffer_printf(text, "%s", as_messages ? "\1" : oddness % 2 ? "\n" : "\r\n");
    }
}

static Buffer replace_all(const char *text, const char *old, const char *new)
{
    Buffer result = {0};

    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        iso_buffer_printf(&result, "%.*s%s", (int)(found - text), text, new);
    iso_buffer_printf(&result, "%s", text);
    return result;
}

/* The rows, then the numbers of the bad records. */
static Buffer read_csv(Buffer text, const char *delimiter, const char *const *option, bool as_messages)
{
    FormatTable table = format_table_bind(
        true,
        "ROW<i TINYINT, s STRING, d DOUBLE, n DECIMAL(6, 2), b BOOLEAN, t TIMESTAMP(2), z TIMESTAMP_LTZ(3), "
        "a ARRAY<INT>, e STRING>",
        "", (const char *[]){"format", "csv", "csv.field-delimiter", delimiter, option[0], option[1], NULL});
    Decoder *decoder = format_table_decoder(&table, NULL);
    Decoded decoded =
        decoder->run(decoder, format_table_records((Text){text.bytes, text.length}, as_messages ? 1 : -1));
    size_t bad_count = decoded.bad_count;
    Buffer out = {0};

    decoded.bad_count = 0;
    format_table_show(&table, decoded, decoder->origins(decoder), &out);
    for (size_t i = 0; i < bad_count; i++)
        iso_buffer_printf(&out, "bad %d\n", (int)decoded.bad[i].index);
    iso_buffer_printf(&out, "%d records, %d ignored", (int)decoded.records, (int)decoded.ignored);
    return out;
}

/* No record is plain where the delimiter has two bytes. */
static void compare_csv_paths(void *seed)
{
    static const char *const options[][2] = {{NULL},
                                             {"csv.null-literal", "N"},
                                             {"csv.null-literal", ""},
                                             {"csv.ignore-parse-errors", "true"},
                                             {"csv.allow-comments", "true"},
                                             {"csv.escape-character", "\\"},
                                             {"csv.disable-quote-character", "true"}};
    const char *const *option = options[random_below(seed, ISO_LENGTH(options))];
    bool as_messages = random_below(seed, 2);
    Buffer text = {0};

    write_random_csv(&text, as_messages, seed);
    assert_string_equal(
        read_csv(text, ",", option, as_messages).bytes,
        replace_all(read_csv(replace_all(text.bytes, ",", WIDE_COMMA), WIDE_COMMA, option, as_messages).bytes,
                    WIDE_COMMA, ",")
            .bytes);
}

TEST(plain_csv_records_are_read_as_the_others_are)
{
    for (uint64_t round = 0, seed = 1; round < 300; round++)
        in_heap(compare_csv_paths, &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_csv_records_are_read_as_the_others_are),
        cmocka_unit_test(nested_fields_become_columns_and_unread_ones_are_only_skipped),
        cmocka_unit_test(a_bad_json_value_names_its_field_and_the_fix),
        cmocka_unit_test(json_messages_may_span_lines_or_be_null),
        cmocka_unit_test(a_map_has_the_order_of_flinks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
