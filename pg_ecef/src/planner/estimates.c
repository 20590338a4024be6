/*
 * Estimates times, for PostgreSQL's paths and for ours. Its own costs cannot decide between the two: PostGIS
 * declares some that are hundreds of times its functions' time on points, and TimescaleDB leaves filters out.
 *
 * The figures are nanoseconds on a server core. Where PostgreSQL's estimate of rows is a guess, they err
 * towards a fast plan of its own.
 */
#include "planner/planner.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "compiler/guards.h"
#include "cores.h"

/* PostgreSQL's evaluator. */
#define BUILT_IN_CALL 10
#define NUMERIC_CALL 70
#define CHEAP_EXTENSION_CALL 45
#define COSTLY_CALL 200 /* a distance, or a text */
#define UNKNOWN_CALL 1000

/* PostgreSQL's plans. */
#define SEQUENTIAL_ROW 45
#define INDEXED_ROW 90
#define RESCAN 1500
#define DECOMPRESSED_ROW 15
#define JOINED_ROW 40
#define JOINED_PAIR 15

/* The share of a table in a window that each row of a join gives, of which PostgreSQL assumes a ninth. */
#define WINDOW_SHARE 0.001

/* The share of its partners that EXISTS looks at. */
#define EXISTS_SHARE 0.3

/* Ours. Reading is partly from the cache; at this share, a first read is less than 1.5 times the estimate. */
#define UNCACHED_SHARE 0.8
#define HEAP_ROW 12
#define HEAP_VALUE 3
#define SKIPPED_ROW 0.5 /* each batch is asked, where TimescaleDB has an index */
#define STEP 0.3
#define HOST_STEP 12
#define MEMO_STEP 4

static double time_of_call(Node *call, Oid function)
{
    QualCost declared = {0};
    EcefGuard guard;

    if (function < FirstGenbkiObjectId)
        return exprType(call) == NUMERICOID ? NUMERIC_CALL : BUILT_IN_CALL;
    add_function_cost(NULL, function, NULL, &declared);
    if (declared.per_tuple <= 50 * cpu_operator_cost)
        return CHEAP_EXTENSION_CALL;
    return declared.per_tuple <= 1000 * cpu_operator_cost || ecef_guard_find(call, &guard) ? COSTLY_CALL
                                                                                           : UNKNOWN_CALL;
}

static bool add_calls(Node *node, void *time)
{
    if (!node)
        return false;
    if (IsA(node, RestrictInfo))
        return add_calls((Node *)((RestrictInfo *)node)->clause, time);
    if (IsA(node, FuncExpr))
        *(double *)time += time_of_call(node, ((FuncExpr *)node)->funcid);
    else if (IsA(node, OpExpr))
        *(double *)time += time_of_call(node, get_opcode(((OpExpr *)node)->opno));
    else if (IsA(node, ScalarArrayOpExpr) || IsA(node, Aggref))
        *(double *)time += 2 * BUILT_IN_CALL;
    return expression_tree_walker(node, add_calls, time);
}

double ecef_time_to_evaluate(Node *expression)
{
    double time = 0;

    add_calls(expression, &time);
    return time;
}

/* For one row. The cheap ones come first, and spare the others. */
static double time_of_filters(PlannerInfo *root, List *restrictions)
{
    double cheap = 0, costly = 0;
    List *first = NIL;
    ListCell *cell;

    foreach (cell, restrictions) {
        RestrictInfo *restriction = lfirst(cell);
        double time = ecef_time_to_evaluate((Node *)restriction);

        *(time < CHEAP_EXTENSION_CALL ? &cheap : &costly) += time;
        /* An estimate made here must not stay on the RestrictInfo. */
        if (time < CHEAP_EXTENSION_CALL)
            first = lappend(first, restriction->norm_selec >= 0 ? (void *)restriction : restriction->clause);
    }
    return cheap + (costly > 0 ? costly * clauselist_selectivity(root, first, 0, JOIN_INNER, NULL) : 0);
}

static List *columns_of(const RelOptInfo *table)
{
    List *used = list_concat(extract_actual_clauses(table->baserestrictinfo, false), table->reltarget->exprs);

    return list_concat_unique(NIL, pull_var_clause((Node *)used, PVC_RECURSE_PLACEHOLDERS));
}

/* For one row of a compressed batch. */
static double time_to_decode(const RelOptInfo *table)
{
    double time = 1;
    ListCell *cell;

    foreach (cell, columns_of(table)) {
        EcefType type = ecef_type_of(exprType(lfirst(cell)), -1);

        time += type >= ECEF_TYPE_NUMERIC ? 25 : ecef_type_is_float(type) ? 7 : 2;
    }
    return time;
}

double ecef_time_to_read(const RelOptInfo *table, const EcefLeaves *leaves)
{
    return UNCACHED_SHARE * (leaves->heap_rows * (HEAP_ROW + HEAP_VALUE * list_length(columns_of(table))) +
                             leaves->batch_rows * time_to_decode(table)) +
           leaves->skipped_rows * SKIPPED_ROW;
}

double ecef_time_of_steps(const EcefProgram *program)
{
    double time = 0;

    for (const EcefStep *step = program->steps; step < program->steps + program->step_count; step++)
        time += step->op >= ECEF_FIRST_HOST_OP ? HOST_STEP
                : step->op == ECEF_OP_MEMO     ? MEMO_STEP
                                               : STEP * (step->op != ECEF_OP_CONSTANT);
    return time;
}

typedef struct Fetched {
    double heap, indexed, decompressed;
} Fetched;

static bool is_probed_by_window(const Path *path)
{
    ListCell *cell;

    foreach (cell, path->param_info ? path->param_info->ppi_clauses : NIL)
        if (lfirst_node(RestrictInfo, cell)->mergeopfamilies)
            return false;
    return path->param_info != NULL;
}

static void count_fetched(PlannerInfo *root, Path *path, Fetched *fetched)
{
    double decompressed = ecef_path_rows_decompressed(root, path);
    ListCell *cell;

    if (decompressed >= 0) {
        fetched->decompressed += decompressed;
    } else if (IsA(path, IndexPath) || IsA(path, BitmapHeapPath)) {
        Cost cost;
        Selectivity share;

        cost_bitmap_tree_node(IsA(path, IndexPath) ? path : ((BitmapHeapPath *)path)->bitmapqual, &cost,
                              &share);
        fetched->indexed +=
            path->parent->tuples * (is_probed_by_window(path) ? Min(share, WINDOW_SHARE) : share);
    } else if (path->pathtype == T_SeqScan) {
        fetched->heap += path->parent->tuples;
    } else {
        foreach (cell, ecef_path_sources(path))
            count_fetched(root, lfirst(cell), fetched);
    }
}

/* Sets how many rows it looks at. */
static double time_of_table(PlannerInfo *root, Path *path, double *rows)
{
    const RelOptInfo *table = path->parent;
    List *restrictions =
        list_concat_copy(table->baserestrictinfo, path->param_info ? path->param_info->ppi_clauses : NIL);
    Fetched fetched = {0};

    count_fetched(root, path, &fetched);
    *rows = fetched.heap + fetched.indexed + fetched.decompressed;

    /* The filters that a probe takes have already been counted in what it fetches. */
    double filters =
        path->param_info ? ecef_time_to_evaluate((Node *)restrictions) : time_of_filters(root, restrictions);
    return RESCAN + fetched.heap * SEQUENTIAL_ROW + fetched.indexed * INDEXED_ROW + *rows * filters +
           (fetched.decompressed > 0 ? fetched.decompressed * (DECOMPRESSED_ROW + 1.5 * time_to_decode(table))
                                     : 0);
}

static double time_of_path(PlannerInfo *root, Path *path, double *rows);

static double time_of_loop(PlannerInfo *root, const JoinPath *join, double loops, double *pairs)
{
    Path *inner = join->innerjoinpath;
    double rows, once = time_of_path(root, inner, &rows);
    double share = join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI ? EXISTS_SHARE : 1;

    *pairs = loops * Min(rows, inner->rows) * share;
    if (IsA(inner, MaterialPath) || (inner->pathtype == T_FunctionScan && !inner->param_info))
        return once;
    return IsA(inner, MemoizePath) ? Min(loops, inner->parent->tuples) * once + loops * JOINED_ROW
                                   : loops * once * share;
}

static double time_of_join(PlannerInfo *root, const JoinPath *join)
{
    const RelOptInfo *outer = join->outerjoinpath->parent, *inner = join->innerjoinpath->parent;
    double ignored, pairs = outer->rows * inner->rows,
                    time = time_of_path(root, join->outerjoinpath, &ignored);
    List *equalities = IsA(join, HashPath)    ? ((const HashPath *)join)->path_hashclauses
                       : IsA(join, MergePath) ? ((const MergePath *)join)->path_mergeclauses
                                              : NIL;
    ListCell *cell;

    if (IsA(join, NestPath))
        time +=
            time_of_loop(root, join, join->path.param_info ? join->outerjoinpath->rows : outer->rows, &pairs);
    else
        time += time_of_path(root, join->innerjoinpath, &ignored) + (outer->rows + inner->rows) * JOINED_ROW;
    foreach (cell, equalities)
        pairs *= Max(0, lfirst_node(RestrictInfo, cell)->norm_selec);
    return time + pairs * (JOINED_PAIR +
                           time_of_filters(root, list_difference_ptr(join->joinrestrictinfo, equalities)));
}

static double time_of_path(PlannerInfo *root, Path *path, double *rows)
{
    List *sources = ecef_path_sources(path);

    check_stack_depth();
    *rows = path->rows;
    if (ecef_path_time(path) >= 0)
        return ecef_path_time(path);
    if (list_length(sources) == 1 && ((Path *)linitial(sources))->parent == path->parent)
        return time_of_path(root, linitial(sources), rows);
    if (IsA(path, UniquePath))
        return time_of_path(root, ((UniquePath *)path)->subpath, rows) + path->parent->rows * JOINED_ROW;
    if (IsA(path, NestPath) || IsA(path, HashPath) || IsA(path, MergePath))
        return time_of_join(root, (JoinPath *)path);
    if (IS_SIMPLE_REL(path->parent) && path->parent->rtekind == RTE_RELATION)
        return time_of_table(root, path, rows);
    if (IS_SIMPLE_REL(path->parent) && ecef_scalar_function(root, path->parent->relid))
        return 3 * JOINED_ROW + ecef_time_to_evaluate(ecef_scalar_function(root, path->parent->relid));

    /* A subquery takes as long below a node of ours, so only its rows count. */
    return path->rows * JOINED_ROW;
}

double ecef_time_of_stock(PlannerInfo *root, Path *path)
{
    double rows;

    return time_of_path(root, path, &rows);
}

double ecef_time_in_parallel(double time)
{
    double processes = Min(max_parallel_workers_per_gather + 1, ecef_cores());

    return Min(time, (ecef_worker_setup_ms() * 1e6 * (processes - 1) + time) / processes);
}
