/* The state of one comparison, shared by the steps that pair rows and the one that explains what is left. */
#pragma once

#include "harness/compare/compare.h"
#include "harness/compare/matching.h"

enum {
    EXPECTED,
    ACTUAL,
};

typedef struct {
    const RowSet *rows[2];
    int64_t *unpaired[2]; /* for each distinct row, its copies that have no partner */
    const CompareRules *rules;
} Pairing;

/* Leaves as few rows unpaired as the rules allow. */
Pairing assay_pair(const RowSet *expected, const RowSet *actual, const CompareRules *rules);
void assay_pairing_free(Pairing *pairing);
#define OWNED_PAIRING __attribute__((cleanup(assay_pairing_free))) Pairing

double assay_rules_scale(const CompareRules *rules, const char *column);

/* Pairs rows again, letting floats differ within the tolerance, so that as few as possible stay unpaired. */
void assay_pair_within_tolerance(Pairing *pairing);

/* The fingerprint of all but the numbers in `columns`, which are sorted. `coordinates`, if not NULL, gets
 * those. */
Fingerprint assay_row_split(const RowSet *rows, const Row *row, const Strings *columns,
                            Coordinate *coordinates);
