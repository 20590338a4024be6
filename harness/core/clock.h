/* The clocks that the harness times and waits with. */
#pragma once

double assay_clock_ms(void);      /* monotonic */
double assay_clock_wall_ms(void); /* since the Unix epoch */
void assay_clock_sleep(double millis);
