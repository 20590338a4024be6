/* One tight loop for each common type. They take the lane by value, so that it stays in registers. */
#include "json/values.h"

#include "format/usual.h"
#include "json/convert.h"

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
        uint64_t number = 0;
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

static inline __attribute__((always_inline)) void read_fractions(Lane lane, const ValueReader *reader,
                                                                 const Spot *spots, int count, bool as_double)
{
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        PlainNumber number;
        int row = spot->row;
        bool read = __builtin_expect(read_plain_number(start, end, &number), 1);

        if (read && as_double)
            lane.column.reals[row] = make_double(number);
        else if (read)
            read = iso_decimal_rescale((Scaled){number.digits, number.scale}, lane.field->type,
                                       &lane.column.decimals[row]);
        if (read)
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

static void read_timestamps(Lane lane, const ValueReader *reader, const Spot *spots, int count)
{
    const JsonSettings *settings = &reader->general->settings;
    unsigned lengths = !settings->as_flink                       ? PLAIN_SECONDS | ZONED_SECONDS
                       : lane.field->type.kind == TYPE_TIMESTAMP ? PLAIN_SECONDS
                                                                 : ZONED_SECONDS;
    TimeReader times =
        new_time_reader(settings->dialect == DIALECT_JSON_ISO ? 'T' : ' ', lengths, settings->as_flink);

    for (const Spot *spot = spots; spot < spots + count; spot++) {
        const char *start = value_start(&lane, *spot), *end = value_end(&lane, *spot);
        int row = spot->row;

        if (__builtin_expect(read_usual_time(&times, start, end, &lane.column.integers[row]), 1))
            lane.column.nulls[row] = false;
        else
            read_any(lane.field, lane.kind, reader, start, end, row);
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
    Type type = lane.field->type;
    bool scalar = lane.kind == JSON_SCALAR, millis = iso_type_is_timestamp(type) && !iso_type_is_wide(type);
    if (lane.field->column < 0) {
        read_each(lane, reader, spots, count);
        return;
    }
    lane.column = reader->columns[lane.field->column];
    if (scalar && iso_type_is_integer(type))
        read_integers(lane, reader, spots, count, 0, largest_integer(type.kind));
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
