/* Exports an Aggregate: over Flink's windows where its keys tell the window, and otherwise as one that
 * updates. */
#include "export/view.h"

/* The sum keeps Flink from taking what follows a session for one of its window operators. */
#define SESSION_START "(window_start + INTERVAL '0' SECOND)"

static bool is_bound(const char *name)
{
    return strcmp(name, "window_start") == 0 || strcmp(name, "window_end") == 0;
}

static void add_key(View *groups, Operator *names, Column column, Term term)
{
    groups->columns[names->columns.count] = term;
    ISO_APPEND(names->columns, column);
}

/* The keys as the select sees them, in the order of the element's first columns. */
static View *find_groups(const Export *export)
{
    const View *input = export->inputs.items[0];
    NameList keys = iso_property_names(export->json, "groupBy");
    Operator *names = ISO_NEW(Operator);
    View *groups = ISO_NEW(View);
    *groups = (View){.op = names, .columns = ISO_NEW_ARRAY(Term, FIRST_COLUMN + 2 + keys.count)};
    while (names->columns.count < FIRST_COLUMN)
        add_key(groups, names, (Column){0}, (Term){0});
    bool sessions = input->hidden.gap, open = input->op->windows;
    if (open) {
        add_key(groups, names, (Column){"window_start", .type = TYPE_OF(TIMESTAMP)},
                (Term){sessions ? SESSION_START : HIDDEN_START, .timed = input->hidden.windowed,
                       .lead = 1 - input->hidden.size});
        add_key(groups, names, (Column){"window_end", .type = TYPE_OF(TIMESTAMP)},
                (Term){sessions ? "window_end" : HIDDEN_END, .timed = sessions || input->hidden.windowed,
                       .lead = 1});
    }
    bool *seen = ISO_NEW_ARRAY(bool, input->op->columns.count);
    for (size_t i = 0; i < keys.count; i++) {
        int column = open && is_bound(keys.items[i]) ? -1 : iso_column_named(input->op, keys.items[i]);
        if (column < 0 || seen[column])
            continue;
        seen[column] = true;
        Term key = input->columns[column];
        key.timed &= input->hidden.windowed;
        add_key(groups, names, input->op->columns.items[column], key);
    }
    return groups;
}

/* Flink wants each bound of a window among the keys once, so keys that follow from the window are computed.
 */
static Buffer list_keys(View *groups, size_t first)
{
    Buffer keys = {0};
    for (size_t c = first; c < groups->op->columns.count; c++) {
        Term *key = &groups->columns[c];
        if (!key->timed || key->type.kind == TYPE_BIGINT)
            iso_sql_list(&keys, ", ", key->sql);
        else
            key->sql = iso_sql_shift(HIDDEN_END, TYPE_OF(TIMESTAMP), key->lead - 1);
    }
    return keys;
}

static void select_results(const Export *export, View *view, const View *groups)
{
    for (int c = FIRST_COLUMN; c < (int)groups->op->columns.count; c++)
        if (view->op->columns.items[c].name)
            iso_view_select(view, c, groups->columns[c]);
    iso_export_select(export, view, groups);
}

/* Flink's planner fails if a session's key is also the argument of an aggregate, so it gets copies. */
static const char *copy_keys(const Export *export, View *groups)
{
    Buffer copies = {0};
    for (size_t c = FIRST_COLUMN + 2; c < groups->op->columns.count; c++) {
        Term *key = &groups->columns[c];
        const char *name = iso_format("`$key%zu`", c - FIRST_COLUMN - 1);
        iso_buffer_printf(&copies, ", %s AS %s", key->sql, name);
        key->sql = name;
    }
    const char *rows = export->inputs.items[0]->name;
    return copies.length
               ? iso_view_step(export, "keyed", iso_format("SELECT *%s\nFROM %s", copies.bytes, rows))
               : rows;
}

static const char *group_by_session(const Export *export, View *view, View *groups)
{
    const View *input = export->inputs.items[0];
    const char *rows = copy_keys(export, groups);
    Buffer keys = list_keys(groups, FIRST_COLUMN + 2);
    select_results(export, view, groups);
    iso_view_select_hidden(view, "window_time", HIDDEN_TIME);
    view->hidden = (Hidden){.has_time = true, .clock = input->hidden.clock};
    const char *partition = keys.length ? iso_format(" PARTITION BY (%s)", keys.bytes) : "";
    iso_sql_list(&keys, ", ", "window_start, window_end, window_time");
    return iso_format("TABLE(SESSION(TABLE %s%s, DESCRIPTOR(" HIDDEN_TIME "), %s))\nGROUP BY %s", rows,
                      partition, iso_sql_interval(input->hidden.gap), keys.bytes);
}

const View *iso_export_aggregate(const Export *export)
{
    const View *input = export->inputs.items[0];
    View *view = iso_view_new(export), *groups = find_groups(export);
    if (input->hidden.gap)
        return iso_view_create(export, view, group_by_session(export, view, groups));
    bool by_window = false;
    for (size_t c = FIRST_COLUMN; c < groups->op->columns.count; c++)
        by_window |= groups->columns[c].timed;
    Buffer keys = list_keys(groups, FIRST_COLUMN);
    select_results(export, view, groups);
    if (by_window) {
        iso_sql_list(&keys, ", ", HIDDEN_START ", " HIDDEN_END ", " HIDDEN_TIME);
        iso_view_copy_hidden(view, input->hidden);
    }
    view->updating = !by_window;
    return iso_view_create(
        export, view, keys.length ? iso_format("%s\nGROUP BY %s", input->name, keys.bytes) : input->name);
}
