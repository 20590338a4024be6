/* Restates the planner's expressions on a stage's inputs. */
#include "planner/stage.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_func.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

typedef struct Restating {
    EcefStage *stage;
    int window_side; /* within the window's subquery, whose row a column is read from; or else -1 */
} Restating;

void ecef_stage_refuse(EcefStage *stage, const char *problem)
{
    if (!stage->shape->problem)
        stage->shape->problem = problem;
}

int ecef_stage_input(EcefStage *stage, const Var *column, int side)
{
    EcefQuery *query = stage->query;
    ListCell *cell;

    foreach (cell, stage->columns)
        if (lfirst_node(Var, cell)->varno == column->varno &&
            lfirst_node(Var, cell)->varattno == column->varattno &&
            ecef_input_side(query, foreach_current_index(cell)) == side)
            return foreach_current_index(cell);

    RangeTblEntry *entry =
        planner_rt_fetch(column->varno, stage->window_root ? stage->window_root : stage->root);
    char *name = entry->rtekind == RTE_RELATION ? get_attname(entry->relid, column->varattno, false)
                                                : get_rte_attribute_name(entry, column->varattno);
    int input = list_length(query->inputs);

    stage->columns = lappend(stage->columns, (Var *)column);
    query->inputs = lappend(query->inputs, makeVar(side + 1, (AttrNumber)(input + 1), column->vartype,
                                                   column->vartypmod, column->varcollid, 0));
    query->input_names = lappend(query->input_names, makeString(name));
    query->input_columns = lappend_int(query->input_columns, column->varattno);
    return input;
}

static Node *refused(EcefStage *stage, Node *node, const char *problem)
{
    ecef_stage_refuse(stage, problem);
    return (Node *)makeNullConst(exprType(node), exprTypmod(node), exprCollation(node));
}

static Node *restate(Node *node, void *context);

static Node *restate_column(const Restating *restating, Var *column)
{
    EcefStage *stage = restating->stage;
    int side = restating->window_side;

    if (side < 0 && column->varattno >= 0 && ecef_scalar_function(stage->root, column->varno))
        return restate(ecef_scalar_function(stage->root, column->varno), (void *)restating);
    if (column->varattno <= 0)
        return refused(stage, (Node *)column, "a system column or a whole row");
    if (side < 0 && stage->window_root && (Index)column->varno == stage->window_relation)
        return ecef_restate_within(
            stage, get_tle_by_resno(stage->window_root->parse->targetList, column->varattno)->expr, 0);
    for (int s = 0; s < ECEF_SIDES && side < 0 && !stage->window_root; s++)
        if (stage->sides[s] && bms_is_member(column->varno, stage->sides[s]->rel->relids))
            side = s;
    if (side < 0)
        return refused(stage, (Node *)column, "a column of another relation");

    int input = ecef_stage_input(stage, column, side);
    return copyObjectImpl(list_nth(stage->query->inputs, input));
}

/* Below the node that fills the gaps, time_bucket_gapfill is time_bucket. */
static Node *without_gap_filling(FuncExpr *call)
{
    const char *symbol =
        list_length(call->args) == 4 ? ecef_function_symbol(call->funcid, "timescaledb") : NULL;

    if (!symbol || strncmp(symbol, "ts_gapfill_", strlen("ts_gapfill_")) != 0 ||
        strcmp(get_func_name(call->funcid), "time_bucket_gapfill") != 0)
        return (Node *)call;

    Oid types[] = {exprType(linitial(call->args)), exprType(lsecond(call->args))};
    List *name = list_make2(makeString(get_namespace_name(get_func_namespace(call->funcid))),
                            makeString("time_bucket"));
    Oid bucket = LookupFuncName(name, lengthof(types), types, true);

    return OidIsValid(bucket) ? (Node *)makeFuncExpr(bucket, call->funcresulttype,
                                                     list_make2(linitial(call->args), lsecond(call->args)),
                                                     InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL)
                              : (Node *)call;
}

static Node *restate(Node *node, void *context)
{
    const Restating *restating = context;

    if (!node)
        return NULL;
    if (IsA(node, Var))
        return restate_column(restating, (Var *)node);
    if (IsA(node, WindowFunc) && restating->window_side == 0)
        return ecef_restate_within(restating->stage, linitial(((WindowFunc *)node)->args), 1);
    if (IsA(node, PlaceHolderVar))
        return refused(restating->stage, node, "an expression of a subquery below an outer join");
    if (IsA(node, SubPlan) || IsA(node, AlternativeSubPlan))
        return refused(restating->stage, node, "a subquery that runs for each row");
    if (IsA(node, FuncExpr))
        node = without_gap_filling((FuncExpr *)node);
    return expression_tree_mutator(node, restate, context);
}

void *ecef_restate_within(EcefStage *stage, void *expression, int side)
{
    Node *result = restate(expression, &(Restating){stage, side});

    fix_opfuncids(result);
    return result;
}

void *ecef_restate(EcefStage *stage, void *expression)
{
    return ecef_restate_within(stage, expression, -1);
}

int ecef_sides_used(Node *expression)
{
    int sides = 0;
    ListCell *cell;

    foreach (cell, pull_var_clause(expression, PVC_RECURSE_AGGREGATES))
        sides |= 1 << (lfirst_node(Var, cell)->varno - 1);
    return sides;
}
