/* The clock behind the times that EXPLAIN reports. */
#pragma once

#include "postgres.h"

#include "portability/instr_time.h"

static inline double ecef_clock_ms(void)
{
    instr_time now;

    INSTR_TIME_SET_CURRENT(now);
    return INSTR_TIME_GET_MILLISEC(now);
}
