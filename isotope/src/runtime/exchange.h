/* Moves rows to the thread that owns their key. Rows wait in an operator's inbox until every thread has
 * finished the stage before, and are then delivered in the order of the input, whichever thread read it. */
#pragma once

#include "base/pool.h"
#include "ops/operator.h"

#define FULL_SHARE ((size_t)4 << 20)

typedef struct Parcel Parcel;

/* The parcels from one chunk, or from one thread in one stage. */
typedef struct {
    Parcel *first, *last;
} InboxSlot;

/* The memory of one thread's parcels in one inbox. */
typedef struct {
    Arena arena;
    ISO_LIST(Pool *) pools; /* of partial groups */
    size_t combined_rows;   /* that those stand for */
    char apart[64];         /* no cache line shared with the next thread's */
} InboxShare;

typedef struct {
    InboxSlot *slots;
    InboxShare *shares; /* per thread */
    int slot_count, threads;
    Layout *carried; /* per input */
    bool early;      /* it is being delivered before its stage */
} Inbox;

/* Where a thread's parcels go just now. */
typedef struct {
    int thread, slot;
    /* Called when the thread's share of an operator's inbox is full. */
    void (*make_room)(void *context, const Operator *op);
    void *context;
} Sender;

Inbox *iso_inbox_new(const Operator *op, int slot_count, int threads);

/* A task that stands in front of `local`, the same thread's task of an operator with state. */
Task *iso_exchange_new(Inbox *inbox, Sender *sender, Task *local);

/* For a batch of partial groups, which has only these columns. */
void iso_exchange_send_partials(Task *exchange, const Layout *carried, const Batch *batch);

/* After the last of them: the pool that they are in, which is freed once they have been delivered. */
void iso_exchange_hand_over(Task *exchange, Pool *pool, size_t rows);

void iso_inbox_deliver(const Inbox *inbox, int thread, Task *local);
/* Rows that were combined count as if they waited here, since this is a measure of a round's work. */
size_t iso_inbox_bytes(const Inbox *inbox);
void iso_inbox_clear(Inbox *inbox);
