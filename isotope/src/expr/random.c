/* Random values, which a retraction draws again as its row did. */
#include <openssl/rand.h>
#include <stdio.h>
#include <xxhash.h>

#include "expr/function.h"

#define POOL_BYTES 4096
#define UUID_LENGTH 36
#define JAVA_MULTIPLIER UINT64_C(0x5deece66d)
#define JAVA_STATE_BITS 48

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

/* With a seed, RAND gives what java.util.Random does. */
static int64_t next_bits(uint64_t *state, int bits)
{
    *state = (*state * JAVA_MULTIPLIER + 11) & ((UINT64_C(1) << JAVA_STATE_BITS) - 1);
    return (int64_t)(*state >> (JAVA_STATE_BITS - bits));
}

/* The variant is the number of arguments without a seed. */
static uint64_t first_state(const Call *call, const Cell *args)
{
    return call->expr->arg_count > call->expr->variant ? args[0].integer ^ JAVA_MULTIPLIER
                                                       : iso_call_random(call, call->row).low;
}

static bool draw_double(const Call *call, const Cell *args, Cell *result)
{
    uint64_t state = first_state(call, args);
    int64_t high = next_bits(&state, 26);

    result->real = (double)(high << 27 | next_bits(&state, 27)) * 0x1p-53;
    return true;
}

static bool draw_integer(const Call *call, const Cell *args, Cell *result)
{
    uint64_t state = first_state(call, args);
    int64_t bound = args[call->expr->arg_count - 1].integer, bits;

    if (bound <= 0 || bound > INT32_MAX)
        return iso_call_fail(call, call->row, "the bound of RAND_INTEGER must be a positive INT");
    do
        bits = next_bits(&state, 31);
    while (bits - bits % bound + bound - 1 > INT32_MAX);
    result->integer = bound & (bound - 1) ? bits % bound : bound * bits >> 31;
    return true;
}

static Expr *bind_random(Expr *call)
{
    call->reads_clock = call->arg_count == call->variant;
    if (!call->reads_clock && call->args[0]->kind == EXPR_CONSTANT && !call->args[0]->value.null)
        iso_raise(
            ISO_ERROR_PLAN,
            "%s with a constant seed is not supported: its sequence depends on which thread reads a row; "
            "leave the seed out, or take it from a column",
            call->name);
    return call;
}

const Function iso_random_functions[] = {
    {"UUID", "", TYPE_STRING, .scalar = random_uuid, .bind = bind_random},
    {"RAND", "|i", TYPE_DOUBLE, .scalar = draw_double, .variant = 0, .bind = bind_random},
    {"RAND_INTEGER", "i|i", TYPE_INT, .scalar = draw_integer, .variant = 1, .bind = bind_random},
    {0},
};
