/* Counted blocks with one owner. */
#include "base/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define HUGE_PAGE ((size_t)2 << 20)

struct HeapBlock {
    _Alignas(16) HeapBlock *next;
    HeapBlock **link; /* the pointer that leads here */
    size_t size;
    size_t *account;
};

struct HeapCleanup {
    HeapCleanup *next;
    void (*release)(void *);
    void *resource;
};

void iso_heap_init(Heap *heap)
{
    *heap = (Heap){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void iso_heap_destroy(Heap *heap)
{
    for (HeapCleanup *cleanup = heap->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->resource);
    for (HeapBlock *block = heap->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    pthread_mutex_destroy(&heap->lock);
}

size_t iso_heap_bytes(Heap *heap)
{
    pthread_mutex_lock(&heap->lock);
    size_t bytes = heap->bytes;
    pthread_mutex_unlock(&heap->lock);
    return bytes;
}

void iso_heap_borrow(void (*body)(void *), void *context)
{
    Heap heap;
    IsoError error;

    iso_heap_init(&heap);

    bool succeeded = iso_try(&heap, &error, body, context);

    iso_heap_destroy(&heap);
    if (!succeeded)
        iso_reraise(&error);
}

void iso_heap_defer(void (*release)(void *), void *resource)
{
    Heap *heap = iso_current_heap();
    HeapCleanup *cleanup = ISO_NEW(HeapCleanup);
    pthread_mutex_lock(&heap->lock);
    *cleanup = (HeapCleanup){heap->cleanups, release, resource};
    heap->cleanups = cleanup;
    pthread_mutex_unlock(&heap->lock);
}

static void adopt(Heap *heap, HeapBlock *block)
{
    pthread_mutex_lock(&heap->lock);
    block->next = heap->blocks;
    block->link = &heap->blocks;
    if (block->next)
        block->next->link = &block->next;
    heap->blocks = block;
    heap->bytes += block->size;
    if (block->account)
        *block->account += block->size;
    if (heap->bytes > heap->peak_bytes)
        heap->peak_bytes = heap->bytes;
    pthread_mutex_unlock(&heap->lock);
}

static HeapBlock *disown(Heap *heap, void *memory)
{
    HeapBlock *block = (HeapBlock *)memory - 1;
    pthread_mutex_lock(&heap->lock);
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    heap->bytes -= block->size;
    if (block->account)
        *block->account -= block->size;
    pthread_mutex_unlock(&heap->lock);
    return block;
}

static void admit(Heap *heap, size_t more)
{
    if (!heap->limit)
        return;
    pthread_mutex_lock(&heap->lock);
    bool fits = heap->bytes <= heap->limit && more <= heap->limit - heap->bytes;
    pthread_mutex_unlock(&heap->lock);
    if (!fits)
        iso_raise(
            ISO_ERROR_SYSTEM,
            "the job needs more than its %zu MiB of memory; `isotope explain` shows which state is never "
            "freed, and --memory-limit sets another limit",
            heap->limit >> 20);
}

/* Large blocks are mostly hash tables, where nearly every look-up would otherwise miss the TLB. */
static void ask_for_huge_pages(char *memory, size_t size)
{
    size_t lead = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= lead + HUGE_PAGE)
        madvise(memory + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *iso_realloc(void *memory, size_t size)
{
    Heap *heap = iso_current_heap();
    admit(heap, size - (memory ? MIN(size, ((HeapBlock *)memory)[-1].size) : 0));
    HeapBlock *old = memory ? disown(heap, memory) : NULL;
    HeapBlock *block = size < SIZE_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (!block) {
        if (old)
            adopt(heap, old);
        iso_raise(ISO_ERROR_SYSTEM, "out of memory: could not allocate %zu bytes", size);
    }
    block->size = size;
    block->account = memory ? block->account : *iso_current_account();
    adopt(heap, block);
    return block + 1;
}

void *iso_alloc(size_t size)
{
    void *memory = iso_realloc(NULL, size);
    ask_for_huge_pages(memory, size);
    return memory;
}

void *iso_alloc_zero(size_t size)
{
    return memset(iso_alloc(size), 0, size);
}

void iso_free(void *memory)
{
    if (memory)
        free(disown(iso_current_heap(), memory));
}

char *iso_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = iso_alloc(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
