/* A growing run of bytes. Zero is an empty buffer. */
#pragma once

#include <string.h>

#include "base/heap.h"

typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

void iso_buffer_grow(Buffer *buffer, size_t extra);

/* Appends text. A NUL follows it, outside `length`. */
void iso_buffer_printf(Buffer *buffer, const char *format, ...) ISO_PRINTF(2, 3);

/* Room for `extra` bytes at the end. The caller adds what it wrote to `length`. */
static inline char *iso_buffer_reserve(Buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->length <= extra)
        iso_buffer_grow(buffer, extra);
    return buffer->bytes + buffer->length;
}

static inline void iso_buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    memcpy(iso_buffer_reserve(buffer, length), bytes, length);
    buffer->length += length;
}
