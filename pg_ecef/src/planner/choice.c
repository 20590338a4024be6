/*
 * Decides whether a node is worth offering, by estimated times. Its path then costs as much less than
 * PostgreSQL's as it is faster, which keeps it on the scale of that relation's other paths, inflated or not.
 */
#include "planner/planner.h"

#include "catalog/pg_aggregate.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/selfuncs.h"

#include "compiler/guarded.h"
#include "cores.h"
#include "settings.h"

/* A query without a spatial function is taken only from this many rows. */
#define LEAST_PLAIN_ROWS 50000

/* Nanoseconds. */
#define RETURNED_ROW 30
#define SORTED_ROW 150
#define STOCK_AGGREGATED_ROW 25
#define AGGREGATED_ROW 1
#define RANKED_ROW 3
#define SKIPPING_PROBE 4000 /* of TimescaleDB's SkipScan, in one chunk */
#define SKIPPING_BATCH 30000

/* A select list that takes this long is worth PostgreSQL's own workers. */
#define HEAVY_TARGETS 1000

#define SLOWER "its plan is estimated to be as fast, as with an index or on few rows"

typedef struct Weighed {
    double time;
    bool spatial, ranks, keeps_values;
    const char *problem;
} Weighed;

/* The cheapest that needs no values from another relation, or NULL. */
static Path *cheapest_of(List *paths)
{
    Path *cheapest = NULL;
    ListCell *cell;

    foreach (cell, paths) {
        Path *path = lfirst(cell);
        if (!path->param_info && (!cheapest || path->total_cost < cheapest->total_cost))
            cheapest = path;
    }
    return cheapest;
}

static double most_rows(const EcefReading *reading)
{
    return reading ? Max(reading->rows, Max(most_rows(reading->streamed), most_rows(reading->held))) : 0;
}

static const EcefReading *without_functions(const EcefReading *reading)
{
    return reading->held && reading->held->kind == ECEF_READING_FUNCTION
               ? without_functions(reading->streamed)
               : reading;
}

/* Adds the time of the steps, and of the filters that they lack. */
static void weigh_stage(const EcefQuery *query, const EcefReading *reading, Weighed *weighed)
{
    EcefCode *code = palloc(sizeof *code);
    const EcefReading *core = without_functions(reading);
    bool is_join = ecef_query_is_join(query) && core->streamed;

    if (query->feeder)
        weigh_stage(query->feeder, is_join ? core->streamed : core, weighed);
    if (!weighed->problem)
        weighed->problem = ecef_compile(query, ecef_dictionary_create(CurrentMemoryContext), code);
    if (weighed->problem)
        return;
    if (code->partial && !code->spatial)
        weighed->problem = "a filter that it does not know, and no spatial one";
    weighed->time += core->rows * ecef_time_of_steps(&code->main);
    if (is_join)
        weighed->time += core->streamed->rel->rows * ecef_time_of_steps(&code->sides[0]) +
                         core->held->rows * ecef_time_of_steps(&code->sides[1]);
    if (code->partial)
        weighed->time += 2 * reading->rel->rows * ecef_time_to_evaluate(ecef_query_expressions(query));
    weighed->spatial |= code->spatial;
    weighed->ranks = code->ranks;
    weighed->keeps_values = code->keeps_values;
    pfree(code);
}

static Weighed weigh(const EcefShape *shape)
{
    Weighed weighed = {.time = shape->reading->time + shape->window_time + ecef_settings.setup_ms * 1e6,
                       .problem = shape->problem};

    if (!weighed.problem)
        weigh_stage(shape->query, shape->reading, &weighed);
    if (!weighed.problem && !weighed.spatial && most_rows(shape->reading) < LEAST_PLAIN_ROWS)
        weighed.problem = "few rows, and no spatial function that it knows";
    return weighed;
}

static bool is_streamed_from_table(const EcefQuery *query)
{
    return query->feeder ? is_streamed_from_table(query->feeder) : query->sources[0] == ECEF_SOURCE_TABLE;
}

static bool allows_workers(PlannerInfo *root, const RelOptInfo *rel)
{
    return root->glob->parallelModeOK && rel->consider_parallel && max_parallel_workers_per_gather > 0;
}

/* A subquery's plan is shared with the one to hand back to, which workers do not have. */
static bool can_use_workers(PlannerInfo *root, const EcefShape *shape, const Weighed *weighed)
{
    ListCell *cell;

    foreach (cell, shape->plans) {
        const EcefReading *plan = lfirst(cell);

        if (!plan->path || !plan->path->parallel_safe)
            return false;
    }
    return allows_workers(root, shape->reading->rel) && 5 * weighed->time >= ecef_worker_setup_ms() * 1e6 &&
           is_streamed_from_table(shape->query) && !weighed->keeps_values &&
           is_parallel_safe(
               root, (Node *)list_make2(ecef_query_expressions(shape->query), shape->query->projections));
}

static double time_ratio(PlannerInfo *root, const EcefShape *shape, double ours, bool with_workers,
                         double stock)
{
    return (with_workers ? ecef_time_in_parallel(ours) : ours) /
           Max(1, allows_workers(root, shape->reading->rel) ? ecef_time_in_parallel(stock) : stock);
}

/* Row-level security orders a policy before the user's filters, which steps evaluated eagerly would not keep.
 */
static const char *check_query(const PlannerInfo *root)
{
    CmdType command = root->parse->commandType;

    return (command != CMD_SELECT && command != CMD_INSERT) || root->rowMarks || root->qual_security_level > 0
               ? "rows that are locked or written, or under a security policy"
               : NULL;
}

/* Spares a lookup the time of any further thought. */
static bool is_trivial(PlannerInfo *root, Path *stock)
{
    return stock->rows * HEAVY_TARGETS < ecef_settings.setup_ms * 1e6 &&
           ecef_time_of_stock(root, stock) < ecef_settings.setup_ms * 1e6;
}

static bool is_ours(Path *path)
{
    return ecef_path_time(IsA(path, ProjectionPath) ? ((ProjectionPath *)path)->subpath : path) >= 0;
}

static double time_of_stock_aggregation(const EcefQuery *query, double rows)
{
    double time =
        STOCK_AGGREGATED_ROW + ecef_time_to_evaluate((Node *)list_make2(query->keys, query->aggregates));
    ListCell *cell;

    foreach (cell, query->aggregates)
        time +=
            lfirst_node(Aggref, cell)->aggorder || lfirst_node(Aggref, cell)->aggdistinct ? SORTED_ROW : 0;
    return rows * time;
}

const char *ecef_offer_aggregation(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having)
{
    Path *stock = cheapest_of(grouped->pathlist), *below = input->cheapest_total_path;
    if (!stock || IsA(stock, MinMaxAggPath) || is_trivial(root, below))
        return SLOWER;

    const EcefReading *reading = ecef_reading_of(root, input);
    if (check_query(root) || reading->problem || root->parse->groupingSets)
        return check_query(root) ? check_query(root) : reading->problem ? reading->problem : "grouping sets";

    EcefShape shape = ecef_shape_of_aggregation(root, reading, grouped, having);
    Weighed weighed = weigh(&shape);
    if (weighed.problem)
        return weighed.problem;

    bool with_workers = can_use_workers(root, &shape, &weighed);
    double time = weighed.time + input->rows * AGGREGATED_ROW;
    double ratio = time_ratio(root, &shape, time, with_workers,
                              ecef_time_of_stock(root, below) + shape.stock_window_time +
                                  time_of_stock_aggregation(shape.query, input->rows));
    if (ratio >= 1 && !is_ours(below))
        return SLOWER;

    Path *sorted = ecef_limit_find_sorted_plan(root, grouped, stock, &shape);
    if (sorted &&
        sorted->startup_cost + (sorted->total_cost - sorted->startup_cost) *
                                   Min(1, root->limit_tuples > 0 ? root->limit_tuples / sorted->rows : 1) <
            stock->total_cost * ratio)
        return "the first groups are all that is wanted";

    Path *path = ecef_path_create(root, grouped, sorted ? sorted : stock, &shape, time, with_workers);
    path->pathkeys = sorted ? ecef_limit_pathkeys(root) : NIL;
    path->startup_cost = path->total_cost = stock->total_cost * Min(1, ratio);

    /* With no other path left, TimescaleDB's hook finds no aggregation to plan again. */
    grouped->pathlist = list_make1(path);
    grouped->partial_pathlist = NIL;
    return NULL;
}

/*
 * Whether some plan keeps rows from the relation's filters: it probes an index with another table's values,
 * or joins a third table first. The node's low cost could turn the planner away from that plan.
 */
static bool join_can_spare_rows(const PlannerInfo *root, const RelOptInfo *rel)
{
    return IS_JOIN_REL(rel) ? !bms_is_subset(root->all_baserels, rel->relids) : ecef_is_probed(rel);
}

static bool is_harmless(const EcefReading *reading)
{
    return !reading ||
           (reading->kind != ECEF_READING_FUNCTION && ecef_filters_are_harmless(reading->restrictions) &&
            is_harmless(reading->streamed) && is_harmless(reading->held));
}

/* TimescaleDB may later skip from one value of an ordered path to the next. This is the time of that. */
static double time_of_skipping(PlannerInfo *root, const EcefShape *shape)
{
    const EcefReading *table = shape->reading;
    ListCell *cell;

    foreach (cell, root->distinct_pathkeys && table->kind == ECEF_READING_TABLE &&
                           planner_rt_fetch(table->rel->relid, root)->inh
                       ? table->rel->pathlist
                       : NIL)
        if (pathkeys_contained_in(root->query_pathkeys, ((Path *)lfirst(cell))->pathkeys))
            return estimate_num_groups(
                       root, get_sortgrouplist_exprs(root->parse->distinctClause, root->processed_tlist),
                       table->rel->rows, NULL, NULL) *
                   bms_num_members(table->leaves.tables) *
                   (table->leaves.batch_rows > table->leaves.heap_rows ? SKIPPING_BATCH : SKIPPING_PROBE);
    return INFINITY;
}

/* TimescaleDB's estimate for compressed chunks leaves out the filters on their rows. */
static double rows_selected(PlannerInfo *root, const EcefReading *reading, const Path *stock)
{
    if (reading->kind != ECEF_READING_TABLE || reading->leaves.batch_rows == 0)
        return stock->rows;
    return Min(stock->rows, clamp_row_est(reading->rows * clauselist_selectivity(root, reading->restrictions,
                                                                                 0, JOIN_INNER, NULL)));
}

/* The node's own workers leave the select list to one process. */
static void offer_partial_scan(PlannerInfo *root, RelOptInfo *rel, const EcefShape *shape, const Path *whole)
{
    Node *targets = (Node *)root->processed_tlist;

    if (rel->partial_pathlist && !ecef_query_is_join(shape->query) && !shape->query->feeder &&
        !shape->quals && ecef_is_guarded(ecef_query_expressions(shape->query)) && !ecef_is_guarded(targets) &&
        ecef_time_to_evaluate(targets) >= HEAVY_TARGETS)
        add_partial_path(rel, ecef_path_create_partial(
                                  whole, ((Path *)linitial(rel->partial_pathlist))->parallel_workers));
}

/* add_path frees the paths of the list that a new one beats, and `stock` lies below ours. */
static void put_in_place(RelOptInfo *rel, Path *path, Path *stock)
{
    rel->pathlist = list_delete_ptr(rel->pathlist, stock);
    add_path(rel, path);
}

static const char *check_selection(PlannerInfo *root, RelOptInfo *rel, const Path *stock)
{
    if (!stock || IS_DUMMY_REL(rel) || rel->lateral_relids)
        return "a relation that is empty or depends on another";
    if (ecef_limit_can_stop_scan(root, rel))
        return "the first rows may be all that is wanted";
    return root->hasPseudoConstantQuals ? "a filter that reads no column" : check_query(root);
}

/* The other paths stay, so an ordered or a parallel one can still win for the sake of what lies above. */
const char *ecef_offer_selection(PlannerInfo *root, RelOptInfo *rel)
{
    Path *stock = cheapest_of(rel->pathlist);
    const char *problem = check_selection(root, rel, stock);

    if (problem)
        return problem;
    if (is_trivial(root, stock))
        return SLOWER;

    const EcefReading *reading = IS_SIMPLE_REL(rel) && rel->rtekind == RTE_RELATION
                                     ? ecef_reading_of_table(root, rel, stock)
                                     : ecef_reading_of(root, rel);
    if (reading->problem)
        return reading->problem;
    if (join_can_spare_rows(root, rel) && !is_harmless(reading))
        return "a further join may spare a row on which a filter fails";

    EcefShape shape = ecef_shape_of_selection(root, reading);
    Weighed weighed = weigh(&shape);
    if (weighed.problem)
        return weighed.problem;

    double selected = rows_selected(root, reading, stock),
           rows = weighed.ranks ? Min(selected, shape.kept) : selected;
    double time = weighed.time + rows * RETURNED_ROW + (weighed.ranks ? selected * RANKED_ROW : 0);
    double spared =
        (selected - rows) *
        (RETURNED_ROW + ecef_time_to_evaluate((Node *)list_make2(shape.query->keys, shape.query->rank)));
    double stock_time = Min(ecef_time_of_stock(root, stock) + shape.stock_window_time + spared,
                            time_of_skipping(root, &shape));
    bool with_workers = can_use_workers(root, &shape, &weighed);
    double ratio = time_ratio(root, &shape, time, with_workers, stock_time);

    if (!weighed.spatial && reading->kind == ECEF_READING_TABLE && rows > reading->rows / 2)
        return "most rows pass, and no filter is spatial";
    if (ratio >= 0.9)
        return SLOWER;

    Path *path = ecef_path_create(root, rel, stock, &shape, time, with_workers);
    path->rows = rows;
    /* The ratio already allows for workers. */
    path->total_cost =
        ratio * (rel->partial_pathlist
                     ? Min(stock->total_cost, ((Path *)linitial(rel->partial_pathlist))->total_cost)
                     : stock->total_cost);
    path->startup_cost = Min(stock->startup_cost, path->total_cost);
    if (with_workers && !weighed.ranks)
        offer_partial_scan(root, rel, &shape, path);

    put_in_place(rel, path, stock);
    return NULL;
}
