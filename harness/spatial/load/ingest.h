/* Rows that keep arriving at a rate, after the data set's own, and the compression that follows them. */
#pragma once

#include "harness/core/samples.h"
#include "harness/spatial/data/dataset.h"
#include "harness/spatial/load/crew.h"
#include "harness/spatial/session.h"

/* Starts zeroed. */
typedef struct {
    Member writer, compressor;
    const Dataset *dataset;
    double rate;
    bool is_hypertable;
    int64_t first_ms;       /* the time of the first row */
    atomic_llong latest_ms; /* and of the last that is committed */
    pthread_mutex_t compressing;

    /* Of the timed part: */
    double rows_per_second;
    Samples commit_ms;
    int compressed_chunks;
} Ingest;

/* Its sessions have the system's settings. It must be closed even on failure. */
bool assay_ingest_open(Ingest *ingest, Crew *crew, const SessionSpec *spec, SystemKind system,
                       int64_t duration_ms, Error *error);
void assay_ingest_start(Ingest *ingest);
/* For a crew that is stopping. Takes the rows away again, so that each system meets the same table. */
bool assay_ingest_close(Ingest *ingest, Error *error);
