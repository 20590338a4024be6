/* What a suite gives the runner: workloads, systems, and tables of functions for both. */
#pragma once

#include "harness/runner/settings.h"

#define MAX_SYSTEMS 8

typedef struct Run Run;
typedef struct Trial Trial;
typedef struct Entry Entry;
typedef struct System System;

/* One query on one data set. A suite's own struct begins with it. */
typedef struct {
    const char *name;
    const char *file_name; /* of its saved and expected answers, without the ending */
    json_object *fields;   /* that each of its results starts with */
    CompareRules rules;
    const char *obstacle; /* why no system can run it, or NULL */
    bool varies;          /* no two runs give the same rows, so the suite judges them */
    bool changes;         /* others write its data, so only the answers of one round can be compared */
} Workload;

typedef enum {
    SAMPLE_VERIFIED, /* gives its answer */
    SAMPLE_TIMED,    /* gives its answer, or a digest that must equal that of the verified one */
    SAMPLE_COLD,     /* the same, with the system's cache emptied */
} SampleKind;

/* One execution. A figure that it did not measure is NaN. */
typedef struct {
    double elapsed_ms, gc_ms, cpu_seconds, peak_bytes, late_rows;
    char digest[72];
    Answer *answer;
} Sample;

/* Only `sample` is required. The code of an error decides what becomes of the entry: see assay_entry_blame.
 */
typedef struct {
    /* Finds what would keep it from starting the workload, before anything is measured. */
    bool (*rehearse)(Run *run, System *system, Workload *workload, Error *error);
    /* Describes the entry in its result's fields, and gets ready to run it. */
    bool (*begin)(Entry *entry, Error *error);
    bool (*sample)(Entry *entry, SampleKind kind, Sample *sample, Error *error);
    /* Follows `begin`, whatever came of that. */
    void (*end)(Entry *entry);
} SystemType;

/* A suite's own struct begins with it. */
struct System {
    const SystemType *type;
    const char *name;
    const char *file;    /* the user's, which describes it; or NULL */
    const System *peer;  /* whose answer it must match in any case; it is then no reference itself */
    bool late_rows_vary; /* which rows it drops as late depends on its timing */
    int owed_warmups;    /* on top of --warmups, the next time that it warms up */
};

/* One workload on one system. */
struct Entry {
    Trial *trial;
    System *system;
    Result *result;
    bool matched_on_sample; /* `begin` sets it if the reference could run only a part of the work, and agrees
                               there */
    bool has_cold;          /* `begin` sets it if the system has a cache to empty */
    Sample verified;        /* its answer stays only if later samples will be compared with one */
    double started_ms, ended_ms; /* by the wall clock, around the verified sample */
    Samples cpu_seconds, gc_shares;
};

/* One workload on every system. */
struct Trial {
    Run *run;
    Workload *workload;
    Entry entries[MAX_SYSTEMS];
    size_t count;
    Entry *reference; /* whose answer the others have matched, or NULL */
    bool is_current;  /* that answer is of the present round */
};

/* A source of a third answer, for when two differ. */
typedef struct {
    const char *name;
    Answer *(*answer)(Trial *trial); /* NULL if it has none */
} Witness;

/* Functions after `close` may be left out. */
typedef struct {
    const char *name, *command;
    const char *reference;  /* the usual one */
    const char *unguarded;  /* a system whose speed is not the gate's to guard, or NULL */
    const char *how_to_add; /* a system that a check has left out */
    /* Adds the workloads and the systems. It refuses all that it can before any slow step. */
    bool (*plan)(Run *run, Error *error);
    /* Starts the servers, and puts the data in place. */
    bool (*open)(Run *run, Error *error);
    /* Fails if a server that the run needs has ended, and names it. `suspect` says that something went wrong.
     */
    bool (*check_servers)(Run *run, bool suspect, Error *error);
    void (*close)(Run *run);
    /* Before each workload. */
    bool (*load)(Run *run, Workload *workload, Error *error);
    /* Around the samples that must see the same data, for a workload that `changes`. */
    void (*begin_round)(Trial *trial);
    void (*end_round)(Trial *trial);
    /* For a workload that `varies`. */
    void (*judge)(Trial *trial);
    const Witness *witnesses; /* ends with a zeroed row */
    /* What it measures after the timing, in order; ends with NULL. */
    void (*const *measurements)(Trial *trial);
    /* After the last workload. */
    bool (*finish)(Run *run, Error *error);
} Suite;

/* One command. A suite's own struct begins with it. */
struct Run {
    const Suite *suite;
    const SuiteSettings *settings;
    const OptionParser *parser;
    Workload **workloads;
    size_t workload_count, workload_capacity;
    System *systems[MAX_SYSTEMS];
    size_t system_count;
    Results results;
    Gate gate;
    const char *spill_dir; /* for answers that outgrow the memory */
    const char *refusal;   /* the first error that a query itself was to blame for */
    bool stopped;          /* by `error`; every entry is then out */
    Error error;
};

/* Declares `entry`, for each one that is still in. */
#define FOR_EACH_STANDING(trial)                                                                             \
    for (Entry *entry = (trial)->entries; entry < (trial)->entries + (trial)->count; entry++)                \
        if (!(trial)->run->stopped && assay_result_stands(entry->result))
