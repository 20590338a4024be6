/* The time to live of an operator's keys. With one, each payload of its table ends with the time at which it
 * was last written. The operator looks at that when it finds a key, and a sweep frees the keys that nothing
 * finds. */
#pragma once

#include "ops/operator.h"
#include "state/table.h"

/* The size of a payload that has room for that time. */
static inline uint32_t iso_expiring_size(const Task *task, size_t size)
{
    return (uint32_t)(size + (task->op->ttl ? sizeof(int64_t) : 0));
}

static inline int64_t *iso_written_at(const Table *table, const void *payload)
{
    return (int64_t *)iso_table_key(table, payload) - 1;
}

static inline bool iso_has_expired(const Task *task, const Table *table, const void *payload)
{
    return task->op->ttl && *iso_written_at(table, payload) <= task->context->clock - task->op->ttl;
}

static inline void iso_renew(const Task *task, const Table *table, void *payload)
{
    if (task->op->ttl)
        *iso_written_at(table, payload) = task->context->clock;
}

/* Goes through the table twice in each time to live. `expire` gets a touched payload, and removes or renews
 * it. */
void iso_expiry_sweep(Task *task, Table *table, void (*expire)(Task *task, void *payload));

/* Begins a payload's record, with that time if it has one. */
Buffer *iso_expiring_record_begin(const Task *task, const Table *table, const void *payload,
                                  Snapshot *snapshot);

/* Reads the start of such a record, for iso_expiring_adopt. State that had no time counts as written now. */
int64_t iso_expiring_record_read(const Task *task, Record *record);

/* Gives a payload that has been loaded its time and its record. */
void iso_expiring_adopt(const Task *task, Table *table, void *payload, int64_t written, Record *record);
