/* Compares two answers: rows pair by value first, and only what that leaves needs the tolerance. */
#include "harness/compare/pairing.h"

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

bool assay_compare(const RowSet *expected, const RowSet *actual, const CompareRules *rules,
                   char **explanation)
{
    OWNED int64_t *missing = assay_alloc(assay_rows_distinct(expected), sizeof *missing);
    OWNED int64_t *extra = assay_alloc(assay_rows_distinct(actual), sizeof *extra);
    Pairing pairing = {{expected, actual}, {missing, extra}, rules};
    bool none_missing = pair_equal_rows(expected, actual, missing);
    bool none_extra = pair_equal_rows(actual, expected, extra);
    if (!none_missing && !none_extra && rules->tolerance > 0)
        assay_pair_within_tolerance(&pairing);
    *explanation = assay_pairing_explain(&pairing);
    return *explanation == NULL;
}
