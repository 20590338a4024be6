/* Rows that wait for a time, each with its key. Zero is an empty set. */
#pragma once

#include "base/pool.h"
#include "state/snapshot.h"
#include "state/timers.h"

typedef struct {
    int64_t due;
    int64_t rank; /* of those that are due together, the lowest goes first, and then the earliest to come */
    int64_t time; /* for the owner, like `tag` */
    int64_t tag;
    uint64_t arrival, hash;
    Row key[]; /* the row follows */
} WaitingRow;

typedef struct {
    Timers timers;
    Pool pool;
    uint64_t arrivals;
    ISO_LIST(WaitingRow *) taken;
} WaitingRows;

static inline const Row *iso_waiting_row(const WaitingRow *waiting)
{
    return waiting->key + iso_row_words(waiting->key);
}

/* `head` gives all but the arrival. */
void iso_waiting_add(WaitingRows *rows, const WaitingRow *head, const Row *key, const Row *row);

/* Moves those that are due before `limit` to `taken`, in their order. */
void iso_waiting_take(WaitingRows *rows, int64_t limit);
void iso_waiting_free_taken(WaitingRows *rows);

/* A record for each, which starts with `mark`. */
void iso_waiting_save(const WaitingRows *rows, uint64_t mark, Snapshot *snapshot);

/* Reads the rest of such a record. Its row has one of the layouts, by its tag's lowest bit. */
void iso_waiting_load(WaitingRows *rows, uint64_t hash, const Row *key, Reader *record, const Layout *even,
                      const Layout *odd);
