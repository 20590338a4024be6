/*
 * The server's column cache: blocks of shared memory under one limit, evicted least recently used first.
 *
 * An entry is either a column that others may find, or scratch space through which a backend talks to the
 * device worker. A pinned entry stays where it is.
 */
#pragma once

#include "postgres.h"

#include "lib/ilist.h"
#include "nodes/pg_list.h"

#include "storage/freshness.h"

/* It has no padding, since it is hashed as bytes. */
typedef struct EcefCacheKey {
    uint64 scratch; /* a serial number for scratch space; 0 for a column */
    uint64 choice;  /* a hash of the compressed batches that it holds, or 0 for all in its blocks */
    Oid database, tablespace, filenode;
    BlockNumber first_block;
    int32 attnum;
    Oid type;
} EcefCacheKey;

typedef struct EcefEntry {
    EcefCacheKey key;
    uint64 serial; /* never reused, and 0 once the entry is gone */
    size_t first_page, pages;
    int pins;
    bool findable; /* if not, it goes with its last pin */
    dlist_node recency;
    uint64 used_at; /* by the cache's clock */

    EcefStamp stamp;
    Oid table;
    AttrNumber attnum; /* in the table */
    uint64 hits;
    size_t device_bytes;
} EcefEntry;

/* The pins of one run. They are released with the memory context that it was created in, at the latest. */
typedef struct EcefPins EcefPins;

void ecef_cache_request(void);
void ecef_cache_attach(void);

/* False if the server did not preload the library. Nothing else here may be called then. */
bool ecef_cache_exists(void);

EcefPins *ecef_pins_create(void);
void ecef_pins_add(EcefPins *pins, EcefEntry *entry); /* one that is pinned already */
void ecef_pins_release(EcefPins *pins, EcefEntry *entry);
void ecef_pins_release_all(EcefPins *pins);

/* Whether there is such a column, current or not. Sets the LSN of the map in its stamp. */
bool ecef_cache_peek(const EcefCacheKey *key, XLogRecPtr *map_lsn);

/* The pinned column, if `stamp` proves it current. */
EcefEntry *ecef_cache_find(EcefPins *pins, const EcefCacheKey *key, EcefStamp stamp);

/* Pinned space for the column with this key, or scratch space if the key is NULL. NULL if there is none. */
EcefEntry *ecef_cache_reserve(EcefPins *pins, const EcefCacheKey *key, size_t bytes);
void ecef_cache_publish(EcefEntry *entry, EcefStamp stamp, Oid table, AttrNumber attnum);

char *ecef_entry_data(const EcefEntry *entry);
size_t ecef_entry_size(const EcefEntry *entry);

/* Before it is filled: spares a new process a fault for each page. */
void ecef_entry_map(const EcefEntry *entry);

/* Pins that outlive the backend's run: the device worker's. The entry must be pinned already. */
void ecef_entry_pin(EcefEntry *entry);
void ecef_entry_unpin(EcefEntry *entry);

/* Records the size of the device's copy, if the entry is still the one with this serial. */
void ecef_entry_note_device(EcefEntry *entry, uint64 serial, size_t bytes);

/* Drops the columns of these tables of this database, or of all tables everywhere for NIL. Returns how many.
 */
int64 ecef_cache_forget(List *tables);

typedef struct EcefEntryReport {
    EcefEntry entry;
    uint32 rows;
} EcefEntryReport;

/* An EcefEntryReport for each cached column of this database. */
List *ecef_cache_report(void);
size_t ecef_cache_used_bytes(void);
