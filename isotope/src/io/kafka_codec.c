/* A batch does not say how large its records are, so the room doubles until they fit. It is kept for the
 * next. */
#include "io/kafka_codec.h"

#include <libdeflate.h>
#include <lz4frame.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#define FIRST_ROOM ((size_t)128 << 10)

/* Java's client puts this and two versions before blocks of Snappy, each after its size. */
#define SNAPPY_MARK "\x82SNAPPY"
#define SNAPPY_HEADER 16

struct Inflater {
    uint8_t *bytes;
    size_t length, room;
    struct libdeflate_decompressor *gzip;
    LZ4F_dctx *lz4;
    ZSTD_DCtx *zstd;
};

typedef enum {
    INFLATED,
    NO_ROOM,
    DAMAGED
} Outcome;

static void release(void *resource)
{
    Inflater *inflater = resource;

    libdeflate_free_decompressor(inflater->gzip);
    LZ4F_freeDecompressionContext(inflater->lz4);
    ZSTD_freeDCtx(inflater->zstd);
}

Inflater *iso_inflater_new(void)
{
    Inflater *inflater = ISO_NEW(Inflater);

    iso_heap_defer(release, inflater);
    inflater->bytes = iso_alloc(inflater->room = FIRST_ROOM);
    inflater->gzip = libdeflate_alloc_decompressor();
    inflater->zstd = ZSTD_createDCtx();
    if (LZ4F_isError(LZ4F_createDecompressionContext(&inflater->lz4, LZ4F_VERSION)) || !inflater->gzip ||
        !inflater->zstd)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory for Kafka's codecs");
    return inflater;
}

/* These add one frame, member or block to the result, and move `input` past it. */
static Outcome add_gzip(Inflater *inflater, KafkaBytes *input)
{
    size_t read, written;
    enum libdeflate_result result = libdeflate_gzip_decompress_ex(
        inflater->gzip, input->bytes, input->length, inflater->bytes + inflater->length,
        inflater->room - inflater->length, &read, &written);

    if (result != LIBDEFLATE_SUCCESS)
        return result == LIBDEFLATE_INSUFFICIENT_SPACE ? NO_ROOM : DAMAGED;
    inflater->length += written;
    *input = (KafkaBytes){input->bytes + read, input->length - read};
    return INFLATED;
}

static Outcome add_snappy(Inflater *inflater, KafkaBytes *input, bool is_sized)
{
    size_t start = is_sized ? 4 : 0, written = inflater->room - inflater->length;

    if (input->length < start)
        return DAMAGED;

    size_t size = is_sized ? (size_t)kafka_integer(input->bytes, 4) : input->length;
    snappy_status status = size > input->length - start
                               ? SNAPPY_INVALID_INPUT
                               : snappy_uncompress((const char *)input->bytes + start, size,
                                                   (char *)inflater->bytes + inflater->length, &written);

    if (status != SNAPPY_OK)
        return status == SNAPPY_BUFFER_TOO_SMALL ? NO_ROOM : DAMAGED;
    inflater->length += written;
    *input = (KafkaBytes){input->bytes + start + size, input->length - start - size};
    return INFLATED;
}

static Outcome add_lz4(Inflater *inflater, KafkaBytes *input)
{
    size_t read = input->length, written = inflater->room - inflater->length;
    size_t lacking = LZ4F_decompress(inflater->lz4, inflater->bytes + inflater->length, &written,
                                     input->bytes, &read, NULL);

    if (lacking) {
        LZ4F_resetDecompressionContext(inflater->lz4);
        return !LZ4F_isError(lacking) && inflater->length + written == inflater->room ? NO_ROOM : DAMAGED;
    }
    inflater->length += written;
    *input = (KafkaBytes){input->bytes + read, input->length - read};
    return INFLATED;
}

static Outcome add_zstd(Inflater *inflater, KafkaBytes *input)
{
    size_t written =
        ZSTD_decompressDCtx(inflater->zstd, inflater->bytes, inflater->room, input->bytes, input->length);

    if (ZSTD_isError(written))
        return ZSTD_getErrorCode(written) == ZSTD_error_dstSize_tooSmall ? NO_ROOM : DAMAGED;
    inflater->length = written;
    input->length = 0;
    return INFLATED;
}

static Outcome inflate_all(Inflater *inflater, KafkaCodec codec, KafkaBytes input)
{
    bool is_java_s = codec == CODEC_SNAPPY && input.length >= SNAPPY_HEADER &&
                     memcmp(input.bytes, SNAPPY_MARK, sizeof SNAPPY_MARK) == 0;
    Outcome outcome = INFLATED;

    if (is_java_s)
        input = (KafkaBytes){input.bytes + SNAPPY_HEADER, input.length - SNAPPY_HEADER};
    for (inflater->length = 0; outcome == INFLATED && input.length;)
        outcome = codec == CODEC_GZIP     ? add_gzip(inflater, &input)
                  : codec == CODEC_SNAPPY ? add_snappy(inflater, &input, is_java_s)
                  : codec == CODEC_LZ4    ? add_lz4(inflater, &input)
                                          : add_zstd(inflater, &input);
    return outcome;
}

KafkaBytes iso_inflate(Inflater *inflater, KafkaCodec codec, KafkaBytes records)
{
    Outcome outcome;

    while ((outcome = inflate_all(inflater, codec, records)) == NO_ROOM &&
           inflater->room < LARGEST_BATCH_BYTES) {
        uint8_t *larger = iso_alloc(2 * inflater->room);

        iso_free(inflater->bytes);
        inflater->bytes = larger;
        inflater->room *= 2;
    }
    return outcome == INFLATED ? (KafkaBytes){inflater->bytes, inflater->length} : (KafkaBytes){0};
}
