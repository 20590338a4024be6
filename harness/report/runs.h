/* The runs that a report is about, and the figures that its sections derive from them. */
#pragma once

#include "common/options.h"
#include "harness/core/index.h"
#include "harness/core/table.h"
#include "harness/results/identity.h"
#include "harness/results/run_file.h"

/* Where an entry stands. */
typedef struct {
    size_t run, at; /* positions, from 0 */
    bool exists;
} EntryPlace;

/* The results of one suite from one invocation. A baseline may hold several. */
typedef struct {
    int number; /* from 1 */
    json_object *environment, *entries;
    char *title;           /* "NEXMark on files, 3,000,000 events, 2 threads" */
    bool superseded;       /* later runs measured all of it again */
    const char *reference; /* the system that its ratios are against */
    double largest_size;   /* NaN if its results have none */
    bool has_both_sinks;
    bool sinks_differ;  /* between the systems of some query */
    EntryPlace *before; /* for each entry, the latest earlier run's of the same work */

    /* Private. */
    TextIndex contestants; /* a query, a size and a system */
    size_t *first_entries; /* of each contestant */
} StoredRun;

typedef struct {
    StoredRun *items;
    size_t count, capacity;
} Runs;

/* Reads the files in order, and takes the names of users and hosts out of their texts. */
bool assay_runs_load(Runs *runs, const TextList *paths, Error *error);
void assay_runs_add(Runs *runs, json_object *file);
/* After the last file. False if `reference`, which may be NULL, is in no run. */
bool assay_runs_relate(Runs *runs, const char *reference);
void assay_runs_free(Runs *runs);

/* These declare `run` and `entry`. */
#define FOR_EACH_RUN(runs)                                                                                   \
    for (const StoredRun *run = (runs)->items; run < (runs)->items + (runs)->count; run++)
#define FOR_EACH_ENTRY(run)                                                                                  \
    for (size_t at = 0; at < json_object_array_length((run)->entries); at++)                                 \
        for (json_object *entry = json_object_array_get_idx((run)->entries, at); entry; entry = NULL)

bool assay_run_is(const StoredRun *run, const char *suite);

/* The same query and size on another system, or NULL. */
json_object *assay_run_rival(const StoredRun *run, json_object *of, const char *system);

/* The system's name for readers: a CPU OpenCL driver is not called a GPU, and a batch engine says so. */
Figure assay_run_system(json_object *entry);
/* Its name in a sentence. */
const char *assay_system_title(const char *system);
