/* Bump allocation for memory that dies together: a batch's, a round's. Zero is an empty arena. */
#pragma once

#include "base/heap.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    char *next;
    size_t room, size; /* in the last block; of all blocks in use */
    ArenaBlock *used, *spare;
} Arena;

void iso_arena_grow(Arena *arena, size_t size);

/* Forgets every allocation, and keeps the blocks that were in use for the next ones. */
void iso_arena_reset(Arena *arena);
void iso_arena_release(Arena *arena);

/* Aligned to 8 bytes, never NULL, not zeroed. */
static inline void *iso_arena_alloc(Arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (__builtin_expect(size >= arena->room, 0))
        iso_arena_grow(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}
