/* One tight loop for each common type. They take the lane by value, so that it stays in registers. */
#include "json/values.h"

#include <stdlib.h>

#include "value/number.h"
#include "value/timestamp.h"
#include "json/convert.h"
#include "json/digits.h"

#define EXACT_IN_DOUBLE (INT64_C(1) << 53)

static inline const char *value_start(const Lane *lane, Spot spot)
{
    return lane->starts + lane->start_offsets[spot.at];
}

static inline const char *value_end(const Lane *lane, Spot spot)
{
    return lane->ends + lane->end_offsets[spot.at];
}

/* Anything that the loops below do not know by sight. */
static __attribute__((noinline)) void read_any(const Field *field, JsonKind kind, const ValueReader *reader,
                                               const char *start, const char *end, int row)
{
    JsonValue json = {.text = {start, end - start}, kind, .size = 1};

    if (kind == JSON_SCALAR && json.text.length == strlen("null") &&
        memcmp(start, "null", strlen("null")) == 0)
        return;
    if (kind == JSON_SCALAR && (end <= start || iso_json_skip_scalar(start) != end))
        reader->refused[row] = true;
    else if (field)
        reader->refused[row] |=
            !iso_row_read_field(reader->general, field, &json, (RowSlot){reader->columns, row});
}

static void read_containers(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    JsonLine *parsed = &reader->general->parsed;
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        parsed->at = value_start(&lane, *spot);
        if (!iso_json_parse(parsed) || !iso_row_read_field(reader->general, lane.field, parsed->values.items,
                                                           (RowSlot){reader->columns, spot->row}))
            reader->refused[spot->row] = true;
    }
}

/* 0 for false, 1 for true, or -1. */
static inline int read_truth(const char *start, const char *end)
{
    bool is_true = end - start == (ptrdiff_t)strlen("true");
    uint64_t differences =
        iso_word_load(start) ^ (is_true ? iso_word_load("true\0\0\0") : iso_word_load("false\0\0"));

    return (differences << (24 + 8 * is_true) == 0) & (end - start == (ptrdiff_t)strlen("false") - is_true)
               ? is_true
               : -1;
}

static void check_scalars(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        uint64_t unused;

        if (__builtin_expect(!read_plain_integer(start, end, &unused), 0) && read_truth(start, end) < 0 &&
            !read_plain_number(start, end, &(PlainNumber){0}))
            read_any(lane.field, lane.kind, reader, start, end, spot->row);
    }
}

/* Numbers from `least` to `most` need no closer look. */
static inline __attribute__((always_inline)) void read_integers(Lane lane, const ValueReader *reader,
                                                                const Spot *spots, int count, uint64_t least,
                                                                uint64_t most)
{
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        uint64_t number;
        int row = spot->row;
        if (__builtin_expect(read_plain_integer(start, end, &number) && number - least <= most - least, 1)) {
            lane.column.integers[row] = (int64_t)number;
            lane.column.nulls[row] = false;
        } else if (least == 0 && *start == '-' && read_plain_integer(start + 1, end, &number) &&
                   number <= most) {
            lane.column.integers[row] = -(int64_t)number;
            lane.column.nulls[row] = false;
        } else {
            read_any(lane.field, lane.kind, reader, start, end, row);
        }
    }
}

static inline bool make_double(PlainNumber number, double *result)
{ /* Where both sides are exact, the quotient is rounded once. */
    *result = __builtin_expect(llabs(number.digits) <= EXACT_IN_DOUBLE, 1)
                  ? (double)number.digits / (double)(int64_t)iso_powers_of_ten[number.scale]
                  : iso_decimal_to_double((Scaled){number.digits, number.scale});
    return true;
}

static inline __attribute__((always_inline)) void read_fractions(Lane lane, const ValueReader *reader,
                                                                 const Spot *spots, int count, bool as_double)
{
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        PlainNumber number;
        int row = spot->row;

        if (__builtin_expect(read_plain_number(start, end, &number), 1) &&
            (as_double ? make_double(number, &lane.column.reals[row])
                       : iso_decimal_rescale((Scaled){number.digits, number.scale}, lane.field->type,
                                             &lane.column.decimals[row])))
            lane.column.nulls[row] = false;
        else
            read_any(lane.field, lane.kind, reader, start, end, row);
    }
}

static void read_booleans(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        int truth = read_truth(start, end);

        if (__builtin_expect(truth >= 0, 1)) {
            lane.column.integers[spot->row] = truth;
            lane.column.nulls[spot->row] = false;
        } else {
            read_any(lane.field, lane.kind, reader, start, end, spot->row);
        }
    }
}

#define DATE_LENGTH 10
#define MINUTE_LENGTH 16 /* "2026-01-01 00:00" */

/* The lengths that ":ss" and its fraction may have, a bit each: without a Z after them, and with one. */
#define PLAIN_SECONDS (1U << 3 | 1U << 5 | 1U << 6 | 1U << 7)
#define ZONED_SECONDS (PLAIN_SECONDS << 8)

/* ":ss", with up to three fraction digits, in milliseconds; or -1. */
static inline int64_t read_seconds(const char *at, size_t length, unsigned lengths)
{
    size_t zoned = at[length - 1] == 'Z';
    length -= zoned;
    if (length > 7 || !(lengths >> (length + 8 * zoned) & 1))
        return -1;
    uint64_t digits = (iso_word_load(at) ^ iso_word_load(":00.000")) & ~UINT64_C(0) >> (64 - 8 * length);
    if (non_digits(digits) | (digits & 0xff0000ff))
        return -1;
    int64_t millis = (int64_t)join_digits((digits & 0xffff00) << 16 | (digits >> 32) << 40);
    return millis < MILLIS_PER_MINUTE ? millis : -1;
}

/* Neighbouring rows mostly share their minute, so the calendar is seldom consulted. */
static void read_timestamps(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    const JsonSettings *settings = &reader->general->settings;
    char separator = settings->dialect == DIALECT_JSON_ISO ? 'T' : ' ';
    unsigned lengths = !settings->as_flink                       ? PLAIN_SECONDS | ZONED_SECONDS
                       : lane.field->type.kind == TYPE_TIMESTAMP ? PLAIN_SECONDS
                                                                 : ZONED_SECONDS;
    uint64_t date = iso_word_load("1970-01-"),
             time = iso_word_load(separator == 'T' ? "01T00:00" : "01 00:00");
    int64_t minute = 0;
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        int row = spot->row;
        int64_t millis = end - start > MINUTE_LENGTH
                             ? read_seconds(start + MINUTE_LENGTH, end - start - MINUTE_LENGTH, lengths)
                             : -1;
        if (__builtin_expect((iso_word_load(start) ^ date) | (iso_word_load(start + 8) ^ time), 0) &&
            millis >= 0) {
            int64_t parsed;
            if ((start[DATE_LENGTH] == separator || !settings->as_flink) &&
                iso_timestamp_parse((Text){start, MINUTE_LENGTH}, &parsed)) {
                date = iso_word_load(start);
                time = iso_word_load(start + 8);
                minute = parsed;
            } else {
                millis = -1;
            }
        }
        if (__builtin_expect(millis >= 0, 1)) {
            lane.column.integers[row] = minute + millis;
            lane.column.nulls[row] = false;
        } else {
            read_any(lane.field, lane.kind, reader, start, end, row);
        }
    }
}

/* Strings point into the input, but for those with an escape. Listing those first spares a branch on each. */
static void read_strings(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot);
        lane.column.texts[spot->row] = (Text){start, value_end(&lane, *spot) - start};
        lane.column.nulls[spot->row] = false;
    }
    if (!reader->index->has_escapes)
        return;
    RowIndex escaped[BATCH_ROWS];
    size_t escaped_count = 0, total = 0;
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        Text text = lane.column.texts[spot->row];
        escaped[escaped_count] = spot->row;
        escaped_count += iso_index_has_backslash(reader->index, text.bytes - reader->bytes, text.length);
        total += text.length;
    }
    char *plain =
        escaped_count ? iso_arena_alloc(&reader->general->output->arena, total + UNESCAPE_SLACK) : NULL;
    for (size_t i = 0; i < escaped_count; i++) {
        Text *text = &lane.column.texts[escaped[i]];
        *text = (Text){plain, reader->scanner->unescape(*text, plain)};
        plain += text->length;
    }
}

static void read_each(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    for (const Spot *spot = spots; spot < spots + count; spot++)
        read_any(lane.field, lane.kind, reader, value_start(&lane, *spot), value_end(&lane, *spot),
                 spot->row);
}

static void read_column(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    static const int64_t largest[] = {[TYPE_TINYINT] = INT8_MAX,
                                      [TYPE_SMALLINT] = INT16_MAX,
                                      [TYPE_INT] = INT32_MAX,
                                      [TYPE_BIGINT] = INT64_MAX};
    Type type = lane.field->type;
    bool scalar = lane.kind == JSON_SCALAR, millis = iso_type_is_timestamp(type) && !iso_type_is_wide(type);
    if (lane.field->column < 0) {
        read_each(lane, reader, spots, count);
        return;
    }
    lane.column = reader->columns[lane.field->column];
    if (scalar && iso_type_is_integer(type))
        read_integers(lane, reader, spots, count, 0, largest[type.kind]);
    else if (scalar && millis && !reader->general->settings.as_flink)
        read_integers(lane, reader, spots, count, EPOCH_SECONDS_BELOW, TIMESTAMP_MAX);
    else if (scalar && type.kind == TYPE_DOUBLE)
        read_fractions(lane, reader, spots, count, true);
    else if (scalar && type.kind == TYPE_DECIMAL)
        read_fractions(lane, reader, spots, count, false);
    else if (scalar && type.kind == TYPE_BOOLEAN)
        read_booleans(lane, reader, spots, count);
    else if (!scalar && millis)
        read_timestamps(lane, reader, spots, count);
    else if (!scalar && type.kind == TYPE_STRING)
        read_strings(lane, reader, spots, count);
    else
        read_each(lane, reader, spots, count);
}

void iso_values_read(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    if (!lane.field)
        check_scalars(lane, reader, spots, count);
    else if (lane.kind == JSON_OBJECT || lane.kind == JSON_ARRAY)
        read_containers(lane, reader, spots, count);
    else
        read_column(lane, reader, spots, count);
}
