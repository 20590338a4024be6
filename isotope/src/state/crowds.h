/* Indexes of the keys that have many rows in a JoinStore: by time for a probe, and by content for a
 * retraction. They are a cache of the store's chains. Each catches up with its key's chain when it is used,
 * so adding a row costs nothing more, and all can be forgotten at any time. Zero is empty. */
#pragma once

#include "state/table.h"

typedef struct JoinStore JoinStore;
typedef struct StoredRow StoredRow;
typedef struct Crowd Crowd;
typedef ISO_LIST(uint32_t) StorePositions;

typedef struct {
    Table keys; /* of Crowd, by the key's hash alone */
    Pool pool;
    size_t items;
    uint64_t seed;
} Crowds;

/* NULL unless `create`, or there is one already. */
Crowd *iso_crowd_of(Crowds *crowds, uint32_t hash, bool create);

/* Appends the rows with this key whose spans overlap that of `head`, the newest first. */
void iso_crowd_find(JoinStore *store, Crowd *crowd, const StoredRow *head, const Row *key,
                    StorePositions *found);

/* The newest equal row, which the index then forgets; or NULL. */
StoredRow *iso_crowd_take(JoinStore *store, Crowd *crowd, uint32_t hash, const Row *key, const Row *row);

void iso_crowds_forget(Crowds *crowds);
