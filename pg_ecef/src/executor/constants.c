/* Evaluates a query's constants, each at most once, and puts their values in place. */
#include "executor/constants.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "executor/fallible.h"

static Const *constant_of(Node *expression, NullableDatum result)
{
    int16 length;
    bool by_value;

    get_typlenbyval(exprType(expression), &length, &by_value);
    if (!result.isnull)
        result.value = length == -1 ? PointerGetDatum(PG_DETOAST_DATUM_COPY(result.value))
                                    : datumCopy(result.value, by_value, length);
    return makeConst(exprType(expression), exprTypmod(expression), exprCollation(expression), length,
                     result.value, result.isnull, by_value);
}

/* Returns NULL if it is not yet needed, and a guard rejects it. */
static Const *evaluate(EcefConstants *constants, int position, bool needed)
{
    ListCell *value = list_nth_cell(constants->values, position);
    Node *expression = list_nth(constants->expressions, position);
    NullableDatum result;

    if (lfirst(value))
        return lfirst(value);

    MemoryContext caller = MemoryContextSwitchTo(constants->memory);
    ExprState *state = ExecInitExpr((Expr *)expression, NULL);
    result.value = ExecEvalExprSwitchContext(needed ? state : ecef_guard(state, &constants->guarding),
                                             constants->context, &result.isnull);
    if (needed || !constants->guarding.rejected)
        lfirst(value) = constant_of(expression, result);
    MemoryContextSwitchTo(caller);
    return lfirst(value);
}

static ParamExternData *fetch_pending(ParamListInfo pending, int id, bool speculative pg_attribute_unused(),
                                      ParamExternData *workspace)
{
    EcefConstants *constants = pending->paramFetchArg;
    Node *expression = list_nth(constants->expressions, id - 1);

    *workspace = (ParamExternData){.isnull = true, .ptype = exprType(expression)};
    if (constants->guarding.rejected)
        return workspace;

    const Const *value = evaluate(constants, id - 1, true);
    constants->learned = true;
    workspace->value = value->constvalue;
    workspace->isnull = value->constisnull;
    return workspace;
}

static int position_of(EcefConstants *constants, Node *expression)
{
    ListCell *cell;

    foreach (cell, constants->expressions)
        if (equal(lfirst(cell), expression))
            return foreach_current_index(cell);

    MemoryContext caller = MemoryContextSwitchTo(constants->memory);
    constants->expressions = lappend(constants->expressions, expression);
    constants->values = lappend(constants->values, NULL);
    MemoryContextSwitchTo(caller);
    return constants->pending->numParams++;
}

/* As in PostgreSQL's plan, filters that read no column come before any row, up to the first that is not met.
 */
static void evaluate_gates(EcefConstants *constants, List *filters)
{
    ListCell *cell;

    foreach (cell, filters) {
        if (!ecef_is_constant(lfirst(cell)))
            return;

        const Const *gate = evaluate(constants, position_of(constants, lfirst(cell)), true);
        if (gate->constisnull || !DatumGetBool(gate->constvalue))
            return;
    }
}

EcefConstants *ecef_constants_create(const EcefQuery *query, ExprContext *context, List *harmless,
                                     bool stops_early)
{
    EcefConstants *constants = palloc(sizeof *constants);

    *constants = (EcefConstants){.query = query,
                                 .context = context,
                                 .memory = CurrentMemoryContext,
                                 .pending = makeParamList(0),
                                 .harmless = harmless,
                                 .stops_early = stops_early};
    constants->pending->paramFetch = fetch_pending;
    constants->pending->paramFetchArg = constants;
    evaluate_gates(constants, ecef_query_is_join(query) ? query->side_filters[1] : query->filters);
    return constants;
}

static bool awaits_fallible_subquery(Node *node, void *context)
{
    const EcefConstants *constants = context;
    const Param *parameter = (Param *)node;

    if (node && IsA(node, Param))
        return parameter->paramkind == PARAM_EXEC &&
               constants->context->ecxt_param_exec_vals[parameter->paramid].execPlan &&
               !list_member_int(constants->harmless, parameter->paramid);
    return expression_tree_walker(node, awaits_fallible_subquery, context);
}

static Node *bind_constants(Node *node, void *context)
{
    EcefConstants *constants = context;

    if (!node || IsA(node, Const))
        return node;
    if (!ecef_is_constant(node))
        return expression_tree_mutator(node, bind_constants, context);

    int position = position_of(constants, node);
    if (ecef_is_guarded(node) && !awaits_fallible_subquery(node, constants))
        evaluate(constants, position, false);
    if (list_nth(constants->values, position))
        return list_nth(constants->values, position);

    Param *pending = makeNode(Param);
    pending->paramkind = PARAM_EXTERN;
    pending->paramid = position + 1;
    pending->paramtype = exprType(node);
    pending->paramtypmod = exprTypmod(node);
    pending->paramcollid = exprCollation(node);
    pending->location = -1;
    return (Node *)pending;
}

static EcefQuery *bind_query(EcefConstants *constants, const EcefQuery *query)
{
    EcefQuery *bound = palloc(sizeof *bound);
    List **lists = ecef_query_lists(bound);

    *bound = *query;
    for (int i = 0; i < ECEF_BOUND_LISTS; i++)
        lists[i] = (List *)bind_constants((Node *)lists[i], constants);
    bound->feeder = query->feeder ? bind_query(constants, query->feeder) : NULL;
    return bound;
}

EcefQuery *ecef_constants_bind(EcefConstants *constants)
{
    EcefQuery *bound = bind_query(constants, constants->query);

    constants->learned = false;
    constants->problem = constants->guarding.rejected ? "a constant might raise an error"
                                                      : ecef_fallible_arrange(bound, constants->stops_early);
    return bound;
}

bool ecef_constants_are_known(const EcefConstants *constants)
{
    return !list_member_ptr(constants->values, NULL);
}
