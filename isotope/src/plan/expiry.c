/* Copies a plan with a time to live. */
#include "plan/expiry.h"

#include "base/word.h"
#include "plan/source.h"
#include "plan/temporal_join.h"

static bool keeps_state(const Node *node)
{
    return node->type == &iso_source_node ? ((const SourceNode *)node)->reader->upserts
                                          : node->type->keeps_state;
}

/* The table of a lookup join is read once, and must stay whole. */
static const Node *with_ttl(const Node *node, int64_t ttl, NodeMap *copies)
{
    uint64_t key = iso_word_mix(ttl, (uintptr_t)node);
    const Node *result = *iso_node_map_at(copies, key);

    if (result)
        return result;

    Node *copy = iso_node_copy(node);
    bool differs = keeps_state(node);

    copy->ttl = differs ? ttl : 0;
    for (size_t port = 0; port < (node->type == &iso_lookup_join_node ? 1 : node->inputs.count); port++) {
        copy->inputs.items[port] = with_ttl(node->inputs.items[port], ttl, copies);
        differs |= copy->inputs.items[port] != node->inputs.items[port];
    }
    iso_error_place(node->place);
    result = differs ? iso_node_finish(copy) : node;
    return *iso_node_map_at(copies, key) = result;
}

NodeList iso_plan_spread_ttl(NodeList sinks)
{
    NodeMap copies = {0};

    ISO_OWN(sinks);
    for (size_t i = 0; i < sinks.count; i++)
        if (sinks.items[i]->ttl)
            sinks.items[i] = with_ttl(sinks.items[i], sinks.items[i]->ttl, &copies);
    return sinks;
}
