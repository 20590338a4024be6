/* Turns the nodes of a logical plan into operators. One node may become several. */
#pragma once

#include "ops/project.h"
#include "plan/window.h"

/* panes.c: how a window or an aggregation shares panes. */
typedef struct {
    const WindowNode
        *window;  /* NULL if it does not. An aggregation straight after its window may do so alone */
    bool *starts; /* per key of an aggregation: it is the window's start */
    NodeList readers;
} Sharing;

typedef struct {
    NodeMap nodes; /* of Sharing */
    NodeList windows;
} Panes;

void iso_panes_find(Panes *panes, NodeList sinks);
const Sharing *iso_panes_of(Panes *panes, const Node *node);

typedef struct {
    const Node *node;
    const Sharing *sharing;
    ISO_LIST(Operator *) inputs; /* the last operator of each input */
} Lowering;

/* Each returns the node's last operator, which then gets the node's columns. */
Operator *iso_lower_source(const Lowering *lowering);
Operator *iso_lower_sink(const Lowering *lowering);
Operator *iso_lower_filter(const Lowering *lowering);
Operator *iso_lower_project(const Lowering *lowering);
Operator *iso_lower_union(const Lowering *lowering);
Operator *iso_lower_unnest(const Lowering *lowering);
Operator *iso_lower_window(const Lowering *lowering);
Operator *iso_lower_sessions(const Lowering *lowering);
Operator *iso_lower_aggregate(const Lowering *lowering);
Operator *iso_lower_join(const Lowering *lowering);
Operator *iso_lower_temporal_join(const Lowering *lowering);
Operator *iso_lower_lookup_join(const Lowering *lowering);
Operator *iso_lower_versions(const Lowering *lowering);
Operator *iso_lower_rank(const Lowering *lowering);
Operator *iso_lower_over(const Lowering *lowering);
Operator *iso_lower_match(const Lowering *lowering);

/* pieces.c: what they share. */

/* An operator of `size` bytes with the leading columns, and `input` as its first input if that is not NULL.
 */
void *iso_operator_new(const Node *node, const OperatorType *type, size_t size, Operator *input);

/* Gives an operator its input's columns, windows, order and retractions. */
void iso_operator_mirror(Operator *op);

void iso_operator_add_input(Operator *op, Operator *input);
void iso_operator_add_key(Operator *op, int port, int column);

/* A projection of the leading columns, or with `everything` of all of the input's. */
Operator *iso_projection_new(const Node *node, Operator *input, bool everything);

/* Returns the new column. */
int iso_projection_add(Operator *projection, Expr *expr);

/* Leaves out, and counts, the rows whose time in `column` is more than `slack` behind their watermark. It is
 * the input itself if no row can be. */
Operator *iso_drop_late(const Node *node, Operator *input, int column, int64_t slack);

/* window.c: a window's own operator for one reader, which leaves late rows out. With `as_range`, a row has
 * the ends of its first and last window, in place of a copy for each. */
Operator *iso_lower_closing_window(const Operator *window, bool as_range);
