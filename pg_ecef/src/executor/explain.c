/* What EXPLAIN shows of the node. Other programs read these names, so they do not change. */
#include "executor/node.h"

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

static void show_expressions(const char *label, const EcefQuery *query, List *expressions,
                             ExplainState *explain)
{
    List *texts = NIL;
    ListCell *cell;

    foreach (cell, expressions)
        texts = lappend(texts, deparse_expression(with_plain_parameters(lfirst(cell), NULL),
                                                  naming_context(query), ecef_query_is_join(query), false));
    if (texts)
        ExplainPropertyList(label, texts, explain);
}

void ecef_explain_query(const EcefQuery *query, ExplainState *explain)
{
    List *leaves = list_concat_copy(query->leaves[0], query->leaves[1]), *tables = NIL;
    List *filters =
        list_concat(list_concat_copy(query->side_filters[0], query->side_filters[1]), query->filters);
    int compressed = 0;
    ListCell *cell;

    foreach (cell, query->aliases)
        tables = lappend(tables, strVal(lfirst(cell)));
    foreach (cell, leaves)
        compressed += linitial_oid(lfirst(cell)) != lsecond_oid(lfirst(cell));
    ExplainPropertyList("Tables", tables, explain);
    ExplainPropertyInteger("Plain Relations", NULL, list_length(leaves) - compressed, explain);
    ExplainPropertyInteger("Compressed Relations", NULL, compressed, explain);
    show_expressions("Join Key", query, query->join_keys, explain);
    show_expressions("Row Filter", query, filters, explain);
    show_expressions("Group Key", query, query->keys, explain);
}

static const char *path_name(const EcefStatistics *statistics)
{
    if (statistics->gave_up)
        return "stock";
    if (statistics->device_batches == 0)
        return "cpu";
    return statistics->device_is_gpu ? "gpu" : "opencl-cpu";
}

void ecef_explain_statistics(const EcefStatistics *statistics, bool joined, ExplainState *explain)
{
    ExplainPropertyText("Path", path_name(statistics), explain);
    if (statistics->fallback_reason[0])
        ExplainPropertyText("Fallback Reason", statistics->fallback_reason, explain);
    else if (statistics->batches > 0 && statistics->device_batches == 0)
        ExplainPropertyText("Fallback Reason", "no batch has timescaledb.gpu_min_batch_rows rows", explain);
    ExplainPropertyInteger("Rows Processed", NULL, statistics->rows, explain);
    if (joined)
        ExplainPropertyInteger("Pairs", NULL, statistics->pairs, explain);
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
