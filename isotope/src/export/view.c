/* Names the columns of a view, and defines it. */
#include "export/view.h"

/* Flink's window functions add the first three to their input. */
static bool is_taken(const View *view, const char *sql)
{
    static const char *const reserved[] = {"`window_start`", "`window_end`", "`window_time`", HIDDEN_TIME,
                                           HIDDEN_START,     HIDDEN_END,     "`$now`",        "`$rank`",
                                           "`$millis`",      "`$step`"};
    if (strncmp(sql, "`$key", strlen("`$key")) == 0 && sql[strlen(sql) - 2] != '_')
        return true;
    for (size_t i = 0; i < ISO_LENGTH(reserved); i++)
        if (strcmp(sql, reserved[i]) == 0)
            return true;
    for (size_t c = 0; c < view->op->columns.count; c++)
        if (view->columns[c].sql && strcmp(sql, view->columns[c].sql) == 0)
            return true;
    return false;
}

View *iso_view_new(const Export *export)
{
    View *view = ISO_NEW(View);
    *view = (View){export->name, export->op, .columns = ISO_NEW_ARRAY(Term, export->op->columns.count)};
    for (size_t i = 0; i < export->inputs.count; i++)
        view->updating |= export->inputs.items[i]->updating;
    return view;
}

void iso_view_select_hidden(View *view, const char *sql, const char *name)
{
    iso_sql_list(&view->select, ",\n    ", strcmp(sql, name) == 0 ? sql : iso_format("%s AS %s", sql, name));
}

void iso_view_select(View *view, int column, Term term)
{
    const char *name = iso_column_label(view->op, column);
    while (is_taken(view, iso_sql_name(name)))
        name = iso_format("%s_", name);
    iso_view_select_hidden(view, term.sql, iso_sql_name(name));
    term.sql = iso_sql_name(name);
    term.type = view->op->columns.items[column].type;
    view->columns[column] = term;
}

void iso_view_copy_columns(View *view, const View *input)
{
    ColumnList visible = iso_visible_columns(view->op);
    for (size_t i = 0; i < visible.count; i++)
        if (!view->columns[visible.items[i]].sql)
            iso_view_select(view, visible.items[i], input->columns[visible.items[i]]);
}

void iso_view_copy_hidden(View *view, Hidden hidden)
{
    view->hidden = hidden;
    if (hidden.has_bounds) {
        iso_view_select_hidden(view, HIDDEN_START, HIDDEN_START);
        iso_view_select_hidden(view, HIDDEN_END, HIDDEN_END);
    }
    if (hidden.has_time)
        iso_view_select_hidden(view, HIDDEN_TIME, HIDDEN_TIME);
}

static void write_view(const Export *export, const char *name, const char *query)
{
    ISO_APPEND(export->script->views,
               (Definition){export->position, iso_format("%s AS (\n%s\n)", name, query)});
}

const View *iso_view_create(const Export *export, View *view, const char *from)
{
    for (size_t c = 0; c < view->op->columns.count; c++)
        view->columns[c].timed &= view->hidden.has_time;
    write_view(
        export, view->name,
        iso_format("SELECT%s\n    %s\nFROM %s", view->hint ? view->hint : "", view->select.bytes, from));
    return view;
}

const char *iso_view_list_columns(const View *view)
{
    ColumnList visible = iso_visible_columns(view->op);
    Buffer list = {0};
    for (size_t i = 0; i < visible.count; i++)
        iso_sql_list(&list, ", ", view->columns[visible.items[i]].sql);
    return list.bytes;
}

const char *iso_view_step(const Export *export, const char *step, const char *query)
{
    const char *name = iso_format("%s_%s", export->name, step);
    write_view(export, name, query);
    return name;
}
