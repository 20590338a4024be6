/*
 * Finds the fastest way for a node to come by each relation's rows. A join streams one of the relations that
 * the planner has made it from, which may be a join again, and holds the other.
 */
#include "planner/planner.h"

#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"

#include "compiler/guarded.h"
#include "settings.h"

/* The joins that the planner considers grow exponentially with their relations. */
#define MOST_JOINED 6

/* Nanoseconds. */
#define PLAN_ROW 40
#define HELD_ROW 15
#define PROBING_ROW 3
#define BANDED_ROW 8
#define PAIR 1.5
#define FED_ROW 8

/* The share of all pairs within a band, if nothing else is known. */
#define BAND_SHARE 0.01

#define HELD_ROW_BYTES 24

/* What has been noted for one relation. */
typedef struct Notes {
    RelOptInfo *rel;
    List *restrictions; /* of a table */
    List *joins;        /* Pairing */
    EcefReading *reading;
} Notes;

typedef struct Pairing {
    RelOptInfo *outer, *inner;
    JoinType type;
    List *restrictions;
} Pairing;

/* For one query level. It goes with the planner's memory. */
typedef struct Level {
    dlist_node link;
    MemoryContextCallback on_reset;
    PlannerInfo *root;
    List *notes;
} Level;

static dlist_head levels = DLIST_STATIC_INIT(levels);

static void drop_level(void *level)
{
    dlist_delete(&((Level *)level)->link);
}

static Level *find_level(PlannerInfo *root)
{
    dlist_iter position;

    dlist_foreach (position, &levels)
        if (dlist_container(Level, link, position.cur)->root == root)
            return dlist_container(Level, link, position.cur);
    return NULL;
}

static bool is_point(Oid type, int32 typmod)
{
    return type >= FirstNormalObjectId && ecef_type_of(type, typmod) == ECEF_TYPE_GEOMETRY;
}

static bool has_positions(PlannerInfo *root, const RelOptInfo *rel)
{
    const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
    int coordinates = 0;
    ListCell *cell;

    if (entry->rtekind != RTE_RELATION) {
        foreach (cell, rel->reltarget->exprs)
            coordinates += 3 * is_point(exprType(lfirst(cell)), exprTypmod(lfirst(cell)));
        return coordinates >= 3 || (rel->subroot && find_level(rel->subroot));
    }

    Relation table = table_open(entry->relid, NoLock);
    for (int i = 0; i < RelationGetNumberOfAttributes(table) && coordinates < 3; i++) {
        const FormData_pg_attribute *column = TupleDescAttr(RelationGetDescr(table), i);

        coordinates += column->atttypid == FLOAT8OID
                           ? 1
                           : 3 * (column->attlen == -1 && is_point(column->atttypid, column->atttypmod));
    }
    table_close(table, NoLock);
    return coordinates >= 3;
}

static bool makes_points(Node *node, void *unused)
{
    if (node && IsA(node, FuncExpr) && is_point(exprType(node), exprTypmod(node)))
        return contain_var_clause(node);
    return expression_tree_walker(node, makes_points, unused);
}

bool ecef_query_has_positions(PlannerInfo *root)
{
    return find_level(root) != NULL;
}

static void open_level_if_needed(PlannerInfo *root)
{
    bool needed = false;

    if (find_level(root))
        return;
    for (int id = -1; !needed && (id = bms_next_member(root->all_baserels, id)) >= 0;)
        needed = has_positions(root, root->simple_rel_array[id]);
    if (!needed && !makes_points((Node *)root->parse->jointree, NULL) &&
        !makes_points((Node *)root->processed_tlist, NULL))
        return;

    Level *level = MemoryContextAlloc(root->planner_cxt, sizeof *level);
    *level = (Level){.on_reset = {.func = drop_level, .arg = level}, .root = root};
    MemoryContextRegisterResetCallback(root->planner_cxt, &level->on_reset);
    dlist_push_head(&levels, &level->link);
}

static Notes *notes_on(PlannerInfo *root, RelOptInfo *rel)
{
    Level *level = find_level(root);
    ListCell *cell;

    foreach (cell, level->notes)
        if (((Notes *)lfirst(cell))->rel == rel)
            return lfirst(cell);

    Notes *notes = palloc0(sizeof *notes);
    notes->rel = rel;
    level->notes = lcons(notes, level->notes);
    return notes;
}

/* TimescaleDB later takes the filters that it applies to whole batches off the list of a chunk that is named.
 */
void ecef_readings_note_table(PlannerInfo *root, RelOptInfo *rel)
{
    const AppendRelInfo *member = root->append_rel_array ? root->append_rel_array[rel->relid] : NULL;

    /* A chunk's hypertable comes after it, and has the same columns. */
    if (!member || planner_rt_fetch(member->parent_relid, root)->relkind != RELKIND_RELATION)
        open_level_if_needed(root);
    if (rel->reloptkind == RELOPT_BASEREL && find_level(root))
        notes_on(root, rel)->restrictions = list_copy(rel->baserestrictinfo);
}

void ecef_readings_note_join(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
                             JoinType type, List *restrictions)
{
    if ((type != JOIN_INNER && type != JOIN_LEFT && type != JOIN_SEMI && type != JOIN_ANTI) ||
        join->reloptkind != RELOPT_JOINREL || inner->reloptkind != RELOPT_BASEREL ||
        bms_num_members(join->relids) > MOST_JOINED)
        return;

    Notes *notes = notes_on(root, join);
    notes->joins =
        lappend(notes->joins, memcpy(palloc(sizeof(Pairing)), &(Pairing){outer, inner, type, restrictions},
                                     sizeof(Pairing)));
}

Node *ecef_scalar_function(PlannerInfo *root, Index relation)
{
    const RangeTblEntry *entry = planner_rt_fetch(relation, root);
    Node *call =
        entry->rtekind == RTE_FUNCTION && !entry->funcordinality && list_length(entry->functions) == 1
            ? linitial_node(RangeTblFunction, entry->functions)->funcexpr
            : NULL;

    return call && !expression_returns_set(call) && !contain_subplans(call) &&
                   !type_is_rowtype(exprType(call))
               ? call
               : NULL;
}

static EcefReading *new_reading(RelOptInfo *rel, EcefReadingKind kind, List *restrictions,
                                const char *problem)
{
    EcefReading *reading = palloc(sizeof *reading);

    *reading = (EcefReading){.rel = rel, .kind = kind, .restrictions = restrictions, .problem = problem};
    return reading;
}

List *ecef_clauses_of(List *restrictions)
{
    List *clauses = NIL;
    ListCell *cell;

    foreach (cell, restrictions)
        clauses = lappend(clauses, lfirst_node(RestrictInfo, cell)->clause);
    return clauses;
}

static List *columns_used(const EcefReading *reading)
{
    return pull_var_clause(
        (Node *)list_make2(reading->rel->reltarget->exprs, ecef_clauses_of(reading->restrictions)),
        PVC_RECURSE_PLACEHOLDERS);
}

static bool uses_type(const EcefReading *reading, EcefType type)
{
    ListCell *cell;

    foreach (cell, columns_used(reading))
        if (ecef_type_of(exprType(lfirst(cell)), exprTypmod(lfirst(cell))) == type)
            return true;
    return false;
}

static EcefReading *read_table(PlannerInfo *root, RelOptInfo *rel, List *restrictions, Path *path)
{
    EcefReading *reading = new_reading(rel, ECEF_READING_TABLE, restrictions, NULL);

    reading->uses_index = ecef_path_uses_index(path);
    if (planner_rt_fetch(rel->relid, root)->tablesample || !ecef_leaves_find(root, path, &reading->leaves))
        reading->problem = "a table that is empty, sampled or not stored here";
    else if (!ecef_leaves_are_readable(reading->leaves.leaves, uses_type(reading, ECEF_TYPE_UUID)))
        reading->problem = "another access method, or compressed chunks of this version of TimescaleDB";
    reading->rows = reading->leaves.heap_rows + reading->leaves.batch_rows;
    reading->time = ecef_time_to_read(rel, &reading->leaves);
    return reading;
}

/* A run that is handed back would call them twice. */
static bool has_volatile_calls(PlannerInfo *root, const RangeTblEntry *entry, List *restrictions)
{
    ListCell *cell;

    foreach (cell, root->glob->subroots)
        if (lfirst(cell) && contain_volatile_functions((Node *)((PlannerInfo *)lfirst(cell))->parse))
            return true;
    return contain_volatile_functions((Node *)list_make4(entry->subquery, entry->functions,
                                                         entry->values_lists, ecef_clauses_of(restrictions)));
}

static EcefReading *read_plan(PlannerInfo *root, RelOptInfo *rel, List *restrictions)
{
    EcefReading *reading = new_reading(rel, ECEF_READING_PLAN, restrictions, NULL);
    const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
    bool is_known = entry->rtekind == RTE_SUBQUERY || entry->rtekind == RTE_FUNCTION ||
                    entry->rtekind == RTE_VALUES || entry->rtekind == RTE_RELATION ||
                    (entry->rtekind == RTE_CTE && !entry->self_reference);

    reading->path = entry->rtekind == RTE_SUBQUERY ? NULL : rel->cheapest_total_path;
    reading->rows = rel->rows;
    reading->time = (reading->path ? ecef_time_of_stock(root, reading->path) : 0) + rel->rows * PLAN_ROW;
    if (!is_known || entry->inh || rel->lateral_relids || rel->fdwroutine || entry->tablesample ||
        IS_DUMMY_REL(rel) || extract_actual_clauses(restrictions, true) ||
        has_volatile_calls(root, entry, restrictions))
        reading->problem = "a relation that is lateral, foreign, a union or volatile";
    return reading;
}

EcefReading *ecef_reading_of_table(PlannerInfo *root, RelOptInfo *rel, Path *path)
{
    EcefReading *reading = read_table(root, rel, rel->baserestrictinfo, path);

    if (rel->reloptkind == RELOPT_BASEREL)
        notes_on(root, rel)->reading = reading;
    return reading;
}

bool ecef_is_probed(const RelOptInfo *rel)
{
    ListCell *cell;

    foreach (cell, rel->pathlist)
        if (((Path *)lfirst(cell))->param_info)
            return true;
    return false;
}

/* A table of a join is left to its own plan for an index, or for what the steps cannot take, unless that plan
 * could raise an error on a row that the join spares. */
static EcefReading *in_join(PlannerInfo *root, EcefReading *reading)
{
    if (reading->kind != ECEF_READING_TABLE || reading->problem ||
        planner_rt_fetch(reading->rel->relid, root)->inh || reading->leaves.batch_rows > 0)
        return reading;

    bool must = !ecef_is_guarded((Node *)ecef_clauses_of(reading->restrictions)) ||
                uses_type(reading, ECEF_TYPE_OPAQUE) || uses_type(reading, ECEF_TYPE_NONE);
    if (!must && !reading->uses_index)
        return reading;

    EcefReading *plan = read_plan(root, reading->rel, reading->restrictions);
    return !plan->problem && (must || plan->time < reading->time) &&
                   (!ecef_is_probed(reading->rel) || ecef_filters_are_harmless(reading->restrictions))
               ? plan
               : reading;
}

static bool has_band(List *restrictions)
{
    int bounds = 0;
    Node *lesser, *greater;
    ListCell *cell;

    foreach (cell, restrictions)
        bounds += ecef_is_word_order((Node *)lfirst_node(RestrictInfo, cell)->clause, &lesser, &greater) &&
                  ecef_type_is_timestamp(ecef_type_of(exprType(lesser), -1));
    return bounds >= 2;
}

/* Those with equal keys. Each key is taken to be independent, until one side's rows are told apart. */
static double count_pairs(PlannerInfo *root, const Pairing *join)
{
    double most = Max(join->outer->rows, join->inner->rows), values = 1;
    ListCell *cell;

    foreach (cell, join->restrictions) {
        RestrictInfo *restriction = lfirst(cell);

        if (restriction->can_join && ecef_is_word_equality((Node *)restriction->clause))
            values *= Max(
                estimate_num_groups(root, list_make1(get_leftop(restriction->clause)), most, NULL, NULL),
                estimate_num_groups(root, list_make1(get_rightop(restriction->clause)), most, NULL, NULL));
    }
    return join->outer->rows * join->inner->rows / Min(values, most) *
           (has_band(join->restrictions) ? BAND_SHARE : 1);
}

/* A held side that does not fit has both tables read for each of its parts. The estimate may be twice too
 * high. */
static void add_parts(EcefReading *reading, const Pairing *join)
{
    double parts =
        join->inner->rows * (join->inner->reltarget->width + HELD_ROW_BYTES) / (double)ecef_work_bytes();

    if (parts <= 2)
        return;
    if (reading->streamed->kind == ECEF_READING_TABLE && reading->held->kind == ECEF_READING_TABLE &&
        (join->type == JOIN_INNER || join->type == JOIN_SEMI) &&
        reading->rows < join->outer->rows * join->inner->rows)
        reading->time += parts * (reading->streamed->time + reading->held->time);
    else
        reading->problem = "both sides of the join exceed pg_ecef.work_mem";
}

static EcefReading *read_join(PlannerInfo *root, RelOptInfo *rel, const Pairing *join)
{
    EcefReading *reading = new_reading(rel, ECEF_READING_JOIN, join->restrictions, NULL);
    EcefReading *streamed = reading->streamed = ecef_reading_of(root, join->outer);
    EcefReading *held = reading->held = ecef_reading_of(root, join->inner);

    reading->type = join->type;
    reading->problem = streamed->problem ? streamed->problem : held->problem;
    if (streamed->kind == ECEF_READING_FUNCTION ||
        (held->kind == ECEF_READING_FUNCTION && join->type != JOIN_INNER))
        reading->problem = "a function that is not joined to a table's rows";
    if (reading->problem || held->kind == ECEF_READING_FUNCTION) {
        reading->time = streamed->time;
        reading->rows = streamed->rows;
        return reading;
    }
    streamed = reading->streamed = in_join(root, streamed);
    held = reading->held = in_join(root, held);
    reading->rows = count_pairs(root, join);
    if ((join->type == JOIN_SEMI || join->type == JOIN_ANTI) && list_length(join->restrictions) == 1 &&
        reading->rows < join->outer->rows * join->inner->rows)
        reading->rows = 0; /* The key alone decides. */
    reading->time = streamed->time + held->time + join->inner->rows * HELD_ROW + reading->rows * PAIR +
                    join->outer->rows * (PROBING_ROW + BANDED_ROW * has_band(join->restrictions) +
                                         FED_ROW * (streamed->kind == ECEF_READING_JOIN)) +
                    (streamed->kind == ECEF_READING_PLAN ? streamed->rows * HELD_ROW : 0);
    add_parts(reading, join);
    return reading;
}

static EcefReading *read_best_join(PlannerInfo *root, const Notes *notes)
{
    EcefReading *best =
        new_reading(notes->rel, ECEF_READING_JOIN, NIL, "a full join, a join of joins, or so many relations");
    ListCell *cell;

    foreach (cell, notes->joins) {
        EcefReading *reading = read_join(root, notes->rel, lfirst(cell));

        if (best->problem || (!reading->problem && reading->time < best->time))
            best = reading;
    }
    return best;
}

EcefReading *ecef_reading_of(PlannerInfo *root, RelOptInfo *rel)
{
    Notes *notes = notes_on(root, rel);

    if (notes->reading)
        return notes->reading;
    if (IS_JOIN_REL(rel))
        return notes->reading = read_best_join(root, notes);

    List *restrictions = notes->restrictions ? notes->restrictions : rel->baserestrictinfo;
    if (rel->reloptkind != RELOPT_BASEREL)
        notes->reading = new_reading(rel, ECEF_READING_PLAN, NIL, "no table");
    else if (ecef_scalar_function(root, rel->relid))
        notes->reading = new_reading(rel, ECEF_READING_FUNCTION, restrictions, NULL);
    else if (rel->rtekind == RTE_RELATION && !rel->lateral_relids)
        notes->reading = read_table(root, rel, restrictions, rel->cheapest_total_path);
    else
        notes->reading = read_plan(root, rel, restrictions);
    return notes->reading;
}
