/* The size from which the device is faster than the CPU, from measurements at a few sizes. */
#pragma once

#include <stddef.h>

typedef struct {
    double size, cpu_ms, device_ms;
} SizedTimes;

typedef struct {
    enum {
        BREAK_EVEN_UNKNOWN, /* nothing was measured */
        BREAK_EVEN_NONE,    /* the device does not win at the largest size */
        BREAK_EVEN_AT_MOST, /* it wins at every size, of which `size` is the smallest */
        BREAK_EVEN_BETWEEN, /* `size` is interpolated between its last loss and the win after that */
    } kind;
    double size;
} BreakEven;

/* Sorts `times`. Never extrapolates. */
BreakEven assay_break_even(SizedTimes *times, size_t count);
