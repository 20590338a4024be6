/* Memory for operator state: pieces are reused by size, and all of it can go at once. Zero is an empty pool.
 */
#pragma once

#include "base/arena.h"
#include "base/prefetch.h"

#define POOL_STEP 16
#define POOL_CLASSES 64

typedef struct PoolLarge PoolLarge;

typedef struct {
    Arena arena;
    void *unused[POOL_CLASSES]; /* a free list per size class */
    PoolLarge *large;
} Pool;

void *iso_pool_alloc_large(Pool *pool, size_t size);
void iso_pool_free_large(void *memory);
void iso_pool_release(Pool *pool);

/* Aligned to 8 bytes, not zeroed. */
static inline void *iso_pool_alloc(Pool *pool, size_t size)
{
    size_t size_class = size ? (size - 1) / POOL_STEP : 0;
    if (size_class >= POOL_CLASSES)
        return iso_pool_alloc_large(pool, size);
    void **piece = pool->unused[size_class];
    if (!piece)
        return iso_arena_alloc(&pool->arena, (size_class + 1) * POOL_STEP);
    pool->unused[size_class] = *piece;
    iso_prefetch(*piece);
    return piece;
}

/* `size` is the one that the piece was allocated with. */
static inline void iso_pool_free(Pool *pool, void *memory, size_t size)
{
    size_t size_class = size ? (size - 1) / POOL_STEP : 0;
    if (!memory)
        return;
    if (size_class >= POOL_CLASSES) {
        iso_pool_free_large(memory);
        return;
    }
    *(void **)memory = pool->unused[size_class];
    pool->unused[size_class] = memory;
}
