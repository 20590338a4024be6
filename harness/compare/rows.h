/* A query's answer as a multiset of rows. Equal rows are stored once, with a count, so retractions fold. */
#pragma once

#include "harness/compare/value.h"

#include <stdint.h>
#include <stdio.h>

typedef struct RowSet RowSet;

RowSet *assay_rows_new(void);
void assay_rows_free(RowSet *rows); /* accepts NULL */

/* Build a row from its cells, in any order, then end it. Texts are copied. */
void assay_rows_cell(RowSet *rows, const char *column, CellKind kind, const char *text, size_t length);
void assay_rows_null(RowSet *rows, const char *column);

/* `weight` is 1, or -1 for a retraction. `line` is where the row came from, for messages; 0 if nowhere. */
void assay_rows_end(RowSet *rows, int64_t weight, int64_t line);

/* Rows after folding, with duplicates counted. */
int64_t assay_rows_total(const RowSet *rows);

/* The memory that they take. */
size_t assay_rows_bytes(const RowSet *rows);

/* Reading. Distinct rows are numbered in order of first appearance; a count may be zero or negative. */
typedef struct {
    Fingerprint fingerprint; /* equal for rows that are equal by value */
    int64_t count, line;
    size_t offset, size;
} Row;

size_t assay_rows_distinct(const RowSet *rows);
const Row *assay_rows_at(const RowSet *rows, size_t index);
const Row *assay_rows_find(const RowSet *rows, Fingerprint fingerprint);

/* for (size_t at = 0; assay_rows_next_cell(rows, row, &at, &cell);) */
bool assay_rows_next_cell(const RowSet *rows, const Row *row, size_t *at, Cell *cell);
bool assay_rows_get(const RowSet *rows, const Row *row, const char *column, Cell *cell);

/* Adds a row of another set, with its count and its line. */
void assay_rows_copy(RowSet *rows, const RowSet *from, const Row *row);

/* Sorts names and drops repeats; and finds one among them, or gives NULL. */
void assay_columns_sort(Strings *columns);
char **assay_columns_find(const Strings *columns, const char *name);

/* Adds one name and sorts again, which suits only a short list. */
void assay_columns_add(Strings *columns, const char *name);

/* Adds the columns in which some cell is a float, and sorts them in that way. */
void assay_rows_float_columns(const RowSet *rows, Strings *columns);

/* Stands for a whole multiset. That of a union is the sum of its parts'. */
Fingerprint assay_rows_sum(const RowSet *rows);

/* Appends the row as JSON. */
void assay_row_spell(const RowSet *rows, const Row *row, Buffer *out);
