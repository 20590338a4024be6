/* Exports the elements that work a row at a time: Filter, Map and Union. */
#include "export/view.h"

const View *iso_export_filter(const Export *export)
{
    const View *input = export->inputs.items[0];
    View *view = iso_view_new(export);
    iso_view_copy_columns(view, input);
    iso_view_copy_hidden(view, input->hidden);
    Term condition = iso_export_expression(iso_property_text(export->json, "condition", NULL), input, NULL);
    return iso_view_create(
        export, view,
        iso_format("%s\nWHERE %s", input->name, condition.type.kind == TYPE_NULL ? "FALSE" : condition.sql));
}

const View *iso_export_map(const Export *export)
{
    const View *input = export->inputs.items[0];
    View *view = iso_view_new(export);
    iso_export_select(export, view, NULL);
    iso_view_copy_hidden(view, input->hidden);
    return iso_view_create(export, view, input->name);
}

static Term union_term(const Export *export, const View *input, int column)
{
    const Column *wanted = &export->op->columns.items[column];
    Term term = input->columns[iso_column_named(input->op, wanted->name)];
    if (iso_type_equal(term.type, wanted->type))
        return term;
    return (Term){.sql = iso_format("CAST(%s AS %s)", term.sql, iso_sql_type(wanted->type))};
}

static View *select_branch(const Export *export, const View *input, Hidden hidden)
{
    View *branch = iso_view_new(export);
    for (int c = FIRST_COLUMN; c < (int)export->op->columns.count; c++)
        iso_view_select(branch, c, union_term(export, input, c));
    iso_view_copy_hidden(branch, hidden);
    return branch;
}

const View *iso_export_union(const Export *export)
{
    Hidden hidden = {.has_time = true, .has_bounds = export->op->windows != WINDOWS_NONE};
    for (size_t i = 0; i < export->inputs.count; i++) {
        Hidden own = export->inputs.items[i]->hidden;
        hidden.has_time &= own.has_time && !own.clock && !own.windowed;
    }
    View *view = select_branch(export, export->inputs.items[0], hidden);
    const char *from = export->inputs.items[0]->name;
    for (size_t i = 1; i < export->inputs.count; i++) {
        const View *branch = select_branch(export, export->inputs.items[i], hidden);
        for (size_t c = FIRST_COLUMN; c < export->op->columns.count; c++)
            view->columns[c].timed &=
                branch->columns[c].timed && branch->columns[c].lead == view->columns[c].lead;
        from = iso_format("%s\nUNION ALL\nSELECT\n    %s\nFROM %s", from, branch->select.bytes,
                          export->inputs.items[i]->name);
    }
    return iso_view_create(export, view, from);
}
