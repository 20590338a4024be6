/* Asks for memory before it is read. The address need not be valid. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CACHE_LINE ((size_t)64)

/* GCC takes a function that only prefetches to have no effect, and drops its calls. The empty statement is
 * one. */
static inline void iso_prefetch(const void *memory)
{
    __builtin_prefetch(memory);
    __asm__ volatile("");
}

static inline void iso_prefetch_bytes(const void *memory, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        iso_prefetch((const void *)((uintptr_t)memory + at));
}
