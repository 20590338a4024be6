/* Sweeps keys that have expired, and keeps their times in checkpoints. */
#include "ops/expiry.h"

#include <sys/param.h>

void iso_expiry_sweep(Task *task, Table *table, void (*expire)(Task *task, void *payload))
{
    int64_t ttl = task->op->ttl, clock = task->context->clock;

    if (!ttl)
        return;
    if (task->swept_ms == 0 || table->count == 0)
        task->swept_ms = clock;

    uint32_t visits = (uint32_t)(table->count * MIN(2 * (double)(clock - task->swept_ms) / (double)ttl, 1));
    if (visits > 0)
        task->swept_ms = clock;
    /* Backwards, since the last entry takes the place of one that is removed. */
    for (; visits > 0 && table->count > 0; visits--) {
        if (task->sweep_place == 0 || task->sweep_place > table->count)
            task->sweep_place = table->count;

        void *payload = table->entries[--task->sweep_place];
        if (!iso_has_expired(task, table, payload))
            continue;
        iso_table_touch(table, payload);
        expire(task, payload);
    }
}

Buffer *iso_expiring_record_begin(const Task *task, const Table *table, const void *payload,
                                  Snapshot *snapshot)
{
    Buffer *out = iso_record_begin(snapshot, iso_table_key(table, payload));

    if (task->op->ttl)
        iso_put(out, *iso_written_at(table, payload));
    return out;
}

int64_t iso_expiring_record_read(const Task *task, Record *record)
{
    return record->stamped && !record->is_run ? (int64_t)iso_get(&record->words) : task->context->clock;
}

void iso_expiring_adopt(const Task *task, Table *table, void *payload, int64_t written, Record *record)
{
    if (task->op->ttl)
        *iso_written_at(table, payload) = written;
    iso_table_set_saved(table, payload, iso_serial_take(&record->serial));
}
