/* Names the columns of a view, and defines it. */
#include "export/view.h"

#include <string.h>

/* Flink's window functions add the first three to their input. */
static bool is_taken(const View *view, const char *sql)
{
    static const char *const reserved[] = {"`window_start`", "`window_end`", "`window_time`", HIDDEN_TIME,
                                           HIDDEN_START,     HIDDEN_END,     "`$now`",        "`$rank`",
                                           "`$millis`",      "`$step`",      HIDDEN_WATERMARK};
    if (strncmp(sql, "`$key", strlen("`$key")) == 0 && sql[strlen(sql) - 2] != '_')
        return true;
    for (size_t i = 0; i < ISO_LENGTH(reserved); i++)
        if (strcmp(sql, reserved[i]) == 0)
            return true;
    for (size_t c = 0; c < view->node->columns.count; c++)
        if (view->columns[c].sql && strcmp(sql, view->columns[c].sql) == 0)
            return true;
    return false;
}

View *iso_view_new(Export *export, const char *kind)
{
    View *view = ISO_NEW(View);

    export->name = export->name ? export->name : iso_format("%s_%zu", kind, export->script->names++);
    *view = (View){export->name, export->node, .columns = ISO_NEW_ARRAY(Term, export->node->columns.count)};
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
    const char *name = iso_column_label(&view->node->columns, column);
    while (is_taken(view, iso_sql_name(name)))
        name = iso_format("%s_", name);
    iso_view_select_hidden(view, term.sql, iso_sql_name(name));
    term.sql = iso_sql_name(name);
    term.type = view->node->columns.items[column].type;
    view->columns[column] = term;
}

void iso_view_copy_columns(View *view, const View *input)
{
    for (int c = FIRST_COLUMN; c < iso_node_width(view->node); c++)
        if (view->node->columns.items[c].name)
            iso_view_select(view, c, input->columns[c]);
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
    if (hidden.has_watermark)
        iso_view_select_hidden(view, HIDDEN_WATERMARK, HIDDEN_WATERMARK);
}

const View *iso_view_settle(View *view)
{
    Hidden hidden = view->hidden;

    if (hidden.has_bounds) {
        view->columns[COLUMN_WINDOW_START] =
            (Term){HIDDEN_START, TYPE_OF(TIMESTAMP), hidden.windowed, .lead = 1 - hidden.size};
        view->columns[COLUMN_WINDOW_END] = (Term){HIDDEN_END, TYPE_OF(TIMESTAMP), hidden.windowed, .lead = 1};
    }
    for (int c = 0; c < iso_node_width(view->node); c++)
        view->columns[c].timed &= hidden.has_time;
    return view;
}

static void define(const Export *export, const char *name, const char *query)
{
    ISO_APPEND(export->script->definitions,
               (Definition){export->node, iso_format("%s AS (\n%s\n)", name, query)});
}

const View *iso_view_create(const Export *export, View *view, const char *from)
{
    define(export, view->name,
           iso_format("SELECT%s\n    %s\nFROM %s", view->hint ? view->hint : "", view->select.bytes, from));
    return iso_view_settle(view);
}

const char *iso_view_list_columns(const View *view)
{
    Buffer list = {0};

    for (int c = FIRST_COLUMN; c < iso_node_width(view->node); c++)
        if (view->columns[c].sql)
            iso_sql_list(&list, ", ", view->columns[c].sql);
    return list.bytes;
}

const char *iso_view_step(const Export *export, const char *step, const char *query)
{
    const char *name = iso_format("%s_%s", export->name, step);

    define(export, name, query);
    return name;
}

const char *iso_view_watermark(const View *view)
{
    if (view->hidden.has_watermark)
        return HIDDEN_WATERMARK;
    if (!view->hidden.has_time || !view->hidden.lag)
        return NULL;
    return iso_sql_shift("CURRENT_WATERMARK(" HIDDEN_TIME ")", TYPE_OF(TIMESTAMP), view->hidden.lag);
}
