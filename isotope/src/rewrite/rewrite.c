/* Applies the rules from the sources down, until none is left that applies. */
#include "rewrite/rewrite.h"

#define MOST_STEPS 200000
#define MOST_NESTING (4 * PLAN_MAX_DEPTH)

static const struct {
    Rule *apply;
    bool for_pipelines;
} rules[] = {
    {iso_merge_filters, false},
    {iso_filter_as_rank, false},
    {iso_filter_before_project, false},
    {iso_filter_before_window, false},
    {iso_filter_before_union, false},
    {iso_filter_into_join, false},
    {iso_condition_before_join, false},
    {iso_merge_projects, false},
    {iso_project_into_aggregate, false},
    {iso_distinct_as_first, false},
    {iso_read_fields_at_source, true},
    {iso_aggregate_within_sessions, false},
    {iso_filter_into_temporal_join, false},
    {iso_rank_before_peak_join, false},
};

struct Rewriter {
    bool is_script;
    NodeMap done; /* by digest in a script, so that equal nodes become one */
    int nesting;
};

static const void **result_of(Rewriter *rewriter, const Node *node)
{
    return iso_node_map_at(&rewriter->done, rewriter->is_script ? node->digest : (uintptr_t)node);
}

static const Node *rewrite(Rewriter *rewriter, const Node *node);

static const Node *rewrite_inputs(Rewriter *rewriter, const Node *node)
{
    Node *copy = NULL;

    for (size_t port = 0; port < node->inputs.count; port++) {
        const Node *input = rewrite(rewriter, node->inputs.items[port]);

        if (input != node->inputs.items[port] && !copy)
            copy = iso_node_copy(node);
        if (copy)
            copy->inputs.items[port] = input;
    }
    iso_error_place(node->place);
    return copy ? iso_node_finish(copy) : node;
}

static const Node *rewrite(Rewriter *rewriter, const Node *node)
{
    if (*result_of(rewriter, node))
        return *result_of(rewriter, node);
    if (rewriter->done.count > MOST_STEPS || ++rewriter->nesting > MOST_NESTING)
        iso_raise(ISO_ERROR_PLAN, "the job is too large to plan");

    const Node *rebuilt = rewrite_inputs(rewriter, node), *result = *result_of(rewriter, rebuilt);
    for (size_t i = 0; !result && i < ISO_LENGTH(rules); i++)
        if ((rewriter->is_script || rules[i].for_pipelines) && (result = rules[i].apply(rebuilt)))
            result = rewrite(rewriter, result);
    result = result ? result : rebuilt;
    rewriter->nesting--;
    *result_of(rewriter, rebuilt) = result;
    return *result_of(rewriter, node) = result;
}

NodeList iso_rewrite(NodeList sinks, bool is_script)
{
    Rewriter rewriter = {.is_script = is_script};
    NodeList rewritten = {0};

    for (size_t i = 0; i < sinks.count; i++) {
        const Node *sink = rewrite(&rewriter, sinks.items[i]);

        ISO_APPEND(rewritten, sink);
    }
    return rewritten;
}

Rewriter *iso_rewriter_new(void)
{
    Rewriter *rewriter = ISO_NEW(Rewriter);

    rewriter->is_script = true;
    return rewriter;
}

const Node *iso_rewrite_part(Rewriter *rewriter, const Node *node)
{
    return node->correlated ? node : rewrite(rewriter, node);
}
