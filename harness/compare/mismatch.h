/* Gathers what two answers disagree on, from the pairings of their parts, and puts it into words. */
#pragma once

#include "harness/compare/pairing.h"
#include "harness/compare/windows.h"

typedef struct {
    int columns;  /* that do not match */
    double error; /* summed over those that are numbers */
} Distance;

/* Starts zeroed, apart from `rules`. Each set is NULL or has one row. */
typedef struct {
    const CompareRules *rules;
    int64_t totals[2], unpaired[2];
    RowSet *first[2]; /* the earliest row without a partner */
    RowSet *stray[2]; /* the earliest that is retracted more often than it is inserted */
    RowSet *nearest;  /* on the other side, to the first divergent row */
    Distance distance;
    Windows windows;
} Mismatch;

/* Note every part. Then, if a row is unpaired, seek its nearest counterpart in every part. */
void assay_mismatch_note(Mismatch *mismatch, const Pairing *pairing);
bool assay_mismatch_has_unpaired(const Mismatch *mismatch);
void assay_mismatch_seek(Mismatch *mismatch, const Pairing *pairing);

/* NULL if the answers match. */
char *assay_mismatch_explain(const Mismatch *mismatch);

void assay_mismatch_free(Mismatch *mismatch);
#define OWNED_MISMATCH __attribute__((cleanup(assay_mismatch_free))) Mismatch

/* True if two sets match. Otherwise *explanation gets a few lines, without a final newline, for the caller to
 * free. */
bool assay_compare(const RowSet *expected, const RowSet *actual, const CompareRules *rules,
                   char **explanation);
