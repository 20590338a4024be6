/* The fork and exec behind assay_process_start. */
#pragma once

#include "harness/core/process.h"

/* `streams` become the child's standard input, output and error. Returns its pid, or -1 with errno set.
 * *started_ms gets the time just before the fork. */
pid_t assay_spawn(const ProcessSpec *spec, const int streams[3], double *started_ms);
