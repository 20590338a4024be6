/* Finds the private server a folder that it can use, and removes that folder afterwards. */
#include "harness/spatial/server/service.h"

#include "harness/core/cleanup.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/spatial/server/cluster.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REFUGE "/tmp"
#define REFUGE_LINK "elsewhere"

/* Sessions see the death of their server a moment before its parent does. */
#define DEATH_NOTICE_MS 200

/* At their peak, with a margin. The write-ahead log is recycled at its max_wal_size. */
#define EMPTY_SERVER_BYTES 120e6
#define TABLE_BYTES_PER_ROW 250
#define LOG_BYTES_PER_ROW 300
#define MOST_LOG_BYTES 5e9

/* libpq's environment is meant for the user's own servers, and could lead a connection away from ours. */
static void forget_libpq_environment(void)
{
    const char *const names[] = {"PGHOSTADDR",           "PGSERVICE",       "PGOPTIONS", "PGREQUIREPEER",
                                 "PGTARGETSESSIONATTRS", "PGCHANNELBINDING"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
}

static bool suits_server(const char *dir)
{
    const char *objection = assay_cluster_objection(dir);
    if (objection)
        assay_say("PostgreSQL's files go to " REFUGE " rather than %s, because %s", dir, objection);
    return !objection;
}

static bool check_room(const char *dir, int64_t rows, Error *error)
{
    double bytes = EMPTY_SERVER_BYTES + (double)rows * TABLE_BYTES_PER_ROW +
                   fmin((double)rows * LOG_BYTES_PER_ROW, MOST_LOG_BYTES);
    OWNED char *purpose = assay_format("a server with %lld rows", (long long)rows);
    return assay_dir_check_space(dir, bytes, purpose, error);
}

bool assay_server_start(Server *server, const char *work_dir, int64_t rows, Error *error)
{
    forget_libpq_environment();
    const char *parent = work_dir ? work_dir : assay_temporary_dir();
    if (!assay_dir_make(parent, error))
        return false;
    parent = suits_server(parent) ? parent : REFUGE;
    if (!check_room(parent, rows, error) || !assay_workdir_open(&server->dir, parent, error))
        return false;
    server->process = assay_cluster_start(server->dir.path, false, &server->address, error);
    return server->process != NULL;
}

bool assay_server_borrow(Server *server, int64_t rows, Error *error)
{
    forget_libpq_environment();
    if (!check_room(assay_temporary_dir(), rows, error))
        return false;
    server->address = assay_service_up(&assay_postgres_service, error);
    return server->address != NULL;
}

bool assay_server_check(Server *server, bool suspect, Error *error)
{
    if (suspect && server->dir.path && assay_cluster_is_out_of_disk(server->dir.path))
        return assay_fail_as(ERROR_NO_SPACE, error,
                             "PostgreSQL ran out of disk in %s; free some, or give another --work-dir",
                             server->dir.path);
    return !server->process || !assay_process_wait(server->process, suspect ? DEATH_NOTICE_MS : 0) ||
           assay_process_blame(server->process, "stopped during the run", error);
}

void assay_server_stop(Server *server)
{
    assay_process_stop(server->process);
    assay_workdir_close(&server->dir);
    free(server->address);
    *server = (Server){0};
}

static Process *start_service(const char *dir, char **address, Error *error)
{
    forget_libpq_environment();
    if (suits_server(dir))
        return assay_cluster_start(dir, true, address, error);

    char refuge[] = REFUGE "/assay-postgres-XXXXXX";
    if (!mkdtemp(refuge)) {
        assay_error_set(error, "cannot make a folder in " REFUGE ": %m");
        return NULL;
    }
    Cleanup *removal = assay_dir_remove_later(refuge);
    OWNED char *link = assay_format("%s/" REFUGE_LINK, dir);
    bool linked = (chmod(refuge, 0711) == 0 && symlink(refuge, link) == 0) ||
                  assay_fail(error, "cannot create %s: %m", link);
    Process *server = linked ? assay_cluster_start(refuge, true, address, error) : NULL;
    if (server)
        assay_cleanup_cancel(removal);
    else
        assay_cleanup_run(removal);
    return server;
}

static void remove_refuge(const char *dir)
{
    OWNED char *link = assay_format("%s/" REFUGE_LINK, dir);
    OWNED char *refuge = realpath(link, NULL);
    if (refuge)
        assay_dir_remove(refuge);
}

const Service assay_postgres_service = {
    .name = "postgres",
    .stop_signal = CLUSTER_STOP_SIGNAL,
    .start = start_service,
    .remove_outside = remove_refuge,
};
