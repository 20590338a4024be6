/* Moves the edge of a top n. */
#include "state/cut.h"

#include <sys/param.h>

/* Zero for items of one group. */
static int compare_groups(const Cut *cut, const BagItem *a, const BagItem *b)
{
    size_t length =
        cut->ties ? MIN(a->words[a->length - 1], b->words[b->length - 1]) : MIN(a->length, b->length);

    return iso_words_compare(a->words, b->words, length);
}

static void touch(Cut *cut, const BagItem *item)
{
    iso_bag_get(&cut->touched, cut->pool, item->words, item->length);
}

/* Takes in the group that starts with `item`. */
static void take_group(Cut *cut, BagItem *item, bool touches)
{
    const BagItem *first = item;

    for (cut->edge_rows = 0; item && compare_groups(cut, item, first) == 0; item = iso_bag_next(item)) {
        cut->edge_rows += item->count;
        cut->edge = item;
        if (touches)
            touch(cut, item);
    }
    cut->rows += cut->edge_rows;
}

/* There is a group before it, since n rows are. */
static void drop_group(Cut *cut)
{
    const BagItem *last = cut->edge;

    for (; compare_groups(cut, cut->edge, last) == 0; cut->edge = iso_bag_previous(cut->edge))
        touch(cut, cut->edge);
    cut->rows -= cut->edge_rows;
    cut->edge_rows = 0;
    for (BagItem *item = cut->edge; item && compare_groups(cut, item, cut->edge) == 0;
         item = iso_bag_previous(item))
        cut->edge_rows += item->count;
}

void iso_cut_start(Cut *cut, Bag *items)
{
    for (BagItem *item = iso_bag_first(items); item && cut->rows < cut->n; item = iso_bag_next(cut->edge))
        take_group(cut, item, false);
}

void iso_cut_note(Cut *cut, const BagItem *item, int64_t rows)
{
    int order = compare_groups(cut, item, cut->edge);

    if (order > 0)
        return;
    cut->rows += rows;
    cut->edge_rows += order == 0 ? rows : 0;
    touch(cut, item);
}

void iso_cut_move(Cut *cut)
{
    BagItem *next;

    touch(cut, cut->edge);
    while ((next = iso_bag_next(cut->edge)) && compare_groups(cut, next, cut->edge) == 0)
        cut->edge = next;
    while (cut->rows - cut->edge_rows >= cut->n)
        drop_group(cut);
    while (cut->rows < cut->n && (next = iso_bag_next(cut->edge)))
        take_group(cut, next, true);
    touch(cut, cut->edge);
}

int64_t iso_cut_share(const Cut *cut, const BagItem *item)
{
    int order = compare_groups(cut, item, cut->edge);

    if (order == 0 && !cut->ties)
        return MIN(item->count, cut->n - (cut->rows - cut->edge_rows));
    return order <= 0 ? item->count : 0;
}
