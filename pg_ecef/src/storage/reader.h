/* Reads a range of a relation's blocks into column builders, from a heap or from compressed batches. */
#pragma once

#include "postgres.h"

#include "access/htup.h"
#include "nodes/execnodes.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

#include "storage/builder.h"
#include "storage/freshness.h"
#include "storage/unpack.h"

typedef struct EcefReadColumn {
    AttrNumber attnum;        /* in the table */
    AttrNumber stored_attnum; /* in the storage */
    bool wanted;
    EcefBuilder builder;
} EcefReadColumn;

/* The compressed batches that pass a filter. */
typedef struct EcefChoice {
    ExprState *filter;
    ExprContext *context;
    int64 rows, other_rows;
    uint64 hash; /* of which they are, among those that the snapshot sees */
} EcefChoice;

typedef struct EcefReader {
    Relation table;
    Relation storage; /* the table itself, or the relation that holds its compressed batches */
    Snapshot snapshot;
    BlockNumber first, blocks;
    BufferAccessStrategy strategy;
    MemoryContext scratch; /* reset after each page or batch */
    EcefUnpacker unpacker;
    EcefChoice choice; /* with no filter, all batches are read */
    int column_count;
    EcefReadColumn columns[ECEF_MAX_INPUTS];
} EcefReader;

/* Takes the visible tuples of one page, which stays pinned meanwhile. Returns NULL, or why it cannot. */
typedef const char *(*EcefPageVisitor)(EcefReader *reader, HeapTupleData *tuples, int count);

/* Either of the last two may be NULL. Returns NULL, or the visitor's reason. */
const char *ecef_read_pages(EcefReader *reader, EcefStamping *stamping, EcefPageVisitor visit);

/* These fill the wanted columns. */
const char *ecef_read_heap_page(EcefReader *reader, HeapTupleData *tuples, int count);
const char *ecef_read_compressed_page(EcefReader *reader, HeapTupleData *tuples, int count);

/* Only adds up the reader's choice. */
const char *ecef_choose_batches(EcefReader *reader, HeapTupleData *tuples, int count);
