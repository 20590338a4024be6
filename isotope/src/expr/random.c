/* Random values, which a retraction draws again as its row did. */
#include <openssl/rand.h>
#include <stdio.h>
#include <xxhash.h>

#include "expr/function.h"

#define POOL_BYTES 4096
#define UUID_LENGTH 36

typedef struct {
    RandomBits bits[POOL_BYTES / sizeof(RandomBits)];
    size_t left;
} RandomPool;

RandomBits iso_call_random(const Call *call, int row)
{
    if (call->batch->seeds) {
        const uint64_t source[] = {call->batch->seeds[row], (uint64_t)call->batch->clocks[row]};
        XXH128_hash_t hash = XXH3_128bits_withSeed(source, sizeof source, (uint64_t)call->step);

        return (RandomBits){hash.high64, hash.low64};
    }

    RandomPool *pool = *call->memo = *call->memo ? *call->memo : ISO_NEW(RandomPool);
    if (!pool->left) {
        if (RAND_bytes((unsigned char *)pool->bits, sizeof pool->bits) != 1)
            iso_raise(ISO_ERROR_SYSTEM, "the system gives no random numbers");
        pool->left = ISO_LENGTH(pool->bits);
    }
    return pool->bits[--pool->left];
}

/* Version 4 of RFC 4122. */
static bool random_uuid(const Call *call, const Cell *args, Cell *result)
{
    (void)args;
    RandomBits bits = iso_call_random(call, call->row);
    char *out = iso_arena_alloc(call->arena, UUID_LENGTH + 1);

    sprintf(out, "%08x-%04x-4%03x-%04x-%012llx", (unsigned)(bits.high >> 32),
            (unsigned)(bits.high >> 16 & 0xffff), (unsigned)(bits.high & 0xfff),
            (unsigned)(bits.low >> 50 | 0x8000), (unsigned long long)(bits.low & 0xffffffffffff));
    result->text = (Text){out, UUID_LENGTH};
    return true;
}

static Expr *bind_random(Expr *call)
{
    call->reads_clock = true;
    return call;
}

const Function iso_random_functions[] = {
    {"UUID", "", TYPE_STRING, .scalar = random_uuid, .bind = bind_random},
    {0},
};
