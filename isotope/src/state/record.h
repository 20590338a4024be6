/* A record of a checkpoint, as an operator loads it. */
#pragma once

#include "state/journal.h"
#include "state/words.h"

/* A column of an operator's stored rows, or one of its measures. */
typedef struct {
    uint64_t meaning;
    uint64_t encoding; /* enough to step over it: a CellForm, or what group.c knows */
    const char *name;
} KeptValue;

typedef ISO_LIST(KeptValue) KeptValues;

/* An operator keeps at most this many kinds of row or group, which it numbers. */
#define KEPT_PARTS 3

/* How to read a part that was saved with more values, or with the same ones in another order. */
typedef struct {
    KeptValues saved;
    int *picks; /* for each value of today, its place among those; NULL if nothing has changed */
} Conversion;

typedef struct {
    const Row *key;
    uint64_t hash;
    Reader words;
    const Conversion *conversions; /* per part */
    Arena *scratch;
    bool stamped; /* its job had a time to live */

    /* State that is exactly what a record or an item holds takes its serial number, and need not be written
     * again. These are zero once taken, and where the log will not go on. One that is left is struck out. */
    Serial serial, item_serial;

    /* For a run of items. */
    bool is_run, item_struck;
    uint32_t next_item, end_item;
    const uint64_t *struck; /* a bit for each serial number */
    bool continued;         /* the log goes on */
} Record;

static inline bool iso_is_struck(const uint64_t *struck, Serial serial)
{
    return struck[serial / 64] >> serial % 64 & 1;
}

/* Returns what a serial number was, and leaves it zero. */
static inline Serial iso_serial_take(Serial *serial)
{
    Serial taken = *serial;

    *serial = 0;
    return taken;
}

/* Steps to the next of the items that make up the rest of a record or a run. One with `item_struck` must be
 * read, and left out. */
bool iso_record_next_item(Record *record);

/* Reads a row that now has this layout. */
const Row *iso_record_row(Record *record, const Layout *layout, int part);

/* The same from words within the record. */
const Row *iso_record_row_at(const Record *record, Reader *words, const Layout *layout, int part);

/* Vectors of one row in the record's scratch memory, with the fields of this row in their columns. */
void iso_record_unpack(const Record *record, const Layout *layout, const Row *row, Vector *columns);
