/* Finds where the device's time crosses below the CPU's for good. */
#include "harness/report/break_even.h"

#include <stdlib.h>

static int by_size(const void *left, const void *right)
{
    double a = ((const SizedTimes *)left)->size, b = ((const SizedTimes *)right)->size;
    return (a > b) - (a < b);
}

static double gain_ms(const SizedTimes *times)
{
    return times->cpu_ms - times->device_ms;
}

BreakEven assay_break_even(SizedTimes *times, size_t count)
{
    if (count == 0)
        return (BreakEven){BREAK_EVEN_UNKNOWN, 0};
    qsort(times, count, sizeof *times, by_size);
    size_t first_win = count;
    while (first_win > 0 && gain_ms(&times[first_win - 1]) > 0)
        first_win--;
    if (first_win == count)
        return (BreakEven){BREAK_EVEN_NONE, 0};
    if (first_win == 0)
        return (BreakEven){BREAK_EVEN_AT_MOST, times[0].size};

    const SizedTimes *loss = &times[first_win - 1], *win = &times[first_win];
    double fraction = gain_ms(loss) / (gain_ms(loss) - gain_ms(win));
    return (BreakEven){BREAK_EVEN_BETWEEN, loss->size + fraction * (win->size - loss->size)};
}
