/* Isotope, a stream engine: load a plan, make a job from it, run the job.
 *
 * Nothing here prints or exits. A call that fails returns NULL or false and fills in its IsoError.
 * Initialise the structs with designated initialisers: zero always means the default, and later releases add
 * fields at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    ISO_OK,
    ISO_ERROR_PLAN,   /* the plan or an option is wrong */
    ISO_ERROR_DATA,   /* an input row is malformed, or an expression fails on it */
    ISO_ERROR_SYSTEM, /* a file, a broker or memory failed */
    ISO_ERROR_STATE,  /* a checkpoint is damaged or does not fit the plan */
} IsoStatus;

typedef struct {
    IsoStatus status;
    char message[2048];
} IsoError;

/* A checked pipeline or script. It is read-only, so any number of jobs may share it; it must outlive them. */
typedef struct IsoPlan IsoPlan;

IsoPlan *iso_plan_parse(const char *json, size_t length, IsoError *error);

/* The value for ${name} in a script. */
typedef struct {
    const char *name, *value;
} IsoParam;

/* A Flink SQL script. `path` only names it in messages. */
IsoPlan *iso_plan_parse_sql(const char *path, const char *script, size_t length, const IsoParam *params,
                            size_t param_count, IsoError *error);

void iso_plan_free(IsoPlan *plan);

/* What the plan asks for to no effect, each line ending in a line feed; or "". The plan owns the text. */
const char *iso_plan_warnings(const IsoPlan *plan);

/* The JSON that iso_plan_parse makes the same plan from. The plan owns the text. */
const char *iso_plan_json(const IsoPlan *plan);

/* The operators that will run, with their columns and what frees their state. The plan owns the text. */
const char *iso_plan_explain(const IsoPlan *plan);

/* A Flink SQL script with the same results, for the caller to free(). Fails on what Flink cannot run. */
char *iso_plan_export_flink(const IsoPlan *plan, IsoError *error);

/* The value that a parameter had when the plan was compiled, or NULL if the pipeline did not read it. */
const char *iso_plan_param(const IsoPlan *plan, const char *name);

/* The interval that the pipeline asks for, or 0. */
int64_t iso_plan_checkpoint_ms(const IsoPlan *plan);

#define ISO_MAX_THREADS 256

typedef struct {
    int threads;              /* default: the plan's parallelism, or else every core */
    size_t batch_bytes;       /* how much input a thread takes at a time; results never depend on it */
    const char *simd;         /* "avx512", "avx2" or "portable"; default: the best that the CPU has */
    bool digest;              /* compute IsoStats.digest */
    bool discard;             /* sinks write nothing */
    const char *state_dir;    /* where checkpoints go; a job resumes from the one that it finds there */
    int64_t checkpoint_ms;    /* default: the plan's interval, or else 10 s */
    const char *kafka_config; /* a file of librdkafka properties for every Kafka client */
    bool measure_state;       /* compute IsoStats.state_bytes */
    const char *bad_lines; /* a file for input lines that cannot be read; default: the first ends the job */
    size_t memory_limit;   /* in bytes; default: 80% of what the process may use */
    bool restore_only;     /* load the checkpoint and end, reading no rows and writing nothing */
} IsoOptions;

/* The row counts and the digest go on from a restored checkpoint; the rest describes this run. */
typedef struct {
    uint64_t rows_in;
    uint64_t rows_out; /* inserts */
    uint64_t retractions;
    uint64_t late_rows; /* behind the watermark at a window, an interval join or a deduplication */
    uint64_t digest;    /* of the folded output, whatever its order */
    uint64_t peak_memory_bytes;
    double elapsed_ms; /* from when sources and sinks are connected */
    int threads;
    const char *simd;
    bool restored;
    bool stopped; /* iso_job_stop ended the job before its input did */
    /* Totals over the periodic checkpoints: their number, bytes written, time until durable, and pause of
     * processing.
     */
    uint64_t checkpoints, checkpoint_bytes;
    double checkpoint_ms, checkpoint_pause_ms;
    uint64_t state_bytes; /* a snapshot's size after the last row and before the final watermark */
    uint64_t bad_lines;   /* skipped; it goes on from a checkpoint too */
} IsoStats;

/* A file that the caller reads or writes. `role` names it in a message, as "--stats" does. */
typedef struct {
    const char *role, *path;
    bool written;
} IsoFile;

/* Fails if a file that is written is also read or written in another role. Beside `files` it takes the plan's
 * inputs, and, unless `options` is NULL, all that a job with them would use. A job checks its own files by
 * itself. */
bool iso_plan_check_files(const IsoPlan *plan, const IsoOptions *options, const IsoFile *files, size_t count,
                          IsoError *error);

typedef struct IsoJob IsoJob;

/* `options` may be NULL. Its strings must outlive the job. */
IsoJob *iso_job_create(const IsoPlan *plan, const IsoOptions *options, IsoError *error);

/* Gets what a running job has to say, such as that a broker cannot be reached: one line without its line
 * feed, on any of the job's threads, and never two at once. */
typedef void IsoNoticeHandler(void *context, const char *message);

/* Call it before iso_job_run. Without a handler, notices are kept for iso_job_warnings. */
void iso_job_on_notice(IsoJob *job, IsoNoticeHandler *handler, void *context);

/* Call it before iso_job_run. A record that does not decode, and a row on which an expression fails, then go
 * to this file as a line of JSON, and count as IsoStats.bad_lines. `path` must outlive the job. */
void iso_job_keep_dead_letters(IsoJob *job, const char *path);

/* Call it before iso_job_run. A job that has changed then drops the state of its checkpoint that it cannot
 * use, with a notice, where it would otherwise fail. */
void iso_job_drop_state(IsoJob *job);

/* Call it before iso_job_run, to have the job measure itself for iso_job_metrics. */
void iso_job_watch(IsoJob *job);

/* Prometheus text, for the caller to free(); NULL if memory has run out. Safe from any thread. */
char *iso_job_metrics(IsoJob *job);

/* Runs until the input ends or the job is stopped. A job runs once. */
bool iso_job_run(IsoJob *job, IsoError *error);

/* Asks a job to end soon, leaving open windows unfired. Safe from any thread and from a signal handler. */
void iso_job_stop(IsoJob *job);

/* Asks a job to take what its topics hold now as all of its input, and so to end normally. As safe as a stop.
 */
void iso_job_drain(IsoJob *job);

/* Complete once iso_job_run has returned. */
const IsoStats *iso_job_stats(const IsoJob *job);

/* The longest that a periodic checkpoint held the job up at a time. Complete as the statistics are. */
double iso_job_longest_pause_ms(const IsoJob *job);

/* What a person should know about a finished run, each line ending in a line feed; or "". */
const char *iso_job_warnings(const IsoJob *job);

void iso_job_free(IsoJob *job);

const char *iso_version(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
