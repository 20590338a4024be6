/* Copies of packed rows, in the order in which they came. Zero is an empty list. */
#pragma once

#include "base/pool.h"
#include "state/record.h"

typedef struct RowItem RowItem;
struct RowItem {
    RowItem *next;
    Row row[];
};

typedef struct {
    RowItem *first, *last;
} RowList;

void iso_row_list_add(RowList *list, Pool *pool, const Row *row);

void iso_row_list_take_first(RowList *list, Pool *pool);

/* Moves all rows of `from` to the end. */
void iso_row_list_splice(RowList *list, RowList *from);

void iso_row_list_clear(RowList *list, Pool *pool);
void iso_row_list_save(const RowList *list, Buffer *out);

/* Adds the rows that make up the rest of the record. */
void iso_row_list_load(RowList *list, Pool *pool, Record *record, const Layout *layout, int part);
