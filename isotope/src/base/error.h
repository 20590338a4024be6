/* Errors unwind to the nearest iso_try, as in PostgreSQL. Nothing leaks: a Heap owns all memory. */
#pragma once

#include <stdarg.h>

#include "isotope.h"

typedef struct Heap Heap;

#define ISO_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))

/* Runs body(context), which allocates from `heap`. False, with `error` filled in, if it raised. */
bool iso_try(Heap *heap, IsoError *error, void (*body)(void *), void *context);

_Noreturn void iso_raise(IsoStatus status, const char *format, ...) ISO_PRINTF(2, 3);

/* Raises ISO_ERROR_SYSTEM, with errno's text after the message. */
_Noreturn void iso_raise_errno(const char *format, ...) ISO_PRINTF(1, 2);

/* Raises an error that an inner iso_try or another thread caught. */
_Noreturn void iso_reraise(const IsoError *error);

/* Names the place that messages on this thread start with, or none. Returns the previous one. */
const char *iso_error_place(const char *place);

Heap *iso_current_heap(void);

/* Holds the counter that this thread's new blocks are added to until they are freed, under their heap's lock;
 * or NULL. */
size_t **iso_current_account(void);
