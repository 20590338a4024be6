/* Charges one thread's time and memory to the operator that it is running. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#define NO_OPERATOR (-1)

/* Arrays are by operator id. */
typedef struct {
    size_t *bytes; /* shared by all threads */
    _Atomic double *busy_ms;
    int running;
    double since_ms;
} Meters;

/* Returns the operator that was running. `meters` may be NULL. */
static inline int iso_meters_turn_to(Meters *meters, int id)
{
    if (!meters)
        return NO_OPERATOR;

    int previous = meters->running;
    double now = iso_clock_steady_ms();

    if (previous != NO_OPERATOR)
        meters->busy_ms[previous] = meters->busy_ms[previous] + (now - meters->since_ms);
    meters->running = id;
    meters->since_ms = now;
    *iso_current_account() = id == NO_OPERATOR ? NULL : &meters->bytes[id];
    return previous;
}
