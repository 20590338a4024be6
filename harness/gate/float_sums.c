/* Each float is weighted by a hash of the exact cells of its row, so a value that moves to another row shows
 * too. */
#include "harness/gate/float_sums.h"

#include "harness/compare/pairing.h"
#include "harness/compare/value.h"

#include <float.h>
#include <math.h>

typedef struct {
    long double sum, magnitude;
} Sum;

typedef struct {
    const CompareRules *rules;
    const Strings *columns;
    Sum *sums;
    Fingerprint exact;
} Summing;

static bool add_part(void *context, const RowSet *rows, Error *error)
{
    (void)error;
    Summing *summing = context;
    const Strings *columns = summing->columns;
    OWNED Coordinate *floats = assay_alloc(columns->count, sizeof *floats);
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i);
        Fingerprint group = assay_row_split(rows, row, columns, floats);
        summing->exact = assay_fingerprint_add(summing->exact, assay_fingerprint_term(group, row->count));
        long double weight = (1 + (long double)group.low * 0x1p-64L) * (long double)row->count;
        for (size_t c = 0; c < columns->count; c++) {
            summing->sums[c].sum += weight * floats[c].value;
            summing->sums[c].magnitude +=
                weight *
                fmax(fabs(floats[c].value), assay_rules_for(summing->rules, columns->items[c]).scale);
            floats[c].value = 0; /* for a row in which it is null */
        }
    }
    return true;
}

json_object *assay_float_sums(Answer *answer, const CompareRules *rules, Fingerprint *exact)
{
    const Strings *columns = assay_answer_float_columns(answer);
    OWNED Sum *sums = assay_alloc(columns->count, sizeof *sums);
    Summing summing = {rules, columns, sums, {0}};
    /* If the disk fails, the digest is of too few rows, and matches no other. */
    assay_answer_visit(answer, add_part, &summing, &(Error){0});
    *exact = summing.exact;
    json_object *all = json_object_new_object();
    for (size_t c = 0; c < columns->count; c++) {
        json_object *column = assay_json_child(all, columns->items[c]);
        if (isfinite((double)sums[c].magnitude))
            json_object_object_add(column, "sum", json_object_new_double((double)sums[c].sum));
        assay_json_set_number(column, "magnitude", (double)sums[c].magnitude);
    }
    return all;
}

const char *assay_float_sums_moved(json_object *before, json_object *now, const CompareRules *rules)
{
    if (!before || !now)
        return NULL;
    json_object_object_foreach (now, name, column) {
        json_object *stored = assay_json_object(before, name);
        double magnitude = assay_json_number(column, "magnitude") + assay_json_number(stored, "magnitude");
        if (fabs(assay_json_number(column, "sum") - assay_json_number(stored, "sum")) >
            (assay_rules_for(rules, name).tolerance + 16 * DBL_EPSILON) * magnitude)
            return name;
    }
    return NULL;
}
