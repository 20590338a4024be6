/* `isotope run`. */
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory_limit.h"
#include "serve.h"

#define STATS_FORMAT 1

static IsoJob *running;
static volatile sig_atomic_t interrupted;

/* A second signal of the same kind has its usual effect. */
static void on_stop(int number)
{
    interrupted = number == SIGINT;
    iso_job_stop(running); // NOLINT(bugprone-signal-handler): it only sets an atomic flag
}

static void on_drain(int number)
{
    (void)number;
    iso_job_drain(running); // NOLINT(bugprone-signal-handler): it only sets an atomic flag
}

static void watch_signals(IsoJob *job)
{
    running = job;
    struct sigaction stop = {.sa_handler = job ? on_stop : SIG_IGN, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = job ? on_drain : SIG_IGN, .sa_flags = SA_RESTART},
              NULL);
    signal(SIGPIPE, SIG_IGN);
}

static double cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* Or 0. getrusage would also count the pages of the process that forked this one. */
static uint64_t peak_rss_bytes(void)
{
    static const char label[] = "VmHWM:";
    uint64_t kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "re");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtoull(line + strlen(label), NULL, 10);
    if (status)
        fclose(status);
    return kibibytes * 1024;
}

static void print_stats(FILE *out, const IsoJob *job, const Settings *settings)
{
    const IsoStats *stats = iso_job_stats(job);

    fprintf(out, "{\"format\":%d,\"elapsed_ms\":%.3f,\"cpu_seconds\":%.6f,\"threads\":%d,\"simd\":\"%s\"",
            STATS_FORMAT, stats->elapsed_ms, cpu_seconds(), stats->threads, stats->simd);
    fprintf(out,
            ",\"rows_in\":%" PRIu64 ",\"rows_out\":%" PRIu64 ",\"retractions\":%" PRIu64
            ",\"late_rows\":%" PRIu64,
            stats->rows_in, stats->rows_out, stats->retractions, stats->late_rows);
    fprintf(out, ",\"peak_memory_bytes\":%" PRIu64 ",\"restored\":%s,\"stopped\":%s",
            stats->peak_memory_bytes, stats->restored ? "true" : "false", stats->stopped ? "true" : "false");
    uint64_t resident = peak_rss_bytes();
    if (resident)
        fprintf(out, ",\"peak_rss_bytes\":%" PRIu64, resident);
    if (settings->bad_lines || settings->dead_letters)
        fprintf(out, ",\"bad_lines\":%" PRIu64, stats->bad_lines);
    if (settings->digest)
        fprintf(out, ",\"digest\":\"%016" PRIx64 "\"", stats->digest);
    if (settings->measure_state && !stats->stopped)
        fprintf(out, ",\"state_bytes\":%" PRIu64, stats->state_bytes);
    if (settings->state_dir)
        fprintf(out,
                ",\"checkpoints\":%" PRIu64 ",\"checkpoint_bytes\":%" PRIu64
                ",\"checkpoint_ms\":%.3f,\"checkpoint_pause_ms\":%.3f,\"checkpoint_longest_pause_ms\":%.3f",
                stats->checkpoints, stats->checkpoint_bytes, stats->checkpoint_ms, stats->checkpoint_pause_ms,
                iso_job_longest_pause_ms(job));
    fputs("}\n", out);
}

static bool refuse_stats(const Settings *settings, const char *cause)
{
    fprintf(stderr, "isotope: cannot write %s: %s\n", settings->stats, cause);
    return false;
}

/* So that a mistyped path does not cost a whole run. The state folder, which may be its folder, is made
 * later. */
static bool can_write_stats(const Settings *settings)
{
    struct stat status;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", settings->stats);
    bool exists = stat(settings->stats, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return refuse_stats(settings, strerror(EISDIR));
    const char *needed = exists ? settings->stats : dirname(folder);
    return access(needed, W_OK) == 0 ||
           (errno == ENOENT && settings->state_dir &&
            strncmp(settings->state_dir, needed, strlen(needed)) == 0) ||
           refuse_stats(settings, strerror(errno));
}

/* Opening the file behind a standard stream again would empty it. */
static FILE *standard_stream_at(const char *path)
{
    FILE *const streams[] = {stdout, stderr};
    struct stat named, status;
    for (size_t i = 0; i < 2 && stat(path, &named) == 0; i++)
        if (fstat(fileno(streams[i]), &status) == 0 && status.st_dev == named.st_dev &&
            status.st_ino == named.st_ino)
            return streams[i];
    return NULL;
}

/* A sink holds a lock on its file. */
static bool is_being_written(const char *path)
{
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return locked;
}

static bool write_stats(const IsoJob *job, const Settings *settings)
{
    FILE *standard = standard_stream_at(settings->stats);
    if (!standard && is_being_written(settings->stats))
        return refuse_stats(settings, "another job is writing it");
    FILE *file = standard ? standard : fopen(settings->stats, "we");
    if (file)
        print_stats(file, job, settings);
    return (file && (standard ? fflush(file) | ferror(file) : fclose(file)) == 0) ||
           refuse_stats(settings, strerror(errno));
}

static void print_notice(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "isotope: warning: %s\n", message);
}

static void report(const IsoJob *job, const Settings *settings)
{
    const IsoStats *stats = iso_job_stats(job);
    for (const char *line = iso_job_warnings(job), *end; (end = strchr(line, '\n')); line = end + 1)
        fprintf(stderr, "isotope: warning: %.*s\n", (int)(end - line), line);
    if (stats->stopped)
        fprintf(stderr, "isotope: stopped before the end of the input; %s\n",
                settings->state_dir ? "the same command resumes from here" : "open windows were not emitted");
    if (settings->stats)
        return;
    fprintf(stderr,
            "isotope: %s%" PRIu64 " rows in, %" PRIu64 " out, %" PRIu64 " retracted, %" PRIu64
            " late, in %.3f s\n",
            stats->restored ? "resumed from a checkpoint; " : "", stats->rows_in, stats->rows_out,
            stats->retractions, stats->late_rows, stats->elapsed_ms / 1000);
    if (settings->digest)
        fprintf(stderr, "isotope: digest %016" PRIx64 "\n", stats->digest);
    if (settings->measure_state && !stats->stopped)
        fprintf(stderr, "isotope: %" PRIu64 " bytes of state\n", stats->state_bytes);
}

static IsoOptions options_of(const Settings *settings)
{
    return (IsoOptions){.threads = (int)settings->threads,
                        .batch_bytes = settings->batch_bytes,
                        .simd = settings->simd,
                        .digest = settings->digest,
                        .discard = settings->discard,
                        .state_dir = settings->state_dir,
                        .checkpoint_ms = settings->checkpoint_ms,
                        .kafka_config = settings->kafka_config,
                        .measure_state = settings->measure_state,
                        .bad_lines = settings->bad_lines,
                        .memory_limit = settings->memory_limit};
}

static IsoJob *create_job(const IsoPlan *plan, const IsoOptions *options, const Settings *settings,
                          IsoError *error)
{
    IsoJob *job = iso_job_create(plan, options, error);

    if (!job)
        return NULL;
    iso_job_on_notice(job, print_notice, NULL);
    iso_job_keep_dead_letters(job, settings->dead_letters);
    if (settings->drop_state)
        iso_job_drop_state(job);
    return job;
}

int check_checkpoint(const IsoPlan *plan, const Settings *settings)
{
    IsoOptions options = options_of(settings);
    options.restore_only = true;
    IsoError error;
    IsoJob *job = create_job(plan, &options, settings, &error);
    bool fits = job && iso_job_run(job, &error);
    if (fits)
        printf("%s: %s\n", settings->state_dir,
               iso_job_stats(job)->restored ? "a run would resume from its checkpoint" : "no checkpoint yet");
    else
        fprintf(stderr, "isotope: %s\n", error.message);
    iso_job_free(job);
    return fits ? 0 : EXIT_BAD_INPUT;
}

static bool check_files(const IsoPlan *plan, const char *path, const Settings *settings)
{
    IsoOptions options = options_of(settings);
    const FILE *standard = settings->stats ? standard_stream_at(settings->stats) : NULL;
    const char *stats = !standard ? settings->stats : standard == stdout ? "/dev/stdout" : "/dev/stderr";
    const IsoFile files[] = {{"the command, as its pipeline", path, false},
                             {"--dead-letters", settings->dead_letters, true},
                             {"--stats", stats, true}};
    IsoError error;
    if (iso_plan_check_files(plan, &options, files, settings->stats ? 3 : 2, &error))
        return !settings->stats || can_write_stats(settings);
    fprintf(stderr, "isotope: %s\n", error.message);
    return false;
}

static void tune_malloc(void)
{
    /* Windows free and allocate in waves. Memory that went back to the kernel would be faulted in each time.
     */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    /* Without this a thread's heap grows by a system call for each block. A ulimit counts it even untouched.
     */
    if (common_process_limit() == SIZE_MAX)
        mallopt(M_TOP_PAD, 64 << 20);
}

int run_plan(const IsoPlan *plan, const char *path, const Settings *settings)
{
    if (!check_files(plan, path, settings))
        return EXIT_BAD_INPUT;
    tune_malloc();
    if (iso_plan_checkpoint_ms(plan) && !settings->state_dir)
        fprintf(stderr,
                "isotope: warning: the job asks for checkpoints, but none are taken without --state-dir\n");
    IsoOptions options = options_of(settings);
    IsoError error;
    IsoJob *job = create_job(plan, &options, settings, &error);
    if (!job) {
        fprintf(stderr, "isotope: %s\n", error.message);
        return EXIT_BAD_INPUT;
    }
    watch_signals(job);

    Server *server = settings->metrics ? serve_metrics(job, settings->metrics) : NULL;
    bool starts = server || !settings->metrics;
    int status = EXIT_BAD_INPUT;

    if (starts && iso_job_run(job, &error)) {
        const IsoStats *stats = iso_job_stats(job);
        report(job, settings);
        if (!settings->stats || write_stats(job, settings))
            status = stats->stopped && interrupted && !settings->state_dir ? 128 + SIGINT : 0;
    } else if (starts) {
        fprintf(stderr, "isotope: %s\n", error.message);
    }
    watch_signals(NULL);
    stop_serving(server);
    iso_job_free(job);
    return status;
}
