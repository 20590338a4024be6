/* Bump allocation. */
#include "base/arena.h"

/* Blocks start small, because a job may hold thousands of arenas, one per open window. */
#define FIRST_BLOCK ((size_t)512)
#define LARGEST_BLOCK ((size_t)96 * 1024)

struct ArenaBlock {
    ArenaBlock *next;
    size_t size;
};

static ArenaBlock *take_spare(Arena *arena, size_t size)
{
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->next;
        if (block->size > size)
            return block;
        iso_free(block);
    }
    return NULL;
}

void iso_arena_grow(Arena *arena, size_t size)
{
    ArenaBlock *block = take_spare(arena, size);
    if (!block) {
        size_t usual = arena->used ? 2 * arena->used->size : FIRST_BLOCK;
        usual = usual < LARGEST_BLOCK ? usual : LARGEST_BLOCK;
        size_t wanted = size < usual ? usual : size + size / 8 + 8;
        block = iso_alloc(sizeof *block + wanted);
        block->size = wanted;
    }
    block->next = arena->used;
    arena->used = block;
    arena->next = (char *)(block + 1);
    arena->room = block->size;
    arena->size += block->size;
}

static void free_blocks(ArenaBlock *block)
{
    for (ArenaBlock *next; block; block = next) {
        next = block->next;
        iso_free(block);
    }
}

void iso_arena_reset(Arena *arena)
{
    if (!arena->used)
        return;
    /* One spare block stays beyond those just used, so a burst gives its memory back. */
    if (arena->spare) {
        free_blocks(arena->spare->next);
        arena->spare->next = NULL;
    }
    while (arena->used) {
        ArenaBlock *block = arena->used;
        arena->used = block->next;
        block->next = arena->spare;
        arena->spare = block;
    }
    arena->room = arena->size = 0;
}

void iso_arena_release(Arena *arena)
{
    free_blocks(arena->used);
    free_blocks(arena->spare);
    *arena = (Arena){0};
}
