/* The row-at-a-time path. It is set up on the first deferred row, since most runs have none. */
#include "executor/rowwise.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "executor/guarded.h"
#include "executor/selection.h"

typedef struct EcefRowwise {
    ExprContext *context;
    ExprState *side_filters[ECEF_SIDES];
    List *join_keys;
    ExprState *filters;
    List *keys;
    List *aggregate_filters, *aggregate_arguments; /* with NULL where an aggregate has none */
} EcefRowwise;

static ExprState *prepare(const EcefRun *run, Expr *expression)
{
    return ecef_guard(ExecInitExpr(expression, NULL), &run->constants->rejected);
}

static ExprState *prepare_filters(const EcefRun *run, List *filters)
{
    return ecef_guard(ExecInitQual(filters, NULL), &run->constants->rejected);
}

static List *prepare_each(const EcefRun *run, List *expressions)
{
    List *prepared = NIL;
    ListCell *cell;

    foreach (cell, expressions)
        prepared = lappend(prepared, prepare(run, lfirst(cell)));
    return prepared;
}

static EcefRowwise *create(const EcefRun *run)
{
    const EcefQuery *query = run->query;
    EcefRowwise *rowwise = palloc0(sizeof *rowwise);
    List *filters = query->filters;
    ListCell *cell;

    rowwise->context = CreateStandaloneExprContext();
    rowwise->context->ecxt_param_list_info = run->constants->pending;
    rowwise->context->ecxt_scantuple =
        MakeSingleTupleTableSlot(ExecTypeFromExprList(query->inputs), &TTSOpsVirtual);
    for (int side = 0; side < ECEF_SIDES; side++)
        rowwise->side_filters[side] = prepare_filters(run, query->side_filters[side]);
    rowwise->join_keys = prepare_each(run, query->join_keys);
    if (run->code.partial)
        filters = list_concat(list_concat_copy(query->side_filters[0], query->side_filters[1]), filters);
    rowwise->filters = prepare_filters(run, filters);
    rowwise->keys = prepare_each(run, run->code.key_expressions);
    foreach (cell, query->aggregates) {
        const Aggref *call = lfirst(cell);
        Expr *argument = call->args ? linitial_node(TargetEntry, call->args)->expr : NULL;

        rowwise->aggregate_filters = lappend(rowwise->aggregate_filters, prepare(run, call->aggfilter));
        rowwise->aggregate_arguments = lappend(rowwise->aggregate_arguments, prepare(run, argument));
    }
    return rowwise;
}

/* Puts the rows of the sides in [first_side, last_side] into the slot, and switches to per-row memory. */
static MemoryContext start_row(EcefRun *run, const uint32 *rows, int first_side, int last_side)
{
    CHECK_FOR_INTERRUPTS();
    if (!run->rowwise)
        run->rowwise = create(run);
    run->statistics->deferred_rows++;

    ExprContext *context = run->rowwise->context;
    TupleTableSlot *slot = ExecClearTuple(context->ecxt_scantuple);
    ResetExprContext(context);
    MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

    for (int input = 0; input < list_length(run->query->inputs); input++) {
        int side = ecef_input_side(run->query, input);

        slot->tts_isnull[input] = true;
        if (side >= first_side && side <= last_side)
            slot->tts_values[input] = ecef_column_datum(&run->columns[input], rows[side], run->dictionary,
                                                        &slot->tts_isnull[input]);
    }
    ExecStoreVirtualTuple(slot);
    return caller;
}

/*
 * PostgreSQL's plan may never come to a row that a guard rejects: an index, a join or a LIMIT can spare it.
 * So that plan takes over, and raises the error or not. Every value is NULL once the run is winding down.
 */
static Datum evaluate(EcefRun *run, ExprState *expression, bool *is_null)
{
    *is_null = true;
    if (run->problem)
        return 0;

    Datum value = ExecEvalExpr(expression, run->rowwise->context, is_null);
    if (run->constants->rejected)
        run->problem = "a row might raise an error";
    else if (run->constants->learned)
        run->problem = "a constant has become known";
    return value;
}

/* An absent condition holds. */
static bool holds(EcefRun *run, ExprState *condition)
{
    bool is_null = false;

    return !condition || (DatumGetBool(evaluate(run, condition, &is_null)) && !is_null);
}

/* Returns false for NULL. */
static bool evaluate_key(EcefRun *run, ExprState *expression, EcefType type, int64 *key)
{
    bool is_null;
    Datum datum = evaluate(run, expression, &is_null);
    EcefWord word = is_null ? (EcefWord){0} : ecef_word_from_datum(type, datum, run->dictionary);

    *key = word.i;
    return !is_null;
}

bool ecef_rowwise_join_key(EcefRun *run, int side, uint32 row, int64 *key)
{
    MemoryContext caller = start_row(run, (uint32[]){row, row}, side, side);
    EcefRowwise *rowwise = run->rowwise;
    bool joins = holds(run, rowwise->side_filters[side]);

    *key = 0;
    if (joins && rowwise->join_keys)
        joins = evaluate_key(run, list_nth(rowwise->join_keys, side), run->code.join_keys[side].type, key);
    MemoryContextSwitchTo(caller);
    return joins;
}

/* Sets the words that the compiled steps would have given the aggregate's accumulators. */
static void take_value(EcefRun *run, const EcefAggregate *aggregate, EcefWord value, EcefWord *words)
{
    bool is_float = ecef_type_is_float(aggregate->type);

    if (aggregate->kind == ECEF_AGGREGATE_MIN || aggregate->kind == ECEF_AGGREGATE_MAX) {
        words[0].i = is_float ? ecef_sortable(value.i) : value.i;
    } else if (aggregate->type == ECEF_TYPE_INT8) {
        words[0].i = value.i >> 32;
        words[1].i = value.i & PG_UINT32_MAX;
    } else {
        if (is_float && isfinite(value.f) && ECEF_BEYOND(value.f, ECEF_MAX_FLOAT))
            run->problem = "a sum might overflow";
        words[0] = value;
        if (ecef_aggregate_is_spread(aggregate->kind)) {
            words[2].f = value.f * value.f;
            words[4].f = ecef_product_error(value.f, value.f);
        }
    }
}

static void evaluate_aggregate(EcefRun *run, int position, EcefWord *state)
{
    const EcefAggregate *aggregate = &run->code.aggregates[position];
    ExprState *filter = list_nth(run->rowwise->aggregate_filters, position);
    ExprState *argument = list_nth(run->rowwise->aggregate_arguments, position);
    bool skipped;
    Datum value = 0;

    if (aggregate->kind == ECEF_AGGREGATE_COUNT_DISTINCT)
        return;
    skipped = !holds(run, filter);
    if (argument && !skipped)
        value = evaluate(run, argument, &skipped);

    if (skipped)
        state[aggregate->skipped].i = 1;
    else if (aggregate->kind != ECEF_AGGREGATE_COUNT)
        take_value(run, aggregate, ecef_word_from_datum(aggregate->type, value, NULL),
                   &state[aggregate->word]);
}

static void fold_row(EcefRun *run)
{
    const EcefCode *code = &run->code;
    int key_count = run->groups->key_count;
    EcefKeyWords key = {0};
    EcefWord state[ECEF_MAX_ACCUMULATORS];

    for (int k = 0; k < key_count; k++)
        if (!evaluate_key(run, list_nth(run->rowwise->keys, k), code->keys[k].type, &key[k]))
            key[key_count] |= 1 << k;
    for (int word = 0; word < code->accumulator_count; word++)
        state[word].i = word == 0 ? 1 : ecef_fold_identity(code->accumulators[word].fold);
    for (int position = 0; position < list_length(run->query->aggregates); position++)
        evaluate_aggregate(run, position, state);
    ecef_groups_merge(run->groups, ecef_groups_find(run->groups, key, true), state);
}

void ecef_rowwise_take(EcefRun *run, const uint32 *rows)
{
    MemoryContext caller = start_row(run, rows, 0, ECEF_SIDES - 1);

    if (holds(run, run->rowwise->filters)) {
        if (run->selection)
            ecef_selection_add(run, rows);
        else
            fold_row(run);
    }
    MemoryContextSwitchTo(caller);
}
