/* Lays out the columns of a pattern's matches. */
#include "plan/match.h"

static void match_derive(Node *base)
{
    MatchNode *node = (MatchNode *)base;
    const Node *input = iso_node_input(base, 0);

    for (size_t k = 0; k < node->keys.count; k++) {
        Expr *key = node->keys.items[k];

        ISO_APPEND(base->columns,
                   (Column){key->name, .type = key->type, .meaning = iso_node_meaning_of(input, key)});
    }

    node->timing = iso_node_timing(input, node->time);
    node->by_arrival = iso_node_is_clock(input, node->time);
    if (node->timing.kind < TIME_EVENT)
        node->timing = (Timing){0};

    Column time = {.type = node->time->type};
    if (node->timing.kind != TIME_NONE && !node->by_arrival)
        time.timing = (Timing){TIME_EVENT,
                               node->timing.domain,
                               node->timing.offset,
                               .family = iso_timing_new_family(),
                               .zone = node->timing.zone,
                               .lead = node->timing.lead};
    ISO_APPEND(base->columns, time);
    for (int v = 0; v < node->measured; v++)
        iso_node_add_column(base, NULL, iso_match_value_type(&node->values.items[v]));
}

static void visit_value(Node *node, NodeVisitor *visitor, MatchValue *value)
{
    iso_visit_number(visitor, value->kind);
    iso_visit_number(visitor, value->variable);
    iso_visit_number(visitor, value->offset);
    iso_visit_expr(visitor, node, 0, &value->expr);
    if (value->kind == MATCH_AGGREGATE)
        iso_visit_measure(visitor, node, &value->call);
}

static void match_visit(Node *base, NodeVisitor *visitor)
{
    MatchNode *node = (MatchNode *)base;

    iso_visit_exprs(visitor, base, 0, &node->keys);
    iso_visit_expr(visitor, base, 0, &node->time);
    for (size_t k = 0; k < node->order.count; k++) {
        iso_visit_number(visitor, node->order.items[k].descending);
        iso_visit_column(visitor, base, 0, node->order.items[k].column);
    }
    for (size_t v = 0; v < node->variables.count; v++) {
        MatchVariable variable = node->variables.items[v];

        iso_visit_number(visitor, variable.least);
        iso_visit_number(visitor, variable.most);
        iso_visit_number(visitor, variable.greedy);
        iso_visit_number(visitor, variable.condition ? (int64_t)iso_expr_digest(variable.condition) : 0);
    }
    ISO_OWN(node->values);
    for (size_t v = 0; v < node->values.count; v++)
        visit_value(base, visitor, &node->values.items[v]);
    iso_visit_number(visitor, node->measured);
    iso_visit_number(visitor, node->within);
    iso_visit_number(visitor, node->skip);
    iso_visit_number(visitor, node->skip_variable);
}

const NodeType iso_match_node = {"match", sizeof(MatchNode), .keeps_state = true, .derive = match_derive,
                                 .visit = match_visit};
