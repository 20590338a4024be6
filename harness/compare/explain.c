/* Puts a mismatch into words: the first divergent row, its nearest counterpart, the columns and the errors.
 */
#include "harness/compare/pairing.h"
#include "harness/compare/value.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    int columns;  /* that do not match */
    double error; /* summed over those that are numbers */
} Distance;

static const char *name_of(const Pairing *pairing, int side)
{
    const char *name = side == EXPECTED ? pairing->rules->expected_name : pairing->rules->actual_name;
    return name ? name : side == EXPECTED ? "expected" : "actual";
}

/* `error` gets the relative error of two numbers, or NaN. */
static bool cells_match(const CompareRules *rules, const Cell *a, const Cell *b, double *error)
{
    *error = NAN;
    if (assay_fingerprint_equal(assay_cell_fingerprint(a), assay_cell_fingerprint(b)))
        return true;
    double x, y;
    if (!assay_cell_number(a, &x) || !assay_cell_number(b, &y))
        return false;
    *error = assay_relative_error(x, y, assay_rules_scale(rules, a->column));
    return (a->kind == CELL_FLOAT || b->kind == CELL_FLOAT) && rules->tolerance > 0 &&
           *error <= rules->tolerance;
}

static void describe_cells(const Pairing *pairing, const Cell *expected, const Cell *actual, double error,
                           Buffer *out)
{
    assay_buffer_print(out, "\n  column %s: ", expected->column);
    assay_cell_spell(expected, out);
    assay_buffer_print(out, " against ");
    assay_cell_spell(actual, out);
    if (expected->kind != CELL_FLOAT && actual->kind != CELL_FLOAT) {
        if (error > 0)
            assay_buffer_print(out, ", relative error %.3g, where only equal values match", error);
    } else if (!isnan(error)) {
        assay_buffer_print(out, ", relative error %.3g, tolerance %g", error, pairing->rules->tolerance);
    }
}

/* Compares a row of each side, column by column. If `out` is not NULL, it gets a line for each difference. */
static Distance measure(const Pairing *pairing, const Row *const rows[2], Buffer *out)
{
    Distance distance = {0};
    for (int side = EXPECTED; side <= ACTUAL; side++) {
        Cell cell, other;
        for (size_t at = 0; assay_rows_next_cell(pairing->rows[side], rows[side], &at, &cell);) {
            double error;
            if (!assay_rows_get(pairing->rows[!side], rows[!side], cell.column, &other)) {
                distance.columns++;
                if (out)
                    assay_buffer_print(out, "\n  column %s: only in %s", cell.column, name_of(pairing, side));
            } else if (side == EXPECTED && !cells_match(pairing->rules, &cell, &other, &error)) {
                distance.columns++;
                distance.error += isnan(error) ? 1 : error;
                if (out)
                    describe_cells(pairing, &cell, &other, error, out);
            }
        }
    }
    return distance;
}

/* Fills rows[side] with the row nearest to rows[!side]; among the unpaired ones, if the side has any. */
static void find_nearest(const Pairing *pairing, int side, bool only_unpaired, const Row *rows[2])
{
    const Row *nearest = NULL;
    Distance best = {0};
    for (size_t i = 0; i < assay_rows_distinct(pairing->rows[side]); i++) {
        rows[side] = assay_rows_at(pairing->rows[side], i);
        if (only_unpaired ? pairing->unpaired[side][i] == 0 : rows[side]->count <= 0)
            continue;
        Distance distance = measure(pairing, rows, NULL);
        if (!nearest || distance.columns < best.columns ||
            (distance.columns == best.columns && distance.error < best.error)) {
            nearest = rows[side];
            best = distance;
        }
    }
    rows[side] = nearest;
}

static void show_row(const Pairing *pairing, int side, const Row *row, const char *title, Buffer *out)
{
    assay_buffer_print(out, "\n%s, in %s", title, name_of(pairing, side));
    if (row->line)
        assay_buffer_print(out, " at line %" PRId64, row->line);
    if (row->count > 1)
        assay_buffer_print(out, " (%" PRId64 " copies)", row->count);
    assay_buffer_print(out, ":\n  ");
    assay_row_spell(pairing->rows[side], row, out);
}

static char *explain_stray_retraction(const Pairing *pairing)
{
    for (int side = EXPECTED; side <= ACTUAL; side++) {
        for (size_t i = 0; i < assay_rows_distinct(pairing->rows[side]); i++) {
            const Row *row = assay_rows_at(pairing->rows[side], i);
            if (row->count >= 0)
                continue;
            Buffer out = {0};
            assay_buffer_print(&out, "a row is retracted more often than it is inserted");
            show_row(pairing, side, row, "first divergent row", &out);
            return assay_buffer_take(&out);
        }
    }
    return NULL;
}

char *assay_pairing_explain(const Pairing *pairing)
{
    const Row *rows[2] = {NULL, NULL};
    int64_t unpaired[2] = {0, 0};
    for (int side = EXPECTED; side <= ACTUAL; side++) {
        for (size_t i = 0; i < assay_rows_distinct(pairing->rows[side]); i++) {
            unpaired[side] += pairing->unpaired[side][i];
            if (!rows[side] && pairing->unpaired[side][i])
                rows[side] = assay_rows_at(pairing->rows[side], i);
        }
    }
    if (!rows[EXPECTED] && !rows[ACTUAL])
        return explain_stray_retraction(pairing);

    Buffer out = {0};
    assay_buffer_print(
        &out, "%s has %" PRId64 " rows and %s has %" PRId64 ": %" PRId64 " missing, %" PRId64 " extra",
        name_of(pairing, EXPECTED), assay_rows_total(pairing->rows[EXPECTED]), name_of(pairing, ACTUAL),
        assay_rows_total(pairing->rows[ACTUAL]), unpaired[EXPECTED], unpaired[ACTUAL]);
    int side = rows[EXPECTED] ? EXPECTED : ACTUAL;
    show_row(pairing, side, rows[side], "first divergent row", &out);
    find_nearest(pairing, !side, unpaired[!side] > 0, rows);
    if (rows[!side]) {
        show_row(pairing, !side, rows[!side],
                 unpaired[!side] ? "nearest row" : "nearest row, already matched", &out);
        if (measure(pairing, rows, &out).columns == 0)
            assay_buffer_print(&out, "\n  the values match, but %s has fewer such rows",
                               name_of(pairing, !side));
    }
    return assay_buffer_take(&out);
}
