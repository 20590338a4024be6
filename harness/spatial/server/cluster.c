/* Creates, configures and starts the private server. */
#include "harness/spatial/server/cluster.h"

#include "common/memory_limit.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/machine.h"
#include "harness/core/progress.h"
#include "harness/spatial/server/budget.h"
#include "harness/spatial/server/db.h"
#include "harness/spatial/server/installation.h"
#include "harness/spatial/server/loader.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#define START_TIMEOUT_MS 120000
#define NOBODY 65534
#define MIB (1024LL * 1024)
#define LOG_SEGMENT_BYTES (16 * MIB)
#define LONGEST_SOCKET_SUFFIX "/assay-XXXXXX/pg/.s.PGSQL.5432"

typedef struct {
    uid_t uid; /* 0 to stay as we are */
    gid_t gid;
} Account;

/* PostgreSQL refuses to run as root. */
static Account server_account(void)
{
    if (geteuid() != 0)
        return (Account){0};
    const struct passwd *postgres = getpwnam("postgres");
    return postgres ? (Account){postgres->pw_uid, postgres->pw_gid} : (Account){NOBODY, NOBODY};
}

static bool can_pass_through(Account account, char *path)
{
    for (char *slash = path + strlen(path); slash && slash > path; slash = strrchr(path, '/')) {
        *slash = '\0';
        struct stat status;
        if (stat(path, &status) != 0)
            return false;
        mode_t bit = status.st_uid == account.uid   ? S_IXUSR
                     : status.st_gid == account.gid ? S_IXGRP
                                                    : S_IXOTH;
        if (!(status.st_mode & bit))
            return false;
    }
    return true;
}

const char *assay_cluster_objection(const char *parent)
{
    OWNED char *path = realpath(parent, NULL);
    struct statvfs mount;
    if (!path || statvfs(path, &mount) != 0)
        return "it cannot be examined";
    if (strlen(path) + sizeof LONGEST_SOCKET_SUFFIX > sizeof((struct sockaddr_un){0}.sun_path))
        return "its path is too long for a socket";
    if (strpbrk(path, ",:\"\n"))
        return "its path has a character that PostgreSQL's lists of paths reserve";
    if (mount.f_flag & ST_NOEXEC)
        return "its file system cannot hold libraries";
    Account account = server_account();
    return account.uid && !can_pass_through(account, path) ? "the server's user cannot enter it" : NULL;
}

/* The server's folder holds its socket and has mode 0700. That, and no TCP, is all its authentication. */
typedef struct {
    char *home, *data, *log;
    char *root; /* the trees that lie outside the system's folders, merged */
    bool bundled;
    Strings environment;
    Account account;
} Cluster;

static void free_cluster(Cluster *cluster)
{
    free(cluster->home);
    free(cluster->data);
    free(cluster->root);
    free(cluster->log);
    assay_strings_free(&cluster->environment);
}

/* NVIDIA's container runtime mounts the OpenCL driver, but not the file by which OpenCL finds it. */
static bool has_unregistered_nvidia_driver(void)
{
    return !getenv("OCL_ICD_VENDORS") && access("/dev/nvidiactl", F_OK) == 0 &&
           access("/etc/OpenCL/vendors/nvidia.icd", F_OK) != 0;
}

static Cluster lay_out(const char *dir)
{
    Cluster cluster = {
        .home = assay_format("%s/pg", dir),
        .data = assay_format("%s/pg/data", dir),
        .root = assay_format("%s/pg/root", dir),
        .log = assay_format("%s/pg/server.log", dir),
        .account = server_account(),
    };
    /* OpenCL drivers keep compiled kernels under these. */
    const char *const folders[] = {"HOME", "XDG_CACHE_HOME", "TMPDIR"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assay_strings_add(&cluster.environment, "%s=%s", folders[i], cluster.home);
    assay_strings_add(&cluster.environment, "LC_ALL=C");
    assay_strings_add(&cluster.environment, "TZ=GMT");
    if (has_unregistered_nvidia_driver())
        assay_strings_add(&cluster.environment, "OCL_ICD_VENDORS=libnvidia-opencl.so.1");
    return cluster;
}

/* The server frees what it could not finish, and on a full disk it may not even log why. */
bool assay_cluster_is_out_of_disk(const char *dir)
{
    __attribute__((cleanup(free_cluster))) Cluster cluster = lay_out(dir);
    OWNED char *log = assay_file_tail(cluster.log, MIB);
    Error nearly_full;
    return strstr(log, "No space left on device") ||
           !assay_dir_check_space(dir, LOG_SEGMENT_BYTES, "", &nearly_full);
}

static bool add_tree(const Cluster *cluster, const char *tree, Error *error)
{
    return assay_installation_copy(tree, cluster->root, cluster->account.uid, error);
}

/* It brings a cluster, since initdb needs a shell and a named user, which a bare host may lack. */
static bool unpack_bundle(const Cluster *cluster, const char *tree, Error *error)
{
    OWNED char *data = assay_format("%s/data", cluster->root);
    return add_tree(cluster, tree, error) &&
           (rename(data, cluster->data) == 0 || assay_fail(error, "cannot move %s: %m", data));
}

static bool furnish(Cluster *cluster, Error *error)
{
    if (mkdir(cluster->home, 0700) != 0)
        return assay_fail(error, "cannot create %s: %m", cluster->home);
    OWNED char *postgres = assay_installation_postgres(error);
    cluster->bundled = postgres && *postgres;
    if (!postgres || (cluster->bundled && !unpack_bundle(cluster, postgres, error)))
        return false;
    for (Extension extension = 0; extension < EXTENSIONS; extension++) {
        OWNED char *tree = assay_installation_extension(extension, error);
        if (!tree || (*tree && strcmp(tree, postgres) != 0 && !add_tree(cluster, tree, error)))
            return false;
    }
    return !cluster->account.uid || chown(cluster->home, cluster->account.uid, cluster->account.gid) == 0 ||
           assay_fail(error, "cannot give %s to the server's user: %m", cluster->home);
}

static ProcessSpec spec_for(const Cluster *cluster, char *const *argv)
{
    return (ProcessSpec){
        .argv = argv,
        .env = cluster->environment.items,
        .dir = cluster->home,
        .log_path = cluster->log,
        .uid = cluster->account.uid,
        .gid = cluster->account.gid,
        .stop_signal = CLUSTER_STOP_SIGNAL,
    };
}

static bool initialise(const Cluster *cluster, Error *error)
{
    char initdb[] = PG_BINDIR "/initdb";
    char *argv[] = {initdb,       "--pgdata",        cluster->data, "--username=postgres", "--auth=trust",
                    "--locale=C", "--encoding=UTF8", "--no-sync",   "--no-instructions",   NULL};
    ProcessSpec spec = spec_for(cluster, argv);
    return assay_process_run(&spec, START_TIMEOUT_MS, NULL, error);
}

/* Containers often give /dev/shm 64 MiB, which one parallel hash join overflows. */
static const char *shared_memory_type(void)
{
    struct statvfs shm;
    bool roomy = access("/dev/shm", W_OK) == 0 && statvfs("/dev/shm", &shm) == 0 &&
                 shm.f_bavail * shm.f_frsize >= 2048 * MIB;
    return roomy ? "posix" : "sysv";
}

static bool configure(const Cluster *cluster, Error *error)
{
    OWNED char *path = assay_format("%s/postgresql.conf", cluster->data);
    FILE *file = fopen(path, "ae");
    if (!file)
        return assay_fail(error, "cannot open %s: %m", path);
    int cores = assay_machine_cores();
    Budget budget = assay_budget_of(common_memory_limit(), cores);
    fprintf(file,
            "listen_addresses = ''\n"
            "port = 5432\n"
            "shared_preload_libraries = 'timescaledb,pg_ecef'\n"
            "timescaledb.telemetry_level = off\n"
            "pg_ecef.cache_size = %lldMB\n"
            "shared_buffers = %lldMB\n"
            "pg_ecef.work_mem = %lldMB\n"
            "maintenance_work_mem = %lldMB\n" WORK_MEM_SETTING " = %lld\n"
            "dynamic_shared_memory_type = %s\n"
            "random_page_cost = 1.1\n"
            "max_worker_processes = %d\n"
            "max_parallel_workers = %d\n"
            "max_parallel_workers_per_gather = %d\n"
            "max_wal_size = 4GB\n"
            "checkpoint_timeout = 1h\n"
            "fsync = off\n",
            budget.pool_mib, budget.pool_mib, budget.query_mib, budget.work_mib < 64 ? budget.work_mib : 64,
            budget.work_mib * 1024, shared_memory_type(), cores + 16, cores, cores);
    return fclose(file) == 0 || assay_fail(error, "cannot write %s: %m", path);
}

static Process *launch(const Cluster *cluster, bool detached, Error *error)
{
    OWNED_STRINGS argv = {0};
    if (cluster->bundled)
        assay_loader_add(&argv, cluster->root);
    assay_strings_add(&argv, "%s" PG_BINDIR "/postgres", cluster->bundled ? cluster->root : "");
    assay_strings_add(&argv, "-D%s", cluster->data);
    assay_strings_add(&argv, "--unix_socket_directories=\"%s\"", cluster->home);
    /* The server fails on a destdir with no extensions in it. A bundled one finds its own without. */
    OWNED char *extensions = assay_format("%s" PG_SHAREDIR "/extension", cluster->root);
    if (!cluster->bundled && assay_file_exists(extensions))
        assay_strings_add(&argv, "--extension_destdir=%s", cluster->root);
    assay_strings_add(&argv, "--dynamic_library_path=%s" PG_PKGLIBDIR ":$libdir", cluster->root);
    ProcessSpec spec = spec_for(cluster, argv.items);
    spec.detached = detached;
    return assay_process_start(&spec, error);
}

/* A URI is one word to a shell, whatever the folder's name. */
static char *address_of(const Cluster *cluster)
{
    Buffer uri = {0};
    assay_buffer_print(&uri, "postgresql://postgres@:5432/postgres?host=");
    for (const unsigned char *at = (const unsigned char *)cluster->home; *at; at++)
        assay_buffer_print(&uri, isalnum(*at) || strchr("/._-", *at) ? "%c" : "%%%02X", *at);
    return assay_buffer_take(&uri);
}

static bool make_ready(Process *server, const char *address, Error *error)
{
    for (double deadline = assay_clock_ms() + START_TIMEOUT_MS; PQping(address) != PQPING_OK;) {
        if (assay_process_wait(server, 20))
            return assay_process_blame(server, "stopped while starting", error);
        if (assay_clock_ms() > deadline)
            return assay_process_blame(server, "did not start in time", error);
    }
    OWNED_CONNECTION *db = assay_db_connect(address, error);
    for (Extension extension = 0; db && extension < EXTENSIONS; extension++)
        if (!assay_db_run(db, error, "CREATE EXTENSION %s", assay_extension_name(extension)))
            return assay_fail_within(error, "cannot create %s", assay_extension_name(extension));
    return db != NULL;
}

Process *assay_cluster_start(const char *dir, bool detached, char **address, Error *error)
{
    assay_progress("starting PostgreSQL");
    __attribute__((cleanup(free_cluster))) Cluster cluster = lay_out(dir);
    if (!furnish(&cluster, error) || (!cluster.bundled && !initialise(&cluster, error)) ||
        !configure(&cluster, error))
        return NULL;

    *address = address_of(&cluster);
    Process *server = launch(&cluster, detached, error);
    if (server && make_ready(server, *address, error))
        return server;
    assay_process_stop(server);
    return NULL;
}
