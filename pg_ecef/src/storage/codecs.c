/*
 * The stored encodings of TimescaleDB: array, dictionary, Gorilla, delta of delta, boolean, and all NULL.
 * Each starts with a byte that names it, and a new layout gets a new number.
 */
#include "storage/codecs.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

enum {
    ENCODING_ARRAY = 1,
    ENCODING_DICTIONARY = 2,
    ENCODING_GORILLA = 3,
    ENCODING_DELTA_DELTA = 4,
    ENCODING_BOOLEAN = 5,
    ENCODING_NULL = 6
};

/* Where the encodings' fields lie, counted from the start of the varlena. */
#define ENCODING_AT 4
#define HAS_NULLS_AT 5
#define LIST_HEADER_SIZE 16
#define DELTA_HEADER_SIZE 24
#define BOOLEAN_HEADER_SIZE 8
#define GORILLA_HEADER_SIZE 24
#define GORILLA_SIZES_AT 8
#define LEADING_ZEROS_BITS 6

#define RUN_SELECTOR 15
#define RUN_VALUE_BITS 36
#define WIDEST_BLOCK 64

typedef struct Cursor {
    const char *at, *end;
    uint32 rows; /* no list is longer */
    bool broken;
} Cursor;

typedef struct Integers {
    uint64 *values;
    uint32 count;
} Integers;

static const void *take(Cursor *cursor, size_t bytes)
{
    const char *start = cursor->at;

    if (cursor->broken || bytes > (size_t)(cursor->end - start)) {
        cursor->broken = true;
        return NULL;
    }
    cursor->at += bytes;
    return start;
}

/* Returns how many integers the block held. `out` has room for `room`, and WIDEST_BLOCK more. */
static uint32 unpack_block(uint64 block, int selector, uint64 *out, uint32 room)
{
    static const uint8 widths[RUN_SELECTOR] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 21, 32, 64};

    if (selector == 0)
        return 0;
    if (selector == RUN_SELECTOR) {
        uint32 count = Min(block >> RUN_VALUE_BITS, room);
        for (uint32 i = 0; i < count; i++)
            out[i] = block & ((UINT64CONST(1) << RUN_VALUE_BITS) - 1);
        return count;
    }

    int width = widths[selector];
    for (int i = 0; i < 64 / width; i++)
        out[i] = block >> (i * width) & PG_UINT64_MAX >> (64 - width);
    return 64 / width;
}

/* Simple-8b with runs: the counts of integers and blocks, a 4-bit selector for each block, the blocks. */
static Integers take_integers(Cursor *cursor)
{
    const uint32 *counts = take(cursor, 2 * sizeof(uint32));
    size_t block_count = counts ? counts[1] : 0;
    const uint64 *selectors = take(cursor, (block_count + 15) / 16 * sizeof(uint64));
    const uint64 *blocks = take(cursor, block_count * sizeof(uint64));

    if (!counts || !selectors || !blocks || counts[0] > cursor->rows) {
        cursor->broken = true;
        return (Integers){0};
    }

    Integers list = {palloc((counts[0] + WIDEST_BLOCK) * sizeof(uint64)), 0};
    for (size_t i = 0; i < block_count && list.count < counts[0]; i++)
        list.count += unpack_block(blocks[i], selectors[i / 16] >> (i % 16 * 4) & 15,
                                   list.values + list.count, counts[0] - list.count);
    cursor->broken |= list.count < counts[0];
    list.count = Min(list.count, counts[0]);
    return list;
}

/* A list of sizes, then the values, laid out as in a tuple. Returns their number. */
static uint32 take_datums(Cursor *cursor, Form_pg_attribute attribute, Datum *values)
{
    Integers sizes = take_integers(cursor);
    int length = attribute->attlen;

    for (uint32 i = 0; i < sizes.count; i++) {
        const char *start = take(cursor, sizes.values[i]);
        if (!start || sizes.values[i] == 0) {
            cursor->broken = true;
            return 0;
        }
        start = (const char *)att_align_pointer((uintptr_t)start, attribute->attalign, length, start);
        if (start >= cursor->at || att_addlength_pointer(start, length, start) != cursor->at) {
            cursor->broken = true;
            return 0;
        }
        values[i] = fetch_att(start, attribute->attbyval, length);
    }
    return sizes.count;
}

static uint32 take_array(Cursor *cursor, Form_pg_attribute attribute, Datum *values, Integers *null_flags)
{
    take(cursor, LIST_HEADER_SIZE);
    if (null_flags)
        *null_flags = take_integers(cursor);
    return take_datums(cursor, attribute, values);
}

static uint32 take_dictionary(Cursor *cursor, Form_pg_attribute attribute, Datum *values,
                              Integers *null_flags)
{
    Datum *distinct = palloc(cursor->rows * sizeof *distinct);

    take(cursor, LIST_HEADER_SIZE);
    Integers codes = take_integers(cursor);
    if (null_flags)
        *null_flags = take_integers(cursor);
    uint32 distinct_count = take_datums(cursor, attribute, distinct);

    for (uint32 i = 0; i < codes.count; i++) {
        if (codes.values[i] >= distinct_count) {
            cursor->broken = true;
            return 0;
        }
        values[i] = distinct[codes.values[i]];
    }
    return codes.count;
}

static uint32 take_deltas(Cursor *cursor, Datum *values, Integers *null_flags)
{
    uint64 delta = 0, value = 0;

    take(cursor, DELTA_HEADER_SIZE);
    Integers zigzag = take_integers(cursor);
    if (null_flags)
        *null_flags = take_integers(cursor);

    for (uint32 i = 0; i < zigzag.count; i++) {
        delta += (zigzag.values[i] >> 1) ^ -(zigzag.values[i] & 1);
        value += delta;
        values[i] = UInt64GetDatum(value);
    }
    return zigzag.count;
}

typedef struct Bits {
    const uint64 *words;
    uint64 next, count;
} Bits;

static Bits take_bits(Cursor *cursor, uint32 words)
{
    const uint64 *start = take(cursor, (size_t)words * sizeof(uint64));

    return (Bits){start, 0, start ? (uint64)words * 64 : 0};
}

/* The lowest bits come first. Past the end it gives 0, and leaves `next` above `count`. */
static inline uint64 next_bits(Bits *bits, uint32 width)
{
    uint64 at = bits->next;

    bits->next += width;
    if (width == 0 || bits->next > bits->count)
        return 0;

    uint64 low = bits->words[at / 64] >> at % 64,
           high = bits->words[(bits->next - 1) / 64] << 1 << (63 - at % 64);
    return (low | high) & PG_UINT64_MAX >> (64 - width);
}

/*
 * Each value is the one before it, or that with some middle bits flipped. Two lists of flags say whether it
 * differs, and whether those bits have moved; then come their places, their numbers, and the bits.
 */
static uint32 take_floats(Cursor *cursor, Datum *values, Integers *null_flags)
{
    const char *header = take(cursor, GORILLA_HEADER_SIZE);
    if (!header)
        return 0;

    const uint32 *sizes = (const uint32 *)(header + GORILLA_SIZES_AT);
    Integers differs = take_integers(cursor), moves = take_integers(cursor);
    Bits places = take_bits(cursor, sizes[0]);
    Integers widths = take_integers(cursor);
    Bits flips = take_bits(cursor, sizes[1]);
    if (null_flags)
        *null_flags = take_integers(cursor);

    uint64 value = 0;
    uint32 changes = 0, moved = 0, width = 0, shift = 0;
    for (uint32 i = 0; i < differs.count; i++) {
        if (differs.values[i] && changes++ < moves.count) {
            if (moves.values[changes - 1] && moved++ < widths.count) {
                width = Min(widths.values[moved - 1], 64);
                shift = (64 - width - next_bits(&places, LEADING_ZEROS_BITS)) % 64;
            }
            value ^= next_bits(&flips, width) << shift;
        }
        values[i] = UInt64GetDatum(value);
    }
    cursor->broken |= changes != moves.count || moved != widths.count || places.next > places.count ||
                      flips.next > flips.count;
    return differs.count;
}

/* There is a value for every row, NULL or not, and the flags mark those that are not. */
static uint32 take_booleans(Cursor *cursor, Datum *values, Integers *null_flags)
{
    uint32 present = 0;

    take(cursor, BOOLEAN_HEADER_SIZE);
    Integers all = take_integers(cursor);
    if (null_flags)
        *null_flags = take_integers(cursor);
    for (uint32 i = 0; i < all.count; i++) {
        bool has_flag = null_flags && i < null_flags->count;

        if (has_flag)
            null_flags->values[i] = !null_flags->values[i];
        if (!has_flag || !null_flags->values[i])
            values[present++] = BoolGetDatum(all.values[i] != 0);
    }
    return present;
}

/* The points of an array lie at even distances, so its list of sizes need not be decoded. */
static bool append_points(Cursor cursor, EcefBuilder *builder)
{
    take(&cursor, LIST_HEADER_SIZE);

    const uint32 *counts = take(&cursor, 2 * sizeof(uint32));
    if (!counts || counts[0] != cursor.rows ||
        !take(&cursor, (((size_t)counts[1] + 15) / 16 + counts[1]) * sizeof(uint64)))
        return false;

    size_t bytes = cursor.end - cursor.at;
    return bytes % cursor.rows == 0 &&
           ecef_builder_append_points(builder, cursor.at, bytes / cursor.rows, cursor.rows);
}

static bool all_equal(const Datum *values, uint32 count)
{
    return memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

/* Moves the `present` leading values to the rows that are not NULL. */
static bool spread(Integers null_flags, uint32 present, uint32 rows, Datum *values, bool *nulls)
{
    if (null_flags.count != rows)
        return false;
    for (uint32 row = rows; row-- > 0;) {
        nulls[row] = null_flags.values[row] != 0;
        if (!nulls[row] && present == 0)
            return false;
        values[row] = nulls[row] ? 0 : values[--present];
    }
    return present == 0;
}

bool ecef_codec_decode(const struct varlena *compressed, Form_pg_attribute attribute, uint32 rows,
                       EcefBuilder *builder)
{
    const char *bytes = (const char *)compressed;
    Cursor cursor = {bytes, bytes + VARSIZE(compressed), rows, false};
    int encoding = VARSIZE(compressed) > ENCODING_AT ? bytes[ENCODING_AT] : 0;
    Integers null_flags = {0};
    Integers *wanted = VARSIZE(compressed) > HAS_NULLS_AT && bytes[HAS_NULLS_AT] ? &null_flags : NULL;

    if (encoding == ENCODING_NULL) {
        ecef_builder_repeat(builder, 0, true, rows);
        return true;
    }
    if (encoding == ENCODING_ARRAY && !wanted && builder->shape.type == ECEF_TYPE_GEOMETRY &&
        append_points(cursor, builder))
        return true;

    Datum *values = palloc(rows * sizeof *values);
    bool *nulls = wanted ? palloc(rows * sizeof *nulls) : NULL;
    uint32 present;

    if (encoding == ENCODING_ARRAY)
        present = take_array(&cursor, attribute, values, wanted);
    else if (encoding == ENCODING_DICTIONARY)
        present = take_dictionary(&cursor, attribute, values, wanted);
    else if (encoding == ENCODING_GORILLA && attribute->attbyval)
        present = take_floats(&cursor, values, wanted);
    else if (encoding == ENCODING_DELTA_DELTA && attribute->attbyval)
        present = take_deltas(&cursor, values, wanted);
    else if (encoding == ENCODING_BOOLEAN && attribute->attbyval)
        present = take_booleans(&cursor, values, wanted);
    else
        return false;
    if (cursor.broken || !(wanted ? spread(null_flags, present, rows, values, nulls) : present == rows))
        return false;
    if (!wanted && all_equal(values, rows))
        ecef_builder_repeat(builder, values[0], false, rows);
    else
        ecef_builder_append(builder, values, nulls, rows);
    return true;
}
