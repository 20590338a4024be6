/* Writes the state that no record holds yet. A record is a key and a section of words; restoring sends it to
 * the thread that owns its key. Records are handed on in pieces, each a PieceHead and whole records.
 *
 * A large collection is saved apart from the record of its key, as items that each have a serial number of
 * their own. They come in runs: records whose length has the number of their items in its upper half. A key's
 * own record is written after its items, and again after any change to them. */
#pragma once

#include "state/journal.h"
#include "state/words.h"

#define SERIALS_PER_BLOCK 4096

typedef struct {
    uint64_t tag;    /* whose records follow */
    uint64_t serial; /* the first one's, without its parity. The others count on from there */
    uint64_t words;
} PieceHead;

/* Where the threads' snapshots go. */
typedef struct {
    void (*write)(void *context, Text piece);
    Serial (*take_block)(void *context); /* the first of SERIALS_PER_BLOCK that nobody has had */
    void *context;
} SnapshotTarget;

/* One thread's. A step lasts until it has both written its share and reached its deadline. */
typedef struct {
    SnapshotTarget target;
    Journal journal;
    Serial next, end; /* what is left of its block */
    uint64_t tag;
    Buffer piece;
    size_t record;

    size_t share;
    double deadline_ms;
    size_t bytes, serials, struck; /* written in this step */
    bool unfinished;               /* the step has ended with state left to write */
} Snapshot;

/* Before each record or item. False once the step has ended. */
bool iso_snapshot_goes_on(Snapshot *snapshot);

/* Hands on the records so far, if there are any. */
void iso_snapshot_flush(Snapshot *snapshot);

/* Returns where the record's words go. */
Buffer *iso_record_begin(Snapshot *snapshot, const Row *key);
Serial iso_record_end(Snapshot *snapshot);

/* Writes the items of one collection. Each run starts with the `lead` words, which say whose they are. */
typedef struct {
    Snapshot *snapshot;
    const Row *key;
    uint64_t lead[3];
    size_t lead_words;
    uint32_t count; /* in the run that is open */
} ItemWriter;

Buffer *iso_item_begin(ItemWriter *items);
Serial iso_item_end(ItemWriter *items);

/* After the last item of this step. */
void iso_items_finish(ItemWriter *items);
