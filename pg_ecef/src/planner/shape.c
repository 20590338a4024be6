/* Restates a reading as a chain of EcefQuery: one for each join, with what lies above the last in the first.
 */
#include "planner/stage.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/selfuncs.h"

#include "compiler/guarded.h"

/* Rows of several blocks, and ties, pass for each that a ranking needs. */
#define RANKING_SLACK 4

/* Conditions as the planner writes them, and the scalar functions that go with them. */
typedef struct Written {
    List *filters;
    Relids functions;
} Written;

static void add_clauses(Written *written, List *restrictions)
{
    written->filters = list_concat(written->filters, ecef_clauses_of(restrictions));
}

/* The conditions that decide on partners, or else those on the result. */
static List *conditions_of(const EcefReading *join, bool on_partners)
{
    List *chosen = NIL;
    ListCell *cell;

    foreach (cell, join->restrictions) {
        bool is_late = IS_OUTER_JOIN(join->type) &&
                       RINFO_IS_PUSHED_DOWN(lfirst_node(RestrictInfo, cell), join->rel->relids);

        if (is_late != on_partners)
            chosen = lappend(chosen, lfirst(cell));
    }
    return chosen;
}

/* Takes off what can be evaluated on the rows of the rest, and returns that. */
static const EcefReading *peel(const EcefReading *reading, Written *written)
{
    for (; reading->held && reading->held->kind == ECEF_READING_FUNCTION; reading = reading->streamed) {
        add_clauses(written, reading->held->restrictions);
        add_clauses(written, reading->restrictions);
        written->functions = bms_add_member(written->functions, (int)reading->held->rel->relid);
    }
    if (reading->kind != ECEF_READING_PLAN)
        add_clauses(written, reading->kind == ECEF_READING_JOIN ? conditions_of(reading, false)
                                                                : reading->restrictions);
    return reading;
}

static List *restated_filters(EcefStage *stage, const Written *written)
{
    return ecef_restate(stage, ecef_order_filters(stage->root, written->filters, written->functions));
}

/* `above` holds filters on the join's result, which only an inner one can take. */
static void take_join(EcefStage *stage, const EcefReading *join, Written above)
{
    EcefQuery *query = stage->query;
    Written streamed = {0}, conditions = {0};

    query->pairing = join->type == JOIN_INNER  ? ECEF_PAIR_INNER
                     : join->type == JOIN_LEFT ? ECEF_PAIR_LEFT
                     : join->type == JOIN_SEMI ? ECEF_PAIR_SEMI
                                               : ECEF_PAIR_ANTI;
    stage->sides[0] = peel(join->streamed, join->type == JOIN_INNER ? &conditions : &streamed);
    stage->sides[1] = peel(join->held, &conditions);
    add_clauses(&conditions, conditions_of(join, true));
    conditions.filters = list_concat(conditions.filters, above.filters);
    conditions.functions = bms_add_members(conditions.functions, above.functions);
    query->side_filters[0] = restated_filters(stage, &streamed);
    ecef_distribute_conditions(query, restated_filters(stage, &conditions));
}

static EcefStage new_stage(PlannerInfo *root, EcefShape *shape, bool selects)
{
    EcefStage stage = {.root = root, .shape = shape, .query = palloc0(sizeof(EcefQuery))};

    stage.query->selects = selects;
    return stage;
}

/* A scan leaves its filters with a subquery to the plan node. */
static void leave_subqueries(EcefShape *shape, Written *written)
{
    ListCell *cell;

    foreach (cell, written->filters) {
        if (contain_subplans(lfirst(cell)) && !contain_volatile_functions(lfirst(cell))) {
            shape->quals = lappend(shape->quals, lfirst(cell));
            written->filters = foreach_delete_current(written->filters, cell);
        }
    }
}

static EcefStage first_stage(PlannerInfo *root, EcefShape *shape, bool selects)
{
    EcefStage stage = new_stage(root, shape, selects);
    Written written = {0};
    const EcefReading *core = peel(shape->reading, &written);

    shape->query = stage.query;
    if (core->kind == ECEF_READING_JOIN && core->type == JOIN_INNER) {
        take_join(&stage, core, written);
        return stage;
    }
    stage.sides[0] = core;
    if (core->kind == ECEF_READING_PLAN && ecef_stage_take_window(&stage, core))
        add_clauses(&written, core->restrictions);
    else if (core->kind == ECEF_READING_PLAN || core->kind == ECEF_READING_FUNCTION)
        ecef_stage_refuse(&stage, "the rows of a subquery or a function, with no join");
    if (selects && shape->reading->kind == ECEF_READING_TABLE)
        leave_subqueries(shape, &written);
    stage.query->filters = restated_filters(&stage, &written);
    return stage;
}

static void finish(EcefStage *stage);

static void take_feeder(EcefStage *stage)
{
    EcefStage feeder = new_stage(stage->root, stage->shape, true);
    ListCell *cell;

    stage->query->feeder = feeder.query;
    take_join(&feeder, stage->sides[0], (Written){0});
    foreach (cell, stage->columns) {
        int input = foreach_current_index(cell);

        if (ecef_input_side(stage->query, input) != 0)
            continue;

        const Var *fed = ecef_restate(&feeder, lfirst(cell));
        if (!IsA(fed, Var))
            return;
        feeder.query->outputs = lappend_int(feeder.query->outputs, fed->varattno - 1);
        lfirst_int(list_nth_cell(stage->query->input_columns, input)) = fed->varattno - 1;
    }
    finish(&feeder);
    if (!ecef_is_guarded(ecef_query_expressions(feeder.query)))
        ecef_stage_refuse(stage, "a function that may fail, below a further join");
}

/* Side 1 holds every column. */
static void take_held_rows(EcefStage *stage)
{
    for (int input = 0; input < list_length(stage->columns); input++) {
        int held = ecef_stage_input(stage, list_nth(stage->columns, input), 1);

        lfirst_int(list_nth_cell(stage->query->input_columns, input)) = held;
    }
}

static void take_source(EcefStage *stage, int side)
{
    const EcefReading *reading = stage->sides[side], *named = reading;
    EcefQuery *query = stage->query;
    bool is_window = stage->window_root != NULL;

    while (named->streamed)
        named = named->streamed;
    query->aliases = lappend(
        query->aliases, makeString(planner_rt_fetch(named->rel->relid,
                                                    is_window && side == 1 ? stage->window_root : stage->root)
                                       ->eref->aliasname));
    if (is_window && side == 0) {
        query->sources[side] = ECEF_SOURCE_HELD;
        take_held_rows(stage);
    } else if (reading->kind == ECEF_READING_JOIN) {
        query->sources[side] = ECEF_SOURCE_FEEDER;
        take_feeder(stage);
    } else if (reading->kind == ECEF_READING_PLAN) {
        query->sources[side] = ECEF_SOURCE_PLAN;
        query->plans[side] = list_length(stage->shape->plans);
        stage->shape->plans = lappend(stage->shape->plans, (void *)reading);
    } else {
        query->leaves[side] = reading->leaves.leaves;
        query->batch_filters[side] = reading->leaves.batch_filters;
        if (!(ecef_sides_used((Node *)query->inputs) >> side & 1))
            ecef_stage_refuse(stage, "a table of which it reads no column");
    }
}

/* Once all inputs are known. Most values of an unknown type would be read from a table in vain. */
static void finish(EcefStage *stage)
{
    const EcefQuery *query = stage->query;
    ListCell *cell;

    for (int side = 0; side < ECEF_SIDES && stage->sides[side] && !stage->shape->problem; side++)
        take_source(stage, side);
    foreach (cell, query->inputs) {
        EcefType type = ecef_type_of(exprType(lfirst(cell)), exprTypmod(lfirst(cell)));

        if (type == ECEF_TYPE_NONE ||
            (type == ECEF_TYPE_OPAQUE &&
             query->sources[ecef_input_side(query, foreach_current_index(cell))] == ECEF_SOURCE_TABLE))
            ecef_stage_refuse(stage, "a column of this type");
    }
    if (list_length(query->inputs) > ECEF_MAX_INPUTS)
        ecef_stage_refuse(stage, "so many columns");
}

static void finish_first(EcefStage *stage)
{
    finish(stage);
    if (contain_volatile_functions(
            (Node *)list_make2(ecef_query_expressions(stage->query), stage->query->projections)))
        ecef_stage_refuse(stage, "a volatile function");
}

EcefShape ecef_shape_of_aggregation(PlannerInfo *root, const EcefReading *input, RelOptInfo *grouped,
                                    List *having)
{
    EcefShape shape = {.reading = input};
    EcefStage stage = first_stage(root, &shape, false);

    if (contain_subplans((Node *)list_make2(grouped->reltarget->exprs, having)))
        ecef_stage_refuse(&stage, "a subquery that runs for each row");
    ecef_stage_take_grouping(&stage, grouped->reltarget->exprs, having);
    finish_first(&stage);
    return shape;
}

static double rows_wished(PlannerInfo *root, const RelOptInfo *rel, const EcefWish *wish)
{
    double limit = 0;
    ListCell *cell;

    foreach (cell, wish->limit) {
        const Const *term = (Const *)estimate_expression_value(root, lfirst(cell));

        limit += !IsA(term, Const)   ? 100
                 : term->constisnull ? rel->rows
                                     : (double)DatumGetInt64(term->constvalue);
    }
    return RANKING_SLACK * Max(1, limit) *
           (wish->keys ? estimate_num_groups(root, wish->keys, rel->rows, NULL, NULL) : 1);
}

/* It only spares rows, so a part that cannot be restated is no reason to refuse. */
static void take_wish(EcefStage *stage)
{
    RelOptInfo *rel = stage->shape->reading->rel;
    EcefWish wish =
        stage->shape->quals || stage->shape->problem ? (EcefWish){0} : ecef_wish_for(stage->root, rel);
    EcefQuery *query = stage->query;

    double kept = wish.limit ? rows_wished(stage->root, rel, &wish) : INFINITY;

    if (kept > RANKING_SLACK * rel->rows / 2)
        return;
    query->keys = ecef_restate(stage, wish.keys);
    query->rank = wish.rank ? list_make1(ecef_restate(stage, wish.rank)) : NIL;
    query->rank_limit = ecef_restate(stage, wish.limit);
    query->descending = wish.descending;
    stage->shape->kept = kept;
    if (stage->shape->problem || !ecef_is_guarded((Node *)list_make2(query->keys, query->rank))) {
        query->keys = query->rank = query->rank_limit = NIL;
        stage->shape->problem = NULL;
    }
}

EcefShape ecef_shape_of_selection(PlannerInfo *root, const EcefReading *reading)
{
    EcefShape shape = {.reading = reading};
    EcefStage stage = first_stage(root, &shape, true);
    EcefQuery *query = stage.query;
    ListCell *cell;

    shape.results = list_concat_unique(list_concat_unique(NIL, reading->rel->reltarget->exprs),
                                       pull_var_clause((Node *)shape.quals, PVC_INCLUDE_PLACEHOLDERS));
    query->projections = ecef_restate(&stage, shape.results);
    foreach (cell, pull_var_clause((Node *)query->projections, 0))
        query->outputs = list_append_unique_int(query->outputs, lfirst_node(Var, cell)->varattno - 1);
    take_wish(&stage);
    finish_first(&stage);
    return shape;
}
