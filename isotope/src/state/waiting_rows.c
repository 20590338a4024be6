/* Keeps waiting rows on a heap, and sorts those that are due. */
#include "state/waiting_rows.h"

#include <stdlib.h>
#include <sys/param.h>

static size_t size_of(const Row *key, const Row *row)
{
    return sizeof(WaitingRow) + iso_row_bytes(key) + iso_row_bytes(row);
}

static WaitingRow *keep(WaitingRows *rows, const WaitingRow *head, const Row *key, const Row *row)
{
    WaitingRow *waiting = iso_pool_alloc(&rows->pool, size_of(key, row));

    *waiting = *head;
    iso_row_copy(iso_row_copy(waiting->key, key), row);
    iso_timers_add(&rows->timers, head->due, waiting);
    iso_roll_add(&rows->roll, &waiting->mark);
    return waiting;
}

void iso_waiting_add(WaitingRows *rows, const WaitingRow *head, const Row *key, const Row *row)
{
    keep(rows, head, key, row)->arrival = rows->arrivals++;
}

static int compare_ties(const void *first, const void *second)
{
    const WaitingRow *a = *(WaitingRow *const *)first, *b = *(WaitingRow *const *)second;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void iso_waiting_take(WaitingRows *rows, int64_t limit)
{
    while (iso_timers_due(&rows->timers, limit)) {
        size_t first = rows->taken.count;

        for (int64_t due = rows->timers.items[0].time;
             rows->timers.count && rows->timers.items[0].time == due;)
            ISO_APPEND(rows->taken, iso_timers_take(&rows->timers).subject);
        qsort(rows->taken.items + first, rows->taken.count - first, sizeof(WaitingRow *), compare_ties);
    }
}

void iso_waiting_free_taken(WaitingRows *rows)
{
    for (size_t i = 0; i < rows->taken.count; i++) {
        WaitingRow *waiting = rows->taken.items[i];

        iso_roll_remove(&rows->roll, &waiting->mark);
        iso_pool_free(&rows->pool, waiting, size_of(waiting->key, iso_waiting_row(waiting)));
    }
    rows->taken.count = 0;
}

void iso_waiting_save(WaitingRows *rows, uint64_t kind, Snapshot *snapshot)
{
    for (Mark *mark; (mark = iso_roll_next_unsaved(&rows->roll, snapshot));) {
        const WaitingRow *waiting = (WaitingRow *)((char *)mark - offsetof(WaitingRow, mark));
        const uint64_t head[] = {kind,          waiting->due, waiting->rank,
                                 waiting->time, waiting->tag, waiting->arrival};
        Buffer *out = iso_record_begin(snapshot, waiting->key);

        iso_buffer_append(out, head, sizeof head);
        iso_put_row(out, iso_waiting_row(waiting));
        iso_roll_set_saved(&rows->roll, mark, iso_record_end(snapshot));
    }
}

void iso_waiting_load(WaitingRows *rows, Record *record, const Layout *const layouts[2], const int parts[2])
{
    const int64_t *words = (const int64_t *)iso_get_words(&record->words, 5);
    WaitingRow head = {words[0], words[1], words[2], words[3], words[4], .hash = record->hash};
    WaitingRow *kept =
        keep(rows, &head, record->key, iso_record_row(record, layouts[head.tag & 1], parts[head.tag & 1]));

    iso_roll_set_saved(&rows->roll, &kept->mark, iso_serial_take(&record->serial));
    rows->arrivals = MAX(rows->arrivals, head.arrival + 1);
}
