/* A Heap owns and counts every block of one plan or job, and frees them all at its end.
 * These calls use the heap of the enclosing iso_try, take a lock, and raise when memory runs out.
 * Per-row memory comes from an Arena or a Pool on top. */
#pragma once

#include <pthread.h>

#include "base/error.h"

typedef struct HeapBlock HeapBlock;
typedef struct HeapCleanup HeapCleanup;

struct Heap {
    pthread_mutex_t lock;
    HeapBlock *blocks;
    HeapCleanup *cleanups;
    size_t bytes, peak_bytes;
    size_t limit; /* 0: none */
};

void iso_heap_init(Heap *heap);
void iso_heap_destroy(Heap *heap);

/* From any thread. */
size_t iso_heap_bytes(Heap *heap);

/* Runs body(context) with a heap of its own, for work that leaves nothing behind. It raises what that raised.
 */
void iso_heap_borrow(void (*body)(void *), void *context);

/* Ties a resource of another library to the heap. Releases run newest first, before any block is freed. */
void iso_heap_defer(void (*release)(void *), void *resource);

void *iso_alloc(size_t size);
void *iso_alloc_zero(size_t size);
void *iso_realloc(void *memory, size_t size);
void iso_free(void *memory);

char *iso_format(const char *format, ...) ISO_PRINTF(1, 2);

#define ISO_NEW(Type) ((Type *)iso_alloc_zero(sizeof(Type)))
#define ISO_NEW_ARRAY(Type, count) ((Type *)iso_alloc_zero(sizeof(Type) * (size_t)(count)))
#define ISO_LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* A growing array. Zero is an empty one. */
#define ISO_LIST(Type)                                                                                       \
    struct {                                                                                                 \
        __typeof__(Type) *items;                                                                             \
        size_t count, capacity;                                                                              \
    }

#define ISO_APPEND(list, ...)                                                                                \
    do {                                                                                                     \
        if ((list).count == (list).capacity) {                                                               \
            (list).capacity = (list).capacity ? 2 * (list).capacity : 8;                                     \
            (list).items = iso_realloc((list).items, (list).capacity * sizeof *(list).items);                \
        }                                                                                                    \
        (list).items[(list).count] = (__VA_ARGS__);                                                          \
        (list).count++;                                                                                      \
    } while (0)
