/* The life of a child process: starting, talking to it, waiting and stopping. */
#include "harness/core/process.h"

#include "harness/core/cleanup.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 10000
#define MAX_NAP_MS 20
#define LOOK_MS 1000 /* between looks at the server that a process needs */
#define LOG_TAIL_BYTES 1500

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static bool reap(Process *process)
{
    assay_cleanup_hold();
    siginfo_t info = {0};
    if (!process->ended && waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        info.si_pid) {
        /* While it is a zombie its number cannot be reused, so this reaches only what it left behind. */
        kill(-process->pid, SIGKILL);

        struct rusage usage = {0};
        wait4(process->pid, &process->wait_status, 0, &usage);
        process->cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
        process->peak_rss_bytes = (int64_t)usage.ru_maxrss * 1024;
        process->ended = true;
    }
    assay_cleanup_release();
    return process->ended;
}

/* Wakes as it ends, so that a short job's time is not rounded up. A kernel without pidfds sleeps it out. */
static void nap(const Process *process, double millis)
{
    struct pollfd ending = {(int)syscall(SYS_pidfd_open, process->pid, 0), POLLIN, 0};
    poll(&ending, 1, (int)millis);
    close_if_open(ending.fd);
}

bool assay_process_wait(Process *process, int64_t timeout_ms)
{
    double start = assay_clock_ms();
    while (!reap(process)) {
        double waited = assay_clock_ms() - start;
        if (waited >= (double)timeout_ms)
            return false;
        nap(process, fmin(1 + waited / 10, MAX_NAP_MS));
    }
    return true;
}

bool assay_process_is_stranded(Process *process)
{
    return process->needs && reap(process->needs);
}

static void terminate(void *argument)
{
    Process *process = argument;
    if (reap(process))
        return;
    kill(process->pid, process->stop_signal);
    kill(process->pid, SIGCONT);
    if (assay_process_wait(process, GRACE_MS))
        return;
    kill(-process->pid, SIGKILL);
    assay_process_wait(process, GRACE_MS);
}

static void release(Process *process)
{
    close_if_open(process->in);
    close_if_open(process->out);
    assay_buffer_free(&process->pending);
    free(process->name);
    free(process->log_path);
    free(process);
}

/* Opens the child's three streams, and keeps the other ends of pipes in `process`. */
static bool open_streams(const ProcessSpec *spec, Process *process, int streams[3])
{
    int in[2] = {-1, -1}, out[2] = {-1, -1};
    bool piped =
        (!spec->pipe_in || pipe2(in, O_CLOEXEC) == 0) && (!spec->pipe_out || pipe2(out, O_CLOEXEC) == 0);
    process->in = in[1];
    process->out = out[0];
    streams[0] = spec->pipe_in ? in[0] : open("/dev/null", O_RDONLY | O_CLOEXEC);
    streams[2] = spec->log_path ? open(spec->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)
                                : open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (streams[2] < 0) {
        streams[1] = out[1];
        return false;
    }
    streams[1] = spec->pipe_out   ? out[1]
                 : spec->out_path ? open(spec->out_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644)
                                  : fcntl(streams[2], F_DUPFD_CLOEXEC, 0);
    return piped && streams[0] >= 0 && streams[1] >= 0;
}

Process *assay_process_start(const ProcessSpec *spec, Error *error)
{
    Process *process = assay_alloc(1, sizeof *process);
    process->name = assay_copy(basename(spec->argv[0]));
    process->log_path = spec->log_path ? assay_copy(spec->log_path) : NULL;
    process->stop_signal = spec->stop_signal ? spec->stop_signal : SIGTERM;
    process->needs = spec->needs;
    int streams[3];
    assay_cleanup_hold();
    process->pid =
        open_streams(spec, process, streams) ? assay_spawn(spec, streams, &process->started_ms) : -1;
    if (process->pid > 0)
        process->cleanup = assay_cleanup_add(terminate, process);
    else
        assay_error_set(error, "cannot start %s: %m", spec->argv[0]);
    assay_cleanup_release();
    for (int i = 0; i < 3; i++)
        close_if_open(streams[i]);
    if (process->pid > 0)
        return process;
    release(process);
    return NULL;
}

bool assay_process_blame(Process *process, const char *what, Error *error)
{
    OWNED char *tail =
        process->log_path ? assay_file_tail(process->log_path, LOG_TAIL_BYTES) : assay_copy("");
    return assay_fail(error, "%s %s%s%s", process->name, what, *tail ? ":\n" : "", tail);
}

static bool blame_as(ErrorCode code, Process *process, const char *what, Error *error)
{
    assay_process_blame(process, what, error);
    error->code = code;
    return false;
}

bool assay_process_blame_timeout(Process *process, int64_t timeout_ms, Error *error)
{
    if (assay_process_is_stranded(process))
        return blame_as(ERROR_NO_SERVER, process, "lost its server", error);
    OWNED char *what = assay_format("timed out after %.3g s", (double)timeout_ms / 1e3);
    return blame_as(ERROR_TIMEOUT, process, what, error);
}

static bool blame_ending(Process *process, Error *error)
{
    int status = process->wait_status;
    OWNED char *what = WIFSIGNALED(status) ? assay_format("was ended by signal %d (%s)", WTERMSIG(status),
                                                          strsignal(WTERMSIG(status)))
                                           : assay_format("exited with status %d", WEXITSTATUS(status));
    return blame_as(WIFSIGNALED(status) ? ERROR_KILLED : ERROR_EXITED, process, what, error);
}

bool assay_process_finish(Process *process, int64_t timeout_ms, Error *error)
{
    for (int64_t left = timeout_ms; !assay_process_wait(process, left < LOOK_MS ? left : LOOK_MS);
         left -= LOOK_MS)
        if (left <= LOOK_MS || assay_process_is_stranded(process))
            return assay_process_blame_timeout(process, timeout_ms, error);
    return process->wait_status == 0 || blame_ending(process, error);
}

void assay_process_stop(Process *process)
{
    if (!process)
        return;
    assay_cleanup_run(process->cleanup);
    release(process);
}

void assay_process_detach(Process *process)
{
    assay_cleanup_cancel(process->cleanup);
    release(process);
}

bool assay_process_write(Process *process, const char *text, Error *error)
{
    if (assay_write_all(process->in, text, strlen(text)))
        return true;
    return assay_process_blame(process, "stopped reading its input", error);
}

void assay_process_close_input(Process *process)
{
    close_if_open(process->in);
    process->in = -1;
}

/* Adds to the pending output. Returns the bytes read, 0 at its end, or -1 if waiting is over. */
static ssize_t read_more(Process *process, double deadline)
{
    struct pollfd readable = {process->out, POLLIN, 0};
    for (double left = 0; poll(&readable, 1, (int)fmin(ceil(left), LOOK_MS)) <= 0;)
        if ((left = deadline - assay_clock_ms()) <= 0 || assay_process_is_stranded(process))
            return -1;
    char bytes[16384];
    ssize_t length = read(process->out, bytes, sizeof bytes);
    length = length < 0 ? 0 : length;
    assay_buffer_append(&process->pending, bytes, length);
    return length;
}

const char *assay_process_read_line(Process *process, int64_t timeout_ms, Error *error)
{
    Buffer *pending = &process->pending;
    if (process->consumed) {
        pending->length -= process->consumed;
        memmove(pending->bytes, pending->bytes + process->consumed, pending->length + 1);
        process->consumed = 0;
    }
    double deadline = assay_clock_ms() + (double)timeout_ms;
    char *end;
    while (!pending->length || !(end = memchr(pending->bytes, '\n', pending->length))) {
        ssize_t length = read_more(process, deadline);
        if (length > 0)
            continue;
        if (length == 0 && pending->length) {
            assay_buffer_append(pending, "\n", 1); /* Its last line had no end. */
            continue;
        }
        if (length < 0)
            assay_process_blame_timeout(process, timeout_ms, error);
        else if (assay_process_wait(process, GRACE_MS))
            blame_ending(process, error);
        else
            assay_process_blame(process, "closed its output", error);
        return NULL;
    }
    *end = '\0';
    process->consumed = end + 1 - pending->bytes;
    return pending->bytes;
}

bool assay_process_run(const ProcessSpec *spec, int64_t timeout_ms, char **output, Error *error)
{
    ProcessSpec piped = *spec;
    piped.pipe_out = output != NULL;
    Process *process = assay_process_start(&piped, error);
    if (!process)
        return false;
    double deadline = assay_clock_ms() + (double)timeout_ms;
    ssize_t length = 0;
    while (output && (length = read_more(process, deadline)) > 0)
        continue;
    bool ok = length < 0 ? assay_process_blame_timeout(process, timeout_ms, error)
                         : assay_process_finish(process, timeout_ms, error);
    if (ok && output)
        *output = assay_buffer_take(&process->pending);
    assay_process_stop(process);
    return ok;
}
