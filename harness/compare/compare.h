/* Decides whether two answers are the same multiset of rows, and explains the first difference. */
#pragma once

#include "harness/compare/rows.h"

#define DEFAULT_TOLERANCE "1e-10"

/* The least denominator of a column's relative error, for values that cancel to near zero. */
typedef struct {
    const char *column;
    double scale;
} ColumnScale;

typedef struct {
    double tolerance; /* relative, for floats; below 1 */
    const ColumnScale *scales;
    size_t scale_count;
    const char *expected_name, *actual_name; /* for the explanation; "expected" and "actual" if NULL */
} CompareRules;

/* True if they match. Otherwise *explanation gets a few lines, without a final newline, for the caller to
 * free. */
bool assay_compare(const RowSet *expected, const RowSet *actual, const CompareRules *rules,
                   char **explanation);
