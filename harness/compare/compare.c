/* Compares two answers: rows pair by value first, and only what that leaves needs the tolerance. */
#include "harness/compare/mismatch.h"

#include <stdlib.h>
#include <string.h>

double assay_rules_scale(const CompareRules *rules, const char *column)
{
    for (size_t i = 0; i < rules->scale_count; i++)
        if (strcmp(rules->scales[i].column, column) == 0)
            return rules->scales[i].scale;
    return 0;
}

/* Fills `unpaired` for one side, and tells whether all of it found equal partners. */
static bool pair_equal_rows(const RowSet *rows, const RowSet *others, int64_t *unpaired)
{
    bool all = true;
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i), *other = assay_rows_find(others, row->fingerprint);
        int64_t partners = other && other->count > 0 ? other->count : 0;
        unpaired[i] = row->count > partners ? row->count - partners : 0;
        all &= unpaired[i] == 0;
    }
    return all;
}

Pairing assay_pair(const RowSet *expected, const RowSet *actual, const CompareRules *rules)
{
    int64_t *missing = assay_alloc(assay_rows_distinct(expected), sizeof *missing);
    int64_t *extra = assay_alloc(assay_rows_distinct(actual), sizeof *extra);
    Pairing pairing = {{expected, actual}, {missing, extra}, rules};
    bool none_missing = pair_equal_rows(expected, actual, missing);
    bool none_extra = pair_equal_rows(actual, expected, extra);
    if (!none_missing && !none_extra && rules->tolerance > 0)
        assay_pair_within_tolerance(&pairing);
    return pairing;
}

void assay_pairing_free(Pairing *pairing)
{
    free(pairing->unpaired[EXPECTED]);
    free(pairing->unpaired[ACTUAL]);
}

bool assay_compare(const RowSet *expected, const RowSet *actual, const CompareRules *rules,
                   char **explanation)
{
    OWNED_PAIRING pairing = assay_pair(expected, actual, rules);
    OWNED_MISMATCH mismatch = {.rules = rules};
    assay_mismatch_note(&mismatch, &pairing);
    if (assay_mismatch_has_unpaired(&mismatch))
        assay_mismatch_seek(&mismatch, &pairing);
    *explanation = assay_mismatch_explain(&mismatch);
    return *explanation == NULL;
}
