/* Keeps track of servers that outlive the command that started them: a folder and a record for each. */
#include "harness/core/service.h"

#include "harness/core/cleanup.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/json.h"
#include "harness/core/workdir.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_FORMAT 1
#define STOP_WAIT_MS 30000
#define STAT_START_TIME_FIELD 22

/* A service's folder, locked against another `up` or `down`. */
typedef struct {
    char *dir, *server_dir, *record_path;
    int lock;
} Home;

/* When a live process started, in ticks since boot; -1 for none. With its pid, this identifies a process. */
static double start_time(pid_t pid)
{
    Error gone;
    OWNED char *path = assay_format("/proc/%d/stat", pid);
    OWNED char *stat = assay_file_read(path, &gone);
    const char *at = stat ? strrchr(stat, ')') : NULL;
    if (!at || at[2] == 'Z')
        return -1;
    for (int field = 2; at && field < STAT_START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? strtod(at, NULL) : -1;
}

/* The recorded server's pid if it still runs, or 0. */
static pid_t running_pid(json_object *record)
{
    double pid = assay_json_number(record, "pid");
    return pid > 1 && start_time((pid_t)pid) == assay_json_number(record, "start_time") ? (pid_t)pid : 0;
}

static Home home_of(const Service *service)
{
    OWNED char *parent = realpath(assay_temporary_dir(), NULL);
    char *dir =
        assay_format("%s/assay-up-%u-%s", parent ? parent : assay_temporary_dir(), geteuid(), service->name);
    return (Home){dir, assay_format("%s/server", dir), assay_format("%s/record.json", dir), -1};
}

static bool lock_home(Home *home, Error *error)
{
    struct stat status;
    home->lock = open(home->dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (home->lock < 0 || fstat(home->lock, &status) != 0)
        return assay_fail(error, "cannot open %s: %m", home->dir);
    if (status.st_uid != geteuid())
        return assay_fail(error, "%s belongs to another user; set TMPDIR to a folder of your own", home->dir);
    return flock(home->lock, LOCK_EX) == 0 || assay_fail(error, "cannot lock %s: %m", home->dir);
}

static void leave_home(Home *home)
{
    if (home->lock >= 0)
        close(home->lock);
    free(home->dir);
    free(home->server_dir);
    free(home->record_path);
}

static bool write_record(const Home *home, pid_t pid, const char *address, Error *error)
{
    OWNED_JSON *record = json_object_new_object();
    assay_json_set_number(record, "format", RECORD_FORMAT);
    assay_json_set_number(record, "pid", pid);
    assay_json_set_number(record, "start_time", start_time(pid));
    assay_json_set_text(record, "address", address);
    mode_t mask = umask(077); /* An address may hold a password. */
    bool ok = assay_file_write(home->record_path, json_object_to_json_string(record), error);
    umask(mask);
    return ok;
}

static char *start_server(const Service *service, const Home *home, bool resume, Error *error)
{
    if (!resume && service->remove_outside)
        service->remove_outside(home->server_dir);
    if (!resume)
        assay_dir_remove(home->server_dir);
    if (chmod(home->dir, 0711) != 0 || (mkdir(home->server_dir, 0711) != 0 && errno != EEXIST) ||
        chmod(home->server_dir, 0711) != 0) {
        assay_error_set(error, "cannot create %s: %m", home->server_dir);
        return NULL;
    }
    Cleanup *removal = resume ? NULL : assay_dir_remove_later(home->dir);
    OWNED char *address = NULL;
    Process *server = service->start(home->server_dir, &address, error);
    assay_cleanup_hold();
    bool ok = server && write_record(home, server->pid, address, error);
    if (ok) {
        assay_process_detach(server);
        assay_cleanup_cancel(removal);
    } else {
        assay_process_stop(server);
        assay_cleanup_run(removal);
    }
    assay_cleanup_release();
    return ok ? assay_copy(address) : NULL;
}

char *assay_service_up(const Service *service, Error *error)
{
    __attribute__((cleanup(leave_home))) Home home = home_of(service);
    if (mkdir(home.dir, 0711) != 0 && errno != EEXIST) {
        assay_error_set(error, "cannot create %s: %m", home.dir);
        return NULL;
    }
    if (!lock_home(&home, error))
        return NULL;
    OWNED_JSON *record = json_object_from_file(home.record_path);
    if (running_pid(record) && assay_json_text(record, "address"))
        return assay_copy(assay_json_text(record, "address"));
    return start_server(service, &home, record && service->resumes, error);
}

static bool signal_and_wait(json_object *record, int signal_number)
{
    pid_t pid = running_pid(record);
    if (pid)
        kill(pid, signal_number);
    for (double deadline = assay_clock_ms() + STOP_WAIT_MS; running_pid(record); assay_clock_sleep(20))
        if (assay_clock_ms() > deadline)
            return false;
    return true;
}

bool assay_service_down(const Service *service, bool only_if_dead, int *removed, Error *error)
{
    __attribute__((cleanup(leave_home))) Home home = home_of(service);
    if (!assay_file_exists(home.dir))
        return true;
    if (!lock_home(&home, error))
        return false;
    OWNED_JSON *record = json_object_from_file(home.record_path);
    pid_t pid = running_pid(record);
    if (pid && only_if_dead)
        return true;
    if (!signal_and_wait(record, service->stop_signal ? service->stop_signal : SIGTERM) &&
        !signal_and_wait(record, SIGKILL))
        return assay_fail(error, "%s (process %d) will not stop", service->name, pid);
    if (service->remove_outside)
        service->remove_outside(home.server_dir);
    if (!assay_dir_remove(home.dir))
        return assay_fail(error, "cannot remove all of %s", home.dir);
    printf(pid ? "stopped %s\n" : "removed %s\n", pid ? service->name : home.dir);
    ++*removed;
    return true;
}
