/* The state of one comparison, shared by the steps that pair rows and the one that explains what is left. */
#pragma once

#include "harness/compare/matching.h"
#include "harness/compare/rows.h"
#include "harness/compare/rules.h"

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

/* The fingerprint of all but the numbers in `columns`, which are sorted. `coordinates`, if not NULL, gets
 * those. */
Fingerprint assay_row_split(const RowSet *rows, const Row *row, const Strings *columns,
                            Coordinate *coordinates);
