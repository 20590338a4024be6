/* The memory of a child and of all that it starts, as seen from outside. */
#pragma once

#include <sys/types.h>

typedef struct Footprint Footprint;

/* Looks at the processes of the session that `leader` leads, on a thread that takes a fiftieth of a core. */
Footprint *assay_footprint_watch(pid_t leader);
/* Looks once more, frees the watcher, and gives the most bytes that they held at once; 0 if it saw none. */
double assay_footprint_end(Footprint *footprint);

/* The peak that the kernel would report for a child that is forked now, and takes nothing of its own. */
double assay_footprint_inherited(void);
