/* Exports Join and IntervalJoin. Flink finds interval and window joins in the condition by itself. */
#include <inttypes.h>

#include "common/duration.h"
#include "export/view.h"

enum {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI
};

/* What `on` and the bounds of an interval see: the visible columns of the first `sides` inputs. */
static const View *pair_up(const Export *export, size_t sides)
{
    Operator *names = ISO_NEW(Operator);
    View *pairs = ISO_NEW(View);
    *pairs = (View){.op = names, .columns = ISO_NEW_ARRAY(Term, export->op->columns.count)};
    while (names->columns.count < FIRST_COLUMN)
        ISO_APPEND(names->columns, (Column){0});
    for (size_t port = 0; port < sides; port++) {
        const View *input = export->inputs.items[port];
        ColumnList visible = iso_visible_columns(input->op);
        for (size_t i = 0; i < visible.count; i++) {
            Column column = input->op->columns.items[visible.items[i]];
            Term *term = &pairs->columns[names->columns.count];
            *term = input->columns[visible.items[i]];
            term->sql = iso_format("%c.%s", "lr"[port], term -> sql);
            column.side = port ? "right" : "left";
            ISO_APPEND(names->columns, column);
        }
    }
    return pairs;
}

static Term shifted(Term time, int64_t millis)
{
    time.sql = iso_sql_shift(time.sql, time.type, millis);
    time.lead += millis;
    return time;
}

/* Of the side whose columns are the last of `pairs`, from `first` on. */
static Term event_time(const View *pairs, size_t first)
{
    const Column *columns = pairs->op->columns.items;
    int column = iso_event_time_column(columns, (int)first, (int)pairs->op->columns.count);
    return shifted(pairs->columns[column], columns[column].timing.kind == TIME_WINDOW ? -1 : 0);
}

static size_t first_right_column(const Export *export)
{
    return FIRST_COLUMN + iso_visible_columns(export->inputs.items[0]->op).count;
}

static Term interval_bound(const Export *export, const char *key)
{
    const View *left = pair_up(export, 1);
    const char *text = iso_property_text(iso_property_find(export->json, "interval"), key, NULL);
    int64_t millis;
    if (common_duration_parse(text, &millis))
        return shifted(event_time(left, FIRST_COLUMN), millis);
    OperatorScope scope = iso_scope_of(left->op);
    const Expr *distance = iso_expr_bind(iso_parse_expression(text), &scope.base);
    Term bound = iso_export_expression(text, left, NULL);
    if (iso_type_is_instant(bound.type))
        return bound;
    Term time = event_time(left, FIRST_COLUMN);
    if (distance->kind == EXPR_CONSTANT && !distance->value.null)
        return shifted(time, distance->value.cell.integer);
    return (Term){iso_format("(%s + %s)", iso_sql_as_timestamp(time.sql, time.type), bound.sql),
                  .type = TYPE_OF(TIMESTAMP)};
}

/* `on_attributes` says whether Flink can free its state as the watermarks advance. */
static const char *interval_condition(const Export *export, const View *pairs, bool *on_attributes)
{
    Term time = event_time(pairs, first_right_column(export)), from = interval_bound(export, "from"),
         to = interval_bound(export, "to");
    *on_attributes = time.timed && from.timed && to.timed && !export->inputs.items[0]->hidden.clock;
    if (*on_attributes)
        return iso_format("r." HIDDEN_TIME " BETWEEN %s AND %s",
                          iso_sql_shift("l." HIDDEN_TIME, TYPE_OF(TIMESTAMP), from.lead - time.lead),
                          iso_sql_shift("l." HIDDEN_TIME, TYPE_OF(TIMESTAMP), to.lead - time.lead));
    return iso_format("%s BETWEEN %s AND %s", iso_sql_as_timestamp(time.sql, time.type),
                      iso_sql_as_timestamp(from.sql, from.type), iso_sql_as_timestamp(to.sql, to.type));
}

/* The planner of Flink trips over a time attribute that passes through a join without being used. */
static const char *side_table(const View *input, bool on_attributes)
{
    if (on_attributes || !input->hidden.has_time)
        return input->name;
    return iso_format("(SELECT %s FROM %s)", iso_view_list_columns(input), input->name);
}

const View *iso_export_join(const Export *export)
{
    static const char *const keywords[] = {"JOIN",      "LEFT JOIN", "RIGHT JOIN",
                                           "FULL JOIN", "EXISTS",    "NOT EXISTS"};
    int type =
        iso_property_choice(export->json, "type", KEYS("inner", "left", "right", "full", "semi", "anti"));
    const View *left = export->inputs.items[0], *right = export->inputs.items[1], *pairs = pair_up(export, 2);
    const char *on = iso_export_expression(iso_property_text(export->json, "on", NULL), pairs, NULL).sql;
    bool on_attributes = false;
    if (iso_property_find(export->json, "interval"))
        on = iso_format("%s\n    AND %s", on, interval_condition(export, pairs, &on_attributes));

    View *view = iso_view_new(export);
    view->updating |= type != INNER && (type >= SEMI ? type == ANTI : !on_attributes);
    size_t first_right = first_right_column(export);
    for (size_t c = FIRST_COLUMN; c < (type >= SEMI ? first_right : pairs->op->columns.count); c++) {
        Term term = pairs->columns[c];
        term.timed &= c < first_right;
        iso_view_select(view, (int)c, term);
    }
    view->hidden.has_time = on_attributes && type == INNER;
    if (view->hidden.has_time)
        iso_view_select_hidden(view, "l." HIDDEN_TIME, HIDDEN_TIME);
    if (iso_property_find(export->json, "stateTtl") && type < SEMI) {
        int64_t ttl = iso_property_duration(export->json, "stateTtl");
        view->hint =
            iso_format(" /*+ STATE_TTL('l' = '%" PRId64 " ms', 'r' = '%" PRId64 " ms') */", ttl, ttl);
    }
    if (type < SEMI)
        return iso_view_create(export, view,
                               iso_format("%s AS l\n%s %s AS r ON %s", side_table(left, on_attributes),
                                          keywords[type], side_table(right, on_attributes), on));
    return iso_view_create(export, view,
                           iso_format("%s AS l\nWHERE %s (SELECT 1 FROM %s AS r WHERE %s)",
                                      side_table(left, on_attributes), keywords[type],
                                      side_table(right, on_attributes), on));
}
