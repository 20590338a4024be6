/* Comes in when PostgreSQL has all its paths for a table, a join or an aggregation. */
#include "planner/planner.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "commands/extension.h"
#include "jit/jit.h"
#include "optimizer/geqo.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "executor/node.h"
#include "settings.h"

static create_upper_paths_hook_type previous_upper_hook;
static set_rel_pathlist_hook_type previous_table_hook;
static set_join_pathlist_hook_type previous_join_hook;
static join_search_hook_type previous_search_hook;
static planner_hook_type previous_planner_hook;

/* For min() and max(), the planner tries a copy of a query before it starts on its tables, only to find an
 * index. */
static bool is_trial(const PlannerInfo *root)
{
    return root->parent_root && root->parent_root->processed_tlist && !root->parent_root->simple_rel_array;
}

static bool is_of_interest(PlannerInfo *root)
{
    return ecef_settings.enable && !is_trial(root) && ecef_query_has_positions(root);
}

static void add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
                            void *extra)
{
    if (previous_upper_hook)
        previous_upper_hook(root, stage, input, output, extra);
    if (stage == UPPERREL_GROUP_AGG && extra && is_of_interest(root) && !IS_OTHER_REL(input) &&
        !IS_DUMMY_REL(input) && input->cheapest_total_path)
        ecef_reasons_note(
            root, output, "aggregation",
            ecef_offer_aggregation(root, input, output, (List *)((GroupPathExtraData *)extra)->havingQual));
}

/* PostgreSQL builds a partitioned table's paths anew from those of its partitions, so each gets a node. */
static bool is_scanned_whole(PlannerInfo *root, const RelOptInfo *rel, const RangeTblEntry *entry)
{
    if (entry->rtekind == RTE_SUBQUERY)
        return rel->reloptkind == RELOPT_BASEREL && rel->subroot && rel->subroot->parse->hasWindowFuncs;
    if (entry->rtekind != RTE_RELATION || entry->relkind == RELKIND_PARTITIONED_TABLE)
        return false;
    return rel->reloptkind == RELOPT_BASEREL ||
           (rel->baserestrictinfo && root->append_rel_array && root->append_rel_array[rel->relid] &&
            planner_rt_fetch(root->append_rel_array[rel->relid]->parent_relid, root)->relkind ==
                RELKIND_PARTITIONED_TABLE);
}

/*
 * TimescaleDB plans a chunk that a query names after this hook. It takes the paths that it finds for scans of
 * the chunk's uncompressed part, and fails if it cannot give one a join's values.
 */
static bool may_be_chunk(const RangeTblEntry *entry)
{
    return entry->rtekind == RTE_RELATION && has_superclass(entry->relid) &&
           !get_rel_relispartition(entry->relid) && OidIsValid(get_extension_oid("timescaledb", true));
}

static void add_table_paths(PlannerInfo *root, RelOptInfo *rel, Index id, RangeTblEntry *entry)
{
    if (previous_table_hook)
        previous_table_hook(root, rel, id, entry);
    if (ecef_settings.enable)
        ecef_readings_note_table(root, rel);
    if (!is_of_interest(root) || !is_scanned_whole(root, rel, entry))
        return;

    /* A subquery has given its own reason. */
    const char *problem =
        may_be_chunk(entry) ? "a chunk that the query names" : ecef_offer_selection(root, rel);
    if (entry->rtekind == RTE_RELATION)
        ecef_reasons_note(root, rel, "scan", problem);
}

/* The genetic search throws its relations away. */
static void note_join(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
                      JoinType type, JoinPathExtraData *extra)
{
    if (previous_join_hook)
        previous_join_hook(root, join, outer, inner, type, extra);
    if (root->join_rel_level && is_of_interest(root))
        ecef_readings_note_join(root, join, outer, inner, type, extra->restrictlist);
}

static void complete_join(PlannerInfo *root, RelOptInfo *join)
{
    generate_partitionwise_join_paths(root, join);
    ecef_reasons_note(root, join, "join", ecef_offer_selection(root, join));

    /* The last join gets its Gather once its columns are known. */
    if (!bms_is_subset(root->all_baserels, join->relids))
        generate_useful_gather_paths(root, join, false);
    set_cheapest(join);
}

/* A path that came any earlier would make the planner drop better ones of its own before they could be
 * weighed. */
static RelOptInfo *search_joins(PlannerInfo *root, int levels, List *relations)
{
    ListCell *cell;

    if (previous_search_hook)
        return previous_search_hook(root, levels, relations);
    if (enable_geqo && levels >= geqo_threshold)
        return geqo(root, levels, relations);
    if (!is_of_interest(root))
        return standard_join_search(root, levels, relations);

    List **joins = root->join_rel_level = palloc0((levels + 1) * sizeof *joins);
    joins[1] = relations;
    for (int level = 2; level <= levels; level++) {
        join_search_one_level(root, level);
        foreach (cell, joins[level])
            complete_join(root, lfirst(cell));
    }
    root->join_rel_level = NULL;
    if (!joins[levels])
        elog(ERROR, "no way to join %d relations", levels);
    return linitial(joins[levels]);
}

/* The inflated costs call for the JIT, which would take longer than what a node leaves to be done. */
static PlannedStmt *plan_statement(Query *query, const char *source, int options, ParamListInfo parameters)
{
    uint64 before = ecef_nodes_planned();
    PlannedStmt *statement = (previous_planner_hook ? previous_planner_hook
                                                    : standard_planner)(query, source, options, parameters);

    if (ecef_nodes_planned() != before)
        statement->jitFlags = PGJIT_NONE;
    return statement;
}

void ecef_planner_install(void)
{
    RegisterCustomScanMethods(&ecef_scan_methods);
    RegisterCustomScanMethods(&ecef_join_methods);
    RegisterCustomScanMethods(&ecef_aggregate_methods);
    RegisterCustomScanMethods(&ecef_helper_methods);
    previous_upper_hook = create_upper_paths_hook;
    create_upper_paths_hook = add_upper_paths;
    previous_table_hook = set_rel_pathlist_hook;
    set_rel_pathlist_hook = add_table_paths;
    previous_join_hook = set_join_pathlist_hook;
    set_join_pathlist_hook = note_join;
    previous_search_hook = join_search_hook;
    join_search_hook = search_joins;
    previous_planner_hook = planner_hook;
    planner_hook = plan_statement;
    ecef_reasons_install();
}
