/* Builds the joins. */
#include "plan/join.h"

#include "common/duration.h"
#include "pipeline/element.h"
#include "plan/temporal_join.h"

/* The columns that users see, known by their side. */
static const Node *visible_part(const Element *element, int port)
{
    const Node *input = element->inputs.items[port];
    ProjectNode *part = iso_project_begin(element->place, input, FIRST_COLUMN);
    ColumnList columns = iso_visible_columns(&input->columns);

    for (size_t i = 0; i < columns.count; i++)
        ISO_APPEND(part->outputs,
                   (Projection){input->columns.items[columns.items[i]].name,
                                iso_node_column(input, columns.items[i]), port == LEFT ? "left" : "right"});
    return iso_node_finish(part);
}

static JoinNode *begin_join(const Element *element)
{
    JoinKind kind =
        iso_property_choice(element->json, "type", KEYS("inner", "left", "right", "full", "semi", "anti"));
    const Node *left = visible_part(element, LEFT), *right = visible_part(element, RIGHT);
    JoinNode *join = iso_join_begin(element->place, kind, left, right);

    join->condition = iso_expr_condition(
        iso_bind_property(element, "on", &iso_join_new(NULL, JOIN_INNER, left, right, NULL)->columns));
    return join;
}

const Node *iso_build_join(const Element *element)
{
    JoinNode *join = begin_join(element);

    join->base.ttl =
        iso_property_find(element->json, "stateTtl") ? iso_property_duration(element->json, "stateTtl") : 0;
    return iso_node_finish(join);
}

/* That of a window's results is its last millisecond. */
static Expr *event_time(const JoinNode *join, int port)
{
    const Node *input = iso_node_input(&join->base, port);
    int column = iso_event_time_column(&input->columns, FIRST_COLUMN, iso_node_width(input));

    if (column < 0)
        iso_raise(ISO_ERROR_PLAN,
                  "the %s input has no event time; give its source a watermark, and keep that column in "
                  "every <Map>",
                  port == LEFT ? "left" : "right");
    return iso_expr_shift(iso_node_column(input, column),
                          input->columns.items[column].timing.kind == TIME_WINDOW ? -1 : 0);
}

/* A bound is a time computed from the left row, or a distance from that row's event time. */
static Expr *bind_bound(const Element *element, const JoinNode *join, const char *key)
{
    const char *text = iso_property_text(iso_property_find(element->json, "interval"), key, NULL);
    ColumnScope scope = iso_scope_of(&iso_node_input(&join->base, LEFT)->columns);
    int64_t millis;
    Expr *bound = common_duration_parse(text, &millis)
                      ? iso_expr_integer(TYPE_OF(INTERVAL), millis)
                      : iso_bind_text(element, iso_format("interval.%s", key), text, &scope.base);

    if (bound->kind == EXPR_CONSTANT && bound->type.kind == TYPE_INT && bound->value.cell.integer == 0)
        bound = iso_expr_integer(TYPE_OF(INTERVAL), 0);
    if (bound->type.kind == TYPE_INTERVAL)
        bound = iso_expr_binary("+", event_time(join, LEFT), bound);
    if (!iso_type_is_instant(bound->type))
        iso_raise(
            ISO_ERROR_PLAN,
            "interval.%s \"%s\" is %s; it must be a time from the left row, or a duration such as \"-5s\"",
            key, text, iso_type_name(bound->type));
    return bound;
}

const Node *iso_build_interval_join(const Element *element)
{
    JoinNode *join = begin_join(element);
    const Node *left = iso_node_input(&join->base, LEFT), *right = iso_node_input(&join->base, RIGHT);

    if (left->updating || right->updating)
        iso_raise(ISO_ERROR_PLAN,
                  "an interval join cannot take updating results; use a <Join> with the bounds in \"on\"");
    iso_property_check(iso_property_require(element->json, "interval"), "interval", KEYS("from", "to"));

    Timing from = iso_node_timing(left, join->from = bind_bound(element, join, "from"));
    Timing to = iso_node_timing(left, join->to = bind_bound(element, join, "to"));
    Timing time = iso_node_timing(right, join->right_time = event_time(join, RIGHT));
    if ((from.kind && from.domain != time.domain) || (to.kind && to.domain != time.domain))
        iso_raise(ISO_ERROR_PLAN, "one input has event time and the other processing time");
    if (from.kind && from.family == to.family && from.offset > to.offset)
        iso_raise(ISO_ERROR_PLAN, "interval.from is after interval.to, so no rows could match");
    return iso_node_finish(join);
}

static JoinNode *begin_enrichment(const Element *element)
{
    iso_property_choice(element->json, "type", KEYS("inner", "left"));
    return begin_join(element);
}

const Node *iso_build_temporal_join(const Element *element)
{
    const JoinNode *join = begin_enrichment(element);

    return iso_temporal_join_new(element->place, join->kind, iso_node_input(&join->base, LEFT),
                                 iso_node_input(&join->base, RIGHT), event_time(join, LEFT), join->condition);
}

const Node *iso_build_lookup_join(const Element *element)
{
    const JoinNode *join = begin_enrichment(element);

    return iso_lookup_join_new(element->place, join->kind, iso_node_input(&join->base, LEFT),
                               iso_node_input(&join->base, RIGHT), join->condition);
}
