/* The decoder: each SIMD path equals the portable one, and the fast path accepts just what the parser does.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/tests/unit.h"
#include "in_heap.h"
#include "random.h"
#include "value/escape.h"
#include "json/decode.h"
#include "json/encode.h"

#define ROOM 4096

static char *padded(void)
{
    return (char *)iso_alloc_zero(ROOM + 2 * JSON_PADDING) + JSON_PADDING;
}

/* The plainest possible reading of what a token is. */
static void expect_tokens(const char *text, size_t length, const JsonIndex *index)
{
    int tokens = 0;
    bool escaped = false, bad = false;
    for (size_t at = 0; at < length; at++) {
        bool control = (unsigned char)text[at] < ' ';
        if (control || (text[at] == '"' && !escaped))
            assert_int_equal(index->tokens[tokens++], at);
        escaped = text[at] == '\\' && !escaped;
        bad |= escaped && json_escape_length(text + at) == 0;
    }
    assert_int_equal(index->token_count, tokens);
    for (size_t at = 0; at < length; at += 7)
        for (size_t size = 0; at + size <= length; size += 1 + size / 2)
            assert_int_equal(iso_index_has_backslash(index, at, size), memchr(text + at, '\\', size) != NULL);
    assert_int_equal(index->has_bad_escape, bad);
}

static void index_random_bytes(void *unused)
{
    (void)unused;
    static const char *const alphabets[] = {
        "\"\\\\\\", "\"\"\"\n", "aaaaaaaaaaaaaaaaaaan\"\\\n\t\xc3u0",
        "\x1f \x7f\x80\x9f\xff\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\\"};
    char *room = padded();
    JsonIndex *index = ISO_NEW(JsonIndex);
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        char *text = room + random_below(&seed, 64);
        const char *alphabet = alphabets[round % ISO_LENGTH(alphabets)];
        size_t length = 1 + random_below(&seed, round % 50 ? 400 : ROOM - 64);
        for (size_t at = 0; at < length; at++)
            text[at] = at + 1 == length ? '\n' : alphabet[random_below(&seed, strlen(alphabet))];
        for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++) {
            if (!(*scanner)->supported())
                continue;
            (*scanner)->index(text, length, index);
            expect_tokens(text, length, index);
        }
    }
}

TEST(every_path_finds_the_tokens)
{
    in_heap(index_random_bytes, NULL);
}

/* Mostly well-formed text with one doubtful character, so that each fault must be found by itself. */
static void index_random_characters(void *unused)
{
    (void)unused;
    static const char *const good[] = {"a",   "\xc2\x80", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf",
                                       "\\n", "\\uAf09",  "\\\\"};
    static const char doubtful[] = "\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff";
    static const char digits[] = "09afAF09afAF09afAF/:@G`g\x10\xb0\xe1";
    char *text = padded();
    JsonIndex *index = ISO_NEW(JsonIndex);
    for (uint64_t round = 0, seed = 5; round < 20000; round++) {
        char *end = stpcpy(text, "{\"\":");
        for (uint32_t count = random_below(&seed, 40); count > 0; count--)
            end = stpcpy(end, good[random_below(&seed, ISO_LENGTH(good))]);
        const char *alphabet = round % 4 ? doubtful : digits;
        end = stpcpy(end, round % 4 ? "" : "\\u");
        for (uint32_t count = round % 4 ? 1 + random_below(&seed, 4) : 4; count > 0; count--)
            *end++ = alphabet[random_below(&seed, strlen(alphabet))];
        Text line = {text, stpcpy(end, "\n") - text};
        for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++) {
            if (!(*scanner)->supported())
                continue;
            (*scanner)->index(text, line.length, index);
            assert_int_equal(index->has_bad_utf8, iso_utf8_valid_prefix(line) < line.length);
            assert_int_equal(index->has_bad_escape,
                             alphabet == digits && json_escape_length(end - LONGEST_ESCAPE) == 0);
        }
    }
}

TEST(every_path_finds_a_broken_character)
{
    in_heap(index_random_characters, NULL);
}

static void unescape_random_strings(void *unused)
{
    (void)unused;
    static const char *const pieces[][2] = {{"u", "u"},
                                            {"btn", "btn"},
                                            {"\\\\", "\\"},
                                            {"\\\"", "\""},
                                            {"\\/", "/"},
                                            {"\\n", "\n"},
                                            {"\\b", "\b"},
                                            {"\\f", "\f"},
                                            {"\\r", "\r"},
                                            {"\\t", "\t"},
                                            {"\\u00e9", "\xc3\xa9"},
                                            {"\\u007F", "\x7f"},
                                            {"\\u0800", "\xe0\xa0\x80"},
                                            {"\\uFffd", "\xef\xbf\xbd"},
                                            {"\\uD83D\\ude00", "\xf0\x9f\x98\x80"}};
    char *text = padded(), *expected = padded(), *actual = padded();
    for (uint64_t round = 0, seed = 2; round < 3000; round++) {
        char *text_end = text, *expected_end = expected;
        for (uint32_t count = random_below(&seed, 120); count > 0; count--) {
            uint32_t piece = random_below(&seed, ISO_LENGTH(pieces) - (round % 4 ? 1 : 0));
            text_end = stpcpy(text_end, pieces[piece][0]);
            expected_end = stpcpy(expected_end, pieces[piece][1]);
        }
        for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++) {
            if (!(*scanner)->supported())
                continue;
            assert_int_equal((*scanner)->unescape((Text){text, text_end - text}, actual),
                             expected_end - expected);
            assert_memory_equal(actual, expected, expected_end - expected);
        }
    }
}

TEST(every_path_resolves_escapes)
{
    in_heap(unescape_random_strings, NULL);
}

static const TypeChild fields[] = {
    {"id", .type.kind = TYPE_BIGINT},    {"small", .type.kind = TYPE_INT},
    {"name", .type.kind = TYPE_STRING},  {"at", .type = {TYPE_TIMESTAMP, .precision = MILLIS_PRECISION}},
    {"ratio", .type.kind = TYPE_DOUBLE}, {"price", .type = {TYPE_DECIMAL, .precision = 6, .scale = 2}},
    {"ok", .type.kind = TYPE_BOOLEAN}};

/* The rows as JSON again, or the complaint. */
static const char *decode(Decoder *decoder, Encoder *encoder, const char *lines, Buffer *out)
{
    Decoded decoded = decoder->run(decoder, (Records){.bytes = {lines, strlen(lines)}});
    out->length = 0;
    if (decoded.bad_count)
        iso_buffer_printf(out, "line %d: %s", (int)decoded.bad->index + 1, decoded.bad->problem);
    for (const DecodedBatch *batch = decoded.batches;
         !decoded.bad_count && batch < decoded.batches + decoded.batch_count; batch++)
        for (int row = 0; row < batch->count; row++)
            encoder->write(encoder, &(Batch){.count = batch->count, .columns = batch->columns}, row, false,
                           out);
    iso_buffer_append(out, "", 1);
    return out->bytes;
}

static Decoder *new_decoder(const JsonScanner *scanner)
{
    DecodedColumn *columns = ISO_NEW_ARRAY(DecodedColumn, ISO_LENGTH(fields));
    for (size_t i = 0; i < ISO_LENGTH(fields); i++)
        columns[i] = (DecodedColumn){fields[i].name, fields[i].type, ROLE_FIELD, .needed = true};
    return iso_json_decoder((JsonSettings){0}, columns, ISO_LENGTH(fields), scanner);
}

static Encoder *new_encoder(void)
{
    return iso_json_encoder((JsonSettings){0}, fields, ISO_LENGTH(fields), (int[]){0, 1, 2, 3, 4, 5, 6});
}

static const char sample[] =
    "{\"id\":1234567890123,\"small\":70, \"skipped\":12,\"name\":\"a\\\\b\\u00e9\",\"note\":\"x\\ny\","
    "\"at\":\"2026-02-28 "
    "23:59:07.250\",\"deep\":{\"n\":1,\"s\":\"t\"},\"ratio\":0.5,\"price\":12.5,\"ok\":true}\r\n";

/* One decoder has learned the sample's shape. The other is shown a line only once, behind a space that no
 * shape has, so it always parses. */
static void decode_mutations(void *unused)
{
    (void)unused;
    static const char bytes[] = "0123456789-+.eE\"\\{}[],: \tTZnu\xc3\x01";
    char *line = padded(), *spaced = padded();
    Decoder *fast = new_decoder(iso_scanner_choose(NULL));
    Decoder *slow = new_decoder(&iso_scanner_portable);
    Encoder *encoder = new_encoder();
    Buffer from_fast = {0}, from_slow = {0};
    int accepted = 0, rounds = 20000;
    for (uint64_t round = 0, seed = 3; round < (uint64_t)rounds; round++) {
        memcpy(line, sample, sizeof sample);
        decode(fast, encoder, line, &from_fast);
        for (uint32_t edits = 1 + random_below(&seed, 2); edits > 0; edits--) {
            char *at = line + random_below(&seed, strlen(line) - 1);
            uint32_t kind = random_below(&seed, 3);
            memmove(at + (kind == 0), at + (kind == 1), strlen(at) + 1);
            if (kind != 1)
                *at = bytes[random_below(&seed, strlen(bytes))];
        }
        snprintf(spaced, ROOM, "%*s%s", JSON_PADDING, "", line);
        const char *quick = decode(fast, encoder, line, &from_fast),
                   *parsed = decode(slow, encoder, spaced, &from_slow);
        accepted += *parsed == '{';
        if (*quick != *parsed || (*parsed == '{' && strcmp(quick, parsed) != 0))
            fail_msg("%s gave\n%s\nand\n%s", line, quick, parsed);
    }
    assert_in_range(accepted, rounds / 10, rounds * 9 / 10);
}

TEST(shapes_agree_with_the_parser_on_damaged_lines)
{
    in_heap(decode_mutations, NULL);
}

static void decode_spellings(void *unused)
{
    (void)unused;
    static const char *const cases[][2] = {
        {"\"id\":-9223372036854775808", "\"id\":-9223372036854775808,"},
        {"\"id\":9223372036854775808", "9223372036854775808 is not a valid BIGINT"},
        {"\"id\":\"12\"", "\"id\":12,"},
        {"\"id\":1.20e1", "\"id\":12,"},
        {"\"id\":12.5", "field \"id\": 12.5 is not a valid BIGINT"},
        {"\"id\":012", "column 8, in field \"id\": expected ',' or '}'"},
        {"\"\\u0069d\":1,\"id\":2", "\"id\":2,"},
        {"\"small\":2147483648", "is not a valid INT"},
        {"\"name\":\"\\u0000\\ud83d\\ude00\\/\\ud800\"", "\"name\":\"\\u0000\\uD83D\\uDE00/?\","},
        {"\"name\":[1, {\"a\":2}]", "\"name\":\"[1, {\\\"a\\\":2}]\","},
        {"\"other\":\"\xff\"", "in field \"other\": the text is not UTF-8"},
        {"\"other\":\"\\x\"", "this is not a JSON escape"},
        {"\"other\":[1,]", "expected a JSON value"},
        {"\"at\":\"2026-01-01T01:00:00.120999999+01:00\"", "\"at\":\"2026-01-01 00:00:00.12\","},
        {"\"at\":\"2024-02-29T00:00:09.5Z\"", "\"at\":\"2024-02-29 00:00:09.5\","},
        {"\"at\":\"2026-02-29 00:00:00\"", "is not a valid TIMESTAMP(3)"},
        {"\"at\":\"2026-02-28 00:00:60\"", "is not a valid TIMESTAMP(3)"},
        {"\"at\":-1", "\"at\":\"1969-12-31 23:59:59.999\","},
        {"\"at\":1741944413000", "\"at\":\"2025-03-14 09:26:53\","},
        {"\"at\":1741944413", "1741944413 is not a valid TIMESTAMP(3); it looks like epoch seconds"},
        {"\"at\":1741944413.25", "it looks like epoch seconds"},
        {"\"at\":\"1741944413\"", "it looks like epoch seconds"},
        {"\"at\":1741944413000000", "a number must be whole epoch milliseconds"},
        {"\"id\":1,\xa0\"small\":2", "column 9: the text is not UTF-8"},
        {"\"name\":\"\xed\xa0\x80\"", "the text is not UTF-8"},
        {"\"ratio\":1e7", "\"ratio\":1.0E7,"},
        {"\"ratio\":\"NaN\"", "\"ratio\":\"NaN\","},
        {"\"price\":1.005", "\"price\":1.01,"},
        {"\"price\":10000", "is not a valid DECIMAL(6, 2)"},
        {"\"ok\":1", "is not a valid BOOLEAN"},
    };
    char *line = padded();
    Buffer out = {0};
    for (size_t i = 0; i < ISO_LENGTH(cases); i++) {
        Decoder *decoder = new_decoder(iso_scanner_choose(NULL));
        snprintf(line, ROOM, "{%s}\n", cases[i][0]);
        for (int pass = 0; pass < 2; pass++) /* the second has a shape */
            if (!strstr(decode(decoder, new_encoder(), line, &out), cases[i][1]))
                fail_msg("%s gave %s", line, out.bytes);
    }
}

TEST(values_are_read_as_meant_or_refused)
{
    in_heap(decode_spellings, NULL);
}

#define PACKED_OBJECTS 3000 /* more than a segment, and than a batch */

/* Each object's id is its line times 10000, plus its place in a packed line. */
static uint64_t write_random_line(Buffer *text, int line, uint64_t *seed)
{
    uint32_t kind = random_below(seed, 200), objects = kind < 2 ? PACKED_OBJECTS : random_below(seed, 4);
    if (kind >= 12) {
        iso_buffer_printf(text, kind < 20 ? "\n" : kind < 24 ? "{\"id\":%dx}\n" : "{\"id\":%d0000}\n", line);
        return kind >= 24;
    }
    iso_buffer_printf(text, "[");
    for (uint32_t i = 1; i <= objects; i++)
        iso_buffer_printf(text, "%s{\"id\":%d%04u%s}", i > 1 ? "," : "", line, i,
                          kind % 2 ? ",\"small\":1" : "");
    iso_buffer_printf(text, kind % 2 ? "}\n" : "]\n");
    return kind % 2 ? 0 : objects;
}

static void decode_packed_lines(void *unused)
{
    (void)unused;
    const int lines = 1500;
    Buffer text = {0};
    uint64_t seed = 4, expected = 0, rows = 0;
    iso_buffer_printf(&text, "%*s", JSON_PADDING, "");
    for (int line = 1; line <= lines; line++)
        expected += write_random_line(&text, line, &seed);
    memset(iso_buffer_reserve(&text, JSON_PADDING), 0, JSON_PADDING);
    Decoder *decoder = new_decoder(iso_scanner_choose(NULL));
    Decoded decoded =
        decoder->run(decoder, (Records){.bytes = {text.bytes + JSON_PADDING, text.length - JSON_PADDING}});
    const RowOrigin *origins = decoder->origins(decoder);
    for (const DecodedBatch *batch = decoded.batches; batch < decoded.batches + decoded.batch_count;
         batch++) {
        for (int row = 0; row < batch->count; row++) {
            RowOrigin position = origins[rows++];
            assert_int_equal(batch->columns[0].integers[row],
                             (position.record + 1) * 10000 + position.object);
            assert_true(batch->columns[1].nulls[row]); /* only bad lines have it */
        }
    }
    assert_int_equal(rows, expected);
    assert_int_equal(decoded.records, lines);
    assert_true(rows > 2 * PACKED_OBJECTS);
}

TEST(every_row_of_packed_lines_is_read_once_and_knows_its_position)
{
    in_heap(decode_packed_lines, NULL);
}

static void expect_refusal(Text plan, const char *expected)
{
    IsoError error;
    assert_null(iso_plan_parse(plan.bytes, plan.length, &error));
    if (!strstr(error.message, expected))
        fail_msg("expected \"%s\", got \"%s\"", expected, error.message);
}

#define BYTES(literal) ((Text){literal, sizeof(literal) - 1})

TEST(a_plan_must_be_utf8_and_shallow)
{
    static char deep[100000];
    expect_refusal(BYTES("{\"name\":\"caf\xe9\"}"), "the plan is not UTF-8 text, at byte 12");
    expect_refusal(BYTES("{\"name\":\"\xed\xa0\x80\"}"), "the plan is not UTF-8");
    expect_refusal(BYTES("\xff\xfe{\0}\0"), "the plan is not UTF-8");
    expect_refusal(BYTES("{\0}\0"), "the plan is not UTF-8");
    expect_refusal(BYTES("\xef\xbb\xbf{\"format\":1,\"nodes\":[]}"), "the pipeline has no sink");
    expect_refusal((Text){memset(deep, '[', sizeof deep), sizeof deep}, "the plan nests more than 32 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_finds_the_tokens),
        cmocka_unit_test(every_path_finds_a_broken_character),
        cmocka_unit_test(every_path_resolves_escapes),
        cmocka_unit_test(shapes_agree_with_the_parser_on_damaged_lines),
        cmocka_unit_test(values_are_read_as_meant_or_refused),
        cmocka_unit_test(every_row_of_packed_lines_is_read_once_and_knows_its_position),
        cmocka_unit_test(a_plan_must_be_utf8_and_shallow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
