/* Checks the inputs of temporal and lookup joins, and works out what they keep of the left input's times. */
#include "plan/temporal_join.h"

#include <sys/param.h>

#include "base/word.h"
#include "plan/rows.h"
#include "plan/source.h"

/* Flink has it only in the very column of a watermark, and in a window's last millisecond. */
static bool is_event_time(Timing timing)
{
    return iso_timing_is_versioned(timing) ||
           (timing.domain == EVENT_TIME && timing.kind == (timing.moved ? TIME_WINDOW : TIME_EVENT));
}

static int find_version_time(const Node *table)
{
    for (int c = FIRST_COLUMN; c < iso_node_width(table); c++)
        if (is_event_time(table->columns.items[c].timing))
            return c;
    return -1;
}

static void derive_columns(JoinNode *join)
{
    join->rest = iso_join_conjunction(iso_join_derive_keys(join));
    join->base.updating = iso_node_input(&join->base, LEFT)->updating;
    iso_join_derive_meaning(join, false);
}

/* A row waits for the versions up to its time, and a millisecond more: a watermark without delay has passed a
 * time after the first row that has it, and more may follow. */
static void temporal_derive(Node *base)
{
    TemporalJoinNode *node = (TemporalJoinNode *)base;
    const Node *left = iso_node_input(base, LEFT), *right = iso_node_input(base, RIGHT);
    Timing time = iso_node_timing(left, node->time);
    int family = iso_timing_new_family();

    derive_columns(&node->join);
    base->meaning = iso_word_mix(base->meaning, iso_node_meaning_of(left, node->time));
    node->version_time = find_version_time(right);
    if (node->version_time < 0)
        return;
    node->offset = MIN(time.offset, right->columns.items[node->version_time].timing.offset) - 1;
    for (int c = FIRST_COLUMN; time.family && c < iso_node_width(left); c++) {
        Timing timing = left->columns.items[c].timing;

        if (!iso_timing_follows(timing, time))
            continue;
        *(timing.zone ? &timing.lead : &timing.offset) += node->offset - time.offset;
        timing.family = family;
        base->columns.items[c].timing = timing;
    }
}

static void lookup_derive(Node *node)
{
    const Node *left = iso_node_input(node, LEFT);

    derive_columns((JoinNode *)node);
    memcpy(node->columns.items, left->columns.items, left->columns.count * sizeof(Column));
    node->windows = left->windows;
    node->ordered = left->ordered;
}

static void temporal_visit(Node *base, NodeVisitor *visitor)
{
    TemporalJoinNode *node = (TemporalJoinNode *)base;

    iso_visit_number(visitor, node->join.kind);
    iso_visit_expr(visitor, base, OWN_COLUMNS, &node->join.condition);
    iso_visit_expr(visitor, base, LEFT, &node->time);
}

const NodeType iso_temporal_join_node = {"temporal join", sizeof(TemporalJoinNode), .keeps_state = true,
                                         .derive = temporal_derive, .visit = temporal_visit};

const NodeType iso_lookup_join_node = {"lookup join", sizeof(TemporalJoinNode), .keeps_state = true,
                                       .derive = lookup_derive, .visit = temporal_visit};

static TemporalJoinNode *begin(const NodeType *type, const char *place, JoinKind kind, const Node *left,
                               const Node *right, Expr *condition)
{
    TemporalJoinNode *node = iso_node_new(type, place, left);

    if (kind != JOIN_INNER && kind != JOIN_LEFT)
        iso_raise(ISO_ERROR_PLAN, "a %s is an inner or a left join", type->name);
    ISO_APPEND(node->join.base.inputs, right);
    node->join.kind = kind;
    node->join.condition = condition;
    node->join.finds_spans = true;
    return node;
}

static void check_versions(const Node *table)
{
    if (!table->has_key)
        iso_raise(ISO_ERROR_PLAN,
                  "a temporal join needs a table with versions: give it a primary key, or keep "
                  "the last row of each key with a deduplication");
    if (find_version_time(table) < 0)
        iso_raise(ISO_ERROR_PLAN,
                  "a temporal join needs a table with versions: give it a watermark, and keep "
                  "that column");
}

const Node *iso_temporal_join_new(const char *place, JoinKind kind, const Node *left, const Node *right,
                                  Expr *time, Expr *condition)
{
    TemporalJoinNode *node = begin(&iso_temporal_join_node, place, kind, iso_with_versions(left),
                                   iso_with_versions(right), condition);
    Timing timing = iso_node_timing(iso_node_input(&node->join.base, LEFT), node->time = time);

    if (!iso_timing_is_versioned(timing) &&
        (timing.kind < TIME_EVENT || timing.domain != EVENT_TIME || timing.zone))
        iso_raise(ISO_ERROR_PLAN,
                  "the time of a temporal join must be the left input's event time or processing "
                  "time; declare a watermark for it, or use PROCTIME()");
    right = iso_node_input(&node->join.base, RIGHT);
    check_versions(right);

    Type versions = right->columns.items[find_version_time(right)].type;
    if (versions.kind != time->type.kind && iso_type_is_timestamp(versions) &&
        iso_type_is_timestamp(time->type))
        iso_raise(ISO_ERROR_PLAN, "the event times of a temporal join must have one type, not %s and %s",
                  iso_type_name(time->type), iso_type_name(versions));
    return iso_node_finish(node);
}

/* The same plan with sources of its own, so that reading them feeds nothing else. */
static const Node *read_first(const Node *node, NodeMap *copies)
{
    const Node *known = *iso_node_map_at(copies, (uintptr_t)node);

    if (known)
        return known;
    if (node->type == &iso_lookup_join_node)
        iso_raise(ISO_ERROR_PLAN, "the table of a lookup join cannot itself come from a lookup join");

    Node *copy = iso_node_copy(node);
    for (size_t port = 0; port < node->inputs.count; port++)
        copy->inputs.items[port] = read_first(node->inputs.items[port], copies);
    if (node->type == &iso_source_node)
        ((SourceNode *)copy)->read_first = true;
    return *iso_node_map_at(copies, (uintptr_t)node) = iso_node_finish(copy);
}

const Node *iso_lookup_join_new(const char *place, JoinKind kind, const Node *left, const Node *right,
                                Expr *condition)
{
    if (!right->bounded)
        iso_raise(ISO_ERROR_PLAN,
                  "a lookup join reads its whole table first, and this one never ends; join a "
                  "table that changes at an event time, with a primary key and a watermark");
    return iso_node_finish(
        begin(&iso_lookup_join_node, place, kind, left, read_first(right, &(NodeMap){0}), condition));
}
