/* Finds the overlapping windows whose rows need no copy for each window: those whose bounds nothing reads
 * before an aggregation groups by them. A row then carries the ends of its first and its last window. */
#include "lower/lower.h"
#include "plan/aggregate.h"
#include "plan/rows.h"
#include "plan/temporal_join.h"
#include "plan/unnest.h"
#include "plan/window.h"

/* What a column has of its window. */
typedef enum {
    NO_BOUND,
    WINDOW_START,
    WINDOW_END,
    FROM_BOUNDS
} Bound;

typedef struct {
    const WindowNode *window;
    Bound *columns;
    int width;
} Bounds;

static Bound bound_of(const Bounds *bounds, const Expr *expr)
{
    if (expr && expr->kind == EXPR_COLUMN)
        return bounds->columns[expr->column];
    for (int c = 0; expr && c < bounds->width; c++)
        if (bounds->columns[c] && iso_expr_reads(expr, c, c + 1))
            return FROM_BOUNDS;
    return NO_BOUND;
}

static Bounds window_bounds(const Node *window)
{
    Bounds bounds = {(const WindowNode *)window, ISO_NEW_ARRAY(Bound, iso_node_width(window)),
                     iso_node_width(window)};

    bounds.columns[COLUMN_WINDOW_START] = WINDOW_START;
    bounds.columns[COLUMN_WINDOW_END] = WINDOW_END;
    return bounds;
}

/* Whether it hands on the columns of its first input, a row at a time. */
static bool works_by_row(const Node *node)
{
    return node->type == &iso_project_node || node->type == &iso_filter_node ||
           node->type == &iso_unnest_node || node->type == &iso_lookup_join_node;
}

/* Those of the node's columns. `window` is NULL if it would treat the copies of a row differently. */
static Bounds pass_bounds(const Bounds *input, const Node *node)
{
    Bounds bounds = {input->window, ISO_NEW_ARRAY(Bound, iso_node_width(node)), iso_node_width(node)};
    bool projects = node->type == &iso_project_node;

    memcpy(bounds.columns, input->columns, (projects ? FIRST_COLUMN : input->width) * sizeof(Bound));
    for (int c = FIRST_COLUMN; projects && c < bounds.width; c++)
        bounds.columns[c] =
            bound_of(input, ((const ProjectNode *)node)->outputs.items[c - FIRST_COLUMN].expr);
    for (int c = 0; !projects && c < input->width; c++)
        if (input->columns[c] && iso_node_reads(node, c))
            bounds.window = NULL;
    return bounds;
}

/* Cumulative windows all have one start, so a key may be that too. */
static bool can_share(const Bounds *bounds, const AggregateNode *node)
{
    const WindowNode *window = bounds->window;
    bool can = window->kind != WINDOW_SESSION && window->slide < window->size && !window->base.updating &&
               node->mode == GROUPS_WINDOW &&
               bound_of(bounds, node->keys.items[node->time_key]) == WINDOW_END;

    for (size_t i = 0; i < node->measures.count; i++)
        can &= !bound_of(bounds, node->measures.items[i].argument);
    for (size_t k = 0; can && k < node->keys.count; k++) {
        Bound bound = bound_of(bounds, node->keys.items[k]);

        can = !bound || iso_aggregate_derives_key(node, k) ||
              (bound == WINDOW_START && window->kind == WINDOW_CUMULATIVE);
    }
    return can;
}

static Sharing *sharing_at(Panes *panes, const Node *node)
{
    const void **slot = iso_node_map_at(&panes->nodes, (uintptr_t)node);

    if (!*slot)
        *slot = ISO_NEW(Sharing);
    return (Sharing *)*slot;
}

static void note_readers(Panes *panes, const Node *node)
{
    for (size_t port = 0; port < node->inputs.count; port++) {
        Sharing *input = sharing_at(panes, node->inputs.items[port]);

        ISO_APPEND(input->readers, node);
        if (input->readers.count > 1)
            continue;
        note_readers(panes, node->inputs.items[port]);
        if (node->inputs.items[port]->type == &iso_window_node)
            ISO_APPEND(panes->windows, node->inputs.items[port]);
    }
}

/* Whether every way on from `node` ends in an aggregation that can share panes. With `mark`, tells them to.
 */
static bool ends_in_panes(Panes *panes, const Node *node, const Bounds *bounds, bool mark)
{
    NodeList readers = sharing_at(panes, node)->readers;
    bool all = true;

    for (size_t i = 0; i < readers.count; i++) {
        const Node *reader = readers.items[i];

        if (reader->type == &iso_aggregate_node && can_share(bounds, (const AggregateNode *)reader)) {
            const AggregateNode *aggregate = (const AggregateNode *)reader;
            Sharing *sharing = sharing_at(panes, reader);

            if (!mark && node != &bounds->window->base)
                continue;
            sharing->window = bounds->window;
            sharing->starts = ISO_NEW_ARRAY(bool, aggregate->keys.count);
            for (size_t k = 0; k < aggregate->keys.count; k++)
                sharing->starts[k] = bound_of(bounds, aggregate->keys.items[k]) == WINDOW_START;
        } else if (works_by_row(reader) && (reader->inputs.count == 1 || iso_node_input(reader, 1) != node)) {
            Bounds passed = pass_bounds(bounds, reader);

            all = all && passed.window && ends_in_panes(panes, reader, &passed, mark);
        } else {
            all = false;
        }
    }
    return all;
}

void iso_panes_find(Panes *panes, NodeList sinks)
{
    for (size_t i = 0; i < sinks.count; i++)
        note_readers(panes, sinks.items[i]);
    for (size_t i = 0; i < panes->windows.count; i++) {
        const Node *window = panes->windows.items[i];
        Bounds bounds = window_bounds(window);

        if (ends_in_panes(panes, window, &bounds, false) && ends_in_panes(panes, window, &bounds, true))
            sharing_at(panes, window)->window = bounds.window;
    }
}

const Sharing *iso_panes_of(Panes *panes, const Node *node)
{
    return sharing_at(panes, node);
}
