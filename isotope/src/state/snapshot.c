/* Frames records and items, and numbers them. */
#include "state/snapshot.h"

#include "base/clock.h"

#define PIECE_BYTES ((size_t)256 * 1024)
#define LONGEST_RUN 256

bool iso_snapshot_goes_on(Snapshot *snapshot)
{
    if (snapshot->bytes + snapshot->piece.length >= snapshot->share && !snapshot->unfinished)
        snapshot->unfinished = iso_clock_steady_ms() >= snapshot->deadline_ms;
    return !snapshot->unfinished;
}

void iso_snapshot_flush(Snapshot *snapshot)
{
    if (snapshot->piece.length == 0)
        return;
    iso_section_end(&snapshot->piece, sizeof(PieceHead));
    snapshot->target.write(snapshot->target.context, (Text){snapshot->piece.bytes, snapshot->piece.length});
    snapshot->bytes += snapshot->piece.length;
    snapshot->piece.length = 0;
}

Buffer *iso_record_begin(Snapshot *snapshot, const Row *key)
{
    bool used_up = snapshot->end - snapshot->next < LONGEST_RUN;

    if (used_up || snapshot->piece.length >= PIECE_BYTES)
        iso_snapshot_flush(snapshot);
    if (used_up) {
        snapshot->next = snapshot->target.take_block(snapshot->target.context);
        snapshot->end = snapshot->next + SERIALS_PER_BLOCK;
    }
    if (snapshot->piece.length == 0)
        iso_buffer_append(&snapshot->piece, &(PieceHead){snapshot->tag, .serial = snapshot->next},
                          sizeof(PieceHead));
    iso_put_row(&snapshot->piece, key);
    snapshot->record = iso_section_begin(&snapshot->piece);
    return &snapshot->piece;
}

static Serial take_serial(Snapshot *snapshot)
{
    snapshot->serials++;
    return snapshot->next++ | snapshot->journal.parity;
}

Serial iso_record_end(Snapshot *snapshot)
{
    if ((snapshot->piece.length - snapshot->record) / sizeof(uint64_t) > UINT32_MAX)
        iso_raise(ISO_ERROR_SYSTEM, "a checkpoint cannot hold more than 32 GiB in one record");
    iso_section_end(&snapshot->piece, snapshot->record);
    return take_serial(snapshot);
}

Buffer *iso_item_begin(ItemWriter *items)
{
    if (items->count++ == 0)
        iso_buffer_append(iso_record_begin(items->snapshot, items->key), items->lead,
                          items->lead_words * sizeof *items->lead);
    return &items->snapshot->piece;
}

Serial iso_item_end(ItemWriter *items)
{
    if (items->count == LONGEST_RUN || items->snapshot->piece.length >= PIECE_BYTES)
        iso_items_finish(items);
    return take_serial(items->snapshot);
}

void iso_items_finish(ItemWriter *items)
{
    Snapshot *snapshot = items->snapshot;

    if (items->count == 0)
        return;
    iso_section_end(&snapshot->piece, snapshot->record);
    ((uint64_t *)(snapshot->piece.bytes + snapshot->record))[-1] |= (uint64_t)items->count << 32;
    items->count = 0;
}
