/* The runs that a report is about, and the figures that its sections derive from them. */
#pragma once

#include "common/options.h"
#include "harness/core/index.h"
#include "harness/core/run_file.h"
#include "harness/core/table.h"
#include "harness/gate/identity.h"

/* Where an entry stands. */
typedef struct {
    size_t run, at; /* positions, from 0 */
    bool exists;
} EntryPlace;

/* The results of one suite from one invocation. A baseline may hold several. */
typedef struct {
    int number; /* from 1 */
    json_object *environment, *entries;
    char *title;     /* "NEXMark on files, 3,000,000 events, 2 threads" */
    bool superseded; /* later runs measured all of it again */
    bool sinks_differ;
    EntryPlace *before; /* for each entry, the latest earlier run's of the same work */

    /* Private. */
    TextIndex contestants; /* a query, a size and a system */
    size_t *first_entries; /* of each contestant */
} Run;

typedef struct {
    Run *items;
    size_t count, capacity;
} Runs;

/* Reads the files in order, and takes the names of users and hosts out of their texts. */
bool assay_runs_load(Runs *runs, const TextList *paths, Error *error);
void assay_runs_free(Runs *runs);

/* These declare `run` and `entry`. */
#define FOR_EACH_RUN(runs) for (const Run *run = (runs)->items; run < (runs)->items + (runs)->count; run++)
#define FOR_EACH_ENTRY(run)                                                                                  \
    for (size_t at = 0; at < json_object_array_length((run)->entries); at++)                                 \
        for (json_object *entry = json_object_array_get_idx((run)->entries, at); entry; entry = NULL)

bool assay_run_is(const Run *run, const char *suite);

/* The same query and size on another system, or NULL. */
json_object *assay_run_rival(const Run *run, json_object *of, const char *system);

/* A measured figure: NaN if the answer FAILED, whatever the file says. */
double assay_run_figure(json_object *entry, const char *key);

/* How many times as fast as `base`, by the time in `key`. NaN unless both are ok and had the same sink, and
 * it took its own path. */
double assay_run_speedup(const Run *run, json_object *entry, const char *base, const char *key);

/* The system's name for readers: a CPU OpenCL driver is not called a GPU, and a batch engine says so. */
Figure assay_run_system(json_object *entry);
