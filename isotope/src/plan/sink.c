/* The node of a sink. */
#include "plan/sink.h"

#include "expr/session.h"

static void sink_derive(Node *node)
{
    iso_node_mirror(node);
    node->digest = (uintptr_t)node; /* two that are alike both write */
    node->meaning = iso_digest_text(0, ((const SinkNode *)node)->writer->endpoint.name);
}

static void sink_visit(Node *node, NodeVisitor *visitor)
{
    (void)node, (void)visitor;
}

const NodeType iso_sink_node = {"sink", sizeof(SinkNode), .derive = sink_derive, .visit = sink_visit};

const Node *iso_sink_new(const char *place, const Node *input, const TableWriter *writer)
{
    SinkNode *sink = iso_node_new(&iso_sink_node, place, input);

    sink->writer = writer;
    sink->base.ttl = iso_session()->state_ttl;
    return iso_node_finish(sink);
}
