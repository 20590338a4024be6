/*
 * Compiles expression nodes. No step sees a NULL, since loading one defers its row. So IS NULL is false,
 * COALESCE is its first argument, and AND, OR and CASE evaluate all their arms.
 */
#include "compiler/compiler.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "frames/geometry.h"

/* A call may be compiled twice, which in a deep expression would take time without end. */
#define MAX_VISITS 20000

static EcefType type_of(const Node *node)
{
    return ecef_type_of(exprType(node), exprTypmod(node));
}

static EcefValue compile_column(EcefCompiler *c, const Var *column)
{
    int input = column->varattno - 1;
    EcefValue value = ecef_scalar(type_of((const Node *)column), ecef_emit(c, ECEF_OP_LOAD, input, 0));

    if (value.type == ECEF_TYPE_NONE)
        return ecef_refuse(c, "a column of this type");
    if (value.type == ECEF_TYPE_GEOMETRY) {
        value.y = ecef_emit(c, ECEF_OP_LOAD, input, 1);
        value.z = ecef_emit(c, ECEF_OP_LOAD, input, 2);
        value.srid = ecef_emit(c, ECEF_OP_SRID, input);
    }
    return value;
}

static EcefValue compile_constant_point(EcefCompiler *c, Datum geometry)
{
    const EcefStoredPoint *point = ecef_geometry_as_point(PG_DETOAST_DATUM_PACKED(geometry));

    if (!point || ECEF_BEYOND(fabs(point->x) + fabs(point->y) + fabs(point->z), ECEF_MAX_COORDINATE))
        return ecef_refuse(c, "a constant geometry that is not a finite POINT Z");
    return (EcefValue){
        .type = ECEF_TYPE_GEOMETRY,
        .reg = ecef_emit_float(c, point->x),
        .y = ecef_emit_float(c, point->y),
        .z = ecef_emit_float(c, point->z),
        .srid = ecef_emit_int(c, ecef_geometry_srid(point->srid)),
    };
}

/* Defers every row, and returns a register to stand for the value. */
static int await_constant(EcefCompiler *c)
{
    int zero = ecef_emit_int(c, 0);

    ecef_emit(c, ECEF_OP_REQUIRE, zero);
    return zero;
}

static EcefValue compile_constant(EcefCompiler *c, Node *node)
{
    EcefType type = type_of(node);

    if (type == ECEF_TYPE_NONE)
        return ecef_refuse(c, "a constant of this type");
    if (!IsA(node, Const))
        return ecef_scalar(type, await_constant(c));

    const Const *constant = (Const *)node;
    if (constant->constisnull)
        return ecef_refuse(c, "a NULL constant");
    if (type == ECEF_TYPE_GEOMETRY)
        return compile_constant_point(c, constant->constvalue);

    EcefWord word = ecef_word_from_datum(type, constant->constvalue, c->dictionary);
    if (ecef_type_is_float(type) && ECEF_BEYOND(word.f, ECEF_MAX_FLOAT))
        return ecef_refuse(c, "a constant that is NaN, infinite or huge");
    return ecef_scalar(type, ecef_emit_int(c, word.i));
}

bool ecef_constant_argument(EcefCompiler *c, const EcefCall *call, int position, Datum *value)
{
    Node *argument = list_nth(call->args, position);

    if (!ecef_is_constant(argument) || (IsA(argument, Const) && ((Const *)argument)->constisnull)) {
        ecef_refuse(c, "a varying or NULL argument where it needs a constant");
        return false;
    }
    if (IsA(argument, Const))
        *value = ((Const *)argument)->constvalue;
    else
        await_constant(c);
    return IsA(argument, Const);
}

static const EcefFunction *find_in(const EcefFunction *table, const char *name)
{
    for (; name && table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

static bool is_built_in(Oid object)
{
    return object < FirstGenbkiObjectId;
}

static const EcefFunction *find_function(Oid function)
{
    const struct {
        const EcefFunction *table;
        const char *library;
    } extensions[] = {
        {ecef_postgis_functions, "postgis"},
        {ecef_frame_functions, "pg_ecef"},
        {ecef_timescaledb_functions, "timescaledb"},
    };
    const EcefFunction *found = NULL;

    if (is_built_in(function)) {
        const char *name = get_func_name(function);
        found = find_in(ecef_scalar_functions, name);
        return found ? found : find_in(ecef_time_functions, name);
    }
    for (size_t i = 0; i < lengthof(extensions) && !found; i++)
        found = find_in(extensions[i].table, ecef_function_symbol(function, extensions[i].library));
    return found;
}

static EcefValue compile_call(EcefCompiler *c, const EcefFunction *function, List *args, Oid result,
                              Oid collation)
{
    if (!function)
        return ecef_refuse(c, "this function or operator");

    EcefCall call = {args, ecef_type_of(result, -1), collation, function->variant};
    return function->compile(c, &call);
}

static const EcefFunction *find_operator(Oid operator_oid)
{
    return is_built_in(operator_oid) ? find_in(ecef_scalar_functions, get_opname(operator_oid))
                                     : find_function(get_opcode(operator_oid));
}

static EcefValue compile_logic(EcefCompiler *c, const BoolExpr *logic)
{
    int reg = ecef_compile_expression(c, linitial(logic->args)).reg;
    ListCell *cell;

    if (logic->boolop == NOT_EXPR)
        reg = ecef_emit(c, ECEF_OP_NOT, reg);
    for_each_from (cell, logic->args, 1)
        reg = ecef_emit(c, logic->boolop == AND_EXPR ? ECEF_OP_AND : ECEF_OP_OR, reg,
                        ecef_compile_expression(c, lfirst(cell)).reg);
    return ecef_scalar(ECEF_TYPE_BOOL, reg);
}

/* The elements of a constant array, or one stand-in while its value is unknown. */
static List *array_elements(Node *array)
{
    Oid type = get_base_element_type(exprType(array));
    List *elements = NIL;
    int16 length;
    bool by_value, is_null;
    Datum value;

    if (!IsA(array, Const)) {
        Param *unknown = makeNode(Param);
        unknown->paramtype = type;
        unknown->paramtypmod = -1;
        return list_make1(unknown);
    }
    get_typlenbyval(type, &length, &by_value);
    ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(((Const *)array)->constvalue), 0, NULL);
    while (list_length(elements) <= ECEF_MAX_REGISTERS && array_iterate(iterator, &value, &is_null))
        elements =
            list_append_unique(elements, makeConst(type, -1, InvalidOid, length, value, is_null, by_value));
    return elements;
}

static EcefValue compile_list_test(EcefCompiler *c, const ScalarArrayOpExpr *test)
{
    Node *array = lsecond(test->args);
    int reg = ecef_emit_int(c, !test->useOr);
    ListCell *cell;

    if (!ecef_is_constant(array) || (IsA(array, Const) && ((Const *)array)->constisnull))
        return ecef_refuse(c, "a varying or NULL array");

    /* An empty array does not spare the left side its evaluation. */
    ecef_compile_expression(c, linitial(test->args));
    List *elements = array_elements(array);
    if (list_length(elements) > ECEF_MAX_REGISTERS)
        return ecef_refuse(c, "so long a list");
    foreach (cell, elements) {
        List *args = list_make2(linitial(test->args), lfirst(cell));
        EcefValue holds = compile_call(c, find_operator(test->opno), args, BOOLOID, test->inputcollid);

        reg = ecef_emit(c, test->useOr ? ECEF_OP_OR : ECEF_OP_AND, reg, holds.reg);
    }
    return ecef_scalar(ECEF_TYPE_BOOL, reg);
}

static EcefValue compile_case(EcefCompiler *c, const CaseExpr *choice)
{
    EcefType type = type_of((const Node *)choice);

    if (choice->arg || type == ECEF_TYPE_GEOMETRY || type == ECEF_TYPE_NONE)
        return ecef_refuse(c, "this form of CASE");

    int reg = ecef_compile_expression(c, (Node *)choice->defresult).reg;
    for (int i = list_length(choice->args) - 1; i >= 0; i--) {
        const CaseWhen *arm = list_nth(choice->args, i);
        int condition = ecef_compile_expression(c, (Node *)arm->expr).reg;

        reg =
            ecef_emit(c, ECEF_OP_SELECT, condition, ecef_compile_expression(c, (Node *)arm->result).reg, reg);
    }
    return ecef_scalar(type, reg);
}

static EcefValue compile_extreme(EcefCompiler *c, const MinMaxExpr *extreme)
{
    EcefValue best = ecef_compile_expression(c, linitial(extreme->args));
    EcefOp less = ecef_type_is_float(best.type) ? ECEF_OP_LT_F : ECEF_OP_LT_I;
    ListCell *cell;

    if (!ecef_type_is_ordered(best.type))
        return ecef_refuse(c, "LEAST or GREATEST of this type");
    for_each_from (cell, extreme->args, 1) {
        int next = ecef_compile_expression(c, lfirst(cell)).reg;
        int better =
            extreme->op == IS_LEAST ? ecef_emit(c, less, next, best.reg) : ecef_emit(c, less, best.reg, next);

        best = ecef_scalar(best.type, ecef_emit(c, ECEF_OP_SELECT, better, next, best.reg));
    }
    return best;
}

static EcefValue compile_null_test(EcefCompiler *c, const NullTest *test)
{
    ecef_compile_expression(c, (Node *)test->arg);
    return ecef_scalar(ECEF_TYPE_BOOL, ecef_emit_int(c, test->nulltesttype == IS_NOT_NULL));
}

static EcefValue compile_truth_test(EcefCompiler *c, const BooleanTest *test)
{
    EcefValue value = ecef_compile_expression(c, (Node *)test->arg);

    if (test->booltesttype == IS_TRUE || test->booltesttype == IS_NOT_FALSE)
        return value;
    if (test->booltesttype == IS_FALSE || test->booltesttype == IS_NOT_TRUE)
        return ecef_scalar(ECEF_TYPE_BOOL, ecef_emit(c, ECEF_OP_NOT, value.reg));
    return ecef_scalar(ECEF_TYPE_BOOL, ecef_emit_int(c, test->booltesttype == IS_NOT_UNKNOWN));
}

/* Some casts keep the bytes and change their meaning, such as integer to oid or text to char(n). */
static EcefValue compile_relabel(EcefCompiler *c, const RelabelType *cast)
{
    EcefValue value = ecef_compile_expression(c, (Node *)cast->arg);

    return value.type == type_of((const Node *)cast) ? value : ecef_refuse(c, "this cast");
}

static EcefValue compile_coalesce(EcefCompiler *c, const CoalesceExpr *choice)
{
    EcefValue value = ecef_compile_expression(c, linitial(choice->args));

    return value.type == type_of((const Node *)choice) ? value : ecef_refuse(c, "COALESCE of this type");
}

/* The rows for which it is NULL are deferred. */
static EcefValue compile_null_if(EcefCompiler *c, const NullIfExpr *call)
{
    EcefValue equal = compile_call(c, find_operator(call->opno), call->args, BOOLOID, call->inputcollid);

    ecef_emit(c, ECEF_OP_REQUIRE, ecef_emit(c, ECEF_OP_NOT, equal.reg));
    return ecef_compile_expression(c, linitial(call->args));
}

static EcefValue compile_node(EcefCompiler *c, Node *expression)
{
    switch (nodeTag(expression)) {
    case T_Var:
        return compile_column(c, (Var *)expression);
    case T_FuncExpr: {
        const FuncExpr *call = (FuncExpr *)expression;
        return compile_call(c, find_function(call->funcid), call->args, call->funcresulttype,
                            call->inputcollid);
    }
    case T_OpExpr: {
        const OpExpr *call = (OpExpr *)expression;
        return compile_call(c, find_operator(call->opno), call->args, call->opresulttype, call->inputcollid);
    }
    case T_NullIfExpr:
        return compile_null_if(c, (NullIfExpr *)expression);
    case T_BoolExpr:
        return compile_logic(c, (BoolExpr *)expression);
    case T_ScalarArrayOpExpr:
        return compile_list_test(c, (ScalarArrayOpExpr *)expression);
    case T_CaseExpr:
        return compile_case(c, (CaseExpr *)expression);
    case T_MinMaxExpr:
        return compile_extreme(c, (MinMaxExpr *)expression);
    case T_NullTest:
        return compile_null_test(c, (NullTest *)expression);
    case T_BooleanTest:
        return compile_truth_test(c, (BooleanTest *)expression);
    case T_RelabelType:
        return compile_relabel(c, (RelabelType *)expression);
    case T_CoalesceExpr:
        return compile_coalesce(c, (CoalesceExpr *)expression);
    default:
        return ecef_refuse(c, "this kind of expression");
    }
}

EcefValue ecef_compile_expression(EcefCompiler *c, Node *expression)
{
    check_stack_depth();
    if (c->refusal || ++c->visits > MAX_VISITS)
        return ecef_refuse(c, "so many operations");
    if (ecef_is_constant(expression))
        return compile_constant(c, expression);

    EcefMark mark = ecef_mark(c);
    EcefValue value = compile_node(c, expression);
    const char *refusal = c->refusal;

    if (refusal && !c->argument_refused) {
        ecef_back_out(c, mark);
        value = ecef_compile_memo(c, expression);
        c->refusal = c->refusal ? refusal : NULL;
    }
    c->argument_refused = c->refusal != NULL;
    return value;
}

/* The name of a built-in operator between two values whose words have one meaning, or "". */
static const char *operator_on_words(Node *clause)
{
    const OpExpr *test = (OpExpr *)clause;

    if (!IsA(clause, OpExpr) || list_length(test->args) != 2 || !is_built_in(test->opno))
        return "";

    EcefType left = type_of(linitial(test->args)), right = type_of(lsecond(test->args));
    bool alike = (ecef_type_is_integer(left) && ecef_type_is_integer(right)) ||
                 (left == right && ecef_type_is_canonical(left) &&
                  (left != ECEF_TYPE_TEXT || ecef_collation_is_bytewise(test->inputcollid)));
    return alike ? get_opname(test->opno) : "";
}

bool ecef_is_word_equality(Node *clause)
{
    return strcmp(operator_on_words(clause), "=") == 0;
}

bool ecef_is_word_order(Node *clause, Node **lesser, Node **greater)
{
    const char *name = operator_on_words(clause);

    if ((*name != '<' && *name != '>') || (name[1] && name[1] != '='))
        return false;
    *lesser = list_nth(((OpExpr *)clause)->args, *name == '>');
    *greater = list_nth(((OpExpr *)clause)->args, *name == '<');
    return ecef_type_is_ordered(type_of(*lesser));
}
