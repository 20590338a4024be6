/* Saves a cursor, with its rows and the groups of its frames, and loads it. */
#include <sys/param.h>

#include "ops/framer.h"

#define FEW_ROWS 16 /* more are saved apart */

static void save_row(const FrameRow *row, Buffer *out)
{
    iso_put(out, row->peer_group);
    iso_put_row(out, row->arguments);
}

static void save_rows_apart(Cursor *cursor, ItemWriter *items)
{
    bool apart = cursor->saved > cursor->first;

    if (!apart || !iso_journal_holds(row_at(cursor, cursor->first)->serial))
        cursor->saved = cursor->first;
    if (!apart && cursor->end - cursor->first <= FEW_ROWS)
        return;
    for (; cursor->saved < cursor->end && iso_snapshot_goes_on(items->snapshot); cursor->saved++) {
        Buffer *out = iso_item_begin(items);

        iso_put(out, cursor->saved);
        save_row(row_at(cursor, cursor->saved), out);
        row_at(cursor, cursor->saved)->serial = iso_item_end(items);
    }
    iso_items_finish(items);
}

/* A run's next lead word is 0 for rows, and otherwise one more than its frame. */
bool iso_cursor_save_apart(Framer *framer, Cursor *cursor, ItemWriter items)
{
    uint64_t *which = &items.lead[items.lead_words++];

    *which = 0;
    save_rows_apart(cursor, &items);
    for (size_t f = 0; f < framer->frames.count; f++) {
        *which = f + 1;
        iso_group_save_apart(&framer->frames.items[f].shape,
                             &span_of(cursor, &framer->frames.items[f])->group, items);
    }
    return !items.snapshot->unfinished;
}

void iso_cursor_save(Framer *framer, Cursor *cursor, Buffer *out)
{
    int64_t first = MAX(cursor->first, cursor->saved);

    assert(cursor->next == cursor->end);
    iso_put(out, first);
    iso_put(out, cursor->end - first);
    for (int64_t number = first; number < cursor->end; number++)
        save_row(row_at(cursor, number), out);
    iso_put(out, cursor->peer_groups);
    for (size_t f = 0; f < framer->frames.count; f++) {
        const Span *span = span_of(cursor, &framer->frames.items[f]);

        iso_put(out, span->from);
        iso_put(out, span->to);
        iso_group_save(&framer->frames.items[f].shape, &span->group, out, &framer->scratch);
    }
}

static int64_t get_count(Reader *reader, int64_t most)
{
    uint64_t count = iso_get(reader);

    if (count > (uint64_t)most)
        iso_raise_damaged();
    return (int64_t)count;
}

/* Rows come in the order of their numbers. */
static void go_to_row(Cursor *cursor, int64_t number)
{
    if (cursor->first == cursor->end)
        cursor->first = cursor->end = cursor->saved = number;
    if (cursor->end != number)
        iso_raise_damaged();
}

static void load_rows_apart(Framer *framer, Cursor *cursor, Record *run)
{
    while (iso_record_next_item(run)) {
        int64_t number = get_count(&run->words, INT64_MAX / 4),
                peer_group = get_count(&run->words, number + 1);
        const Row *arguments = iso_record_row(run, &framer->plan->arguments, PART_ARGUMENTS);

        if (run->item_struck)
            continue;
        go_to_row(cursor, number);
        cursor->peer_groups = peer_group;
        iso_cursor_append(framer, cursor, arguments, true);
        cursor->saved += cursor->saved == number && run->item_serial;
        row_at(cursor, number)->serial = iso_serial_take(&run->item_serial);
    }
    cursor->next = cursor->peers_end = cursor->end;
    for (size_t f = 0; f < framer->frames.count; f++)
        span_of(cursor, &framer->frames.items[f])->from = span_of(cursor, &framer->frames.items[f])->to =
            cursor->end;
}

static void load_run(Framer *framer, Cursor *cursor, Record *run)
{
    int64_t which = get_count(&run->words, (int64_t)framer->frames.count);

    if (which == 0) {
        load_rows_apart(framer, cursor, run);
        return;
    }

    const Sharing *sharing = &framer->frames.items[which - 1];

    iso_group_load(&sharing->shape, &span_of(cursor, sharing)->group, run, PART_MEASURES, &framer->memory);
}

void iso_cursor_load(Framer *framer, Cursor *cursor, Record *record)
{
    Reader *reader = &record->words;

    if (record->is_run) {
        load_run(framer, cursor, record);
        return;
    }
    go_to_row(cursor, get_count(reader, INT64_MAX / 4));
    for (uint64_t rows = iso_get(reader); rows > 0; rows--) {
        cursor->peer_groups = get_count(reader, cursor->end + 1);
        iso_cursor_append(framer, cursor, iso_record_row(record, &framer->plan->arguments, PART_ARGUMENTS),
                          true);
    }
    cursor->next = cursor->peers_end = cursor->end;
    cursor->peer_groups = get_count(reader, cursor->end);
    for (size_t f = 0; f < framer->frames.count; f++) {
        Span *span = span_of(cursor, &framer->frames.items[f]);

        span->from = get_count(reader, cursor->end);
        span->to = get_count(reader, cursor->end);
        iso_group_load(&framer->frames.items[f].shape, &span->group, record, PART_MEASURES, &framer->memory);
        if (span->from > span->to)
            iso_raise_damaged();
    }
    if (iso_cursor_first_needed(framer, cursor) < cursor->first)
        iso_raise_damaged();
}
