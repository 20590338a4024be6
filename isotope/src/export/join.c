/* Exports a join. Flink finds interval and window joins in the condition by itself. */
#include "plan/join.h"

#include <inttypes.h>

#include "export/view.h"

/* An input's columns, as l.x or r.x. */
static const View *qualify(const Export *export, int port)
{
    const View *input = export->inputs.items[port];
    View *side = iso_copy_items(input, sizeof *input);

    side->columns = iso_copy_items(input->columns, input->node->columns.count * sizeof(Term));
    for (int c = FIRST_COLUMN; c < iso_node_width(input->node); c++)
        side->columns[c].sql = iso_format("%s.%s", port == LEFT ? "l" : "r", input->columns[c].sql);
    return side;
}

/* What the condition sees: the columns of both inputs. */
static const View *pair_up(const Export *export)
{
    View *pairs = ISO_NEW(View);
    int column = FIRST_COLUMN;

    *pairs = (View){.node = export->node, .columns = ISO_NEW_ARRAY(Term, export->node->columns.count)};
    for (int port = LEFT; port <= RIGHT; port++) {
        const View *side = qualify(export, port);

        for (int c = FIRST_COLUMN; c < iso_node_width(side->node); c++)
            pairs->columns[column++] = side->columns[c];
    }
    return pairs;
}

/* `on_attributes` says whether Flink can free its state as the watermarks advance. */
static const char *interval_condition(const Export *export, bool *on_attributes)
{
    const JoinNode *join = (const JoinNode *)export->node;
    const View *left = qualify(export, LEFT);
    Term time = iso_export_expression(join->right_time, qualify(export, RIGHT)),
         from = iso_export_expression(join->from, left), to = iso_export_expression(join->to, left);

    *on_attributes = time.timed && from.timed && to.timed && !left->hidden.clock;
    if (*on_attributes)
        return iso_format("r." HIDDEN_TIME " BETWEEN %s AND %s",
                          iso_sql_shift("l." HIDDEN_TIME, TYPE_OF(TIMESTAMP), from.lead - time.lead),
                          iso_sql_shift("l." HIDDEN_TIME, TYPE_OF(TIMESTAMP), to.lead - time.lead));
    return iso_format("%s BETWEEN %s AND %s", iso_sql_as_timestamp(time.sql, time.type),
                      iso_sql_as_timestamp(from.sql, from.type), iso_sql_as_timestamp(to.sql, to.type));
}

/* The condition that a row's span has not passed, where the pipeline has one; or NULL. */
static const char *guard(const Export *export, int port)
{
    const JoinInput *side = &((const JoinNode *)export->node)->sides[port];
    const View *input = export->inputs.items[port];
    const char *watermark = iso_view_watermark(input);
    bool guarded = false;
    Buffer conditions = {0};

    for (size_t i = 0; i < export->script->guarded.count; i++)
        guarded |= export->script->guarded.items[i].place == export->node->place &&
                   export->script->guarded.items[i].port == port;
    for (int high = 0; guarded && watermark && high <= (side->high != side->low); high++) {
        Expr *end = high ? side->high : side->low;
        Timing timing = iso_node_timing(input->node, end);

        if (timing.trails)
            iso_sql_list(
                &conditions, " AND ",
                iso_format("COALESCE(%s >= %s, TRUE)",
                           iso_sql_as_timestamp(iso_export_expression(end, input).sql, end->type),
                           iso_sql_shift(watermark, TYPE_OF(TIMESTAMP), timing.offset - side->slack)));
    }
    return conditions.bytes;
}

/* The planner of Flink trips over a time attribute that passes through a join without being used. */
static const char *side_table(const Export *export, int port, bool on_attributes)
{
    const View *input = export->inputs.items[port];
    const char *condition = guard(export, port);
    bool keeps_all = on_attributes || !input->hidden.has_time;

    if (keeps_all && !condition)
        return input->name;
    return iso_format("(SELECT %s FROM %s%s%s)", keeps_all ? "*" : iso_view_list_columns(input), input->name,
                      condition ? " WHERE " : "", condition ? condition : "");
}

/* Only the left side's times stay at their distance from the attribute. */
static void select_pairs(View *view, const View *pairs)
{
    int first_right = iso_node_width(iso_node_input(view->node, LEFT));

    for (int c = FIRST_COLUMN; c < iso_node_width(view->node); c++) {
        Term term = pairs->columns[c];

        term.timed &= c < first_right;
        if (view->node->columns.items[c].name)
            iso_view_select(view, c, term);
    }
}

const View *iso_export_join(Export *export)
{
    static const char *const keywords[] = {"JOIN",      "LEFT JOIN", "RIGHT JOIN",
                                           "FULL JOIN", "EXISTS",    "NOT EXISTS"};
    const JoinNode *join = (const JoinNode *)export->node;
    const View *pairs = pair_up(export);
    const char *on = iso_export_expression(join->condition, pairs).sql;
    bool on_attributes = false, emits_pairs = iso_join_emits_pairs(join->kind);

    if (join->from)
        on = iso_format("%s\n    AND %s", on, interval_condition(export, &on_attributes));

    View *view = iso_view_new(export, join->from ? "interval_join" : "join");
    view->updating |= join->kind != JOIN_INNER && (emits_pairs ? !on_attributes : join->kind == JOIN_ANTI);
    select_pairs(view, pairs);
    view->hidden.has_time = on_attributes && join->kind == JOIN_INNER;
    if (view->hidden.has_time)
        iso_view_select_hidden(view, "l." HIDDEN_TIME, HIDDEN_TIME);
    if (join->base.ttl && emits_pairs)
        view->hint = iso_format(" /*+ STATE_TTL('l' = '%" PRId64 " ms', 'r' = '%" PRId64 " ms') */",
                                join->base.ttl, join->base.ttl);

    const char *left = side_table(export, LEFT, on_attributes),
               *right = side_table(export, RIGHT, on_attributes);
    return iso_view_create(
        export, view,
        emits_pairs ? iso_format("%s AS l\n%s %s AS r ON %s", left, keywords[join->kind], right, on)
                    : iso_format("%s AS l\nWHERE %s (SELECT 1 FROM %s AS r WHERE %s)", left,
                                 keywords[join->kind], right, on));
}
