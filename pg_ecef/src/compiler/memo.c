/*
 * Compiles the calls that stay PostgreSQL's: LIKE on a name, the month of a time, a numeric as a float. Their
 * one varying argument takes few values, so each result is computed once and remembered.
 */
#include "compiler/compiler.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "compiler/guards.h"

static List **arguments_of(Node *call)
{
    if (IsA(call, FuncExpr))
        return &((FuncExpr *)call)->args;
    if (IsA(call, OpExpr))
        return &((OpExpr *)call)->args;
    return IsA(call, ScalarArrayOpExpr) ? &((ScalarArrayOpExpr *)call)->args : NULL;
}

static int add_memo(EcefCode *code, EcefMemoCall memo)
{
    ListCell *cell;

    foreach (cell, code->memos)
        if (equal(((EcefMemoCall *)lfirst(cell))->call, memo.call))
            return foreach_current_index(cell);
    code->memos = lappend(code->memos, memcpy(palloc(sizeof memo), &memo, sizeof memo));
    return list_length(code->memos) - 1;
}

/* It needs a guard, as the steps evaluate it for rows that PostgreSQL would spare. */
EcefValue ecef_compile_memo(EcefCompiler *c, Node *call)
{
    EcefMemoCall memo = {.result = ecef_type_of(exprType(call), exprTypmod(call))};
    EcefValue value = {0};
    EcefGuard guard;
    int varying = 0;
    ListCell *cell;

    if (!arguments_of(call) || memo.result == ECEF_TYPE_NONE || memo.result == ECEF_TYPE_GEOMETRY ||
        !ecef_guard_find(call, &guard))
        return ecef_refuse(c, "this call");
    memo.call = copyObjectImpl(call);
    foreach (cell, *arguments_of(memo.call)) {
        Node *argument = lfirst(cell);

        if (!ecef_is_constant(argument)) {
            value = ecef_compile_expression(c, argument);
            lfirst(cell) =
                makeVar(1, 1, exprType(argument), exprTypmod(argument), exprCollation(argument), 0);
            varying++;
        } else if (!IsA(argument, Const)) {
            ecef_emit(c, ECEF_OP_REQUIRE, ecef_emit_int(c, 0));
            lfirst(cell) = makeNullConst(exprType(argument), exprTypmod(argument), exprCollation(argument));
        }
    }
    if (c->refusal || varying != 1 || value.type == ECEF_TYPE_GEOMETRY || ecef_type_is_float(value.type))
        return ecef_refuse(c, "this call");
    memo.argument = value.type;

    EcefStep step = {.op = ECEF_OP_MEMO, .in = {value.reg}, .immediate = add_memo(c->code, memo)};
    return ecef_scalar(memo.result, ecef_emit_step(c, step));
}
