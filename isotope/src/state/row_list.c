/* A singly linked list of rows. */
#include "state/row_list.h"

void iso_row_list_add(RowList *list, Pool *pool, const Row *row)
{
    RowItem *item = iso_pool_alloc(pool, sizeof *item + iso_row_bytes(row));

    item->next = NULL;
    iso_row_copy(item->row, row);
    iso_row_list_splice(list, &(RowList){item, item});
}

void iso_row_list_take_first(RowList *list, Pool *pool)
{
    RowItem *item = list->first;

    list->first = item->next;
    list->last = item->next ? list->last : NULL;
    iso_pool_free(pool, item, sizeof *item + iso_row_bytes(item->row));
}

void iso_row_list_splice(RowList *list, RowList *from)
{
    if (!from->first)
        return;
    *(list->first ? &list->last->next : &list->first) = from->first;
    list->last = from->last;
    *from = (RowList){0};
}

void iso_row_list_clear(RowList *list, Pool *pool)
{
    while (list->first)
        iso_row_list_take_first(list, pool);
}

void iso_row_list_save(const RowList *list, Buffer *out)
{
    for (const RowItem *item = list->first; item; item = item->next)
        iso_put_row(out, item->row);
}

void iso_row_list_load(RowList *list, Pool *pool, Record *record, const Layout *layout, int part)
{
    while (!iso_reader_done(&record->words))
        iso_row_list_add(list, pool, iso_record_row(record, layout, part));
}
