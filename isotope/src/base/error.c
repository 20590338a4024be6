/* Errors unwind to the nearest iso_try. */
#include "base/error.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    jmp_buf unwind;
    Heap *heap;
    IsoError *error;
    const char *place;
    size_t *account;
} Frame;

static _Thread_local Frame *frame;

bool iso_try(Heap *heap, IsoError *error, void (*body)(void *), void *context)
{
    Frame *const outer = frame;
    Frame inner = {.heap = heap, .error = error};
    error->status = ISO_OK;
    error->message[0] = '\0';
    frame = &inner;
    if (setjmp(inner.unwind) == 0)
        body(context);
    frame = outer;
    return error->status == ISO_OK;
}

static void describe(IsoStatus status, const char *format, va_list arguments)
{
    IsoError *error = frame->error;
    int used = frame->place ? snprintf(error->message, sizeof error->message, "%.1000s: ", frame->place) : 0;
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    error->status = status;
}

void iso_raise(IsoStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(status, format, arguments);
    va_end(arguments);
    longjmp(frame->unwind, 1);
}

void iso_raise_errno(const char *format, ...)
{
    char text[128];
    const char *cause = strerror_r(errno, text, sizeof text);
    va_list arguments;
    va_start(arguments, format);
    describe(ISO_ERROR_SYSTEM, format, arguments);
    va_end(arguments);
    size_t used = strlen(frame->error->message);
    snprintf(frame->error->message + used, sizeof frame->error->message - used, ": %s", cause);
    longjmp(frame->unwind, 1);
}

void iso_reraise(const IsoError *error)
{
    *frame->error = *error;
    longjmp(frame->unwind, 1);
}

const char *iso_error_place(const char *place)
{
    const char *previous = frame->place;
    frame->place = place;
    return previous;
}

Heap *iso_current_heap(void)
{
    return frame->heap;
}

size_t **iso_current_account(void)
{
    return &frame->account;
}
