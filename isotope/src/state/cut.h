/* Follows where the first n rows of a bag end, so that a change costs only the items that it moves across
 * there. An item's `count` is its rows, and its last word says how many of its words are its rank. */
#pragma once

#include "state/bag.h"

/* Items come in and go out in groups: each by itself, or with `ties` all of one rank. */
typedef struct {
    Pool *pool;
    int64_t n;
    bool ties;
    BagItem *edge;           /* the last item of the last group that is in. It must stay in its bag */
    int64_t rows, edge_rows; /* of all groups that are in, and of that one */
    Bag touched;             /* copies of the items whose share may have changed. The owner empties it */
} Cut;

/* Finds the edge of a bag that has no item without rows, and at least one with. */
void iso_cut_start(Cut *cut, Bag *items);

/* When an item's count has changed by `rows`. */
void iso_cut_note(Cut *cut, const BagItem *item, int64_t rows);

/* Moves the edge to where it belongs after those changes. */
void iso_cut_move(Cut *cut);

/* How many of an item's rows are in. */
int64_t iso_cut_share(const Cut *cut, const BagItem *item);
