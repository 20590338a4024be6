/* Compiles aggregate calls to accumulators. */
#include "compiler/compiler.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/* That of the function which takes in each row, or NULL. */
static const char *timescaledb_symbol(Oid aggregate)
{
    HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
    const FormData_pg_aggregate *form = (Form_pg_aggregate)GETSTRUCT(row);
    const char *symbol = ecef_function_symbol(form->aggfinalfn, "timescaledb")
                             ? ecef_function_symbol(form->aggtransfn, "timescaledb")
                             : NULL;

    ReleaseSysCache(row);
    return symbol;
}

static bool find_kind(const Aggref *call, EcefAggregateKind *kind)
{
    static const struct {
        const char *name;
        EcefAggregateKind kind;
    } kinds[] = {
        {"count", ECEF_AGGREGATE_COUNT},
        {"sum", ECEF_AGGREGATE_SUM},
        {"avg", ECEF_AGGREGATE_AVG},
        {"min", ECEF_AGGREGATE_MIN},
        {"max", ECEF_AGGREGATE_MAX},
        {"bool_and", ECEF_AGGREGATE_MIN},
        {"every", ECEF_AGGREGATE_MIN},
        {"bool_or", ECEF_AGGREGATE_MAX},
        {"var_pop", ECEF_AGGREGATE_VAR_POP},
        {"var_samp", ECEF_AGGREGATE_VAR_SAMP},
        {"variance", ECEF_AGGREGATE_VAR_SAMP},
        {"stddev_pop", ECEF_AGGREGATE_STDDEV_POP},
        {"stddev_samp", ECEF_AGGREGATE_STDDEV_SAMP},
        {"stddev", ECEF_AGGREGATE_STDDEV_SAMP},
        {"percentile_cont", ECEF_AGGREGATE_PERCENTILE_CONT},
        {"percentile_disc", ECEF_AGGREGATE_PERCENTILE_DISC},
        {"ts_first_sfunc", ECEF_AGGREGATE_FIRST},
        {"ts_last_sfunc", ECEF_AGGREGATE_LAST},
    };
    const char *name = call->aggfnoid < FirstGenbkiObjectId ? get_func_name(call->aggfnoid)
                                                            : timescaledb_symbol(call->aggfnoid);

    for (size_t i = 0; name && i < lengthof(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            *kind = kinds[i].kind;
            return true;
        }
    }
    return false;
}

/* Where `filter` is a register and false, the accumulator takes a value that changes nothing. */
static int add_accumulator(EcefCompiler *c, EcefFold fold, int source, int filter)
{
    EcefCode *code = c->code;

    if (code->accumulator_count == ECEF_MAX_ACCUMULATORS)
        return ecef_refuse(c, "so many aggregates").reg;
    if (filter >= 0)
        source = ecef_emit(c, ECEF_OP_SELECT, filter, source, ecef_emit_int(c, ecef_fold_identity(fold)));
    code->accumulators[code->accumulator_count] = (EcefAccumulator){fold, source};
    return code->accumulator_count++;
}

static int add_sum(EcefCompiler *c, EcefValue value, int filter)
{
    int word;

    if (ecef_type_is_float(value.type)) {
        word = add_accumulator(c, ECEF_FOLD_SUM_F, value.reg, filter);
        add_accumulator(c, ECEF_FOLD_ERROR, -1, -1);
    } else if (value.type == ECEF_TYPE_INT8) {
        word = add_accumulator(c, ECEF_FOLD_SUM_I, ecef_emit(c, ECEF_OP_HIGH, value.reg), filter);
        add_accumulator(c, ECEF_FOLD_SUM_I,
                        ecef_emit(c, ECEF_OP_AND, value.reg, ecef_emit_int(c, PG_UINT32_MAX)), filter);
    } else {
        word = add_accumulator(c, ECEF_FOLD_SUM_I, value.reg, filter);
    }
    return word;
}

static int add_spread(EcefCompiler *c, EcefValue value, int filter)
{
    if (!ecef_type_is_float(value.type))
        return ecef_refuse(c, "a variance of this type").reg;

    int word = add_sum(c, value, filter);
    add_sum(c, ecef_scalar(value.type, ecef_emit(c, ECEF_OP_MUL_F, value.reg, value.reg)), filter);
    add_sum(c, ecef_scalar(value.type, ecef_emit(c, ECEF_OP_RESIDUE, value.reg)), filter);
    return word;
}

static int add_state(EcefCompiler *c, EcefAggregateKind kind, EcefValue value, int filter)
{
    if (kind == ECEF_AGGREGATE_COUNT)
        return 0;
    if (ecef_aggregate_is_spread(kind))
        return add_spread(c, value, filter);
    if (kind == ECEF_AGGREGATE_MIN || kind == ECEF_AGGREGATE_MAX) {
        if (!ecef_type_is_ordered(value.type))
            return ecef_refuse(c, "min or max of this type").reg;
        return add_accumulator(
            c, kind == ECEF_AGGREGATE_MIN ? ECEF_FOLD_MIN : ECEF_FOLD_MAX,
            ecef_type_is_float(value.type) ? ecef_emit(c, ECEF_OP_SORTABLE, value.reg) : value.reg, filter);
    }

    if (!ecef_type_is_integer(value.type) && !ecef_type_is_float(value.type))
        return ecef_refuse(c, "a sum of this type").reg;

    /* sum(real) rounds to real after every row, so its answer depends on their order. */
    if (kind == ECEF_AGGREGATE_SUM && value.type == ECEF_TYPE_FLOAT4)
        return ecef_refuse(c, "a sum of reals").reg;
    return add_sum(c, value, filter);
}

/*
 * A correctly rounded square root keeps order, so the least distance is the root of the least square. If the
 * steps from `first_step` on end in a distance for this aggregate alone, its square takes its place.
 */
static bool add_extreme_distance(EcefCompiler *c, EcefAggregate *aggregate, EcefValue value, int first_step,
                                 int filter)
{
    EcefProgram *program = c->program;
    EcefFold fold = aggregate->kind == ECEF_AGGREGATE_MIN ? ECEF_FOLD_MIN : ECEF_FOLD_MAX;

    if ((aggregate->kind != ECEF_AGGREGATE_MIN && aggregate->kind != ECEF_AGGREGATE_MAX) ||
        program->step_count == first_step)
        return false;

    EcefStep last = program->steps[program->step_count - 1];
    if (last.op != ECEF_OP_DISTANCE || last.out != value.reg)
        return false;
    program->step_count--;
    program->register_count--;
    last.op = ECEF_OP_SQUARED;

    /* The bits of a float that is not negative sort as they are. */
    aggregate->word = add_accumulator(c, fold, -1, -1);
    aggregate->squared = add_accumulator(c, fold, ecef_emit_step(c, last), filter);
    return true;
}

/* CASE WHEN ... THEN ... END, which is the older way to write FILTER. */
static bool is_conditional(const Node *argument)
{
    const CaseExpr *choice = (const CaseExpr *)argument;

    return argument && IsA(argument, CaseExpr) && !choice->arg && list_length(choice->args) == 1 &&
           IsA(choice->defresult, Const) && ((const Const *)choice->defresult)->constisnull;
}

int ecef_fractions_of(const Aggref *percentile, double **fractions)
{
    const Const *given = linitial(percentile->aggdirectargs);
    int count = 1;

    if (!IsA(given, Const) || given->constisnull)
        return 0;
    *fractions = (double *)&given->constvalue;
    if (given->consttype != FLOAT8OID) {
        ArrayType *array = DatumGetArrayTypeP(given->constvalue);

        count =
            ARR_NDIM(array) == 1 && !ARR_HASNULL(array) && ARR_LBOUND(array)[0] == 1 ? ARR_DIMS(array)[0] : 0;
        *fractions = (double *)ARR_DATA_PTR(array);
    }
    for (int i = 0; i < count; i++)
        if (!((*fractions)[i] >= 0 && (*fractions)[i] <= 1))
            return 0;
    return count;
}

static bool is_plain_percentile(const Aggref *call, EcefType type)
{
    Oid order = linitial_node(SortGroupClause, call->aggorder)->sortop;
    double *fractions;

    return type == ECEF_TYPE_FLOAT8 && order < FirstGenbkiObjectId && strcmp(get_opname(order), "<") == 0 &&
           ecef_fractions_of(call, &fractions) > 0;
}

/* The last argument ranks the first. */
static void compile_keeper(EcefCompiler *c, const Aggref *call, EcefAggregate *aggregate)
{
    EcefValue order = ecef_compile_expression(c, (Node *)llast_node(TargetEntry, call->args)->expr);

    c->code->keeps_values = true;
    aggregate->filter = call->aggfilter ? ecef_compile_expression(c, (Node *)call->aggfilter).reg : -1;
    aggregate->kept = ecef_compile_expression(c, (Node *)linitial_node(TargetEntry, call->args)->expr);
    aggregate->order = (EcefKey){order.type, ecef_emit_sortable(c, order), 0};
    if (aggregate->kind >= ECEF_AGGREGATE_PERCENTILE_CONT ? !is_plain_percentile(call, order.type)
                                                          : call->aggorder || call->aggdistinct)
        ecef_refuse(c, "this form of the aggregate");
}

void ecef_compile_aggregate(EcefCompiler *c, const Aggref *call, EcefAggregate *aggregate)
{
    Node *argument = call->args ? (Node *)linitial_node(TargetEntry, call->args)->expr : NULL;

    bool known = find_kind(call, &aggregate->kind);
    if (known && argument && ecef_aggregate_keeps_values(aggregate->kind)) {
        compile_keeper(c, call, aggregate);
        return;
    }
    if (!known || call->aggorder ||
        (call->aggdistinct && (aggregate->kind != ECEF_AGGREGATE_COUNT || call->aggfilter))) {
        ecef_refuse(c, "this aggregate");
        return;
    }
    if (call->aggdistinct) {
        aggregate->kind = ECEF_AGGREGATE_COUNT_DISTINCT;
        aggregate->key = ecef_compile_key(c, argument);
        aggregate->word = add_accumulator(c, ECEF_FOLD_SUM_I, -1, -1);
        return;
    }

    int filter = call->aggfilter ? ecef_compile_expression(c, (Node *)call->aggfilter).reg : -1;
    if (is_conditional(argument)) {
        const CaseWhen *arm = linitial(((CaseExpr *)argument)->args);
        int condition = ecef_compile_expression(c, (Node *)arm->expr).reg;

        filter = filter >= 0 ? ecef_emit(c, ECEF_OP_AND, filter, condition) : condition;
        argument = (Node *)arm->result;
    }
    if (argument) {
        int first_step = c->program->step_count;
        EcefValue value = ecef_compile_expression(c, argument);

        aggregate->type = value.type;
        if (!add_extreme_distance(c, aggregate, value, first_step, filter))
            aggregate->word = add_state(c, aggregate->kind, value, filter);
    }
    if (argument || filter >= 0)
        aggregate->skipped =
            add_accumulator(c, ECEF_FOLD_SUM_I, filter >= 0 ? ecef_emit(c, ECEF_OP_NOT, filter) : -1, -1);
}
