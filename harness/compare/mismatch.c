/* Describes a mismatch: its kind, its windows, the first divergent row and its nearest counterpart. */
#include "harness/compare/mismatch.h"

#include "harness/compare/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const RowSet *rows;
    const Row *row;
} RowOf;

static const char *name_of(const CompareRules *rules, int side)
{
    const char *name = side == EXPECTED ? rules->expected_name : rules->actual_name;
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
    ColumnRule rule = assay_rules_for(rules, a->column);
    *error = assay_relative_error(x, y, rule.scale);
    return (a->kind == CELL_FLOAT || b->kind == CELL_FLOAT) && rules->tolerance > 0 &&
           *error <= rule.tolerance;
}

static void describe_cells(const CompareRules *rules, const Cell *expected, const Cell *actual, double error,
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
        assay_buffer_print(out, ", relative error %.3g, tolerance %g", error,
                           assay_rules_for(rules, expected->column).tolerance);
    }
}

/* A row's cells by their columns. */
typedef struct {
    Cell *cells;
    size_t count;
} Lookup;

static int by_column(const void *left, const void *right)
{
    return strcmp(((const Cell *)left)->column, ((const Cell *)right)->column);
}

static void free_lookup(Lookup *lookup)
{
    free(lookup->cells);
}
#define OWNED_LOOKUP __attribute__((cleanup(free_lookup))) Lookup

static Lookup lookup_of(RowOf row)
{
    size_t capacity = 0;
    Lookup lookup = {assay_grow(NULL, &capacity, 1, sizeof(Cell)), 0};
    for (size_t at = 0; assay_rows_next_cell(row.rows, row.row, &at, &lookup.cells[lookup.count]);)
        lookup.cells = assay_grow(lookup.cells, &capacity, ++lookup.count + 1, sizeof(Cell));
    qsort(lookup.cells, lookup.count, sizeof(Cell), by_column);
    return lookup;
}

static const Cell *counterpart(const Lookup *lookup, const Cell *cell)
{
    return bsearch(cell, lookup->cells, lookup->count, sizeof *cell, by_column);
}

/* It looks only at the cells of `row`, so a wide divergent row is not read again for each narrow one. */
static Distance measure(const CompareRules *rules, const Lookup *divergent, RowOf row)
{
    Distance distance = {.columns = (int)divergent->count};
    Cell cell;
    for (size_t at = 0; assay_rows_next_cell(row.rows, row.row, &at, &cell);) {
        const Cell *other = counterpart(divergent, &cell);
        double error;
        if (!other)
            distance.columns++;
        else if (cells_match(rules, &cell, other, &error))
            distance.columns--;
        else
            distance.error += isnan(error) ? 1 : error;
    }
    return distance;
}

/* A line for each column in which a row of each side differs. False if there is none. */
static bool describe_differences(const CompareRules *rules, const RowOf pair[2], Buffer *out)
{
    size_t start = out->length;
    for (int side = EXPECTED; side <= ACTUAL; side++) {
        OWNED_LOOKUP others = lookup_of(pair[!side]);
        Cell cell;
        for (size_t at = 0; assay_rows_next_cell(pair[side].rows, pair[side].row, &at, &cell);) {
            const Cell *other = counterpart(&others, &cell);
            double error;
            if (!other)
                assay_buffer_print(out, "\n  column %s: only in %s", cell.column, name_of(rules, side));
            else if (side == EXPECTED && !cells_match(rules, &cell, other, &error))
                describe_cells(rules, &cell, other, error, out);
        }
    }
    return out->length > start;
}

static RowOf only_row(const RowSet *rows)
{
    return (RowOf){rows, assay_rows_at(rows, 0)};
}

static void keep(RowSet **kept, RowOf row)
{
    assay_rows_free(*kept);
    *kept = assay_rows_new();
    assay_rows_copy(*kept, row.rows, row.row);
}

static bool is_earlier(RowOf row, const RowSet *kept)
{
    return !kept || row.row->line < only_row(kept).row->line;
}

void assay_mismatch_note(Mismatch *mismatch, const Pairing *pairing)
{
    for (int side = EXPECTED; side <= ACTUAL; side++) {
        mismatch->totals[side] += assay_rows_total(pairing->rows[side]);
        for (size_t i = 0; i < assay_rows_distinct(pairing->rows[side]); i++) {
            RowOf row = {pairing->rows[side], assay_rows_at(pairing->rows[side], i)};
            int64_t unpaired = pairing->unpaired[side][i];
            if (row.row->count < 0 && is_earlier(row, mismatch->stray[side]))
                keep(&mismatch->stray[side], row);
            if (unpaired == 0)
                continue;
            mismatch->unpaired[side] += unpaired;
            assay_windows_add(&mismatch->windows, row.rows, row.row, side, unpaired);
            if (is_earlier(row, mismatch->first[side]))
                keep(&mismatch->first[side], row);
        }
    }
}

bool assay_mismatch_has_unpaired(const Mismatch *mismatch)
{
    return mismatch->first[EXPECTED] || mismatch->first[ACTUAL];
}

static int divergent_side(const Mismatch *mismatch)
{
    return mismatch->first[EXPECTED] ? EXPECTED : ACTUAL;
}

static bool is_nearer(const Mismatch *mismatch, Distance distance, RowOf row)
{
    if (mismatch->nearest && distance.columns != mismatch->distance.columns)
        return distance.columns < mismatch->distance.columns;
    if (mismatch->nearest && distance.error != mismatch->distance.error)
        return distance.error < mismatch->distance.error;
    return is_earlier(row, mismatch->nearest);
}

/* Among the unpaired rows of the other side, if it has any. */
void assay_mismatch_seek(Mismatch *mismatch, const Pairing *pairing)
{
    int side = !divergent_side(mismatch);
    OWNED_LOOKUP divergent = lookup_of(only_row(mismatch->first[!side]));
    for (size_t i = 0; i < assay_rows_distinct(pairing->rows[side]); i++) {
        RowOf row = {pairing->rows[side], assay_rows_at(pairing->rows[side], i)};
        if (mismatch->unpaired[side] ? pairing->unpaired[side][i] == 0 : row.row->count <= 0)
            continue;
        Distance distance = measure(mismatch->rules, &divergent, row);
        if (is_nearer(mismatch, distance, row)) {
            keep(&mismatch->nearest, row);
            mismatch->distance = distance;
        }
    }
}

static void show_row(const CompareRules *rules, int side, RowOf row, const char *title, Buffer *out)
{
    assay_buffer_print(out, "\n%s, in %s", title, name_of(rules, side));
    if (row.row->line)
        assay_buffer_print(out, " at line %" PRId64, row.row->line);
    if (row.row->count > 1)
        assay_buffer_print(out, " (%" PRId64 " copies)", row.row->count);
    assay_buffer_print(out, ":\n  ");
    assay_row_spell(row.rows, row.row, out);
}

static char *explain_stray_retraction(const Mismatch *mismatch)
{
    int side = mismatch->stray[EXPECTED] ? EXPECTED : ACTUAL;
    if (!mismatch->stray[side])
        return NULL;
    Buffer out = {0};
    assay_buffer_print(&out, "a row is retracted more often than it is inserted");
    show_row(mismatch->rules, side, only_row(mismatch->stray[side]), "first divergent row", &out);
    return assay_buffer_take(&out);
}

/* A row that differs is both missing and extra. */
static const char *kind_of(int64_t missing, int64_t extra)
{
    if (missing == 0 || extra == 0)
        return missing ? "missing" : "extra";
    return missing == extra ? "different" : missing > extra ? "different and missing" : "different and extra";
}

char *assay_mismatch_explain(const Mismatch *mismatch)
{
    if (!assay_mismatch_has_unpaired(mismatch))
        return explain_stray_retraction(mismatch);
    const CompareRules *rules = mismatch->rules;
    const int64_t *unpaired = mismatch->unpaired;
    Buffer out = {0};
    assay_buffer_print(
        &out,
        "rows %s: %s has %" PRId64 " rows and %s has %" PRId64 ": %" PRId64 " missing, %" PRId64 " extra",
        kind_of(unpaired[EXPECTED], unpaired[ACTUAL]), name_of(rules, EXPECTED), mismatch->totals[EXPECTED],
        name_of(rules, ACTUAL), mismatch->totals[ACTUAL], unpaired[EXPECTED], unpaired[ACTUAL]);
    assay_windows_describe(&mismatch->windows, &out);
    int side = divergent_side(mismatch);
    RowOf pair[2];
    pair[side] = only_row(mismatch->first[side]);
    show_row(rules, side, pair[side], "first divergent row", &out);
    if (mismatch->nearest) {
        pair[!side] = only_row(mismatch->nearest);
        show_row(rules, !side, pair[!side], unpaired[!side] ? "nearest row" : "nearest row, already matched",
                 &out);
        if (!describe_differences(rules, pair, &out))
            assay_buffer_print(&out, "\n  the values match, but %s has fewer such rows",
                               name_of(rules, !side));
    }
    return assay_buffer_take(&out);
}

void assay_mismatch_free(Mismatch *mismatch)
{
    for (int side = EXPECTED; side <= ACTUAL; side++) {
        assay_rows_free(mismatch->first[side]);
        assay_rows_free(mismatch->stray[side]);
    }
    assay_rows_free(mismatch->nearest);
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
