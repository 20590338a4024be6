/*
 * PostgreSQL's pglz decoder copies literals a byte at a time. Coordinates are nearly all literals, and
 * decoding them was most of the time of a first read, so this one copies whole stretches.
 */
#include "storage/unpack.h"

#include "access/detoast.h"
#include "access/toast_compression.h"
#include "access/toast_internals.h"
#include "fmgr.h"
#include "port/pg_bitutils.h"

#define WIDE_COPY 16

/* The most that the items of one control byte take, on either side, with a wide copy running past their end.
 */
#define INPUT_MARGIN (1 + 8 * 3 + WIDE_COPY)
#define OUTPUT_MARGIN (8 * 273 + WIDE_COPY)

/* A match is a length and a distance back into the output, in two bytes or three. Returns false if it is
 * corrupt. */
static inline bool copy_match(const uint8 **input, uint8 **output, const uint8 *output_start)
{
    const uint8 *in = *input;
    uint8 *out = *output;
    int length = (in[0] & 0x0F) + 3, distance = (in[0] & 0xF0) << 4 | in[1];

    *input += length == 18 ? 3 : 2;
    length += length == 18 ? in[2] : 0;
    if (distance == 0 || distance > out - output_start)
        return false;
    if (distance >= WIDE_COPY) {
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
        uint32 control = *in++ | 0x100;

        for (;;) {
            int literals = pg_rightmost_one_pos32(control);

            memcpy(out, in, 8);
            literals = Min(literals, in_end - in);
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

/* NULL if the value is damaged, which PostgreSQL's decoder will then report. */
static struct varlena *decompress(const struct varlena *packed)
{
    size_t in_size = VARSIZE(packed) - VARHDRSZ_COMPRESSED, out_size = TOAST_COMPRESS_EXTSIZE(packed);
    uint8 *padded = palloc(in_size + INPUT_MARGIN);
    struct varlena *full = palloc(VARHDRSZ + out_size + OUTPUT_MARGIN);

    memcpy(padded, (const char *)packed + VARHDRSZ_COMPRESSED, in_size);
    SET_VARSIZE(full, VARHDRSZ + out_size);
    return decode(padded, in_size, (uint8 *)VARDATA(full), out_size) ? full : NULL;
}

const struct varlena *ecef_unpack(Datum stored)
{
    struct varlena *value = (struct varlena *)DatumGetPointer(stored), *full = NULL;

    if (VARATT_IS_EXTERNAL_ONDISK(value))
        value = detoast_external_attr(value);
    if (VARATT_IS_COMPRESSED(value) && TOAST_COMPRESS_METHOD(value) == TOAST_PGLZ_COMPRESSION_ID)
        full = decompress(value);
    if (!full)
        full = pg_detoast_datum(value);
    return (uintptr_t)full % MAXIMUM_ALIGNOF == 0 ? full : pg_detoast_datum_copy(full);
}
