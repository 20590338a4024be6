/* Reads a range of a relation's blocks into column builders, from a heap or from compressed batches. */
#pragma once

#include "postgres.h"

#include "access/htup.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

#include "storage/column.h"

typedef struct EcefReadColumn {
    AttrNumber attnum;        /* in the table */
    AttrNumber stored_attnum; /* in the storage */
    EcefBuilder *builder;
} EcefReadColumn;

typedef struct EcefReader {
    Relation table;
    Relation storage; /* the table itself, or the relation that holds its compressed batches */
    Snapshot snapshot;
    BufferAccessStrategy strategy;
    MemoryContext scratch; /* reset after each page or batch */
    int column_count;
    EcefReadColumn columns[ECEF_MAX_INPUTS];
} EcefReader;

/* Takes the visible tuples of one page, which stays pinned meanwhile. Returns NULL, or why it cannot. */
typedef const char *(*EcefPageVisitor)(EcefReader *reader, HeapTupleData *tuples, int count);

/* Leaves out the blank blocks that a bulk load adds at the end. VACUUM never marks those as visible. */
BlockNumber ecef_blocks_in_use(Relation storage);

/* Returns NULL, or the visitor's reason. */
const char *ecef_read_pages(EcefReader *reader, BlockNumber first, BlockNumber count, EcefPageVisitor visit);

const char *ecef_read_heap_page(EcefReader *reader, HeapTupleData *tuples, int count);
const char *ecef_read_compressed_page(EcefReader *reader, HeapTupleData *tuples, int count);

#define ECEF_VALUES_TOO_LARGE "a column holds large texts or shapes"
