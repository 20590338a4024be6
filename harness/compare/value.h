/* When two cells are the same value, and how a cell is shown. */
#pragma once

#include "harness/core/memory.h"

#include <stdint.h>

typedef enum {
    CELL_LITERAL, /* JSON text that equals only itself: null, true, false, {} or [] */
    CELL_EXACT,   /* an integer or a decimal, equal by value */
    CELL_FLOAT,   /* matches within the tolerance; NaN and the infinities match themselves */
    CELL_TEXT,    /* a string; two that spell the same timestamp are equal */
} CellKind;

typedef struct {
    uint64_t low, high;
} Fingerprint;

typedef struct {
    const char *column, *text; /* both end with a NUL, though a string may also contain one */
    size_t length;
    CellKind kind;
} Cell;

/* Covers the column's name and the value, not its spelling: 1.50 is 15e-1, and 12:00:00.000 is 12:00:00. */
Fingerprint assay_cell_fingerprint(const Cell *cell);

/* A row's fingerprint is the sum of its cells', so their order does not matter. */
static inline Fingerprint assay_fingerprint_add(Fingerprint a, Fingerprint b)
{
    return (Fingerprint){a.low + b.low, a.high + b.high};
}

static inline bool assay_fingerprint_equal(Fingerprint a, Fingerprint b)
{
    return a.low == b.low && a.high == b.high;
}

/* What `count` copies of a row add to the sum of a multiset. */
Fingerprint assay_fingerprint_term(Fingerprint row, int64_t count);

/* The cell as a double. False unless it is a number that a double can hold. */
bool assay_cell_number(const Cell *cell, double *number);

/* |a - b| over the greatest of |a|, |b| and `floor`. */
double assay_relative_error(double a, double b, double floor);

/* Append JSON. Strings are escaped as Flink does it. */
void assay_cell_spell(const Cell *cell, Buffer *out);

/* Appends a timestamp in its one spelling, without quotes, and any other value as JSON. */
void assay_cell_spell_time(const Cell *cell, Buffer *out);
