/* The pieces that the builders of elements share. */
#include "plan/build.h"

#include <sys/param.h>

#include "ops/filter.h"

void iso_operator_add_input(Operator *op, Operator *input)
{
    ISO_APPEND(op->inputs, (Input){.from = input});
}

void *iso_operator_new(const Element *element, const OperatorType *type, size_t size, Operator *input)
{
    static const TypeKind leading[FIRST_COLUMN] = {TYPE_BOOLEAN, TYPE_BIGINT, TYPE_TIMESTAMP, TYPE_TIMESTAMP};
    Operator *op = iso_alloc_zero(size);
    *op = (Operator){.type = type, .place = element->place, .id = -1};
    for (int c = 0; c < FIRST_COLUMN; c++)
        ISO_APPEND(op->columns, (Column){.type.kind = leading[c]});
    if (input)
        iso_operator_add_input(op, input);
    return op;
}

void iso_operator_mirror(Operator *op)
{
    const Operator *input = op->inputs.items[0].from;
    op->columns.count = 0;
    for (size_t c = 0; c < input->columns.count; c++)
        ISO_APPEND(op->columns, input->columns.items[c]);
    op->windows = input->windows;
    op->updating = input->updating;
    op->ordered = input->ordered;
}

void iso_operator_add_key(Operator *op, int port, int column)
{
    Input *input = &op->inputs.items[port];
    ISO_APPEND(input->key, (Field){column, input->from->columns.items[column].type});
}

Operator *iso_project_new(const Element *element, Operator *input, bool everything)
{
    ProjectOperator *project = iso_operator_new(element, &iso_project_operator, sizeof *project, input);
    Operator *op = &project->base;
    iso_operator_mirror(op);
    project->exprs = ISO_NEW(ExprList);
    if (!everything) {
        op->columns.count = FIRST_COLUMN;
        op->columns.items[COLUMN_WINDOW_START].name = op->columns.items[COLUMN_WINDOW_END].name = NULL;
    }
    for (int c = 0; c < (int)op->columns.count; c++)
        ISO_APPEND(*project->exprs, iso_column_expr(input, c));
    return op;
}

int iso_project_add(const Element *element, Operator *project, const char *name, Expr *expr)
{
    Timing timing = iso_timing_of(element, project->inputs.items[0].from, expr);
    if (name)
        iso_expr_label(expr, iso_format("the column \"%s\"", name));
    ISO_APPEND(project->columns, (Column){.name = name, .type = expr->type, .timing = timing});
    ISO_APPEND(*((ProjectOperator *)project)->exprs, expr);
    return (int)project->columns.count - 1;
}

Operator *iso_drop_late(const Element *element, Operator *input, int column, int64_t slack)
{
    Timing timing = input->columns.items[column].timing;
    if (!timing.trails)
        return input;
    FilterOperator *filter = iso_operator_new(element, &iso_filter_operator, sizeof *filter, input);
    iso_operator_mirror(&filter->base);
    Expr *time = iso_expr_shift(iso_expr_column(column, TYPE_OF(BIGINT)), slack - timing.offset);
    filter->condition = iso_expr_binary(">=", time, iso_column_expr(input, COLUMN_WATERMARK));
    filter->counts_late = true;
    for (size_t c = 0; c < input->columns.count; c++)
        if (input->columns.items[c].timing.family == timing.family)
            filter->base.columns.items[c].timing.trails = false;
    return &filter->base;
}

Timing iso_timing_of(const Element *element, const Operator *input, const Expr *expr)
{
    int64_t shift;
    expr = iso_expr_unshift(expr, &shift);
    Timing timing = {0};
    if (expr->kind == EXPR_COLUMN)
        timing = input->columns.items[expr->column].timing;
    else if (iso_expr_is_call(expr, "PROCTIME") && !input->updating)
        timing = (Timing){.kind = TIME_EVENT, .domain = PROCESSING_TIME, .family = ++*element->families};
    timing.offset += timing.kind == TIME_NONE ? 0 : shift;
    timing.moved |= shift != 0;
    return timing;
}

/* A watermark's own column comes before a time that was computed from it, and both before the clock. */
static int standing(Timing timing)
{
    return timing.kind == TIME_EVENT ? 2 + 2 * (timing.domain == EVENT_TIME) + !timing.moved
                                     : timing.kind == TIME_WINDOW;
}

int iso_event_time_column(const Column *columns, int first, int end)
{
    int found = -1;
    Timing best = {0};
    for (int c = first; c < end; c++) {
        Timing timing = columns[c].timing;
        if (standing(timing) > standing(best) ||
            (timing.kind == TIME_WINDOW && best.kind == TIME_WINDOW && timing.offset > best.offset)) {
            found = c;
            best = timing;
        }
    }
    return found;
}

Timing iso_timing_when_updating(Timing timing)
{
    timing.kind = MIN(timing.kind, TIME_SETTLES);
    return timing.trails ? (Timing){0} : timing;
}
