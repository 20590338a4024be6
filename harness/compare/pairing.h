/* The state of one comparison, shared by the steps that pair rows and the one that explains what is left. */
#pragma once

#include "harness/compare/compare.h"

enum {
    EXPECTED,
    ACTUAL,
};

typedef struct {
    const RowSet *rows[2];
    int64_t *unpaired[2]; /* for each distinct row, its copies that have no partner */
    const CompareRules *rules;
} Pairing;

double assay_rules_scale(const CompareRules *rules, const char *column);

/* Pairs rows again, letting floats differ within the tolerance, so that as few as possible stay unpaired. */
void assay_pair_within_tolerance(Pairing *pairing);

/* Describes the first unpaired row beside its nearest counterpart. NULL if every row is paired. */
char *assay_pairing_explain(const Pairing *pairing);
