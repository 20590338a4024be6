/* Reads a local server's CPU time and memory from the kernel. */
#include "harness/spatial/server/usage.h"

#include "harness/core/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STAT_PARENT = 4,
    STAT_REAPED_USER_TICKS = 16,
    STAT_REAPED_SYSTEM_TICKS = 17,
};

static char *read_proc(long pid, const char *name)
{
    Error gone;
    OWNED char *path = assay_format("/proc/%ld/%s", pid, name);
    return assay_file_read(path, &gone);
}

static double stat_field(long pid, int number)
{
    OWNED char *stat = read_proc(pid, "stat");
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtod(at, NULL) : NAN;
}

/* The peer of a Unix socket is the postmaster, unless it is a pooler or lives in another pid namespace. */
static pid_t local_postmaster(const PGconn *db)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(PQsocket(db), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid <= 0)
        return 0;
    return stat_field(PQbackendPID(db), STAT_PARENT) == peer.pid ? peer.pid : 0;
}

static double live_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static double reaped_seconds(pid_t pid)
{
    double ticks = stat_field(pid, STAT_REAPED_USER_TICKS) + stat_field(pid, STAT_REAPED_SYSTEM_TICKS);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

typedef struct {
    pid_t pid, parent;
} Kin;

/* A device's driver runs in a child of pg_ecef's worker. */
static double descendants_seconds(pid_t ancestor, const Kin *all, size_t count)
{
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].parent == ancestor)
            seconds += live_seconds(all[i].pid) + descendants_seconds(all[i].pid, all, count);
    return seconds;
}

static double children_seconds(pid_t parent)
{
    Error unreadable;
    OWNED_STRINGS names = {0};
    if (!assay_dir_list("/proc", "", &names, &unreadable))
        return NAN;
    OWNED Kin *all = assay_alloc(names.count, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);
        double its_parent = pid > 0 ? stat_field(pid, STAT_PARENT) : NAN;
        if (its_parent > 0)
            all[count++] = (Kin){pid, (pid_t)its_parent};
    }
    return descendants_seconds(parent, all, count);
}

double assay_usage_cpu_seconds(const PGconn *db)
{
    pid_t postmaster = local_postmaster(db);
    /* A worker that is reaped during the count would be counted twice or not at all: count again. */
    for (int attempt = 0; postmaster && attempt < 5; attempt++) {
        double reaped = reaped_seconds(postmaster), live = children_seconds(postmaster);
        if (reaped == reaped_seconds(postmaster))
            return reaped + live;
    }
    return NAN;
}

double assay_usage_peak_bytes(const PGconn *db)
{
    static const char label[] = "VmHWM:";
    OWNED char *status = local_postmaster(db) ? read_proc(PQbackendPID(db), "status") : NULL;
    const char *line = status ? strstr(status, label) : NULL;
    return line ? strtod(line + strlen(label), NULL) * 1024 : NAN;
}
