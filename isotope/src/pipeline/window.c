/* Builds the window elements. */
#include "plan/window.h"

#include "pipeline/element.h"

static Expr *bind_time(const Element *element)
{
    const Node *input = element->inputs.items[0];
    const char *on = iso_property_text(element->json, "on", NULL);
    Expr *time = iso_column_matches(&input->columns, NULL, on, &(int){0})
                     ? iso_node_column(input, iso_column_named(&input->columns, on))
                     : iso_bind_property(element, "on", &input->columns);

    if (!iso_type_is_instant(time->type))
        iso_raise(
            ISO_ERROR_PLAN,
            "on \"%s\" is %s; a window needs a TIMESTAMP(3), a BIGINT of epoch milliseconds, or PROCTIME()",
            on, iso_type_name(time->type));
    if (input->updating && iso_expr_reads_clock(time))
        iso_raise(ISO_ERROR_PLAN, "a PROCTIME() window cannot follow updating results: a retraction would "
                                  "miss its row's window; select PROCTIME() in a <Map> first");
    return time;
}

static const Node *build_window(const Element *element, WindowKind kind, const char *size, const char *slide)
{
    WindowNode *window = iso_node_new(&iso_window_node, element->place, element->inputs.items[0]);

    window->kind = kind;
    window->size = iso_property_duration(element->json, size);
    window->slide = iso_property_duration(element->json, slide);
    window->time = bind_time(element);
    return iso_node_finish(window);
}

const Node *iso_build_tumble_window(const Element *element)
{
    return build_window(element, WINDOW_FIXED, "size", "size");
}

const Node *iso_build_slide_window(const Element *element)
{
    return build_window(element, WINDOW_FIXED, "size", "slide");
}

const Node *iso_build_session_window(const Element *element)
{
    return build_window(element, WINDOW_SESSION, "gap", "gap");
}
