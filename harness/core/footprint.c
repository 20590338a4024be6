/* A child's rusage will not do: it is the peak of its largest process, and starts at what the harness held.
 */
#include "harness/core/footprint.h"

#include "harness/core/clock.h"
#include "harness/core/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_NAP_MS 4
#define LONGEST_NAP_MS 100
#define NAP_PER_LOOK 50

struct Footprint {
    pid_t leader;
    double peak;
    pthread_t thread;
    bool running;
    atomic_bool stop;
};

/* Empty if the process is gone. */
static void read_proc(long pid, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static double bytes_of(long pid, const char *file, const char *label)
{
    char text[4096];
    read_proc(pid, file, text, sizeof text);
    const char *line = strstr(text, label);
    return line ? 1024 * strtod(line + strlen(label), NULL) : 0;
}

static long parent_of(long pid)
{
    char text[512];
    read_proc(pid, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

/* One that has left the session is still found through its parents. */
static bool belongs(long pid, pid_t leader)
{
    for (pid_t ours = getsid(0), session; pid > 1 && (session = getsid((pid_t)pid)) > 0; pid = parent_of(pid))
        if (session == leader || session == ours)
            return session == leader;
    return false;
}

/* As it does between vfork and exec. */
static bool borrows_memory(long pid)
{
    return syscall(SYS_kcmp, pid, parent_of(pid), KCMP_VM, 0, 0) == 0;
}

/* Pages that several of them share count once. That is dear to read, so one process alone is spared it. */
static void look(Footprint *footprint)
{
    OWNED long *pids = NULL;
    size_t count = 0, capacity = 0;
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (belongs(pid, footprint->leader) && !borrows_memory(pid)) {
            pids = assay_grow(pids, &capacity, count + 1, sizeof pid);
            pids[count++] = pid;
        }
    }
    if (all)
        closedir(all);
    double together = 0;
    for (size_t i = 0; i < count; i++) {
        together += count > 1 ? bytes_of(pids[i], "smaps_rollup", "\nPss:") : 0;
        footprint->peak = fmax(footprint->peak, fmax(together, bytes_of(pids[i], "status", "\nVmHWM:")));
    }
}

static void *watch(void *argument)
{
    Footprint *footprint = argument;
    for (double due_ms = 0; !footprint->stop; assay_clock_sleep(SHORTEST_NAP_MS)) {
        double start_ms = assay_clock_ms();
        if (start_ms < due_ms)
            continue;
        look(footprint);
        due_ms = start_ms + fmin((assay_clock_ms() - start_ms) * NAP_PER_LOOK, LONGEST_NAP_MS);
    }
    return NULL;
}

Footprint *assay_footprint_watch(pid_t leader)
{
    Footprint *footprint = assay_alloc(1, sizeof *footprint);
    footprint->leader = leader;
    footprint->peak = bytes_of(leader, "status", "\nVmHWM:");
    footprint->running = pthread_create(&footprint->thread, NULL, watch, footprint) == 0;
    return footprint;
}

double assay_footprint_end(Footprint *footprint)
{
    footprint->stop = true;
    if (footprint->running)
        pthread_join(footprint->thread, NULL);
    look(footprint);
    double peak = footprint->peak;
    free(footprint);
    return peak;
}

double assay_footprint_inherited(void)
{
    return bytes_of(getpid(), "status", "\nVmRSS:");
}
