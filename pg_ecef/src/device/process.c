/* Starts the driver's process, talks to it, and notices its end. */
#include "device/process.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "postmaster/interrupt.h"
#include "storage/dsm.h"
#include "storage/ipc.h"
#include "storage/pmsignal.h"
#include "storage/proc.h"
#include "storage/shmem.h"
#include "utils/ps_status.h"

#include "device/runner.h"

#define POLL_MS 100

static pid_t child;
static int channel = -1, results_file = -1;
static EcefReply reply;

/* The last address of the server's shared memory in one direction, from an address inside it. */
static char *edge_of_shared_memory(char *inside, int direction)
{
    for (int64 step = INT64CONST(1) << 44; step > 0; step /= 2)
        if (ShmemAddrIsValid(inside + direction * step))
            inside += direction * step;
    return inside;
}

/* Drivers start threads, replace signal handlers and call exit(), so nothing of a backend may be left. */
static void become_runner(pid_t worker, int socket)
{
    char *first = edge_of_shared_memory((char *)MyProc, -1), *last = edge_of_shared_memory(first, 1);
    sigset_t none;

    on_exit_reset();
    dsm_detach_all();
    MyBackendType = B_BG_WORKER;
    init_ps_display("pg_ecef device driver");
    for (int number = 1; number <= SIGSYS; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == worker &&
        mprotect(first, last + 1 - first, PROT_READ) == 0)
        ecef_runner_main(socket, results_file);
    _exit(1);
}

/* Returns its wait status. */
static int reap(void)
{
    int status = 0;

    if (child > 0) {
        kill(child, SIGKILL);
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    if (channel >= 0)
        close(channel);
    if (results_file >= 0)
        close(results_file);
    child = 0;
    channel = results_file = -1;
    return status;
}

void ecef_process_stop(void)
{
    reap();
}

static const char *system_failure(const char *action)
{
    snprintf(reply.problem, sizeof reply.problem, "cannot %s the device's driver: %m", action);
    reap();
    return reply.problem;
}

/* A driver that hangs is given up on when nobody waits for it any more, and it does not notice that. */
static const char *receive(const EcefJob *job)
{
    const int patience_ms = 30000;

    for (int forsaken_ms = 0; poll(&(struct pollfd){channel, POLLIN, 0}, 1, POLL_MS) <= 0;) {
        forsaken_ms += job && ecef_job_is_abandoned(job) ? POLL_MS : 0;
        if (ShutdownRequestPending || !PostmasterIsAlive() || forsaken_ms > patience_ms) {
            reap();
            return forsaken_ms > patience_ms ? "the device's driver does not answer"
                                             : "the device worker is stopping";
        }
    }
    if (recv(channel, &reply, sizeof reply, 0) != sizeof reply) {
        int status = reap();

        snprintf(reply.problem, sizeof reply.problem, "the device's driver crashed: %s",
                 WIFSIGNALED(status) ? pg_strsignal(WTERMSIG(status)) : "it exited");
    }
    reply.problem[sizeof reply.problem - 1] = '\0';
    return reply.problem[0] ? reply.problem : NULL;
}

/* If the process has gone, the next reply tells. */
static void post(EcefRequest request)
{
    while (child > 0 && send(channel, &request, sizeof request, MSG_NOSIGNAL) < 0 && errno == EINTR &&
           !ShutdownRequestPending)
        continue;
}

const char *ecef_process_start(EcefDeviceInfo *info)
{
    pid_t worker = getpid();
    int ends[2];

    if (child > 0)
        return NULL;
    results_file = memfd_create("pg_ecef results", MFD_CLOEXEC);
    if (results_file < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return system_failure("start");
    channel = ends[0];
    fflush(NULL);
    child = fork();
    if (child == 0) {
        close(channel);
        become_runner(worker, ends[1]);
    }
    close(ends[1]);
    if (child < 0)
        return system_failure("start");

    const char *problem = receive(NULL);
    if (problem) {
        reap();
        return problem;
    }
    *info = reply.info;
    ereport(LOG, errmsg("pg_ecef: the device is %s, and its driver is process %d", info->name, child));
    return NULL;
}

const char *ecef_process_allocate(size_t bytes, const void *data, EcefBuffer **buffer, double *transfer_time)
{
    post((EcefRequest){.kind = ECEF_REQUEST_ALLOCATE, .bytes = bytes, .data = data});

    const char *problem = receive(NULL);
    *buffer = reply.buffer;
    *transfer_time += reply.transfer_time;
    return problem;
}

void ecef_process_release(EcefBuffer *buffer)
{
    post((EcefRequest){.kind = ECEF_REQUEST_RELEASE, .buffer = buffer});
}

const char *ecef_process_run(EcefJob *job, const EcefLaunch *launch)
{
    post((EcefRequest){.kind = ECEF_REQUEST_RUN, .job = job, .launch = *launch});

    const char *problem = receive(job);
    if (problem)
        return problem;
    job->transfer_time += reply.transfer_time;

    size_t bytes = Min(reply.result_bytes, job->result_bytes);
    return pread(results_file, ecef_job_result(job), bytes, 0) == (ssize_t)bytes
               ? NULL
               : system_failure("read the result of");
}
