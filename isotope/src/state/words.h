/* Writes and reads the words that checkpoints consist of. */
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
