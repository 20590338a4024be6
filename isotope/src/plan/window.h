/* Gives each row its windows, in the leading columns. An aggregation, a ranking or a join does the rest. */
#pragma once

#include "plan/node.h"

typedef enum {
    WINDOW_FIXED,   /* a tumbling window's slide is its size */
    WINDOW_SESSION, /* each row is a session of `size`, which only an aggregation can merge */
} WindowKind;

typedef struct {
    Node base;
    WindowKind kind;
    Expr *time;
    int64_t size, slide;

    /* As in Flink, a late row still gets its windows. Only what waits for a window to close leaves it out. */
    bool keeps_late;

    Timing timing; /* of `time` */
} WindowNode;

extern const NodeType iso_window_node;
