/* Rows that wait for a time, each with its key. Zero is an empty set. */
#pragma once

#include "base/pool.h"
#include "state/record.h"
#include "state/roll.h"
#include "state/timers.h"

typedef struct {
    int64_t due;
    int64_t rank; /* of those that are due together, the lowest goes first, and then the earliest to come */
    int64_t time; /* for the owner, like `tag` */
    int64_t tag;
    uint64_t arrival, hash;
    Mark mark;
    Row key[]; /* the row follows */
} WaitingRow;

typedef struct {
    Timers timers;
    Roll roll;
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

/* A record for each that is new, which starts with `kind`. */
void iso_waiting_save(WaitingRows *rows, uint64_t kind, Snapshot *snapshot);

/* Reads the rest of such a record. By its tag's lowest bit, its row is of one of two parts. */
void iso_waiting_load(WaitingRows *rows, Record *record, const Layout *const layouts[2], const int parts[2]);
