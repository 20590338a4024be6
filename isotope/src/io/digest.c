/* Digests files with XXH3. */
#include "io/digest.h"

#include <sys/param.h>

#define READ_BYTES ((int64_t)64 * DIGEST_BLOCK)

static void release(void *digest)
{
    XXH3_freeState(digest);
}

XXH3_state_t *iso_digest_new(void)
{
    XXH3_state_t *digest = XXH3_createState();
    if (!digest)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
    iso_heap_defer(release, digest);
    XXH3_64bits_reset(digest);
    return digest;
}

uint64_t iso_digest_blocks(Text bytes, int64_t first)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < bytes.length; at += DIGEST_BLOCK) {
        const uint64_t placed[] = {XXH3_64bits(bytes.bytes + at, MIN(bytes.length - at, DIGEST_BLOCK)),
                                   first++};
        sum += XXH3_64bits(placed, sizeof placed);
    }
    return sum;
}

static bool read_piece(const char *path, int64_t at, int64_t end, Buffer *piece)
{
    piece->length = 0;
    return at < end && iso_file_read_at(path, at, MIN(end - at, READ_BYTES), piece) > 0;
}

uint64_t iso_digest_file_blocks(const char *path, int64_t first, int64_t end)
{
    Buffer piece = {0};
    uint64_t sum = 0;
    for (int64_t at = first * DIGEST_BLOCK; read_piece(path, at, end, &piece); at += READ_BYTES)
        sum += iso_digest_blocks((Text){piece.bytes, piece.length}, at / DIGEST_BLOCK);
    iso_free(piece.bytes);
    return sum;
}

void iso_digest_file(XXH3_state_t *digest, const char *path, int64_t length)
{
    Buffer piece = {0};
    for (int64_t at = 0; read_piece(path, at, length, &piece); at += READ_BYTES)
        XXH3_64bits_update(digest, piece.bytes, piece.length);
    iso_free(piece.bytes);
}
