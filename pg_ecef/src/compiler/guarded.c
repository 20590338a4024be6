/* Routes the function calls among an expression's steps through their guards. */
#include "compiler/guarded.h"

#include "executor/execExpr.h"
#include "nodes/nodeFuncs.h"

#include "compiler/guards.h"

static bool is_call(const Node *node)
{
    return IsA(node, FuncExpr) || IsA(node, OpExpr) || IsA(node, NullIfExpr) || IsA(node, ScalarArrayOpExpr);
}

/* These only choose among values, or gather them. */
static bool is_plain(const Node *node)
{
    static const NodeTag plain[] = {T_List,
                                    T_Var,
                                    T_Const,
                                    T_Param,
                                    T_BoolExpr,
                                    T_CaseExpr,
                                    T_CaseWhen,
                                    T_CaseTestExpr,
                                    T_CoalesceExpr,
                                    T_MinMaxExpr,
                                    T_NullTest,
                                    T_BooleanTest,
                                    T_RelabelType,
                                    T_TargetEntry,
                                    T_SQLValueFunction,
                                    T_Aggref,
                                    T_SortGroupClause};

    for (size_t i = 0; i < lengthof(plain); i++)
        if (nodeTag(node) == plain[i])
            return true;
    return IsA(node, ArrayExpr) && !((const ArrayExpr *)node)->multidims;
}

static bool lacks_guard(Node *node, void *context)
{
    EcefGuard guard;

    if (!node)
        return false;
    if (is_call(node) ? !ecef_guard_find(node, &guard) : !is_plain(node))
        return true;
    return expression_tree_walker(node, lacks_guard, context);
}

bool ecef_is_guarded(Node *expression)
{
    return !lacks_guard(expression, NULL);
}

bool ecef_is_total(Node *node)
{
    EcefGuard guard;

    return is_call(node) ? ecef_guard_find(node, &guard) && !guard.accepts : is_plain(node);
}

static bool is_partial(Node *node, void *context)
{
    return node &&
           (IsA(node, Param) || !ecef_is_total(node) || expression_tree_walker(node, is_partial, context));
}

bool ecef_cannot_fail(Node *expression)
{
    return !is_partial(expression, NULL);
}

/* It takes the place of a call's FmgrInfo, which is how the call finds it. */
typedef struct GuardedCall {
    FmgrInfo function;
    EcefGuard guard; /* which accepts anything if the function has none */
    EcefGuarding *guarding;
} GuardedCall;

static Datum call_if_accepted(FunctionCallInfo fcinfo)
{
    const GuardedCall *call = (GuardedCall *)fcinfo->flinfo;

    if (!call->guarding->lifted && (call->guarding->rejected || !ecef_guard_accepts(&call->guard, fcinfo))) {
        call->guarding->rejected = true;
        PG_RETURN_NULL();
    }
    return FunctionCallInvoke(fcinfo);
}

ExprState *ecef_guard(ExprState *expression, EcefGuarding *guarding)
{
    for (int i = 0; expression && i < expression->steps_len; i++) {
        ExprEvalStep *step = &expression->steps[i];
        ExprEvalOp op = ExecEvalStepOp(expression, step);

        if (op != EEOP_FUNCEXPR && op != EEOP_FUNCEXPR_STRICT && op != EEOP_FUNCEXPR_FUSAGE &&
            op != EEOP_FUNCEXPR_STRICT_FUSAGE)
            continue;

        GuardedCall *call = palloc(sizeof *call);
        *call = (GuardedCall){.function = *step->d.func.finfo, .guarding = guarding};
        if (!call->function.fn_expr || !is_call(call->function.fn_expr) ||
            !ecef_guard_find(call->function.fn_expr, &call->guard))
            call->guard.accepts = NULL;
        step->d.func.finfo = step->d.func.fcinfo_data->flinfo = &call->function;
        step->d.func.fn_addr = call_if_accepted;
    }
    return expression;
}
