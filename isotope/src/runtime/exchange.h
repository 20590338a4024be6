/* Moves rows to the thread that owns their key. Rows wait in an operator's inbox until every thread has
 * finished the stage before, and are then delivered in the order of the input, whichever thread read it. */
#pragma once

#include "ops/operator.h"

typedef struct Parcel Parcel;

/* The parcels from one chunk, or from one thread in one stage. */
typedef struct {
    Parcel *first, *last;
} InboxSlot;

typedef struct {
    InboxSlot *slots;
    int slot_count, threads;
    Layout *carried; /* per input */
} Inbox;

/* Where a thread's parcels go just now. Its arena lasts for the round. */
typedef struct {
    Arena arena;
    int slot;
} Sender;

Inbox *iso_inbox_new(const Operator *op, int slot_count, int threads);

/* A task that stands in front of `local`, the same thread's task of an operator with state. */
Task *iso_exchange_new(Inbox *inbox, Sender *sender, Task *local);

void iso_inbox_deliver(const Inbox *inbox, int thread, Task *local);
void iso_inbox_clear(Inbox *inbox);
