/* Evaluates a query's constants, each at most once, and puts their values in place. */
#include "executor/constants.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "executor/attempt.h"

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

/* Returns NULL if it is only attempted, and fails. */
static Const *evaluate(EcefConstants *constants, int position, bool needed)
{
    ListCell *value = list_nth_cell(constants->values, position);
    Node *expression = list_nth(constants->expressions, position);
    NullableDatum result;

    if (lfirst(value))
        return lfirst(value);

    MemoryContext caller = MemoryContextSwitchTo(constants->memory);
    constants->impure = needed;
    if (ecef_attempt(ExecInitExpr((Expr *)expression, NULL), constants->context, &constants->impure, &result))
        lfirst(value) = constant_of(expression, result);
    constants->impure = false;
    MemoryContextSwitchTo(caller);
    return lfirst(value);
}

static ParamExternData *fetch_pending(ParamListInfo pending, int id, bool speculative pg_attribute_unused(),
                                      ParamExternData *workspace)
{
    EcefConstants *constants = pending->paramFetchArg;
    const Const *value = evaluate(constants, id - 1, true);

    constants->learned = true;
    *workspace = (ParamExternData){
        .value = value->constvalue, .isnull = value->constisnull, .ptype = value->consttype};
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

EcefConstants *ecef_constants_create(const EcefQuery *query, ExprContext *context)
{
    EcefConstants *constants = palloc(sizeof *constants);

    *constants = (EcefConstants){
        .query = query, .context = context, .memory = CurrentMemoryContext, .pending = makeParamList(0)};
    constants->pending->paramFetch = fetch_pending;
    constants->pending->paramFetchArg = constants;
    evaluate_gates(constants, ecef_query_is_join(query) ? query->side_filters[1] : query->filters);
    return constants;
}

static bool awaits_subquery(Node *node, void *context)
{
    const ParamExecData *results = ((ExprContext *)context)->ecxt_param_exec_vals;

    if (node && IsA(node, Param))
        return ((Param *)node)->paramkind == PARAM_EXEC && results[((Param *)node)->paramid].execPlan;
    return expression_tree_walker(node, awaits_subquery, context);
}

static Node *bind_constants(Node *node, void *context)
{
    EcefConstants *constants = context;

    if (!node || IsA(node, Const))
        return node;
    if (!ecef_is_constant(node))
        return expression_tree_mutator(node, bind_constants, context);

    int position = position_of(constants, node);
    if (ecef_is_pure(node) && !awaits_subquery(node, constants->context))
        constants->failed |= !evaluate(constants, position, false);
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

EcefQuery *ecef_constants_bind(EcefConstants *constants)
{
    EcefQuery *bound = palloc(sizeof *bound);
    List **expressions[] = {
        &bound->side_filters[0], &bound->side_filters[1], &bound->join_keys, &bound->filters, &bound->keys,
        &bound->aggregates};

    *bound = *constants->query;
    constants->learned = false;
    for (size_t i = 0; i < lengthof(expressions); i++)
        *expressions[i] = (List *)bind_constants((Node *)*expressions[i], constants);
    return bound;
}
