/* The insides of frames.h, which frames.c moves along and frames_saved.c saves. */
#pragma once

#include <assert.h>

#include "ops/frames.h"

struct FrameRow {
    Row *arguments;
    int64_t peer_group; /* from 1 */
    Value position;     /* it rises along the partition; a whole one is held in `decimal` */
    Serial serial;
};

/* The rows from `from` up to `to` are in the group. Spans follow their Cursor. */
typedef struct {
    int64_t from, to;
    Group group;
} Span;

/* The measures that share a frame. */
typedef struct {
    Frame frame;
    ISO_LIST(Measure) measures;
    ISO_LIST(size_t) calls;
    GroupShape shape;
    size_t offset; /* of its Span */
} Sharing;

struct Framer {
    const FramePlan *plan;
    ISO_LIST(Sharing) frames;
    size_t size;
    int64_t lag; /* the most rows that a shift looks back */
    GroupMemory memory;
    Arena scratch;
    Vector *columns; /* the arguments of one row */
    Value *results, *measured;
};

static inline Span *span_of(Cursor *cursor, const Sharing *sharing)
{
    return (Span *)((char *)cursor + sharing->offset);
}

static inline FrameRow *row_at(const Cursor *cursor, int64_t number)
{
    assert(number >= cursor->first && number < cursor->end);
    return &cursor->rows[number & (cursor->capacity - 1)];
}

/* The first row that a later step reads. */
int64_t iso_cursor_first_needed(const Framer *framer, Cursor *cursor);
