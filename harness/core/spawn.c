/* Forks and execs a child in its own session, as the right user, tied to the harness's life. */
#include "harness/core/spawn.h"

#include "harness/core/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_changed(char *const *changes, const char *entry)
{
    size_t length = strcspn(entry, "=");
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, entry, length) == 0)
            return true;
    return false;
}

static Strings build_environment(char *const *changes)
{
    Strings environment = {0};
    for (char **entry = environ; *entry; entry++)
        if (!is_changed(changes, *entry))
            assay_strings_add(&environment, "%s", *entry);
    for (; changes && *changes; changes++)
        if (strchr(*changes, '='))
            assay_strings_add(&environment, "%s", *changes);
    return environment;
}

static void confine(int cores)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&allowed) > cores; cpu--)
        CPU_CLR(cpu, &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

/* Runs in the child, where nothing may allocate. Returns only on failure. */
static void become(const ProcessSpec *spec, const int streams[3], char *const *environment, pid_t parent)
{
    /* Ctrl-C then reaches the harness alone, which stops its children in order. */
    setsid();
    for (int fd = 0; fd < 3; fd++)
        if (dup2(streams[fd], fd) < 0)
            return;
    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
    if (spec->cores)
        confine(spec->cores);
    if (spec->uid && (setgroups(0, NULL) != 0 || setgid(spec->gid) != 0 || setuid(spec->uid) != 0))
        return;
    if (spec->dir && chdir(spec->dir) != 0)
        return;
    /* After setuid, which clears it. */
    if (!spec->detached) {
        prctl(PR_SET_PDEATHSIG, spec->stop_signal ? spec->stop_signal : SIGTERM);
        if (getppid() != parent)
            return;
    }
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvpe(spec->argv[0], spec->argv, environment);
}

pid_t assay_spawn(const ProcessSpec *spec, const int streams[3], double *started_ms)
{
    OWNED_STRINGS environment = build_environment(spec->env);
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return -1;
    /* A fork takes time for each page that the harness holds. */
    malloc_trim(0);
    *started_ms = assay_clock_ms();
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become(spec, streams, environment.items, parent);
        int reason = errno;
        _exit(write(report[1], &reason, sizeof reason) < 0 ? 126 : 127);
    }
    int reason = errno;
    close(report[1]);
    if (child > 0 && read(report[0], &reason, sizeof reason) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(report[0]);
    errno = reason;
    return child;
}
