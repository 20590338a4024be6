/* The fork and exec behind assay_process_start. */
#pragma once

#include "harness/core/memory.h"

#include <sys/types.h>

typedef struct Process Process;

/* Only `argv` is required. A stream with no path and no pipe is /dev/null. */
typedef struct {
    char *const *argv; /* argv[0] is a path, or a name to find in PATH */
    char *const *env;  /* ends with NULL: "NAME=VALUE" sets a variable, "NAME" removes one */
    const char *dir;
    const char *log_path; /* standard error, and standard output unless piped, are appended here */
    const char *out_path; /* standard output replaces this file instead */
    bool pipe_in, pipe_out;
    uid_t uid; /* if not 0, the user and group to run as; needs root */
    gid_t gid;
    int cores;       /* if not 0, it may use only this many of the CPUs that the harness may */
    int stop_signal; /* asks it to stop; SIGTERM if 0. It is also sent if the harness is killed */
    bool detached;   /* may outlive the harness, after assay_process_detach */
    Process *needs; /* if not NULL, a server that outlives it; once that ends, nobody waits for its results */
} ProcessSpec;

/* `streams` become the child's standard input, output and error. Returns its pid, or -1 with errno set.
 * *started_ms gets the time just before the fork. */
pid_t assay_spawn(const ProcessSpec *spec, const int streams[3], double *started_ms);
