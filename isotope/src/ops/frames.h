/* Computes window functions along the rows of a partition. Frames only move forward, so a row enters each
 * once and leaves it once. */
#pragma once

#include "plan/over.h"
#include "state/group.h"

/* What an operator with frames keeps. Their measures are part of its meaning, and need no conversion. */
enum {
    PART_ARGUMENTS,
    PART_STORED,
    PART_MEASURES
};

/* A call's `measure.column` is its argument's column in the input. */
typedef struct {
    OverCall call;
    int fallback; /* a column, or -1 */
} FrameCall;

typedef struct {
    ISO_LIST(FrameCall) calls;
    Layout arguments;  /* all that the calls read of a row */
    Field position;    /* what the distances of a RANGE measure; its column is -1 if none has any */
    bool descending;   /* the position */
    bool shifts_peers; /* a shift counts from a row's last peer, as Flink's does in event time */
} FramePlan;

typedef struct FrameRow FrameRow;

/* Where one partition stands. Rows are numbered from its start, and those from `first` up to `end` are
 * kept. It takes iso_cursor_size bytes, and starts as zeros. */
typedef struct {
    FrameRow *rows; /* a ring */
    int64_t capacity, first, end;
    int64_t next;                   /* the row that the next step computes */
    int64_t peers_start, peers_end; /* of the row that the last step computed */
    int64_t peer_groups;
    int64_t saved; /* the rows before this one are saved apart */
} Cursor;

/* What the cursors of one task share. */
typedef struct Framer Framer;

Framer *iso_framer_new(const FramePlan *plan, Pool *pool, uint64_t seed);
size_t iso_cursor_size(const Framer *framer);

/* Copies the row's arguments. `is_peer` says that the order does not tell it from the row before. */
void iso_cursor_append(Framer *framer, Cursor *cursor, const Row *arguments, bool is_peer);

/* One value for each call, which lasts until the next call here. All the rows that they read must be there.
 */
const Value *iso_cursor_step(Framer *framer, Cursor *cursor);

/* Frees the rows that no later step reads. */
void iso_cursor_trim(Framer *framer, Cursor *cursor);

/* Frees everything, and makes it as new. */
void iso_cursor_reset(Framer *framer, Cursor *cursor);

/* Once every row has had its step. The first saves many rows and large groups apart, and is false if the step
 * has ended first; the second saves the rest. */
bool iso_cursor_save_apart(Framer *framer, Cursor *cursor, ItemWriter items);
void iso_cursor_save(Framer *framer, Cursor *cursor, Buffer *out);

/* Takes what either of them saved. */
void iso_cursor_load(Framer *framer, Cursor *cursor, Record *record);
