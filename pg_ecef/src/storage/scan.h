/* Gives the rows of one side of a query a segment at a time, from the cache or from the relations. */
#pragma once

#include "query.h"
#include "storage/cache.h"
#include "storage/reader.h"
#include "storage/segments.h"

typedef struct EcefScan {
    const EcefQuery *query;
    int side;
    Snapshot snapshot;
    EcefSegments *segments;
    EcefPins *pins; /* NULL without shared memory */
    EcefDictionary *dictionary;
    EcefColumn *columns;         /* by input; the scan sets those of its side */
    bool (*cannot_fail)(Node *); /* picks the filters that may be asked of compressed batches */
    size_t value_limit;          /* on the texts and shapes of one column of a segment */

    uint32 rows; /* of the current segment */
    bool ends_relation;
    const char *problem; /* why the scan ended early */
    int64 cache_hits, cache_misses, skipped_rows;

    /* Private. */
    MemoryContext segment_memory;
    int inputs[ECEF_MAX_INPUTS]; /* for each of the reader's columns */
    EcefReader reader;
    BufferAccessStrategy ring;
    EcefStamping stamping;
    bool cacheable;
} EcefScan;

/* The caller sets the fields up to `value_limit` first, and zeroes the rest. */
void ecef_scan_begin(EcefScan *scan);

/* Moves to the next segment, which may have no rows. Its columns are valid until the next call. */
bool ecef_scan_next(EcefScan *scan);

/* Whether the indexes of the relations would fetch so few of their rows that reading all is slower. */
bool ecef_scan_is_beaten_by_index(const EcefScan *scan);
