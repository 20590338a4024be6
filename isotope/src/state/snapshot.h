/* Writes and reads the words that snapshots of state consist of. */
#pragma once

#include "base/buffer.h"
#include "state/row.h"

typedef struct {
    const uint64_t *at, *end;
} Reader;

static inline void iso_put(Buffer *out, uint64_t word)
{
    iso_buffer_append(out, &word, sizeof word);
}

static inline void iso_put_row(Buffer *out, const Row *row)
{
    iso_row_copy((Row *)iso_buffer_reserve(out, iso_row_bytes(row)), row);
    out->length += iso_row_bytes(row);
}

void iso_put_text(Buffer *out, Text text);

/* A section is its length in words, then its words. */
static inline size_t iso_section_begin(Buffer *out)
{
    iso_put(out, 0);
    return out->length;
}

static inline void iso_section_end(Buffer *out, size_t begun)
{
    ((uint64_t *)(out->bytes + begun))[-1] = (out->length - begun) / sizeof(uint64_t);
}

/* An operator's state is records: a key, then a section. Restoring sends each to the thread that owns its
 * key. A snapshot hands them on in small pieces, each the operator's identity and a section of whole records.
 */
typedef struct {
    void (*write)(void *context, Text piece);
    void *context;
    uint64_t identity;
    Buffer piece;
    size_t record;
} Snapshot;

#define SNAPSHOT_PIECE_BYTES ((size_t)256 * 1024)

/* Hands on the records so far, if there are any. */
void iso_snapshot_flush(Snapshot *snapshot);

/* Returns where the record's words go. */
static inline Buffer *iso_record_begin(Snapshot *snapshot, const Row *key)
{
    if (snapshot->piece.length == 0) {
        iso_put(&snapshot->piece, snapshot->identity);
        iso_section_begin(&snapshot->piece);
    }
    iso_put_row(&snapshot->piece, key);
    snapshot->record = iso_section_begin(&snapshot->piece);
    return &snapshot->piece;
}

static inline void iso_record_end(Snapshot *snapshot)
{
    iso_section_end(&snapshot->piece, snapshot->record);
    if (snapshot->piece.length >= SNAPSHOT_PIECE_BYTES)
        iso_snapshot_flush(snapshot);
}

/* These raise ISO_ERROR_STATE when the words run out or do not fit. */
const uint64_t *iso_get_words(Reader *reader, size_t count);
uint64_t iso_get(Reader *reader);
const Row *iso_get_row(Reader *reader, const Layout *layout);
Text iso_get_text(Reader *reader);
Reader iso_get_section(Reader *reader);
_Noreturn void iso_raise_damaged(void);

static inline bool iso_reader_done(const Reader *reader)
{
    return reader->at == reader->end;
}
