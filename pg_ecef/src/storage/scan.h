/* Gives the rows of one side of a query a segment at a time, from the cache or from the relations. */
#pragma once

#include "query.h"
#include "storage/cache.h"
#include "storage/reader.h"

typedef struct EcefScan {
    const EcefQuery *query;
    int side;
    Snapshot snapshot;
    EcefPins *pins; /* NULL without shared memory */
    EcefDictionary *dictionary;
    EcefColumn *columns; /* by input; the scan sets those of its side */

    uint32 rows;         /* of the current segment */
    const char *problem; /* why the scan ended early */
    int64 cache_hits, cache_misses;

    /* Private. */
    MemoryContext segment_memory;
    int inputs[ECEF_MAX_INPUTS]; /* for each of the reader's columns */
    EcefReader reader;
    int next_leaf;
    BlockNumber next_block, block_count, segment_blocks;
    bool cacheable;
} EcefScan;

/* The caller sets the fields up to `columns` first, and zeroes the rest. */
void ecef_scan_begin(EcefScan *scan);

/* Moves to the next segment that has rows. Its columns are valid until the next call. */
bool ecef_scan_next(EcefScan *scan);
void ecef_scan_end(EcefScan *scan);

/* Whether the table's constraints rule out every row that passes the filters of its side. */
bool ecef_table_is_excluded(Relation table, const EcefQuery *query, List *filters);
