/* A data set: what is known of the rows that a run measures, wherever they come from. */
#pragma once

#include "harness/core/json.h"
#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/survey.h"

/* The fact "id_20" is the object id of this rank. */
#define FACT_ID_RANK 20

typedef struct {
    int64_t rows, start_ms, span_ms;
    int32_t object_count; /* 0 if it is unknown */
    json_object *facts;   /* that templates may use as parameters, by name */
    char *objects;        /* "100 objects (100 LEO) every 86.4 s" */

    /* The rows to load, unless they are in a user's table: */
    Ephemeris *ephemeris;
    Fleet fleet; /* if there is no ephemeris */

    /* Known once they are in a table: */
    char *storage;            /* "4 chunks, compressed 3.2x" */
    bool compressed;          /* every chunk is */
    double compression_ratio; /* of the rows' bytes; NaN if unknown */
} Dataset;

Dataset assay_dataset_of_fleet(Fleet fleet);
/* The survey has found at least one row. */
Dataset assay_dataset_of_ephemeris(Ephemeris *ephemeris, const Survey *survey);

/* Its time runs from `start_ms` up to, but not including, `end_ms`. The caller adds `objects`. */
Dataset assay_dataset_new(int64_t rows, int64_t start_ms, int64_t end_ms);
void assay_dataset_set_track(Dataset *dataset, const double point[3]);

/* Visits the rows to load, in order of time and then of object. False if the visitor stopped it. */
bool assay_dataset_walk(const Dataset *dataset, PositionVisitor visit, void *context);

void assay_dataset_free(Dataset *dataset);
