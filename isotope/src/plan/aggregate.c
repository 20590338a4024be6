/* Works out from its keys when an aggregation emits a group, and frees it. */
#include "plan/aggregate.h"

#include "base/word.h"
#include "plan/window.h"

/* The key whose passing ends a group: of the strongest kind, and of a window's two bounds the end. */
static int find_time_key(const Timing *keys, size_t count)
{
    int best = -1;

    for (size_t k = 0; k < count; k++) {
        Timing rival = best < 0 ? (Timing){0} : keys[best];

        if (iso_timing_closes(keys, count, k) &&
            (keys[k].kind > rival.kind || (keys[k].family == rival.family && keys[k].bound != BOUND_INSTANT &&
                                           (keys[k].offset > rival.offset || rival.bound == BOUND_INSTANT))))
            best = (int)k;
    }
    return best;
}

static bool merges_sessions(const AggregateNode *node)
{
    return iso_node_input(&node->base, 0)->windows == WINDOWS_SESSION && node->keys.count >= 2 &&
           node->keys.items[0]->kind == EXPR_COLUMN && node->keys.items[0]->column == COLUMN_WINDOW_START;
}

static bool follows_time_key(const AggregateNode *node, size_t key, Timing timing)
{
    return node->mode == GROUPS_WINDOW && timing.family == node->timing.family &&
           (!node->timing.loose || (int)key == node->time_key);
}

bool iso_aggregate_derives_key(const AggregateNode *node, size_t key)
{
    const Expr *value = node->keys.items[key];
    Timing timing = iso_node_timing(iso_node_input(&node->base, 0), value);

    if (!follows_time_key(node, key, timing))
        return false;
    return (int)key == node->time_key || (timing.bound == BOUND_INSTANT && node->timing.bound == BOUND_END) ||
           (!timing.loose && value->type.kind == node->keys.items[node->time_key]->type.kind);
}

static Timing key_timing(const AggregateNode *node, size_t key, Timing given)
{
    if (node->mode == GROUPS_UPDATE)
        return iso_timing_when_updating(given);
    if (node->mode == GROUPS_SESSION && key == 1 && !node->base.updating)
        return iso_session_end_timing(node->timing);
    given.trails = false;
    return iso_aggregate_derives_key(node, key) || (given.loose && follows_time_key(node, key, given))
               ? given
               : (Timing){0};
}

static const char *key_name(const AggregateNode *node, size_t key)
{
    if (node->mode == GROUPS_SESSION && key < 2)
        return key ? "window_end" : "window_start";
    return node->keys.items[key]->kind == EXPR_COLUMN ? node->keys.items[key]->name : NULL;
}

static void aggregate_derive(Node *base)
{
    AggregateNode *node = (AggregateNode *)base;
    const Node *input = iso_node_input(base, 0);
    Timing *timings = ISO_NEW_ARRAY(Timing, node->keys.count);

    for (size_t k = 0; k < node->keys.count; k++)
        timings[k] = iso_node_timing(input, node->keys.items[k]);
    node->time_key = merges_sessions(node) ? 0 : find_time_key(timings, node->keys.count);
    node->timing = node->time_key < 0 ? (Timing){0} : timings[node->time_key];
    node->mode = merges_sessions(node)              ? GROUPS_SESSION
                 : node->timing.kind == TIME_WINDOW ? GROUPS_WINDOW
                                                    : GROUPS_UPDATE;
    base->updating =
        node->mode == GROUPS_SESSION ? node->timing.kind < TIME_EVENT : node->mode == GROUPS_UPDATE;
    base->has_key = true;
    base->meaning = iso_digest_text(0, base->type->name);
    for (size_t k = 0; k < node->keys.count; k++) {
        Expr *key = node->keys.items[k];

        base->meaning = iso_word_mix(base->meaning, iso_node_meaning_of(input, key));
        ISO_APPEND(base->key, iso_node_width(base));
        ISO_APPEND(base->columns,
                   (Column){key_name(node, k),
                            key->kind == EXPR_COLUMN ? input->columns.items[key->column].side : NULL,
                            key->type, key_timing(node, k, timings[k]), iso_node_meaning_of(input, key)});
    }
    for (const MeasureCall *call = node->measures.items;
         call && call < node->measures.items + node->measures.count; call++) {
        uint64_t meaning =
            iso_word_mix(iso_measure_digest(&call->measure), iso_node_meaning_of(input, call->argument));

        ISO_APPEND(base->columns,
                   (Column){call->name, .type = call->measure.result,
                            .meaning = iso_word_mix(iso_word_mix(base->meaning, input->meaning), meaning)});
    }
}

static void aggregate_visit(Node *base, NodeVisitor *visitor)
{
    iso_visit_exprs(visitor, base, 0, &((AggregateNode *)base)->keys);
    iso_visit_measures(visitor, base, &((AggregateNode *)base)->measures);
}

const NodeType iso_aggregate_node = {"aggregate", sizeof(AggregateNode), .keeps_state = true,
                                     .derive = aggregate_derive, .visit = aggregate_visit};

const Node *iso_distinct_new(const char *place, const Node *input)
{
    AggregateNode *distinct = iso_node_new(&iso_aggregate_node, place, input);

    for (int c = FIRST_COLUMN; c < iso_node_width(input); c++)
        ISO_APPEND(distinct->keys, iso_node_column(input, c));
    return iso_node_finish(distinct);
}
