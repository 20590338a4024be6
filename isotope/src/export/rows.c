/* Exports the nodes that work a row at a time: filters, projections and unions. */
#include <string.h>

#include "export/view.h"

const View *iso_export_filter(Export *export)
{
    const View *input = export->inputs.items[0];
    View *view = iso_view_new(export, "filter");
    Term condition = iso_export_expression(((const FilterNode *)export->node)->condition, input);

    iso_view_copy_columns(view, input);
    iso_view_copy_hidden(view, input->hidden);
    return iso_view_create(export, view, iso_format("%s\nWHERE %s", input->name, condition.sql));
}

/* A projection that only picks columns needs no view of its own. NULL if it does more. */
static const View *pick_columns(const ProjectNode *project, const View *input)
{
    View *view = iso_copy_items(input, sizeof *input);
    bool *picked = ISO_NEW_ARRAY(bool, input->node->columns.count);

    view->node = &project->base;
    view->columns = ISO_NEW_ARRAY(Term, project->base.columns.count);
    for (size_t i = 0; i < project->outputs.count; i++) {
        const Expr *expr = project->outputs.items[i].expr;

        if (expr->kind != EXPR_COLUMN || expr->column < FIRST_COLUMN || picked[expr->column] ||
            strcmp(project->outputs.items[i].name, input->node->columns.items[expr->column].name) != 0)
            return NULL;
        picked[expr->column] = true;
        view->columns[FIRST_COLUMN + i] = input->columns[expr->column];
    }
    return iso_view_settle(view);
}

const View *iso_export_project(Export *export)
{
    const ProjectNode *project = (const ProjectNode *)export->node;
    const View *input = export->inputs.items[0],
               *picked = input->grouped ? NULL : pick_columns(project, input);

    if (picked)
        return picked;
    export->name = input->grouped ? input->name : NULL;

    View *view = iso_view_new(export, "map");
    for (size_t i = 0; i < project->outputs.count; i++)
        if (project->outputs.items[i].name)
            iso_view_select(view, FIRST_COLUMN + (int)i,
                            iso_export_expression(project->outputs.items[i].expr, input));
    if (!input->grouped) {
        iso_view_copy_hidden(view, input->hidden);
        return iso_view_create(export, view, input->name);
    }
    if (input->select.length)
        iso_sql_list(&view->select, ",\n    ", input->select.bytes);
    view->hidden = input->hidden;
    return iso_view_create(export, view, input->from);
}

/* The inputs race, and the union's watermark is the least of theirs. So each row takes its own along. */
static View *select_branch(Export *export, size_t port, Hidden hidden, bool with_watermark)
{
    const ExprList *values = &((const UnionNode *)export->node)->values.items[port];
    const View *input = export->inputs.items[port];
    const char *watermark = iso_view_watermark(input);
    View *branch = iso_view_new(export, "union");

    for (size_t i = 0; i < values->count; i++)
        iso_view_select(branch, FIRST_COLUMN + (int)i, iso_export_expression(values->items[i], input));
    iso_view_copy_hidden(branch, hidden);
    if (with_watermark)
        iso_view_select_hidden(branch, watermark ? watermark : "CAST(NULL AS TIMESTAMP(3))",
                               HIDDEN_WATERMARK);
    branch->hidden.has_watermark = with_watermark;
    return branch;
}

const View *iso_export_union(Export *export)
{
    Hidden hidden = {.has_time = true, .has_bounds = export->node->windows != WINDOWS_NONE};
    bool with_watermark = export->usage->columns[COLUMN_WATERMARK];

    for (size_t port = 0; port < export->inputs.count; port++) {
        Hidden own = export->inputs.items[port]->hidden;

        hidden.has_time &= own.has_time && !own.clock && !own.windowed;
    }

    View *view = select_branch(export, 0, hidden, with_watermark);
    Buffer from = {0};
    iso_buffer_printf(&from, "%s", export->inputs.items[0]->name);
    for (size_t port = 1; port < export->inputs.count; port++) {
        const View *branch = select_branch(export, port, hidden, with_watermark);

        for (int c = FIRST_COLUMN; c < iso_node_width(export->node); c++)
            view->columns[c].timed &=
                branch->columns[c].timed && branch->columns[c].lead == view->columns[c].lead;
        iso_buffer_printf(&from, "\nUNION ALL\nSELECT\n    %s\nFROM %s", branch->select.bytes,
                          export->inputs.items[port]->name);
    }
    return iso_view_create(export, view, from.bytes);
}
