/* `isotope run`. */
#include "run.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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
    signal(SIGXFSZ, SIG_IGN);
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

static void print_stats(FILE *out, const IsoStats *stats, const Settings *settings)
{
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
    if (settings->bad_lines)
        fprintf(out, ",\"bad_lines\":%" PRIu64, stats->bad_lines);
    if (settings->digest)
        fprintf(out, ",\"digest\":\"%016" PRIx64 "\"", stats->digest);
    if (settings->measure_state && !stats->stopped)
        fprintf(out, ",\"state_bytes\":%" PRIu64, stats->state_bytes);
    if (settings->state_dir)
        fprintf(out,
                ",\"checkpoints\":%" PRIu64 ",\"checkpoint_bytes\":%" PRIu64
                ",\"checkpoint_ms\":%.3f,\"checkpoint_pause_ms\":%.3f",
                stats->checkpoints, stats->checkpoint_bytes, stats->checkpoint_ms,
                stats->checkpoint_pause_ms);
    fputs("}\n", out);
}

static bool write_stats(const IsoStats *stats, const Settings *settings)
{
    FILE *file = fopen(settings->stats, "we");
    if (file)
        print_stats(file, stats, settings);
    if (file && fclose(file) == 0)
        return true;
    fprintf(stderr, "isotope: cannot write %s: %s\n", settings->stats, strerror(errno));
    return false;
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

int check_checkpoint(const IsoPlan *plan, const Settings *settings)
{
    IsoOptions options = options_of(settings);
    options.restore_only = true;
    IsoError error;
    IsoJob *job = iso_job_create(plan, &options, &error);
    bool fits = job && iso_job_run(job, &error);
    if (fits)
        printf("%s: %s\n", settings->state_dir,
               iso_job_stats(job)->restored ? "a run would resume from its checkpoint" : "no checkpoint yet");
    else
        fprintf(stderr, "isotope: %s\n", error.message);
    iso_job_free(job);
    return fits ? 0 : EXIT_BAD_INPUT;
}

int run_plan(const IsoPlan *plan, const Settings *settings)
{
    /* Windows free and allocate in waves. Memory that went back to the kernel would be faulted in each time.
     */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    if (iso_plan_checkpoint_ms(plan) && !settings->state_dir)
        fprintf(
            stderr,
            "isotope: warning: the pipeline asks for checkpoints, but none are taken without --state-dir\n");
    IsoOptions options = options_of(settings);
    IsoError error;
    IsoJob *job = iso_job_create(plan, &options, &error);
    watch_signals(job);
    int status = EXIT_BAD_INPUT;
    if (job && iso_job_run(job, &error)) {
        const IsoStats *stats = iso_job_stats(job);
        report(job, settings);
        if (!settings->stats || write_stats(stats, settings))
            status = stats->stopped && interrupted && !settings->state_dir ? 128 + SIGINT : 0;
    } else {
        fprintf(stderr, "isotope: %s\n", error.message);
    }
    watch_signals(NULL);
    iso_job_free(job);
    return status;
}
