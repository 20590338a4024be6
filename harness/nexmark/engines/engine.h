/* A stream engine under measurement, as a table of operations. */
#pragma once

#include "harness/core/process.h"
#include "harness/nexmark/input.h"
#include "harness/nexmark/profile/stacks.h"

typedef enum {
    JOB_VERIFIED, /* writes its results to the engine's `output` */
    JOB_TIMED,    /* reduces them to a digest, and writes them only if the engine has a file sink */
    JOB_STATE,    /* sizes a snapshot taken after the last event, before the final watermark */
    JOB_LIVE,     /* reads topics as they fill, and writes to the results topic; `finish` drains it */
} JobKind;

typedef struct {
    JobKind kind;
    const Query *query;
    const Input *input;
    int64_t checkpoint_ms; /* 0 for no checkpoints */
    Profile *profile;      /* if not NULL, the job is sampled into it */
} Job;

/* A figure that the job did not measure is NaN. */
typedef struct {
    double elapsed_ms, gc_ms, cpu_seconds, peak_rss_bytes, late_rows, state_bytes;
    double checkpoints, checkpoint_bytes, checkpoint_ms; /* the last two are totals */
    char digest[72];
} Measurement;

typedef struct Engine Engine;

typedef struct {
    const char *name;
    size_t size;          /* of the type's own struct, which begins with an Engine */
    bool is_batch;        /* it sees all of its input at once, and has no watermarks to honour */
    bool always_writes;   /* it has no digest of its own */
    const char *file;     /* the user's, which describes it; or NULL */
    const WorkRule *work; /* for its profiles */
    /* Finds what the engine needs, without starting it. */
    bool (*open)(Engine *engine, Error *error);
    /* Why it cannot do a job, or NULL. An engine that can do any leaves this out. */
    const char *(*declines)(const Engine *engine, const Job *job);
    /* Finds what would keep it from starting the job, without reading an event. It may start the engine. */
    bool (*rehearse)(Engine *engine, const Job *job, Error *error);
    /* After a failure of either, the engine can take the next job. */
    bool (*start)(Engine *engine, const Job *job, Error *error);
    bool (*finish)(Engine *engine, const Job *job, Measurement *measurement, Error *error);
    void (*close)(Engine *engine);
} EngineType;

struct Engine {
    const EngineType *type;
    const NexmarkSettings *settings;
    const char *suite_dir;
    json_object *environment; /* of the results; the engine adds its version and its settings */
    Process *broker;          /* the private one, if any */
    char *dir;                /* its own scratch folder */
    bool has_file_sink;       /* in the timed jobs of the present query */
    bool is_implied;          /* by the baseline, and not named in --engines */
    char *output;             /* a file or a folder of JSON Lines */
};

extern const EngineType assay_isotope_engine, assay_flink_engine;

const char *assay_engine_declines(const Engine *engine, const Job *job);

/* Whether the job's results go to the engine's `output`. */
bool assay_engine_writes(const Engine *engine, const Job *job);

/* Starts the job and waits for it. */
bool assay_engine_run(Engine *engine, const Job *job, Measurement *measurement, Error *error);

/* Reads the figures that every engine reports under the same names. */
void assay_measurement_read(Measurement *measurement, json_object *report);
