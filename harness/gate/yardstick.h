/* Times a fixed piece of work, to tell how fast the machine is at this moment. */
#pragma once

/* Paces within this fraction of each other count as the same state of the machine. */
#define PACE_TOLERANCE 0.08

/* Microseconds, on the slowest of the first `cores` CPUs that this process may use. It takes about 1 ms a
 * CPU. */
double assay_yardstick_pace(int cores);
