/* Lines that vary as users' lines do: the decoder's fast paths give what its general parser gives. */
#include <stdio.h>
#include <stdlib.h>

#include "common/tests/unit.h"
#include "in_heap.h"
#include "random.h"
#include "value/number.h"
#include "json/decode.h"
#include "json/encode.h"

#define PICK(seed, list) (list)[random_below(seed, ISO_LENGTH(list))]
#define LONG_KEY "a_key_that_is_longer_than_two_vectors_"

static const TypeChildren numbers = {1, 1, {{.type.kind = TYPE_INT}}};
static const TypeChildren place = {2, 1, {{"id", .type.kind = TYPE_INT}, {"city", .type.kind = TYPE_STRING}}};

static const DecodedColumn columns[] = {
    {"id", {.kind = TYPE_BIGINT}, ROLE_FIELD, .needed = true},
    {"user_name", {.kind = TYPE_STRING}, ROLE_FIELD, .needed = true},
    {"ratio", {.kind = TYPE_DOUBLE}, ROLE_FIELD, .needed = true},
    {"price", {TYPE_DECIMAL, .precision = 6, .scale = 2}, ROLE_FIELD, .needed = true},
    {"ok", {.kind = TYPE_BOOLEAN}, ROLE_FIELD, .needed = true},
    {"tags", {TYPE_ARRAY, .children = &numbers}, ROLE_FIELD, .needed = true},
    {LONG_KEY "1", {.kind = TYPE_TINYINT}, ROLE_FIELD, .needed = true},
    {"unread", {.kind = TYPE_INT}, ROLE_FIELD, .needed = false},
    {"place", {TYPE_ROW, .children = &place}, ROLE_FIELD, .needed = false},
    {"id", {.kind = TYPE_INT}, ROLE_NESTED, .needed = true, .parent = 8, .position = 0},
    {"city", {.kind = TYPE_STRING}, ROLE_NESTED, .needed = true, .parent = 8, .position = 1},
};

/* Each key with two values that suit it. */
static const char *const members[][3] = {
    {"id", "1234567890123", "-7"},
    {"user_name", "\"a\\\"b\\u00e9\"", "\"\""},
    {"ratio", "-12.25", "0.1234567890123456"},
    {"price", "12.345", "7"},
    {"ok", "true", "false"},
    {"tags", "[1, 2]", "[]"},
    {LONG_KEY "1", "-127", "0"},
    {LONG_KEY "2", "5", "\"x\""},
    {"unread", "1.5", "true"},
    {"city", "\"Zo\xc3\xab\"", "\"x\""},
    {"other", "{\"id\":[\"a\",{}]}", "[\"x\",1]"},
    {"place", NULL, NULL},
};
static const char *const odd_keys[] = {"userName", "ID", "_retract", "", "\\u0069d", "id", "place", "ok"};
static const char *const odd_values[] = {"null",
                                         "null",
                                         "null",
                                         "\"12\"",
                                         "-0",
                                         "-0.0",
                                         "1e2",
                                         "01",
                                         "1.",
                                         "-",
                                         "-.5",
                                         "99999.995",
                                         "-128",
                                         "128",
                                         "12345678.5",
                                         "1234567890123456789",
                                         "truee",
                                         "fals",
                                         "{}",
                                         "[1]",
                                         "\"a\tb\"",
                                         "false",
                                         ""};

typedef struct {
    const char *comma, *colon, *inside, *end;
} Style;

static const Style styles[] = {
    {",", ":", "", ""}, {", ", ": ", "", "\r"}, {" , ", " : ", " ", " "}, {",", ":\t", "", ""}};

static void write_object(Buffer *out, Style style, int depth, uint64_t *seed)
{
    uint32_t first = random_below(seed, ISO_LENGTH(members)), step = random_below(seed, 2) ? 5 : 7,
             written = 0;

    iso_buffer_printf(out, "{%s", style.inside);
    for (uint32_t i = 0; i < ISO_LENGTH(members); i++) {
        const char *const *member = members[(first + i * step) % ISO_LENGTH(members)];

        if (random_below(seed, 3) == 0 || (!member[1] && depth == 2))
            continue;
        iso_buffer_printf(out, "%s\"%s\"%s", written++ ? style.comma : "",
                          random_below(seed, 100) ? member[0] : PICK(seed, odd_keys), style.colon);
        if (random_below(seed, 40) == 0)
            iso_buffer_printf(out, "%s", PICK(seed, odd_values));
        else if (member[1])
            iso_buffer_printf(out, "%s", member[1 + random_below(seed, 2)]);
        else
            write_object(out, style, depth + 1, seed);
    }
    iso_buffer_printf(out, "%s}", style.inside);
}

static void damage(Buffer *line, uint64_t *seed)
{
    static const char bytes[] = "01-.e\"\"\\{}[],: \tnu\xc3\x80\x01";
    size_t at = random_below(seed, line->length);
    uint32_t kind = random_below(seed, 3);

    iso_buffer_reserve(line, 2);
    memmove(line->bytes + at + (kind == 0), line->bytes + at + (kind == 1), line->length - at);
    line->length += (kind == 0) - (kind == 1);
    if (kind != 1)
        line->bytes[at] = bytes[random_below(seed, strlen(bytes))];
}

/* The rows as JSON again, then the numbers of the bad lines. Returns how many rows there are. */
static size_t transcribe(Decoder *decoder, Encoder *encoder, Buffer *text, Buffer *out)
{
    size_t rows = 0;

    memset(iso_buffer_reserve(text, JSON_PADDING), 0, JSON_PADDING);

    Decoded decoded =
        decoder->run(decoder, (Records){.bytes = {text->bytes + JSON_PADDING, text->length - JSON_PADDING}});

    out->length = 0;
    for (const DecodedBatch *batch = decoded.batches; batch < decoded.batches + decoded.batch_count; batch++)
        for (int row = 0; row < batch->count; row++, rows++)
            encoder->write(encoder, &(Batch){.count = batch->count, .columns = batch->columns}, row, false,
                           out);
    for (size_t i = 0; i < decoded.bad_count; i++)
        iso_buffer_printf(out, "bad %d\n", (int)decoded.bad[i].index);
    iso_buffer_printf(out, "ignored %d\n", (int)decoded.ignored);
    text->length = JSON_PADDING;
    return rows;
}

static Encoder *new_encoder(void)
{
    TypeChild fields[ISO_LENGTH(columns)];
    int places[ISO_LENGTH(columns)], count = 0;

    for (int c = 0; c < (int)ISO_LENGTH(columns); c++) {
        fields[count] = (TypeChild){columns[c].name, columns[c].type};
        places[count] = c;
        count += columns[c].needed;
    }
    return iso_json_encoder((JsonSettings){0}, fields, count, places);
}

/* No shape and no glue has as many spaces as the parser's lines start with. */
static void compare_paths(void *context)
{
    const int rounds = 400, lines = 24;
    const JsonSettings *settings = context;
    Decoder *fast = iso_json_decoder(*settings, columns, ISO_LENGTH(columns), iso_scanner_choose(NULL));
    Decoder *parser = iso_json_decoder(*settings, columns, ISO_LENGTH(columns), &iso_scanner_portable);
    Encoder *encoder = new_encoder();
    Buffer line = {0}, text = {0}, spaced = {0}, quick = {0}, parsed = {0};
    uint64_t seed = 1, rows = 0;

    iso_buffer_printf(&text, "%*s", JSON_PADDING, "");
    iso_buffer_printf(&spaced, "%*s", JSON_PADDING, "");
    for (int round = 0; round < rounds; round++) {
        Style style = styles[round * ISO_LENGTH(styles) / rounds];

        for (int i = 0; i < lines; i++, line.length = 0) {
            write_object(&line, style, 0, &seed);
            if (random_below(&seed, 4) == 0)
                damage(&line, &seed);
            iso_buffer_printf(&text, "%.*s%s\n", (int)line.length, line.bytes, style.end);
            iso_buffer_printf(&spaced, "%*s%.*s%s\n", JSON_PADDING, "", (int)line.length, line.bytes,
                              style.end);
        }
        rows += transcribe(fast, encoder, &text, &quick);
        transcribe(parser, encoder, &spaced, &parsed);
        assert_string_equal(quick.bytes, parsed.bytes);
    }
    assert_in_range(rows, rounds * lines / 2, rounds * lines * 9 / 10);
}

TEST(by_a_pipeline_s_rules)
{
    in_heap(compare_paths, &(JsonSettings){.prefix = ""});
}

TEST(by_flink_s_rules)
{
    in_heap(compare_paths, &(JsonSettings){"", .as_flink = true, .streams = true});
    in_heap(compare_paths, &(JsonSettings){"", .as_flink = true, .ignores_errors = true});
}

/* More keys than the table of glue holds, several times over. */
static void decode_new_keys(void *unused)
{
    const int lines = 20000;
    Buffer text = {0}, out = {0}, expected = {0};

    (void)unused;
    iso_buffer_printf(&text, "%*s", JSON_PADDING, "");
    for (int i = 0; i < lines; i++) {
        iso_buffer_printf(&text, "{\"key%d\":1,\"id\":%d}\n", i / 3, i);
        iso_buffer_printf(&expected, "{\"id\":%d}\n", i);
    }
    iso_buffer_printf(&expected, "ignored 0\n");
    transcribe(iso_json_decoder((JsonSettings){0}, columns, 1, iso_scanner_choose(NULL)),
               iso_json_encoder((JsonSettings){0}, &(TypeChild){"id", columns->type}, 1, &(int){0}), &text,
               &out);
    assert_string_equal(out.bytes, expected.bytes);
}

TEST(keys_that_hardly_repeat)
{
    in_heap(decode_new_keys, NULL);
}

TEST(long_fractions_round_as_strtod_does)
{
    for (uint64_t round = 0, seed = 2; round < 100000; round++) {
        /* Every other one lies halfway between two doubles, or next to that. */
        int64_t digits = (int64_t)random_below(&seed, INT32_MAX) << 32 | random_below(&seed, UINT32_MAX);
        int scale = (int)random_below(&seed, 20);
        char text[NUMBER_TEXT_MAX];

        if (round % 2) {
            scale = 2;
            digits = ((digits >> 10 | INT64_C(1) << 53) | 1) * 25 + random_below(&seed, 3) - 1;
        }
        digits = round % 3 ? digits : -digits;
        snprintf(text, sizeof text, "%llde-%d", (long long)digits, scale);
        if (iso_decimal_to_double((Scaled){digits, scale}) != strtod(text, NULL))
            fail_msg("%s", text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_a_pipeline_s_rules), cmocka_unit_test(by_flink_s_rules),
        cmocka_unit_test(keys_that_hardly_repeat), cmocka_unit_test(long_fractions_round_as_strtod_does)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
