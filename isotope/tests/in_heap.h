/* Runs a part of a test that needs the engine's heap, and fails the test if that raises. */
#pragma once

#include "base/heap.h"
#include "common/tests/unit.h"

static inline void in_heap(void (*body)(void *), void *context)
{
    Heap heap;
    IsoError error;

    iso_heap_init(&heap);
    if (!iso_try(&heap, &error, body, context))
        fail_msg("%s", error.message);
    iso_heap_destroy(&heap);
}
