/* Builds the elements that work a row at a time: Filter, Map and Union. */
#include <sys/param.h>

#include "ops/filter.h"
#include "plan/build.h"

Operator *iso_build_filter(const Element *element)
{
    FilterOperator *filter =
        iso_operator_new(element, &iso_filter_operator, sizeof *filter, element->inputs.items[0]);
    iso_operator_mirror(&filter->base);
    filter->condition = iso_expr_condition(iso_bind_property(element, "condition", element->inputs.items[0]));
    return &filter->base;
}

Operator *iso_build_map(const Element *element)
{
    Operator *project = iso_project_new(element, element->inputs.items[0], false);
    OperatorScope scope = iso_scope_of(element->inputs.items[0]);
    iso_bind_select(element, &scope.base, project);
    if (project->columns.count == FIRST_COLUMN)
        iso_raise(ISO_ERROR_PLAN, "select must name at least one column");
    return project;
}

static bool has_late_rows(const Operator *op)
{
    for (size_t c = 0; c < op->columns.count; c++)
        if (op->columns.items[c].timing.trails)
            return true;
    return false;
}

/* A leading column of one input, or what stands for it where the input has none. */
static Expr *leading_column(const Operator *input, int column)
{
    if (column == COLUMN_RETRACT && !input->updating)
        return iso_expr_integer(TYPE_OF(BOOLEAN), false);
    if (column == COLUMN_WATERMARK && !has_late_rows(input))
        return iso_expr_integer(TYPE_OF(BIGINT), INT64_MIN);
    return iso_column_expr(input, column);
}

static Timing input_timing(const Element *element, const ProjectOperator *op, size_t port, int column)
{
    return iso_timing_of(element, op->base.inputs.items[port].from, op->exprs[port].items[column]);
}

/* Whether two columns differ by the same constant in every input. */
static bool move_together(const Element *element, const ProjectOperator *op, int a, int b)
{
    const Column *columns = op->base.columns.items;
    for (size_t port = 0; port < op->base.inputs.count; port++) {
        Timing x = input_timing(element, op, port, a), y = input_timing(element, op, port, b);
        if (x.family != y.family ||
            x.offset - y.offset != columns[a].timing.offset - columns[b].timing.offset)
            return false;
    }
    return columns[a].timing.kind != TIME_NONE;
}

/* A union promises the least that all its inputs do. */
static void merge_timing(const Element *element, ProjectOperator *op, int column)
{
    Timing merged = input_timing(element, op, 0, column);
    for (size_t port = 1; port < op->base.inputs.count; port++) {
        Timing timing = input_timing(element, op, port, column);
        merged.kind = timing.domain == merged.domain ? MIN(merged.kind, timing.kind) : TIME_NONE;
        merged.offset = MIN(merged.offset, timing.offset);
        merged.trails |= timing.trails;
    }
    merged.family = ++*element->families;
    merged = op->base.updating ? iso_timing_when_updating(merged) : merged;
    Timing *timing = &op->base.columns.items[column].timing;
    *timing = merged.kind == TIME_NONE ? (Timing){0} : merged;
    for (int earlier = COLUMN_WINDOW_START; earlier < column && timing->kind != TIME_NONE; earlier++)
        if (move_together(element, op, earlier, column))
            timing->family = op->base.columns.items[earlier].timing.family;
}

/* Inputs are matched by column name, and their types are widened to a common one. */
static void add_union_column(const Element *element, ProjectOperator *op, const char *name)
{
    Column column = {.name = name};
    for (size_t port = 0; port < element->inputs.count; port++) {
        iso_error_place(iso_format("%s, input %zu", element->place, port + 1));
        Expr *expr =
            iso_column_expr(element->inputs.items[port], iso_column_named(element->inputs.items[port], name));
        if (!iso_type_common(column.type, expr->type, &column.type))
            iso_raise(ISO_ERROR_PLAN, "\"%s\" is %s here but %s in an earlier input", name,
                      iso_type_name(expr->type), iso_type_name(column.type));
        ISO_APPEND(op->exprs[port], expr);
    }
    iso_error_place(element->place);
    for (size_t port = 0; port < element->inputs.count; port++) {
        Expr **expr = &op->exprs[port].items[op->base.columns.count];
        *expr = iso_expr_cast(*expr, column.type, false);
    }
    ISO_APPEND(op->base.columns, column);
}

Operator *iso_build_union(const Element *element)
{
    ProjectOperator *op = iso_operator_new(element, &iso_project_operator, sizeof *op, NULL);
    const Operator *first = element->inputs.items[0];
    ColumnList names = iso_visible_columns(first);
    op->exprs = ISO_NEW_ARRAY(ExprList, element->inputs.count);
    op->base.windows = first->windows;
    for (size_t port = 0; port < element->inputs.count; port++) {
        Operator *input = element->inputs.items[port];
        if (iso_visible_columns(input).count != names.count)
            iso_raise(ISO_ERROR_PLAN,
                      "input %zu has %zu columns and input 1 has %zu; give them the same with a <Map>",
                      port + 1, iso_visible_columns(input).count, names.count);
        iso_operator_add_input(&op->base, input);
        op->base.updating |= input->updating;
        op->base.windows = input->windows == op->base.windows ? input->windows : WINDOWS_NONE;
        for (int c = 0; c < FIRST_COLUMN; c++)
            ISO_APPEND(op->exprs[port], leading_column(input, c));
    }
    for (size_t i = 0; i < names.count; i++)
        add_union_column(element, op, iso_column_label(first, names.items[i]));
    for (int c = op->base.windows ? COLUMN_WINDOW_START : FIRST_COLUMN; c < (int)op->base.columns.count; c++)
        merge_timing(element, op, c);
    return &op->base;
}
