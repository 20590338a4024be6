/* The pieces of a pool that are too large for a size class. */
#include "base/pool.h"

struct PoolLarge {
    PoolLarge *next, **link;
};

void *iso_pool_alloc_large(Pool *pool, size_t size)
{
    PoolLarge *large = iso_alloc(sizeof *large + size);
    *large = (PoolLarge){pool->large, &pool->large};
    if (large->next)
        large->next->link = &large->next;
    pool->large = large;
    return large + 1;
}

void iso_pool_free_large(void *memory)
{
    PoolLarge *large = (PoolLarge *)memory - 1;
    *large->link = large->next;
    if (large->next)
        large->next->link = large->link;
    iso_free(large);
}

void iso_pool_release(Pool *pool)
{
    while (pool->large)
        iso_pool_free_large(pool->large + 1);
    iso_arena_release(&pool->arena);
    *pool = (Pool){0};
}
