/* Child processes: started from an argv, never through a shell, and stopped however the harness ends. */
#pragma once

#include "harness/core/spawn.h"

#include <stdint.h>

struct Process {
    pid_t pid;
    double started_ms; /* by the monotonic clock */
    int out;           /* the end of the pipe, with `pipe_out` */
    bool ended;
    /* Once it has ended: */
    int wait_status;
    double cpu_seconds;
    int64_t peak_rss_bytes; /* see harness/core/footprint.h */

    /* Private. */
    int in, stop_signal;
    char *name, *log_path;
    Buffer pending;
    size_t consumed;
    struct Cleanup *cleanup;
    Process *needs;
};

/* Call on the main thread: the kernel signals a child when the thread that started it ends. NULL on error. */
Process *assay_process_start(const ProcessSpec *spec, Error *error);

/* True if it has ended within the time; 0 polls. */
bool assay_process_wait(Process *process, int64_t timeout_ms);

/* Whether the server that it needs has ended. */
bool assay_process_is_stranded(Process *process);

/* Waits, and fails with the end of its log unless it exits with 0 in time. */
bool assay_process_finish(Process *process, int64_t timeout_ms, Error *error);

/* Fails with "NAME what" and the end of its log. */
bool assay_process_blame(Process *process, const char *what, Error *error);

/* The same for a wait that its time, or the end of its server, cut short. */
bool assay_process_blame_timeout(Process *process, int64_t timeout_ms, Error *error);

/* Stops it and its process group if it still runs (SIGKILL after 10 s), and frees it. Accepts NULL. */
void assay_process_stop(Process *process);

/* Frees a `detached` process and leaves it running. */
void assay_process_detach(Process *process);

bool assay_process_write(Process *process, const char *text, Error *error);
void assay_process_close_input(Process *process);

/* The next line of piped output without its newline, valid until the next call. NULL at a time-out or its
 * end. */
const char *assay_process_read_line(Process *process, int64_t timeout_ms, Error *error);

/* Start, finish and stop in one. If `output` is not NULL, it gets the standard output, for the caller to
 * free. */
bool assay_process_run(const ProcessSpec *spec, int64_t timeout_ms, char **output, Error *error);
