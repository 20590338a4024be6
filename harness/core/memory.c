/* Allocation that cannot fail, growing strings and lists of strings. */
#include "harness/core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
    if (memory)
        return memory;
    fputs("assay: out of memory\n", stderr);
    quick_exit(EXIT_USAGE);
}

static char *format_list(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void assay_free_at(void *variable)
{
    free(*(void **)variable);
}

void *assay_alloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

char *assay_copy(const char *text)
{
    return checked(strdup(text));
}

char *assay_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void *assay_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return items;
    while (*capacity < needed)
        *capacity = *capacity ? *capacity * 2 : 16;
    return checked(reallocarray(items, *capacity, size));
}

void *assay_keep(void *memory)
{
    static void **kept;
    static size_t count, capacity;
    kept = assay_grow(kept, &capacity, count + 1, sizeof memory);
    return kept[count++] = memory;
}

void *assay_keep_growing(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t held = *capacity * size;
    if (needed <= *capacity)
        return items;
    void *larger = assay_keep(assay_grow(NULL, capacity, needed, size));
    return held ? memcpy(larger, items, held) : larger;
}

void assay_buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    buffer->bytes = assay_grow(buffer->bytes, &buffer->capacity, buffer->length + length + 1, 1);
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void assay_buffer_print(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    assay_buffer_append(buffer, text, strlen(text));
    free(text);
}

char *assay_buffer_take(Buffer *buffer)
{
    char *text = buffer->bytes ? buffer->bytes : assay_copy("");
    *buffer = (Buffer){0};
    return text;
}

void assay_buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

void assay_strings_add(Strings *strings, const char *format, ...)
{
    strings->items = assay_grow(strings->items, &strings->capacity, strings->count + 2, sizeof(char *));
    va_list arguments;
    va_start(arguments, format);
    strings->items[strings->count++] = format_list(format, arguments);
    va_end(arguments);
    strings->items[strings->count] = NULL;
}

void assay_strings_free(Strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (Strings){0};
}

bool assay_strings_has(const Strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return true;
    return false;
}
