/* Allocation that cannot fail, growing strings and lists of strings. Running out of memory ends the run. */
#pragma once

#include "harness/core/error.h"

#include <stddef.h>

/* Frees a pointer when its variable goes out of scope. */
#define OWNED __attribute__((cleanup(assay_free_at)))
void assay_free_at(void *variable);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

void *assay_alloc(size_t count, size_t size); /* zeroed */
char *assay_copy(const char *text);
char *assay_format(const char *format, ...) PRINTF_LIKE(1);

/* Returns `items` with room for `needed` of them, doubling *capacity as often as that takes. */
void *assay_grow(void *items, size_t *capacity, size_t needed, size_t size);

/*
 * What describes a run lasts as long as the command, so nobody frees it: assay_keep hands an allocation over
 * for good, and gives it back. For the main thread only.
 */
void *assay_keep(void *memory);
#define KEEP_FORMAT(...) ((char *)assay_keep(assay_format(__VA_ARGS__)))
#define KEEP_NEW(count, Type) ((Type *)assay_keep(assay_alloc(count, sizeof(Type))))
/* As assay_grow, for an array that is kept. */
void *assay_keep_growing(void *items, size_t *capacity, size_t needed, size_t size);

/* Starts zeroed. After any append, `bytes` ends with a NUL that `length` does not count. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

#define OWNED_BUFFER __attribute__((cleanup(assay_buffer_free))) Buffer
void assay_buffer_append(Buffer *buffer, const void *bytes, size_t length);
void assay_buffer_print(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
char *assay_buffer_take(Buffer *buffer); /* the text, now the caller's; never NULL */
void assay_buffer_free(Buffer *buffer);

/* Starts zeroed. `items` ends with NULL, so it serves as an argv. */
typedef struct {
    char **items;
    size_t count, capacity;
} Strings;

#define OWNED_STRINGS __attribute__((cleanup(assay_strings_free))) Strings
void assay_strings_add(Strings *strings, const char *format, ...) PRINTF_LIKE(2);
void assay_strings_free(Strings *strings);
bool assay_strings_has(const Strings *strings, const char *text);
