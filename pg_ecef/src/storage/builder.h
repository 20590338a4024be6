/* Makes columns from datums and from other columns. Its arrays are reused from one column to the next. */
#pragma once

#include "storage/column.h"

#include "lib/stringinfo.h"

/* A column with more than this of texts or other shapes is better read a row at a time. */
#define ECEF_MAX_EXTRA_BYTES ((size_t)64 * 1024 * 1024)
#define ECEF_VALUES_TOO_LARGE "a column holds large texts or shapes"

typedef struct EcefBuilder {
    EcefColumnShape shape;
    bool overflowed; /* the extra bytes have passed `limit`, and the column is of no use */
    size_t limit;

    /* Private. */
    uint32 capacity;
    EcefWord *words[ECEF_MAX_WORDS];
    uint8 *kinds;
    StringInfoData extra;
    EcefDictionary *dictionary;
    bool owns_dictionary;
} EcefBuilder;

void ecef_builder_init(EcefBuilder *builder, EcefType type);

/* Starts a column that carries its texts. They, and nothing else, are allocated in `memory`. */
void ecef_builder_start(EcefBuilder *builder, MemoryContext memory);

/* Starts a column whose codes are those of a query's dictionary. */
void ecef_builder_start_in(EcefBuilder *builder, EcefDictionary *dictionary);

/* Adds ordinary rows, and returns the first. The caller sets their words. */
uint32 ecef_builder_extend(EcefBuilder *builder, uint32 count);

/* `nulls` may be NULL if there are none. */
void ecef_builder_append(EcefBuilder *builder, const Datum *values, const bool *nulls, uint32 count);
void ecef_builder_repeat(EcefBuilder *builder, Datum value, bool is_null, uint32 count);

/* Adds geometries that lie `stride` apart if all are ordinary points, or else nothing and returns false. */
bool ecef_builder_append_points(EcefBuilder *builder, const char *first, size_t stride, uint32 count);

/* Adds rows of a column whose texts have been adopted by the builder's dictionary. */
void ecef_builder_gather(EcefBuilder *builder, const EcefColumn *column, const uint32 *rows, uint32 count);

/* Puts the rows in this order, which names each once. */
void ecef_builder_reorder(EcefBuilder *builder, const uint32 *order);

size_t ecef_builder_bytes(const EcefBuilder *builder);

/* The column is valid until the builder next changes. */
void ecef_builder_finish(EcefBuilder *builder, EcefColumn *column);
