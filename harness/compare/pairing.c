/* Rows pair by value first. Those left are grouped by all but their floats, which are matched within each
 * group. */
#include "harness/compare/pairing.h"
#include "harness/compare/value.h"

#include <stdlib.h>
#include <string.h>

/* A distinct row of either side. `group` covers everything in it but the numbers in float columns. */
typedef struct {
    Fingerprint group;
    size_t index;
    int side;
} Member;

typedef struct {
    Pairing *pairing;
    Strings columns; /* sorted; those where either side has a float */
} Grouping;

Fingerprint assay_row_split(const RowSet *rows, const Row *row, const Strings *columns,
                            Coordinate *coordinates)
{
    if (columns->count == 0)
        return row->fingerprint;
    Fingerprint group = {0};
    Cell cell;
    for (size_t at = 0; assay_rows_next_cell(rows, row, &at, &cell);) {
        char **column = assay_columns_find(columns, cell.column);
        double value;
        if (column && assay_cell_number(&cell, &value)) {
            if (coordinates)
                coordinates[column - columns->items] =
                    (Coordinate){value, cell.kind == CELL_FLOAT, assay_cell_fingerprint(&cell).low};
            cell = (Cell){cell.column, "", 0, CELL_LITERAL};
        }
        group = assay_fingerprint_add(group, assay_cell_fingerprint(&cell));
    }
    return group;
}

static Fingerprint split_row(const Pairing *pairing, int side, size_t index, const Strings *columns,
                             Coordinate *coordinates)
{
    const RowSet *rows = pairing->rows[side];
    return assay_row_split(rows, assay_rows_at(rows, index), columns, coordinates);
}

/* The float columns in which a member has a number. The rest of its group has numbers in the same. */
static Strings columns_of(const Grouping *grouping, const Member *member)
{
    const RowSet *rows = grouping->pairing->rows[member->side];
    Strings columns = {0};
    Cell cell;
    for (size_t at = 0; assay_rows_next_cell(rows, assay_rows_at(rows, member->index), &at, &cell);)
        if (assay_columns_find(&grouping->columns, cell.column) && assay_cell_number(&cell, &(double){0}))
            assay_strings_add(&columns, "%s", cell.column);
    assay_columns_sort(&columns);
    return columns;
}

static int by_group_then_side(const void *left, const void *right)
{
    const Member *a = left, *b = right;
    int order = memcmp(&a->group, &b->group, sizeof a->group);
    return order ? order : a->side - b->side;
}

/* Equal rows take part too: one of them may be the only partner of a row that has no equal. */
static void match_group(const Grouping *grouping, const Member *members, size_t count)
{
    Pairing *pairing = grouping->pairing;
    size_t sizes[2] = {0};
    bool unsettled[2] = {false};
    for (const Member *member = members; member < members + count; member++) {
        sizes[member->side]++;
        unsettled[member->side] |= pairing->unpaired[member->side][member->index] > 0;
    }
    if (!unsettled[EXPECTED] || !unsettled[ACTUAL])
        return;
    OWNED_STRINGS columns = columns_of(grouping, members);
    size_t dimensions = columns.count;
    if (dimensions == 0)
        return;
    OWNED ColumnRule *rules = assay_alloc(dimensions, sizeof *rules);
    for (size_t d = 0; d < dimensions; d++)
        rules[d] = assay_rules_for(pairing->rules, columns.items[d]);
    OWNED Point *points = assay_alloc(count, sizeof *points);
    OWNED Coordinate *coordinates = assay_alloc(count * dimensions, sizeof *coordinates);
    for (size_t i = 0; i < count; i++) {
        int side = members[i].side;
        size_t index = members[i].index;
        split_row(pairing, side, index, &columns, coordinates + i * dimensions);
        points[i] = (Point){coordinates + i * dimensions, &pairing->unpaired[side][index]};
        *points[i].unpaired = assay_rows_at(pairing->rows[side], index)->count;
    }
    assay_match_points(points, sizes[EXPECTED], points + sizes[EXPECTED], sizes[ACTUAL],
                       &(Closeness){dimensions, rules});
}

static void match_groups(const Grouping *grouping)
{
    const RowSet *const *rows = grouping->pairing->rows;
    size_t count = 0;
    OWNED Member *members =
        assay_alloc(assay_rows_distinct(rows[EXPECTED]) + assay_rows_distinct(rows[ACTUAL]), sizeof *members);
    for (int side = EXPECTED; side <= ACTUAL; side++)
        for (size_t index = 0; index < assay_rows_distinct(rows[side]); index++)
            if (assay_rows_at(rows[side], index)->count > 0)
                members[count++] = (Member){
                    split_row(grouping->pairing, side, index, &grouping->columns, NULL), index, side};
    qsort(members, count, sizeof *members, by_group_then_side);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && assay_fingerprint_equal(members[end].group, members[start].group))
            end++;
        match_group(grouping, members + start, end - start);
    }
}

static void pair_within_tolerance(Pairing *pairing)
{
    Grouping grouping = {.pairing = pairing};
    assay_rows_float_columns(pairing->rows[EXPECTED], &grouping.columns);
    assay_rows_float_columns(pairing->rows[ACTUAL], &grouping.columns);
    if (grouping.columns.count > 0)
        match_groups(&grouping);
    assay_strings_free(&grouping.columns);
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
        pair_within_tolerance(&pairing);
    return pairing;
}

void assay_pairing_free(Pairing *pairing)
{
    free(pairing->unpaired[EXPECTED]);
    free(pairing->unpaired[ACTUAL]);
}
