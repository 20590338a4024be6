/* Builds the window elements. They only give rows their bounds; an Aggregate or a TopN below does the rest.
 */
#include <string.h>

#include "ops/window.h"
#include "plan/build.h"

static Expr *bind_time(const Element *element)
{
    const Operator *input = element->inputs.items[0];
    const char *on = iso_property_text(element->json, "on", NULL);
    Expr *time = NULL;
    for (int c = 0; c < (int)input->columns.count; c++)
        if (input->columns.items[c].name && strcmp(input->columns.items[c].name, on) == 0)
            time = iso_column_expr(input, iso_column_named(input, on));
    time = time ? time : iso_bind_property(element, "on", input);
    if (!iso_type_is_instant(time->type))
        iso_raise(
            ISO_ERROR_PLAN,
            "on \"%s\" is %s; a window needs a TIMESTAMP(3), a BIGINT of epoch milliseconds, or PROCTIME()",
            on, iso_type_name(time->type));
    if (input->updating && iso_expr_reads_clock(time))
        iso_raise(
            ISO_ERROR_PLAN,
            "a PROCTIME() window cannot follow updating results: a retraction would miss its row's window; "
            "select PROCTIME() in a <Map> first");
    return time;
}

/* The new bounds take the names of any earlier ones. */
static void hide_bounds(Operator *op)
{
    for (size_t c = 0; c < op->columns.count; c++) {
        const char **name = &op->columns.items[c].name;
        if (*name && (strcmp(*name, "window_start") == 0 || strcmp(*name, "window_end") == 0))
            *name = NULL;
    }
}

static Operator *build_fixed(const Element *element, int64_t size, int64_t slide)
{
    WindowOperator *op =
        iso_operator_new(element, &iso_window_operator, sizeof *op, element->inputs.items[0]);
    iso_operator_mirror(&op->base);
    hide_bounds(&op->base);
    op->time = bind_time(element);
    op->timing = iso_timing_of(element, element->inputs.items[0], op->time);
    op->size = size;
    op->slide = slide;
    op->base.windows = WINDOWS_FIXED;

    Timing end = {0}, start = {0};
    if (op->timing.kind != TIME_NONE) {
        end = (Timing){.kind = op->timing.kind == TIME_SETTLES ? TIME_SETTLES : TIME_WINDOW,
                       .domain = op->timing.domain,
                       .offset = op->timing.offset + 1,
                       .family = ++*element->families};
        start = end;
        start.offset -= size;
    }
    op->base.columns.items[COLUMN_WINDOW_START] = (Column){"window_start", NULL, TYPE_OF(TIMESTAMP), start};
    op->base.columns.items[COLUMN_WINDOW_END] = (Column){"window_end", NULL, TYPE_OF(TIMESTAMP), end};
    return &op->base;
}

Operator *iso_build_tumble_window(const Element *element)
{
    int64_t size = iso_property_duration(element->json, "size");
    return build_fixed(element, size, size);
}

Operator *iso_build_slide_window(const Element *element)
{
    int64_t size = iso_property_duration(element->json, "size");
    return build_fixed(element, size, iso_property_duration(element->json, "slide"));
}

/* Each row becomes a session of its own, which the Aggregate merges. Until then the bounds have no names. */
Operator *iso_build_session_window(const Element *element)
{
    Operator *input = element->inputs.items[0];
    if (input->updating)
        iso_raise(ISO_ERROR_PLAN,
                  "sessions cannot follow updating results: a retraction would have to split one");
    Expr *time = bind_time(element);
    Operator *op = iso_project_new(element, input, true);
    hide_bounds(op);
    Expr **exprs = ((ProjectOperator *)op)->exprs->items;
    exprs[COLUMN_WINDOW_START] = time;
    exprs[COLUMN_WINDOW_END] = iso_expr_shift(time, iso_property_duration(element->json, "gap"));
    op->columns.items[COLUMN_WINDOW_START].timing = iso_timing_of(element, input, time);
    op->columns.items[COLUMN_WINDOW_END].timing = (Timing){0};
    op->windows = WINDOWS_SESSION;
    return op;
}
