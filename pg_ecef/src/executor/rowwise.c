/* The row-at-a-time path. It is set up on the first deferred row, since most runs have none. */
#include "executor/rowwise.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "executor/join.h"
#include "executor/keepers.h"
#include "executor/selection.h"

/* The lists hold an ExprState for each of the query's expressions. */
typedef struct EcefRowwise {
    ExprContext *context;
    List *side_filters[ECEF_SIDES], *join_keys[ECEF_SIDES], *bands[ECEF_SIDES];
    List *filters;
    List *keys;
    List *aggregate_filters, *first_arguments, *last_arguments; /* with NULL where an aggregate has none */
} EcefRowwise;

typedef enum Verdict {
    FAILS,
    PASSES,
    UNSURE
} Verdict;

static EcefGuarding *guarding_of(const EcefRun *run)
{
    return &run->context->constants->guarding;
}

static ExprState *prepare(const EcefRun *run, Expr *expression)
{
    return ecef_guard(ExecInitExpr(expression, NULL), guarding_of(run));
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
    rowwise->context->ecxt_param_list_info = run->context->constants->pending;
    rowwise->context->ecxt_scantuple =
        MakeSingleTupleTableSlot(ExecTypeFromExprList(query->inputs), &TTSOpsVirtual);
    for (int side = 0; side < ECEF_SIDES; side++) {
        rowwise->side_filters[side] = prepare_each(run, query->side_filters[side]);
        rowwise->join_keys[side] = prepare_each(run, query->join_keys[side]);
        rowwise->bands[side] = prepare_each(run, query->bands[side]);
    }
    if (run->code.partial)
        filters = list_concat(list_concat_copy(query->side_filters[0], query->side_filters[1]), filters);
    rowwise->filters = prepare_each(run, filters);
    rowwise->keys = prepare_each(run, run->code.ranks ? list_concat_copy(query->keys, query->rank)
                                                      : run->code.key_expressions);
    foreach (cell, query->aggregates) {
        const Aggref *call = lfirst(cell);
        Expr *first = call->args ? linitial_node(TargetEntry, call->args)->expr : NULL;
        Expr *last = list_length(call->args) > 1 ? llast_node(TargetEntry, call->args)->expr : NULL;

        rowwise->aggregate_filters = lappend(rowwise->aggregate_filters, prepare(run, call->aggfilter));
        rowwise->first_arguments = lappend(rowwise->first_arguments, prepare(run, first));
        rowwise->last_arguments = lappend(rowwise->last_arguments, prepare(run, last));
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
    if (guarding_of(run)->rejected)
        ecef_run_give_up(run, "a row might raise an error");
    else if (run->context->constants->learned)
        ecef_run_give_up(run, "a constant has become known");
    return value;
}

/* An absent condition holds. */
static bool holds(EcefRun *run, ExprState *condition)
{
    bool is_null = false;

    return !condition || (DatumGetBool(evaluate(run, condition, &is_null)) && !is_null);
}

/*
 * Once rows have been returned, no other plan can take over. A rejected filter then waits until the others
 * have been tested, since no plan spares a row that passes them all. One without a guard may rely on it, and
 * waits too.
 */
static Verdict screen(EcefRun *run, List *filters)
{
    EcefGuarding *guarding = guarding_of(run);
    Verdict verdict = PASSES;
    ListCell *cell;

    guarding->lifted = false;
    foreach (cell, filters) {
        ExprState *filter = lfirst(cell);

        if (verdict == UNSURE && !ecef_is_guarded((Node *)filter->expr))
            continue;

        bool passes = holds(run, filter);
        if (guarding->rejected && run->context->committed) {
            guarding->rejected = false;
            verdict = UNSURE;
        } else if (!passes) {
            return FAILS;
        }
    }
    guarding->lifted = run->context->committed;
    return verdict;
}

/* Tests filters that the screen was unsure of, and raises their errors. */
static bool confirm(EcefRun *run, List *filters)
{
    ListCell *cell;

    foreach (cell, filters)
        if (!holds(run, lfirst(cell)))
            return false;
    return true;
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

/* Returns false if any is NULL. */
static bool evaluate_keys(EcefRun *run, List *expressions, const EcefKey *compiled, int64 *words)
{
    bool known = true;

    for (int k = 0; k < list_length(expressions); k++)
        known &= evaluate_key(run, list_nth(expressions, k), compiled[k].type, &words[k]);
    return known;
}

EcefRowPlace ecef_rowwise_locate(EcefRun *run, int side, uint32 row)
{
    MemoryContext caller = start_row(run, (uint32[]){row, row}, side, side);
    EcefRowwise *rowwise = run->rowwise;
    Verdict verdict = screen(run, rowwise->side_filters[side]);
    bool needs_partner = run->query->pairing == ECEF_PAIR_INNER || run->query->pairing == ECEF_PAIR_SEMI;
    EcefRowPlace place = {0};
    EcefKeyWords key = {0};

    if (verdict != FAILS && evaluate_keys(run, rowwise->join_keys[side], run->code.join_keys[side], key) &&
        evaluate_keys(run, rowwise->bands[side], run->code.bands[side], place.bounds))
        place.group = ecef_groups_find(run->join->keys, key, side == 1);
    place.passes = verdict == PASSES || (verdict == UNSURE && (place.group != 0 || !needs_partner) &&
                                         confirm(run, rowwise->side_filters[side]));
    place.group = place.passes ? place.group : 0;
    MemoryContextSwitchTo(caller);
    return place;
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

static void keep_value(EcefRun *run, int position, uint32 group)
{
    ExprState *last = list_nth(run->rowwise->last_arguments, position);
    NullableDatum kept, order;

    if (!holds(run, list_nth(run->rowwise->aggregate_filters, position)))
        return;
    kept.value = evaluate(run, list_nth(run->rowwise->first_arguments, position), &kept.isnull);
    order = kept;
    if (last)
        order.value = evaluate(run, last, &order.isnull);
    ecef_keepers_take_row(run, position, group, kept, order);
}

static void evaluate_aggregate(EcefRun *run, int position, EcefWord *state)
{
    const EcefAggregate *aggregate = &run->code.aggregates[position];
    ExprState *filter = list_nth(run->rowwise->aggregate_filters, position);
    ExprState *argument = list_nth(run->rowwise->first_arguments, position);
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

    uint32 group = ecef_groups_find(run->groups, key, true);
    for (int position = 0; position < list_length(run->query->aggregates); position++) {
        if (ecef_aggregate_keeps_values(code->aggregates[position].kind))
            keep_value(run, position, group);
        else
            evaluate_aggregate(run, position, state);
    }
    ecef_groups_merge(run->groups, group, state);
}

/* The row passes whatever its rank. But that may be what needs a pending constant, which the steps await. */
static void select_row(EcefRun *run, const uint32 *rows)
{
    bool is_null;
    ListCell *cell;

    if (!ecef_constants_are_known(run->context->constants))
        foreach (cell, run->rowwise->keys)
            evaluate(run, lfirst(cell), &is_null);
    ecef_selection_take_row(run, rows);
}

void ecef_rowwise_take(EcefRun *run, const uint32 *rows)
{
    MemoryContext caller = start_row(run, rows, 0, ECEF_SIDES - 1);
    Verdict verdict = screen(run, run->rowwise->filters);

    if (verdict == PASSES || (verdict == UNSURE && confirm(run, run->rowwise->filters))) {
        if (run->selection)
            select_row(run, rows);
        else
            fold_row(run);
    }
    MemoryContextSwitchTo(caller);
}
