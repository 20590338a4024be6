/*
 * PostgreSQL's pglz decoder copies literals a byte at a time. Coordinates are nearly all literals, and
 * decoding them was most of the time of a first read, so this one copies whole stretches.
 */
#include "storage/pglz.h"
#include "access/toast_internals.h"
#include "port/pg_bitutils.h"

#define WIDE_COPY 16

/* The most that the items of one control byte give, with a wide copy running past their end. */
#define OUTPUT_MARGIN (8 * 273 + WIDE_COPY)

/* A match is a length and a distance back into the output, in two bytes or three. Returns false if it is
 * corrupt. */
static inline bool copy_match(const uint8 **input, uint8 **output, const uint8 *output_start)
{
    const uint8 *in = *input;
    uint8 *out = *output;
    int length = (in[0] & 0x0F) + 3, distance = (in[0] & 0xF0) << 4 | in[1];

    *input += 2;
    if (unlikely(length == 18))
        length += *(*input)++;
    if (distance == 0 || distance > out - output_start)
        return false;
    if (likely(distance >= WIDE_COPY && length <= WIDE_COPY)) {
        memcpy(out, out - distance, WIDE_COPY);
    } else if (distance >= WIDE_COPY) {
        for (int i = 0; i < length; i += WIDE_COPY)
            memcpy(out + i, out + i - distance, WIDE_COPY);
    } else {
        for (int i = 0; i < length; i++)
            out[i] = out[i - distance];
    }
    *output += length;
    return true;
}

/* Each bit of a control byte, lowest first, says whether an item is a match or a literal byte. */
static bool decode(const uint8 *in, size_t in_size, uint8 *start, size_t out_size)
{
    const uint8 *in_end = in + in_size;
    uint8 *out = start;

    while (in < in_end && out < start + out_size) {
        /* Its own branch lets the processor go on before it has the byte. */
        if (*in == 0 && in_end - in > 8) {
            memcpy(out, in + 1, 8);
            in += 9;
            out += 8;
            continue;
        }

        uint32 control = *in++ | 0x100;
        for (;;) {
            int literals = pg_rightmost_one_pos32(control);

            memcpy(out, in, 8);
            if (unlikely(literals > in_end - in))
                literals = (int)(in_end - in);
            in += literals;
            out += literals;
            control >>= literals + 1;
            if (control == 0 || in >= in_end)
                break;
            if (!copy_match(&in, &out, start) || in > in_end)
                return false;
        }
    }
    return in == in_end && out == start + out_size;
}

struct varlena *ecef_pglz_decompress(const struct varlena *packed)
{
    size_t in_size = VARSIZE(packed) - VARHDRSZ_COMPRESSED, out_size = TOAST_COMPRESS_EXTSIZE(packed);
    struct varlena *full = palloc(VARHDRSZ + out_size + OUTPUT_MARGIN);

    SET_VARSIZE(full, VARHDRSZ + out_size);
    return decode((const uint8 *)packed + VARHDRSZ_COMPRESSED, in_size, (uint8 *)VARDATA(full), out_size)
               ? full
               : NULL;
}
