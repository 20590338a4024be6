/* The positions of a file as its reader finds them: in the file's order, units and time scale. */
#pragma once

#include "harness/core/memory.h"
#include "harness/spatial/ephemeris/timescale.h"

typedef enum {
    UNITS_UNSTATED,
    UNITS_M,
    UNITS_KM,
} Units;

typedef struct {
    int64_t micros; /* since 1970 */
    double xyz[3];
    size_t name; /* the object's, as an offset into `names` */
    int line;
} Reading;

/* Starts zeroed. */
typedef struct {
    Reading *items;
    size_t count, capacity;
    Buffer names;
    int64_t missing; /* records without a position */
    Units units;
    TimeScale scale;
    int line; /* where the reader is, and where it failed; 0 for the file as a whole */
} Readings;

/* A position with a NaN, or of three zeros, only counts as missing. */
void assay_readings_add(Readings *readings, int64_t micros, const char *name, const double xyz[3]);
void assay_readings_free(Readings *readings);
