/* Compiles aggregate calls to accumulators. */
#include "compiler/compiler.h"

#include "access/transam.h"
#include "utils/lsyscache.h"

static bool find_kind(const Aggref *call, EcefAggregateKind *kind)
{
    static const struct {
        const char *name;
        EcefAggregateKind kind;
    } kinds[] = {
        {"count", ECEF_AGGREGATE_COUNT}, {"sum", ECEF_AGGREGATE_SUM},     {"avg", ECEF_AGGREGATE_AVG},
        {"min", ECEF_AGGREGATE_MIN},     {"max", ECEF_AGGREGATE_MAX},     {"bool_and", ECEF_AGGREGATE_MIN},
        {"every", ECEF_AGGREGATE_MIN},   {"bool_or", ECEF_AGGREGATE_MAX},
    };
    const char *name = call->aggfnoid < FirstGenbkiObjectId ? get_func_name(call->aggfnoid) : "";

    for (size_t i = 0; i < lengthof(kinds); i++) {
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

static int add_state(EcefCompiler *c, EcefAggregateKind kind, EcefValue value, int filter)
{
    if (kind == ECEF_AGGREGATE_COUNT)
        return 0;
    if (kind == ECEF_AGGREGATE_MIN || kind == ECEF_AGGREGATE_MAX) {
        if (!ecef_type_is_ordered(value.type))
            return ecef_refuse(c, "min or max of this type").reg;
        return add_accumulator(
            c, kind == ECEF_AGGREGATE_MIN ? ECEF_FOLD_MIN : ECEF_FOLD_MAX,
            ecef_type_is_float(value.type) ? ecef_emit(c, ECEF_OP_SORTABLE, value.reg) : value.reg, filter);
    }

    /* sum(real) rounds to real after every row, so its answer depends on their order. */
    if (kind == ECEF_AGGREGATE_SUM && value.type == ECEF_TYPE_FLOAT4)
        return ecef_refuse(c, "a sum of reals").reg;
    return add_sum(c, value, filter);
}

void ecef_compile_aggregate(EcefCompiler *c, const Aggref *call, EcefAggregate *aggregate)
{
    Node *argument = call->args ? (Node *)linitial_node(TargetEntry, call->args)->expr : NULL;

    if (!find_kind(call, &aggregate->kind) || call->aggorder ||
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
    if (argument) {
        EcefValue value = ecef_compile_expression(c, argument);
        aggregate->type = value.type;
        aggregate->word = add_state(c, aggregate->kind, value, filter);
    }
    if (argument || filter >= 0)
        aggregate->skipped =
            add_accumulator(c, ECEF_FOLD_SUM_I, filter >= 0 ? ecef_emit(c, ECEF_OP_NOT, filter) : -1, -1);
}
