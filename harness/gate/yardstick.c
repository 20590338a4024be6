/*
 * A neighbour on the same physical core slows a virtual CPU by tens of per cent for seconds on end, and no
 * counter in the guest shows it. The work is the C library's, so that it is the same in any build of Assay.
 */
#include "harness/gate/yardstick.h"

#include "harness/core/clock.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>

#define STEPS 2000
#define TRIES 3 /* the best counts, so that a cold cache or an interrupt does not */

static double time_work(void)
{
    double best_ms = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        double start_ms = assay_clock_ms();
        char text[64];
        volatile int length;
        for (int step = 0; step < STEPS; step++)
            length = snprintf(text, sizeof text, "%d %x %8s", step * 7919, step, "yardstick");
        (void)length;
        best_ms = fmin(best_ms, assay_clock_ms() - start_ms);
    }
    return best_ms * 1000;
}

double assay_yardstick_pace(int cores)
{
    cpu_set_t allowed, one;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return time_work();
    double slowest = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && cores > 0; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        sched_setaffinity(0, sizeof one, &one);
        slowest = fmax(slowest, time_work());
        cores--;
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    return slowest;
}
