/* Which numbers of an answer are floats, and how far those may differ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define DEFAULT_TOLERANCE "1e-10"

typedef struct {
    const char *column; /* with all that is nested in it */
    double scale;       /* the least denominator of its relative error, for values that cancel to near zero */
    double tolerance;   /* if it is above that of all columns */
} ColumnRule;

typedef struct {
    double tolerance; /* relative, for floats; below 1 */
    ColumnRule *columns;
    size_t count, capacity;
    /* JSON has no types. A number with a fraction or an exponent is a float; if `typed`, only in `columns`.
     */
    bool typed;
    const char *expected_name, *actual_name; /* for the explanation; "expected" and "actual" if NULL */
} CompareRules;

/* The rules are to last for the command, and so is the column's name. */
void assay_rules_add(CompareRules *rules, ColumnRule rule);
/* Its `column` is NULL if the column has no rule of its own. */
ColumnRule assay_rules_for(const CompareRules *rules, const char *column);
