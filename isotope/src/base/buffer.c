/* A growing run of bytes. */
#include "base/buffer.h"

#include <stdio.h>

void iso_buffer_grow(Buffer *buffer, size_t extra)
{
    size_t capacity = buffer->length + extra + buffer->capacity / 2 + 256;
    buffer->bytes = iso_realloc(buffer->bytes, capacity);
    buffer->capacity = capacity;
}

void iso_buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = iso_buffer_reserve(buffer, length + 1);
    va_start(arguments, format);
    vsnprintf(end, length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}
