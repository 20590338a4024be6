/* Exports an aggregation: over Flink's windows where its keys tell the window, and otherwise as one that
 * updates. */
#include "plan/aggregate.h"

#include "export/view.h"

/* The sum keeps Flink from taking what follows a session for one of its window operators. */
#define SESSION_START "(window_start + INTERVAL '0' SECOND)"

static const char *group_by_session(const Export *export, View *groups, int end)
{
    const View *input = groups->grouped;
    Buffer copies = {0}, keys = {0};

    /* Flink's planner fails if a session's key is also the argument of an aggregate, so it gets copies. */
    for (int c = FIRST_COLUMN + 2; c < end; c++) {
        const char *name = iso_format("`$key%d`", c - FIRST_COLUMN - 1);

        iso_buffer_printf(&copies, ", %s AS %s", groups->columns[c].sql, name);
        iso_sql_list(&keys, ", ", groups->columns[c].sql = name);
    }
    groups->columns[FIRST_COLUMN] = (Term){SESSION_START, .type = TYPE_OF(TIMESTAMP)};
    groups->columns[FIRST_COLUMN + 1] = (Term){"window_end", TYPE_OF(TIMESTAMP), .timed = true, .lead = 1};
    groups->hidden = (Hidden){.has_time = true, .clock = input->hidden.clock};
    iso_view_select_hidden(groups, "window_time", HIDDEN_TIME);

    const char *rows =
        copies.length
            ? iso_view_step(export, "keyed", iso_format("SELECT *%s\nFROM %s", copies.bytes, input->name))
            : input->name;
    const char *partition = keys.length ? iso_format(" PARTITION BY (%s)", keys.bytes) : "";
    iso_sql_list(&keys, ", ", "window_start, window_end, window_time");
    return iso_format("TABLE(SESSION(TABLE %s%s, DESCRIPTOR(" HIDDEN_TIME "), %s))\nGROUP BY %s", rows,
                      partition, iso_sql_interval(input->hidden.gap), keys.bytes);
}

/* Flink wants each bound of a window among the keys once, so keys that follow from the window are computed.
 */
static const char *group_by_keys(View *groups, int end)
{
    const View *input = groups->grouped;
    Buffer keys = {0};
    bool by_window = false;

    for (int c = FIRST_COLUMN; c < end; c++) {
        Term *key = &groups->columns[c];

        by_window |= key->timed;
        if (key->timed && iso_type_equal(key->type, TYPE_OF(TIMESTAMP)))
            key->sql = iso_sql_shift(HIDDEN_END, key->type, key->lead - 1);
        else
            iso_sql_list(&keys, ", ", key->sql);
    }
    if (by_window) {
        iso_sql_list(&keys, ", ", HIDDEN_START ", " HIDDEN_END ", " HIDDEN_TIME);
        iso_view_copy_hidden(groups, input->hidden);
    }
    groups->updating = !by_window;
    return keys.length ? iso_format("%s\nGROUP BY %s", input->name, keys.bytes) : input->name;
}

const View *iso_export_groups(Export *export)
{
    const AggregateNode *node = (const AggregateNode *)export->node;
    const View *input = export->inputs.items[0];
    View *groups = iso_view_new(export, "aggregate");
    int end = FIRST_COLUMN + (int)node->keys.count;

    groups->grouped = input;
    for (int c = FIRST_COLUMN; c < end; c++) {
        groups->columns[c] = iso_export_expression(node->keys.items[c - FIRST_COLUMN], input);
        groups->columns[c].timed &= input->hidden.windowed;
    }
    groups->from = input->hidden.gap ? group_by_session(export, groups, end) : group_by_keys(groups, end);
    return groups;
}
