/* Gives each row its windows, in the leading columns. An aggregation, a ranking or a join does the rest. */
#pragma once

#include "plan/node.h"

typedef enum {
    WINDOW_FIXED,      /* a tumbling window's slide is its size */
    WINDOW_SESSION,    /* each row is a session of `size`, which an aggregation or a SessionsNode merges */
    WINDOW_CUMULATIVE, /* those of one period of `size` start together, and end `slide` apart */
} WindowKind;

typedef struct {
    Node base;
    WindowKind kind;
    Expr *time;
    int64_t size, slide;
    int64_t origin;   /* a time at which a window starts */
    const Zone *zone; /* on whose clocks the bounds are, if the time is an instant */
    bool batch;       /* the watermark stays where it is until the input ends, so any time will do */

    /* As in Flink, a late row still gets its windows. Only what waits for a window to close leaves it out. */
    bool keeps_late;

    Timing timing; /* of `time`, on the zone's clocks */
} WindowNode;

/* Gives each row the bounds of its whole session, once that has ended. It follows a WINDOW_SESSION. */
typedef struct {
    Node base;
    ColumnList partition;
} SessionsNode;

extern const NodeType iso_window_node, iso_sessions_node;

/* What is known of the end of whole sessions, from the start of each row's own. */
Timing iso_session_end_timing(Timing start);
