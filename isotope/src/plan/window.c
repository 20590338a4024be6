/* Works out what is known of a window's bounds. */
#include "plan/window.h"

#include <string.h>

#include "base/word.h"

/* The new bounds take the names of any earlier ones. */
static void hide_bounds(Node *node)
{
    for (size_t c = 0; c < node->columns.count; c++) {
        const char **name = &node->columns.items[c].name;

        if (*name && (strcmp(*name, "window_start") == 0 || strcmp(*name, "window_end") == 0))
            *name = NULL;
    }
}

static uint32_t hash_shape(const WindowNode *window)
{
    return (uint32_t)iso_word_mix(iso_word_mix(window->size + window->kind, window->slide), window->origin);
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
                       .bound = BOUND_END,
                       .shape = hash_shape(window),
                       .zone = window->timing.zone,
                       .lead = window->timing.lead};
        start = end;
        start.offset -= window->size;
        start.bound = BOUND_START;
        start.loose = window->kind == WINDOW_CUMULATIVE;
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

    start.hasty = window->keeps_late;
    window->base.windows = WINDOWS_SESSION;
    window->base.columns.items[COLUMN_WINDOW_START] = (Column){.type = TYPE_OF(TIMESTAMP), .timing = start};
    window->base.columns.items[COLUMN_WINDOW_END] = (Column){.type = TYPE_OF(TIMESTAMP)};
}

static Timing find_timing(const WindowNode *window)
{
    const Node *input = iso_node_input(&window->base, 0);
    Timing timing = iso_node_timing(input, window->time);

    if (window->batch)
        return input->updating ? (Timing){0} : (Timing){TIME_EVENT, .family = iso_timing_new_family()};
    if (window->keeps_late && iso_timing_is_versioned(timing))
        timing.kind = TIME_EVENT;
    if (timing.kind == TIME_NONE)
        return (Timing){0};
    if (window->zone) {
        timing.zone = window->zone;
        timing.lead = timing.offset;
        timing.offset = 0;
    }
    return timing;
}

static void window_derive(Node *node)
{
    WindowNode *window = (WindowNode *)node;

    iso_node_mirror(node);
    hide_bounds(node);
    node->has_key = false;
    window->timing = find_timing(window);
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
    if (window->origin || window->zone)
        iso_visit_number(visitor, (int64_t)iso_digest_text(
                                      window->origin, window->zone ? iso_zone_name(window->zone) : NULL));
}

const NodeType iso_window_node = {"window", sizeof(WindowNode), .derive = window_derive,
                                  .visit = window_visit};

Timing iso_session_end_timing(Timing start)
{
    return (Timing){TIME_WINDOW,        start.domain,      start.offset, .family = iso_timing_new_family(),
                    .zone = start.zone, .lead = start.lead};
}

/* A row waits for its session's end, so nothing is known of its other times any more. */
static void sessions_derive(Node *node)
{
    iso_node_mirror(node);

    Column *columns = node->columns.items;
    Timing start = columns[COLUMN_WINDOW_START].timing;
    for (int c = 0; c < iso_node_width(node); c++)
        columns[c].timing = (Timing){0};
    columns[COLUMN_WINDOW_START] = (Column){"window_start", .type = TYPE_OF(TIMESTAMP)};
    columns[COLUMN_WINDOW_END] =
        (Column){"window_end", .type = TYPE_OF(TIMESTAMP),
                 .timing = start.kind == TIME_NONE ? start : iso_session_end_timing(start)};
    node->windows = WINDOWS_FIXED;
    node->ordered = false;
}

static void sessions_visit(Node *node, NodeVisitor *visitor)
{
    SessionsNode *sessions = (SessionsNode *)node;

    ISO_OWN(sessions->partition);
    iso_visit_column(visitor, node, 0, COLUMN_WINDOW_START);
    for (size_t k = 0; k < sessions->partition.count; k++)
        iso_visit_column(visitor, node, 0, sessions->partition.items[k]);
}

const NodeType iso_sessions_node = {"sessions", sizeof(SessionsNode), .keeps_state = true,
                                    .derive = sessions_derive, .visit = sessions_visit};
