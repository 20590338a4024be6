/* The clocks that the harness times and waits with. */
#include "harness/core/clock.h"

#include <errno.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double assay_clock_ms(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double assay_clock_wall_ms(void)
{
    return read_clock(CLOCK_REALTIME);
}

void assay_clock_sleep(double millis)
{
    if (millis <= 0)
        return;
    long long nanos = (long long)(millis * 1e6);
    struct timespec left = {nanos / 1000000000, nanos % 1000000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
