/* A stream engine under measurement, as a table of operations on jobs. */
#pragma once

#include "harness/core/workdir.h"
#include "harness/nexmark/input.h"
#include "harness/nexmark/profile/stacks.h"

typedef struct Engine Engine;

/* One `assay nexmark run`. */
typedef struct {
    Run run;
    const char *api, *suite_dir;
    WorkDir work;
    Input input;
    bool has_file_sink; /* for every engine's timed jobs */
    Engine *witness;    /* one that is not among the systems, once it has been needed */
    bool has_run_live;
} Bench;

typedef enum {
    JOB_VERIFIED,
    JOB_TIMED,
    JOB_FRUGAL, /* a timed one in as little memory as it can do with */
    JOB_STATE,  /* sizes a snapshot taken after the last event, before the final watermark */
    JOB_BATCH,  /* a verified one that sees all of its input at once */
    JOB_LIVE,   /* reads topics as they fill; `finish` drains it */
} JobKind;

typedef struct {
    JobKind kind;
    const Query *query;
    bool is_lean;          /* it runs the query's lean text */
    bool writes;           /* its results go to the engine's `output`; assay_engine_start sets it */
    const char *results;   /* the topic of a live job's */
    int64_t checkpoint_ms; /* 0 for no checkpoints */
    Profile *profile;      /* if not NULL, the job is sampled into it */
} Job;

/* A figure that the job did not measure is NaN. */
typedef struct {
    Sample sample;
    double state_bytes, checkpoints, checkpoint_bytes, checkpoint_ms; /* the last two are totals */
} Measurement;

typedef struct {
    size_t size;          /* of the type's own struct, which begins with an Engine */
    const WorkRule *work; /* for its profiles; NULL if it has none */
    bool has_snapshots;   /* it takes JOB_STATE, and checkpoints */
    bool has_batch_mode;  /* it takes JOB_BATCH */
    bool has_live_mode;   /* it takes JOB_LIVE */
    bool reserves_memory; /* so that only JOB_FRUGAL shows what it needs */
    bool is_batch;        /* it has no watermarks to honour */
    bool always_writes;   /* it has no digest of its own */
    /* Finds what the engine needs, without starting it. */
    bool (*open)(Engine *engine, Error *error);
    /* Why it cannot run the query, or NULL. An engine that can run any leaves this out. */
    const char *(*declines)(const Engine *engine, const Query *query);
    /* Whether it runs the query's own SQL, and so its lean text too. One that never does leaves this out. */
    bool (*runs_sql)(const Engine *engine, const Query *query);
    /* Finds what would keep it from starting the query, and declares the result's columns if it knows them.
     */
    bool (*rehearse)(Engine *engine, Query *query, Error *error);
    /* Adds to a result what the engine runs the query with. It may be left out. */
    void (*describe)(const Engine *engine, const Query *query, json_object *fields);
    /* After a failure of either, the engine can take the next job. */
    bool (*start)(Engine *engine, const Job *job, Error *error);
    bool (*finish)(Engine *engine, const Job *job, Measurement *measurement, Error *error);
    void (*close)(Engine *engine);
} EngineType;

/* It lasts as long as the command. */
struct Engine {
    System system;
    const EngineType *type;
    const Bench *bench;
    const NexmarkSettings *settings;
    const char *dir;    /* its own scratch folder */
    const char *output; /* a file or a folder of JSON Lines */
    bool is_implied;    /* by the baseline, and not named in --engines */
    /* For the present query: */
    bool has_file_sink;
    double reported_state_bytes; /* by its verified job */
};

static inline const Script *assay_job_script(const Job *job)
{
    return job->is_lean ? &job->query->lean : &job->query->script;
}

/* A member of the results' environment: "versions" or "settings". */
json_object *assay_engine_environment(const Engine *engine, const char *member);

/* Reads the figures that every engine reports under the same names. */
void assay_measurement_read(Measurement *measurement, json_object *report);

extern const EngineType assay_isotope_engine, assay_flink_engine;
/* The engine that a YAML file describes, with only its `type` and its name set. NULL on error. */
Engine *assay_adapter_new(const char *path, Error *error);
