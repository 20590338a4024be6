/* Works out what is known of a window's bounds. */
#include "plan/window.h"

#include <string.h>

/* The new bounds take the names of any earlier ones. */
static void hide_bounds(Node *node)
{
    for (size_t c = 0; c < node->columns.count; c++) {
        const char **name = &node->columns.items[c].name;

        if (*name && (strcmp(*name, "window_start") == 0 || strcmp(*name, "window_end") == 0))
            *name = NULL;
    }
}

static void derive_fixed(WindowNode *window)
{
    Timing end = {0}, start = {0};

    if (window->timing.kind != TIME_NONE) {
        end = (Timing){.kind = window->timing.kind == TIME_SETTLES ? TIME_SETTLES : TIME_WINDOW,
                       .domain = window->timing.domain,
                       .offset = window->timing.offset + 1,
                       .trails = window->keeps_late && window->timing.trails,
                       .family = iso_timing_new_family(),
                       .bound = BOUND_END};
        start = end;
        start.offset -= window->size;
        start.bound = BOUND_START;
    }
    window->base.windows = WINDOWS_FIXED;
    window->base.columns.items[COLUMN_WINDOW_START] =
        (Column){"window_start", .type = TYPE_OF(TIMESTAMP), .timing = start};
    window->base.columns.items[COLUMN_WINDOW_END] =
        (Column){"window_end", .type = TYPE_OF(TIMESTAMP), .timing = end};
}

/* Until sessions are merged, their bounds have no names. Flink closes one as soon as the watermark reaches
 * its end, although a row at that very time would have extended it. */
static void derive_session(WindowNode *window)
{
    Timing start = window->timing;

    start.offset += window->keeps_late && start.kind != TIME_NONE;
    window->base.windows = WINDOWS_SESSION;
    window->base.columns.items[COLUMN_WINDOW_START] = (Column){.type = TYPE_OF(TIMESTAMP), .timing = start};
    window->base.columns.items[COLUMN_WINDOW_END] = (Column){.type = TYPE_OF(TIMESTAMP)};
}

static void window_derive(Node *node)
{
    WindowNode *window = (WindowNode *)node;

    iso_node_mirror(node);
    hide_bounds(node);
    node->has_key = false;
    window->timing = iso_node_timing(iso_node_input(node, 0), window->time);
    if (window->kind == WINDOW_SESSION)
        derive_session(window);
    else
        derive_fixed(window);
}

static void window_visit(Node *node, NodeVisitor *visitor)
{
    WindowNode *window = (WindowNode *)node;

    iso_visit_expr(visitor, node, 0, &window->time);
    iso_visit_number(visitor, window->kind);
    iso_visit_number(visitor, window->size);
    iso_visit_number(visitor, window->slide);
}

const NodeType iso_window_node = {"window", sizeof(WindowNode), .derive = window_derive,
                                  .visit = window_visit};
