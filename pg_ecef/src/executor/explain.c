/* What EXPLAIN shows of the node. Other programs read these names, so they do not change. */
#include "executor/state.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

/* A range table in which the query's Vars find the names of their inputs. */
static List *naming_context(const EcefQuery *query)
{
    PlannedStmt *statement = makeNode(PlannedStmt);
    List *names = NIL;

    for (int side = 0; side < list_length(query->aliases); side++) {
        RangeTblEntry *entry = makeNode(RangeTblEntry);
        char *alias = strVal(list_nth(query->aliases, side));
        List *columns = NIL;

        for (int input = 0; input < list_length(query->inputs); input++)
            columns =
                lappend(columns, ecef_input_side(query, input) == side ? list_nth(query->input_names, input)
                                                                       : makeString(""));
        entry->rtekind = RTE_VALUES;
        entry->eref = makeAlias(alias, columns);
        statement->rtable = lappend(statement->rtable, entry);
        names = lappend(names, alias);
    }
    return deparse_context_for_plan_tree(statement, names);
}

/* Parameters of other plan nodes cannot be named from here, and are shown by number. */
static Node *with_plain_parameters(Node *node, void *context)
{
    if (!node || !IsA(node, Param))
        return expression_tree_mutator(node, with_plain_parameters, context);

    Param *parameter = copyObjectImpl(node);
    parameter->paramkind = PARAM_EXTERN;
    return (Node *)parameter;
}

/* The texts that one part of the query and of its feeders gives, lowest first. */
static List *texts_of(const EcefQuery *query, List *(*part)(const EcefQuery *), bool qualified)
{
    List *texts = query->feeder ? texts_of(query->feeder, part, qualified) : NIL;
    ListCell *cell;

    foreach (cell, part(query))
        texts = lappend(texts, deparse_expression(with_plain_parameters(lfirst(cell), NULL),
                                                  naming_context(query), qualified, false));
    return texts;
}

static List *join_keys(const EcefQuery *query)
{
    return list_concat_copy(query->join_keys[0], query->join_keys[1]);
}

static List *bands(const EcefQuery *query)
{
    return list_concat_copy(query->bands[0], query->bands[1]);
}

static List *filters(const EcefQuery *query)
{
    return list_concat(list_concat_copy(query->side_filters[0], query->side_filters[1]), query->filters);
}

static List *keys(const EcefQuery *query)
{
    return query->keys;
}

static List *rank(const EcefQuery *query)
{
    return query->rank;
}

static List *rank_limit(const EcefQuery *query)
{
    return query->rank_limit;
}

static bool has_join(const EcefQuery *query)
{
    return query && (ecef_query_is_join(query) || has_join(query->feeder));
}

static void explain_query(const EcefQuery *query, ExplainState *explain)
{
    static const char *const pairings[] = {NULL, "Inner", "Neighbours", "Left", "Semi", "Anti"};
    static const struct {
        const char *label;
        List *(*part)(const EcefQuery *);
    } parts[] = {{"Join Key", join_keys}, {"Join Band", bands}, {"Row Filter", filters},
                 {"Group Key", keys},     {"Rank", rank},       {"Rank Limit", rank_limit}};
    List *leaves = NIL, *tables = NIL, *joins = NIL;
    int compressed = 0;
    ListCell *cell;

    for (const EcefQuery *stage = query; stage; stage = stage->feeder) {
        for (int side = list_length(stage->aliases) - 1; side >= 0; side--) {
            leaves = list_concat(leaves, stage->leaves[side]);
            if (stage->sources[side] == ECEF_SOURCE_TABLE || stage->sources[side] == ECEF_SOURCE_PLAN)
                tables = lcons(strVal(list_nth(stage->aliases, side)), tables);
        }
        if (ecef_query_is_join(stage))
            joins = lcons((void *)pairings[stage->pairing], joins);
    }
    foreach (cell, leaves)
        compressed += linitial_oid(lfirst(cell)) != lsecond_oid(lfirst(cell));
    ExplainPropertyList("Tables", tables, explain);
    ExplainPropertyInteger("Plain Relations", NULL, list_length(leaves) - 2 * compressed, explain);
    ExplainPropertyInteger("Compressed Relations", NULL, compressed, explain);
    if (joins)
        ExplainPropertyList("Joins", joins, explain);
    for (size_t i = 0; i < lengthof(parts); i++) {
        List *texts = texts_of(query, parts[i].part, joins != NIL);

        if (texts)
            ExplainPropertyList(parts[i].label, texts, explain);
    }
}

static const char *path_name(const EcefStatistics *statistics)
{
    if (statistics->gave_up)
        return "stock";
    if (statistics->device_batches == 0)
        return "cpu";
    return statistics->device_is_gpu ? "gpu" : "opencl-cpu";
}

static void explain_statistics(const EcefStatistics *statistics, bool joined, ExplainState *explain)
{
    ExplainPropertyText("Path", path_name(statistics), explain);
    if (statistics->fallback_reason[0])
        ExplainPropertyText("Fallback Reason", statistics->fallback_reason, explain);
    else if (statistics->batches > 0 && statistics->device_batches == 0)
        ExplainPropertyText("Fallback Reason", "no batch has timescaledb.gpu_min_batch_rows rows", explain);
    ExplainPropertyInteger("Rows Processed", NULL, statistics->rows, explain);
    if (statistics->skipped_rows > 0)
        ExplainPropertyInteger("Rows Skipped", NULL, statistics->skipped_rows, explain);
    if (joined)
        ExplainPropertyInteger("Pairs", NULL, statistics->pairs, explain);
    if (statistics->counted_pairs + statistics->measured_pairs > 0) {
        ExplainPropertyInteger("Counted Pairs", NULL, statistics->counted_pairs, explain);
        ExplainPropertyInteger("Measured Pairs", NULL, statistics->measured_pairs, explain);
    }
    if (statistics->threads > 0)
        ExplainPropertyInteger("Threads", NULL, statistics->threads, explain);
    if (statistics->parts > 0)
        ExplainPropertyInteger("Held Parts", NULL, statistics->parts, explain);
    ExplainPropertyInteger("Deferred Rows", NULL, statistics->deferred_rows, explain);
    ExplainPropertyInteger("Batches", NULL, statistics->batches, explain);
    ExplainPropertyInteger("Device Batches", NULL, statistics->device_batches, explain);
    ExplainPropertyInteger("Cache Hits", NULL, statistics->cache_hits, explain);
    ExplainPropertyInteger("Cache Misses", NULL, statistics->cache_misses, explain);
    if (explain->timing) {
        ExplainPropertyFloat("Read Time", "ms", statistics->read_time, 3, explain);
        ExplainPropertyFloat("Kernel Time", "ms", statistics->kernel_time, 3, explain);
    }
    if (statistics->device_batches == 0)
        return;
    ExplainPropertyText("Device", statistics->device, explain);
    if (explain->timing)
        ExplainPropertyFloat("Transfer Time", "ms", statistics->transfer_time, 3, explain);
    ExplainPropertyInteger("Peak Device Bytes", NULL, statistics->peak_device_bytes, explain);
}

void ecef_explain(CustomScanState *state, List *ancestors pg_attribute_unused(), ExplainState *explain)
{
    const EcefNode *node = (EcefNode *)state;

    if (node->role == ECEF_ROLE_HELPER)
        return;
    explain_query(node->query, explain);
    if (explain->analyze)
        explain_statistics(&node->statistics, has_join(node->query), explain);
}
