/* Reads the values of lines that share a shape, with one tight loop per value. */
#include "base/word.h"
#include "value/timestamp.h"
#include "json/convert.h"
#include "json/shape.h"

/* What one loop works on, copied so that the compiler keeps it in registers. */
typedef struct {
    const char *starts, *ends; /* the segment, moved by the value's two deltas */
    const uint16_t *start_tokens, *end_tokens;
    Vector column;
} Lane;

static inline const char *value_start(const Lane *lane, ShapedLine line)
{
    return lane->starts + lane->start_tokens[line.token];
}

static inline const char *value_end(const Lane *lane, ShapedLine line)
{
    return lane->ends + lane->end_tokens[line.token];
}

/* Anything that the loops below do not know by sight. */
static __attribute__((noinline)) void read_any(const ShapeValue *value, const ShapeReader *reader,
                                               const char *start, const char *end, int row)
{
    JsonValue json = {.text = {start, end - start}, value->kind, .size = 1};
    if (value->kind == JSON_SCALAR && (end <= start || iso_json_skip_scalar(start) != end))
        reader->refused[row] = true;
    else if (value->field && !iso_json_is_null(&json))
        reader->refused[row] |=
            !iso_row_read_field(reader->general, value->field, &json, (RowSlot){reader->columns, row});
}

static void read_holes(Lane lane, const ShapeValue *value, const ShapeReader *reader, const ShapedLine *lines,
                       int count)
{
    JsonLine *parsed = &reader->general->parsed;
    for (const ShapedLine *line = lines; line < lines + count; line++) {
        parsed->at = value_start(&lane, *line);
        if (!iso_json_parse(parsed) ||
            !iso_row_read_field(reader->general, value->field, parsed->values.items,
                                (RowSlot){reader->columns, line->row}))
            reader->refused[line->row] = true;
    }
}

static inline uint64_t non_digits(uint64_t digits)
{
    return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Eight digit values, the first in the lowest byte, as a number. */
static inline uint64_t join_digits(uint64_t digits)
{
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The last `count` bytes before `end` as digit values; `count` is 1 to 8. */
static inline uint64_t digits_before(const char *end, size_t count)
{
    return (iso_word_load(end - 8) ^ EACH_BYTE('0')) & ~UINT64_C(0) << (64 - 8 * count);
}

/* Up to 16 digits without a sign or a leading zero. */
static inline bool read_plain_integer(const char *start, const char *end, uint64_t *result)
{
    size_t length = end - start;
    uint64_t bad = (*start == '0') & (length > 1);
    if (__builtin_expect(length - 1 < 8, 1)) {
        uint64_t digits = digits_before(end, length);
        *result = join_digits(digits);
        return !(bad | non_digits(digits));
    }
    if (length - 1 >= 16)
        return false;
    uint64_t high = digits_before(end - 8, length - 8), low = digits_before(end, 8);
    *result = join_digits(high) * 100000000 + join_digits(low);
    return !(bad | non_digits(high) | non_digits(low));
}

static void check_scalars(Lane lane, const ShapeValue *value, const ShapeReader *reader,
                          const ShapedLine *lines, int count)
{
    for (const ShapedLine *line = lines; line < lines + count; line++) {
        const char *start = value_start(&lane, *line), *end = value_end(&lane, *line);
        uint64_t unused;
        if (__builtin_expect(!read_plain_integer(start, end, &unused), 0))
            read_any(value, reader, start, end, line->row);
    }
}

/* Numbers from `least` to `most` need no closer look. */
static inline __attribute__((always_inline)) void read_integers(Lane lane, const ShapeValue *value,
                                                                const ShapeReader *reader,
                                                                const ShapedLine *lines, int count,
                                                                uint64_t least, uint64_t most)
{
    for (const ShapedLine *line = lines; line < lines + count; line++) {
        const char *start = value_start(&lane, *line), *end = value_end(&lane, *line);
        uint64_t number;
        int row = line->row;
        if (__builtin_expect(read_plain_integer(start, end, &number) && number - least <= most - least, 1)) {
            lane.column.integers[row] = (int64_t)number;
            lane.column.nulls[row] = false;
        } else {
            read_any(value, reader, start, end, row);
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
static void read_timestamps(Lane lane, const ShapeValue *value, const ShapeReader *reader,
                            const ShapedLine *lines, int count)
{
    const JsonSettings *settings = &reader->general->settings;
    char separator = settings->dialect == DIALECT_JSON_ISO ? 'T' : ' ';
    unsigned lengths = !settings->as_flink                         ? PLAIN_SECONDS | ZONED_SECONDS
                       : value->field->type.kind == TYPE_TIMESTAMP ? PLAIN_SECONDS
                                                                   : ZONED_SECONDS;
    uint64_t date = iso_word_load("1970-01-"),
             time = iso_word_load(separator == 'T' ? "01T00:00" : "01 00:00");
    int64_t minute = 0;
    for (const ShapedLine *line = lines; line < lines + count; line++) {
        const char *start = value_start(&lane, *line), *end = value_end(&lane, *line);
        int row = line->row;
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
            read_any(value, reader, start, end, row);
        }
    }
}

/* Strings point into the input, but for those with an escape. Listing those first spares a branch on each. */
static void read_strings(Lane lane, const ShapeReader *reader, const ShapedLine *lines, int count)
{
    for (const ShapedLine *line = lines; line < lines + count; line++) {
        const char *start = value_start(&lane, *line);
        lane.column.texts[line->row] = (Text){start, value_end(&lane, *line) - start};
        lane.column.nulls[line->row] = false;
    }
    if (!reader->index->has_escapes)
        return;
    RowIndex escaped[BATCH_ROWS];
    size_t escaped_count = 0, total = 0;
    for (const ShapedLine *line = lines; line < lines + count; line++) {
        Text text = lane.column.texts[line->row];
        escaped[escaped_count] = line->row;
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

static void read_each(Lane lane, const ShapeValue *value, const ShapeReader *reader, const ShapedLine *lines,
                      int count)
{
    for (const ShapedLine *line = lines; line < lines + count; line++)
        read_any(value, reader, value_start(&lane, *line), value_end(&lane, *line), line->row);
}

static void read_column(Lane lane, const ShapeValue *value, const ShapeReader *reader,
                        const ShapedLine *lines, int count)
{
    static const int64_t largest[] = {[TYPE_TINYINT] = INT8_MAX,
                                      [TYPE_SMALLINT] = INT16_MAX,
                                      [TYPE_INT] = INT32_MAX,
                                      [TYPE_BIGINT] = INT64_MAX};
    Type type = value->field->type;
    bool scalar = value->kind == JSON_SCALAR, millis = iso_type_is_timestamp(type) && !iso_type_is_wide(type);
    if (value->field->column < 0) {
        read_each(lane, value, reader, lines, count);
        return;
    }
    lane.column = reader->columns[value->field->column];
    if (scalar && iso_type_is_integer(type))
        read_integers(lane, value, reader, lines, count, 0, largest[type.kind]);
    else if (scalar && millis && !reader->general->settings.as_flink)
        read_integers(lane, value, reader, lines, count, EPOCH_SECONDS_BELOW, TIMESTAMP_MAX);
    else if (!scalar && millis)
        read_timestamps(lane, value, reader, lines, count);
    else if (!scalar && type.kind == TYPE_STRING)
        read_strings(lane, reader, lines, count);
    else
        read_each(lane, value, reader, lines, count);
}

void iso_shape_read(const Shape *shape, const ShapeReader *reader, const ShapedLine *lines, int count)
{
    for (size_t v = 0; v < shape->values.count; v++) {
        const ShapeValue *value = &shape->values.items[v];
        Lane lane = {.starts = reader->bytes + value->start.delta,
                     .ends = reader->bytes + value->end.delta,
                     .start_tokens = reader->index->tokens + value->start.token,
                     .end_tokens = reader->index->tokens + value->end.token};
        if (!value->field)
            check_scalars(lane, value, reader, lines, count);
        else if (value->kind == JSON_OBJECT || value->kind == JSON_ARRAY)
            read_holes(lane, value, reader, lines, count);
        else
            read_column(lane, value, reader, lines, count);
    }
}
