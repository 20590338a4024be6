/* Rows in column form: what flows between operators. */
#pragma once

#include "value/type.h"

#define BATCH_ROWS 1024

/* What marks the old row of an update, where any other retraction has 1. */
#define RETRACT_TO_UPDATE 2

/* One column. A null's cell is all zero. */
typedef struct {
    union {
        void *cells;
        int64_t *integers;
        double *reals;
        Decimal *decimals;
        Text *texts;
    };
    uint8_t *nulls; /* 0 or 1 per row */
} Vector;

/* A packed row, as state/row.h lays it out. */
typedef uint64_t Row;

/* Positions within a batch. */
typedef uint16_t RowIndex;

/* Where the rows of a batch come from. Each operator that picks rows adds a link on its stack, and only an
 * error follows the links, so a row carries no position of its own. */
typedef struct Lineage Lineage;
struct Lineage {
    const Lineage *outer;
    const RowIndex *rows;                                 /* with `outer`: each row's position there */
    const char *(*name)(const Lineage *lineage, int row); /* without: says which row that is */
    void (*condemn)(const Lineage *lineage, int row,
                    const char *reason); /* for a source's rows: makes a dead letter */
};

/* For a message, such as "in.jsonl:2". */
const char *iso_lineage_name(const Lineage *lineage, int row);

/* A batch and its strings are lent: they last until the call that received them returns. */
typedef struct {
    int count;
    const Vector *columns; /* only those that somebody downstream needs are filled in */
    const Row **keys;      /* after an exchange: each row's packed key, and its hash */
    const uint64_t *hashes;
    const Row **packed; /* after an exchange between threads: the fields that the operator takes packed */
    const struct Group *
        *partials;          /* after one before an aggregation: the rows that each stands for, or NULL */
    const Lineage *lineage; /* NULL after an exchange */
    const int64_t *clocks;  /* each row's processing time, where that is not the round's */
    const uint64_t *seeds;  /* with those: what tells rows of one time apart, equal rows too */
} Batch;

/* Uninitialised vectors: one of BATCH_ROWS rows on the heap, or one of any size in an arena. */
Vector iso_vector_new(Type type);
Vector iso_vector_in(Arena *arena, Type type, int rows);

void iso_vector_fill(Vector vector, Type type, Value value, int count);
void iso_vector_gather(Vector to, Vector from, Type type, const RowIndex *rows, int count);

/* A copy of all `count` rows in another order, with their strings, that outlives the batch. It is read-only.
 */
Vector iso_vector_keep(Vector from, Type type, const RowIndex *order, int count, Arena *arena);

static inline Vector iso_vector_slice(Vector vector, Type type, int first)
{
    return (Vector){{(char *)vector.cells + first * iso_type_width(type)}, vector.nulls + first};
}

/* A cell is copied as two words. A wider load of what was just stored in halves would stall. */
static inline void iso_cell_copy(void *to, const void *from, bool wide)
{
    ((volatile uint64_t *)to)[0] = ((const volatile uint64_t *)from)[0];
    if (wide)
        ((volatile uint64_t *)to)[1] = ((const volatile uint64_t *)from)[1];
}

static inline Value iso_vector_get(Vector vector, Type type, int row)
{
    Value value = {.cell.decimal = 0, .null = vector.nulls[row]};
    if (iso_type_is_wide(type))
        value.cell = ((const Cell *)vector.cells)[row];
    else
        __builtin_memcpy(&value.cell, vector.integers + row, sizeof(int64_t));
    return value;
}

static inline void iso_vector_set(Vector vector, Type type, int row, Value value)
{
    vector.nulls[row] = value.null;
    if (iso_type_is_wide(type))
        ((Cell *)vector.cells)[row] = value.cell;
    else
        __builtin_memcpy(vector.integers + row, &value.cell, sizeof(int64_t));
}
