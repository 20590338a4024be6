/* Times a fixed piece of work, to tell how fast the machine is at this moment. */
#pragma once

typedef struct {
    double us;
    double waiting; /* the share of that time in which others had the CPU */
} Yardstick;

/* On the first `cores` CPUs that this process may use, all at once. It takes about 10 ms. */
Yardstick assay_yardstick_read(int cores);
