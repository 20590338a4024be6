/* Tells which expressions can fail harmlessly, and catches their errors. */
#include "executor/attempt.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "compiler/code.h"

/* The built-in functions that give times are stable for the clock or the time zone alone. */
static bool is_impure_function(Oid function, void *context pg_attribute_unused())
{
    if (function >= FirstGenbkiObjectId)
        return !ecef_function_is_compiled(function);

    EcefType result = ecef_type_of(get_func_rettype(function), -1);
    return func_volatile(function) != PROVOLATILE_IMMUTABLE && !ecef_type_is_timestamp(result) &&
           result != ECEF_TYPE_DATE && !ecef_function_is_compiled(function);
}

static bool is_impure(Node *node, void *context)
{
    static const NodeTag plain[] = {T_List,        T_Var,       T_Const,           T_Param,
                                    T_FuncExpr,    T_OpExpr,    T_BoolExpr,        T_ScalarArrayOpExpr,
                                    T_CaseExpr,    T_ArrayExpr, T_CoalesceExpr,    T_MinMaxExpr,
                                    T_NullTest,    T_Aggref,    T_BooleanTest,     T_RelabelType,
                                    T_TargetEntry, T_CaseWhen,  T_SortGroupClause, T_SQLValueFunction};

    for (size_t i = 0; node && i < lengthof(plain); i++)
        if (nodeTag(node) == plain[i])
            return check_functions_in_node(node, is_impure_function, NULL) ||
                   expression_tree_walker(node, is_impure, context);
    return node != NULL;
}

bool ecef_is_pure(Node *expression)
{
    return !is_impure(expression, NULL);
}

/* PostGIS gives most of its errors no code of their own. */
static bool is_about_values(int code)
{
    return ERRCODE_TO_CATEGORY(code) == ERRCODE_DATA_EXCEPTION || code == ERRCODE_INTERNAL_ERROR;
}

bool ecef_attempt(ExprState *expression, ExprContext *context, const bool *impure, NullableDatum *result)
{
    MemoryContext caller = CurrentMemoryContext;
    volatile bool succeeded = true;

    PG_TRY();
    {
        result->value = ExecEvalExprSwitchContext(expression, context, &result->isnull);
    }
    PG_CATCH();
    {
        if (*impure || !is_about_values(geterrcode()))
            PG_RE_THROW();
        MemoryContextSwitchTo(caller);
        FlushErrorState();
        succeeded = false;
    }
    PG_END_TRY();
    return succeeded;
}
