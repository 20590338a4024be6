/* Stores a multiset of rows: their cells packed in one buffer, and a hash index over their fingerprints. */
#include "harness/compare/rows.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    uint32_t number;
    bool has_float;
} Column;

/* Followed by the text and a NUL. */
typedef struct {
    uint32_t length;
    uint32_t column : 30, kind : 2;
} PackedCell;

struct RowSet {
    Buffer cells;
    Row *rows;
    size_t count, capacity;
    uint32_t *slots; /* a row's index plus one; open addressing, at most half full */
    size_t slot_count;
    int64_t total;

    Column **columns;
    size_t column_count, column_capacity;
    void *columns_by_name;

    /* The row being built. */
    Fingerprint fingerprint;
    size_t offset, position;
};

RowSet *assay_rows_new(void)
{
    RowSet *rows = assay_alloc(1, sizeof *rows);
    rows->slot_count = 64;
    rows->slots = assay_alloc(rows->slot_count, sizeof *rows->slots);
    return rows;
}

void assay_rows_free(RowSet *rows)
{
    if (!rows)
        return;
    tdestroy(rows->columns_by_name, free);
    assay_buffer_free(&rows->cells);
    free(rows->columns);
    free(rows->rows);
    free(rows->slots);
    free(rows);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Column *)left)->name, ((const Column *)right)->name);
}

static Column *intern_column(RowSet *rows, const char *name)
{
    /* Nearly always, every row has the first row's columns in the same order. */
    if (rows->position < rows->column_count && strcmp(rows->columns[rows->position]->name, name) == 0)
        return rows->columns[rows->position];
    Column **known = tfind(&(Column){.name = name}, &rows->columns_by_name, by_name);
    if (known)
        return *known;
    size_t size = strlen(name) + 1;
    Column *column = assay_alloc(1, sizeof *column + size);
    *column = (Column){.name = memcpy(column + 1, name, size), .number = rows->column_count};
    rows->columns = assay_grow(rows->columns, &rows->column_capacity, rows->column_count + 1, sizeof column);
    rows->columns[rows->column_count++] = column;
    tsearch(column, &rows->columns_by_name, by_name);
    return column;
}

void assay_rows_cell(RowSet *rows, const char *column, CellKind kind, const char *text, size_t length)
{
    Column *interned = intern_column(rows, column);
    interned->has_float |= kind == CELL_FLOAT;
    PackedCell packed = {length, interned->number, kind};
    assay_buffer_append(&rows->cells, &packed, sizeof packed);
    assay_buffer_append(&rows->cells, text, length);
    Cell cell = {column, rows->cells.bytes + rows->cells.length - length, length, kind};
    rows->fingerprint = assay_fingerprint_add(rows->fingerprint, assay_cell_fingerprint(&cell));
    rows->cells.length++; /* Keep the buffer's NUL. */
    rows->position++;
}

void assay_rows_null(RowSet *rows, const char *column)
{
    assay_rows_cell(rows, column, CELL_LITERAL, "null", strlen("null"));
}

static uint32_t *slot_of(const RowSet *rows, Fingerprint fingerprint)
{
    for (size_t i = fingerprint.low;; i++) {
        uint32_t *slot = &rows->slots[i & (rows->slot_count - 1)];
        if (!*slot || assay_fingerprint_equal(rows->rows[*slot - 1].fingerprint, fingerprint))
            return slot;
    }
}

static void grow_index(RowSet *rows)
{
    free(rows->slots);
    rows->slot_count *= 4;
    rows->slots = assay_alloc(rows->slot_count, sizeof *rows->slots);
    for (size_t i = 0; i < rows->count; i++)
        *slot_of(rows, rows->rows[i].fingerprint) = i + 1;
}

void assay_rows_end(RowSet *rows, int64_t weight, int64_t line)
{
    uint32_t *slot = slot_of(rows, rows->fingerprint);
    if (*slot) {
        rows->rows[*slot - 1].count += weight;
        rows->cells.length = rows->offset;
    } else {
        rows->rows = assay_grow(rows->rows, &rows->capacity, rows->count + 1, sizeof(Row));
        rows->rows[rows->count++] =
            (Row){rows->fingerprint, weight, line, rows->offset, rows->cells.length - rows->offset};
        *slot = rows->count;
        if (rows->count * 2 > rows->slot_count)
            grow_index(rows);
    }
    rows->total += weight;
    rows->fingerprint = (Fingerprint){0};
    rows->offset = rows->cells.length;
    rows->position = 0;
}

int64_t assay_rows_total(const RowSet *rows)
{
    return rows->total;
}

size_t assay_rows_bytes(const RowSet *rows)
{
    return rows->cells.length + rows->count * sizeof(Row) + rows->slot_count * sizeof *rows->slots;
}

size_t assay_rows_distinct(const RowSet *rows)
{
    return rows->count;
}

const Row *assay_rows_at(const RowSet *rows, size_t index)
{
    return &rows->rows[index];
}

const Row *assay_rows_find(const RowSet *rows, Fingerprint fingerprint)
{
    uint32_t slot = *slot_of(rows, fingerprint);
    return slot ? &rows->rows[slot - 1] : NULL;
}

bool assay_rows_next_cell(const RowSet *rows, const Row *row, size_t *at, Cell *cell)
{
    if (*at == row->size)
        return false;
    const char *bytes = rows->cells.bytes + row->offset + *at;
    PackedCell packed;
    memcpy(&packed, bytes, sizeof packed);
    *cell = (Cell){rows->columns[packed.column]->name, bytes + sizeof packed, packed.length, packed.kind};
    *at += sizeof packed + packed.length + 1;
    return true;
}

bool assay_rows_get(const RowSet *rows, const Row *row, const char *column, Cell *cell)
{
    for (size_t at = 0; assay_rows_next_cell(rows, row, &at, cell);)
        if (strcmp(cell->column, column) == 0)
            return true;
    return false;
}

void assay_rows_copy(RowSet *rows, const RowSet *from, const Row *row)
{
    Cell cell;
    for (size_t at = 0; assay_rows_next_cell(from, row, &at, &cell);)
        assay_rows_cell(rows, cell.column, cell.kind, cell.text, cell.length);
    assay_rows_end(rows, row->count, row->line);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void assay_columns_sort(Strings *columns)
{
    if (columns->count == 0)
        return;
    char **items = columns->items;
    qsort(items, columns->count, sizeof *items, by_text);
    size_t kept = 1;
    for (size_t i = 1; i < columns->count; i++) {
        if (strcmp(items[i], items[kept - 1]) == 0)
            free(items[i]);
        else
            items[kept++] = items[i];
    }
    items[columns->count = kept] = NULL;
}

char **assay_columns_find(const Strings *columns, const char *name)
{
    return columns->count ? bsearch(&name, columns->items, columns->count, sizeof name, by_text) : NULL;
}

void assay_columns_add(Strings *columns, const char *name)
{
    assay_strings_add(columns, "%s", name);
    assay_columns_sort(columns);
}

void assay_rows_float_columns(const RowSet *rows, Strings *columns)
{
    for (size_t i = 0; i < rows->column_count; i++)
        if (rows->columns[i]->has_float)
            assay_strings_add(columns, "%s", rows->columns[i]->name);
    assay_columns_sort(columns);
}

Fingerprint assay_rows_sum(const RowSet *rows)
{
    Fingerprint sum = {0};
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i);
        sum = assay_fingerprint_add(sum, assay_fingerprint_term(row->fingerprint, row->count));
    }
    return sum;
}

void assay_row_spell(const RowSet *rows, const Row *row, Buffer *out)
{
    assay_buffer_append(out, "{", 1);
    Cell cell;
    for (size_t at = 0, cells = 0; assay_rows_next_cell(rows, row, &at, &cell); cells++) {
        assay_buffer_append(out, ",", cells > 0);
        assay_cell_spell(&(Cell){"", cell.column, strlen(cell.column), CELL_TEXT}, out);
        assay_buffer_append(out, ":", 1);
        assay_cell_spell(&cell, out);
    }
    assay_buffer_append(out, "}", 1);
}
