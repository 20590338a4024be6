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

json_object *assay_float_sums(const RowSet *rows, const CompareRules *rules, Fingerprint *exact)
{
    OWNED_STRINGS columns = {0};
    assay_rows_float_columns(rows, &columns);
    OWNED Sum *sums = assay_alloc(columns.count, sizeof *sums);
    OWNED Coordinate *floats = assay_alloc(columns.count, sizeof *floats);
    *exact = (Fingerprint){0};
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i);
        Fingerprint group = assay_row_split(rows, row, &columns, floats);
        *exact = assay_fingerprint_add(*exact, assay_fingerprint_term(group, row->count));
        long double weight = (1 + (long double)group.low * 0x1p-64L) * (long double)row->count;
        for (size_t c = 0; c < columns.count; c++) {
            sums[c].sum += weight * floats[c].value;
            sums[c].magnitude +=
                weight * fmax(fabs(floats[c].value), assay_rules_scale(rules, columns.items[c]));
            floats[c].value = 0; /* for a row in which it is null */
        }
    }
    json_object *all = json_object_new_object();
    for (size_t c = 0; c < columns.count; c++) {
        json_object *column = assay_json_child(all, columns.items[c]);
        if (isfinite((double)sums[c].magnitude))
            json_object_object_add(column, "sum", json_object_new_double((double)sums[c].sum));
        assay_json_set_number(column, "magnitude", (double)sums[c].magnitude);
    }
    return all;
}

const char *assay_float_sums_moved(json_object *before, json_object *now, double tolerance)
{
    if (!before || !now)
        return NULL;
    json_object_object_foreach (now, name, column) {
        json_object *stored = assay_json_object(before, name);
        double magnitude = assay_json_number(column, "magnitude") + assay_json_number(stored, "magnitude");
        if (fabs(assay_json_number(column, "sum") - assay_json_number(stored, "sum")) >
            (tolerance + 16 * DBL_EPSILON) * magnitude)
            return name;
    }
    return NULL;
}
