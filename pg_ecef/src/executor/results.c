/* Turns the states of groups into SQL values. */
#include "executor/run.h"

#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "executor/folds.h"
#include "executor/keepers.h"

#define NEGATIVE_ZERO PG_INT64_MIN

static void count_distinct(EcefRun *run, EcefGroups *merged, EcefGroups *seen, uint32 target,
                           const int64 *key)
{
    for (int position = 0; position < list_length(run->query->aggregates); position++) {
        const EcefAggregate *aggregate = &run->code.aggregates[position];
        uint32 known = seen->count;

        if (aggregate->kind != ECEF_AGGREGATE_COUNT_DISTINCT ||
            key[run->groups->key_count] >> aggregate->key & 1)
            continue;
        ecef_groups_find(seen, (int64[]){target, position, key[aggregate->key], 0}, true);
        merged->states[aggregate->word][target].i += seen->count - known;
    }
}

/* Copies a group's key, with 0 for each -0, which it equals. */
static void copy_unsigned(const EcefRun *run, uint32 group, int64 *key)
{
    memcpy(key, ecef_group_key(run->groups, group), (run->groups->key_count + 1) * sizeof *key);
    for (int k = 0; k < run->groups->key_count; k++)
        if (ecef_type_is_float(run->code.keys[k].type) && key[k] == NEGATIVE_ZERO)
            key[k] = 0;
}

/* As in PostgreSQL, a group shows the key of its first row. */
static EcefGroups *merge_groups(EcefRun *run)
{
    const EcefGroups *fine = run->groups;
    int key_count = list_length(run->query->keys);
    EcefGroups *merged = ecef_groups_create(key_count, fine->accumulators, fine->word_count);
    EcefGroups *seen = ecef_groups_create(3, NULL, 0);
    uint32 *firsts = MemoryContextAllocHuge(CurrentMemoryContext, fine->count * sizeof *firsts);

    for (uint32 group = 1; group < fine->count && !run->problem; group++) {
        EcefWord state[ECEF_MAX_ACCUMULATORS];
        EcefKeyWords fine_key, key;

        CHECK_FOR_INTERRUPTS();
        copy_unsigned(run, group, fine_key);
        memcpy(key, fine_key, key_count * sizeof *key);
        key[key_count] = fine_key[fine->key_count] & ((1 << key_count) - 1);
        for (int word = 0; word < fine->word_count; word++)
            state[word] = fine->states[word][group];

        uint32 known = merged->count, target = ecef_groups_find(merged, key, true);
        if (target == known)
            firsts[target] = group;
        ecef_groups_merge(merged, target, state);
        count_distinct(run, merged, seen, target, fine_key);
        ecef_run_check_memory(run, ecef_groups_bytes(merged) + ecef_groups_bytes(seen));
    }
    for (uint32 target = 1; target < merged->count; target++)
        memcpy(merged->keys + (size_t)target * (key_count + 1), ecef_group_key(fine, firsts[target]),
               key_count * sizeof(int64));
    return merged;
}

static bool has_negative_zero(const EcefRun *run)
{
    for (int k = 0; k < run->groups->key_count; k++) {
        if (!ecef_type_is_float(run->code.keys[k].type))
            continue;
        for (uint32 group = 1; group < run->groups->count; group++)
            if (ecef_group_key(run->groups, group)[k] == NEGATIVE_ZERO)
                return true;
    }
    return false;
}

/* Numerics that are equal but for their scale have different codes. */
static bool has_mixed_scales(const EcefRun *run, int k)
{
    int32 scale = -1;

    for (uint32 group = 1; group < run->groups->count; group++) {
        const int64 *key = ecef_group_key(run->groups, group);
        Numeric value = key[run->groups->key_count] >> k & 1 ? NULL : (Numeric)run->dictionary->texts[key[k]];

        if (!value || numeric_is_nan(value) || numeric_is_inf(value))
            continue;

        int32 earlier = scale;
        scale = DatumGetInt32(DirectFunctionCall1(numeric_scale, NumericGetDatum(value)));
        if (earlier >= 0 && earlier != scale)
            return true;
    }
    return false;
}

void ecef_results_prepare(EcefRun *run)
{
    bool merges = run->groups->key_count > list_length(run->query->keys) || has_negative_zero(run);

    for (int k = 0; k < run->groups->key_count; k++)
        if (run->code.keys[k].type == ECEF_TYPE_NUMERIC && has_mixed_scales(run, k))
            run->problem = "a key has numerics of several scales";
    if (merges && run->keepers)
        run->problem = "a key has zeros of both signs";
    if (merges && !run->problem)
        run->groups = merge_groups(run);

    /* Without GROUP BY there is one result even for no rows. */
    if (run->query->keys == NIL)
        ecef_groups_find(run->groups, (EcefKeyWords){0}, true);
    if (run->keepers && !run->problem)
        ecef_keepers_finish(run);
}

static Datum numeric_of(int64 value)
{
    return NumericGetDatum(int64_to_numeric(value));
}

static Datum integer_sum(const EcefAggregate *aggregate, EcefWord *const *states, uint32 group, int64 count)
{
    int64 first = states[aggregate->word][group].i;
    Datum sum;

    if (aggregate->type == ECEF_TYPE_INT8)
        sum = DirectFunctionCall2(
            numeric_add, DirectFunctionCall2(numeric_mul, numeric_of(first), numeric_of(INT64CONST(1) << 32)),
            numeric_of(states[aggregate->word + 1][group].i));
    else
        sum = aggregate->kind == ECEF_AGGREGATE_SUM ? Int64GetDatum(first) : numeric_of(first);
    return aggregate->kind == ECEF_AGGREGATE_SUM ? sum
                                                 : DirectFunctionCall2(numeric_div, sum, numeric_of(count));
}

static Datum float_sum(const EcefAggregate *aggregate, EcefWord *const *states, uint32 group, int64 count)
{
    double sum = states[aggregate->word][group].f;

    /* The error of an infinite sum is NaN. */
    if (isfinite(sum))
        sum += states[aggregate->word + 1][group].f;
    return Float8GetDatum(aggregate->kind == ECEF_AGGREGATE_SUM ? sum : sum / (double)count);
}

/* n times the sum of squares, less the square of the sum. They nearly cancel, so no rounding is let go. */
static double scaled_scatter(EcefWord *const *words, uint32 group, double n)
{
    const double noise = 1e-28;
    double sum = words[0][group].f, lost = words[1][group].f, squares = words[2][group].f;
    double terms[] = {n * squares,
                      -sum * sum,
                      ecef_product_error(n, squares),
                      -ecef_product_error(sum, sum),
                      n * words[3][group].f,
                      n * (words[4][group].f + words[5][group].f),
                      -(2 * sum + lost) * lost};
    EcefWord total = {0}, error = {0};

    for (size_t i = 0; i < lengthof(terms); i++)
        ecef_sum_add(&total, &error, terms[i]);
    return total.f + error.f < noise * terms[0] ? 0 : total.f + error.f;
}

static Datum spread(const EcefAggregate *aggregate, EcefWord *const *states, uint32 group, int64 count,
                    bool *is_null)
{
    EcefAggregateKind kind = aggregate->kind;
    int64 degrees = count - (kind == ECEF_AGGREGATE_VAR_SAMP || kind == ECEF_AGGREGATE_STDDEV_SAMP);

    *is_null = degrees == 0;
    if (*is_null)
        return 0;

    double variance =
        scaled_scatter(states + aggregate->word, group, (double)count) / (double)count / (double)degrees;
    return Float8GetDatum(kind >= ECEF_AGGREGATE_STDDEV_POP ? sqrt(variance) : variance);
}

static Datum extreme(const EcefAggregate *aggregate, EcefWord *const *states, uint32 group)
{
    EcefFold fold = aggregate->kind == ECEF_AGGREGATE_MIN ? ECEF_FOLD_MIN : ECEF_FOLD_MAX;
    EcefWord word = states[aggregate->word][group], square = states[aggregate->squared][group];

    if (aggregate->squared && square.i != ecef_fold_identity(fold))
        word.i = ecef_fold_integer(fold, word.i, (EcefWord){.f = sqrt(square.f)}.i);
    if (ecef_type_is_float(aggregate->type))
        word.i = ecef_sortable(word.i);
    return ecef_word_to_datum(aggregate->type, word, NULL);
}

static Datum aggregate_value(const EcefAggregate *aggregate, EcefWord *const *states, uint32 group,
                             bool *is_null)
{
    int64 count = states[0][group].i - (aggregate->skipped ? states[aggregate->skipped][group].i : 0);
    bool is_float = ecef_type_is_float(aggregate->type);

    *is_null = false;
    if (aggregate->kind == ECEF_AGGREGATE_COUNT)
        return Int64GetDatum(count);
    if (aggregate->kind == ECEF_AGGREGATE_COUNT_DISTINCT)
        return Int64GetDatum(states[aggregate->word][group].i);
    *is_null = count == 0;
    if (*is_null)
        return 0;
    if (aggregate->kind == ECEF_AGGREGATE_MIN || aggregate->kind == ECEF_AGGREGATE_MAX)
        return extreme(aggregate, states, group);
    if (ecef_aggregate_is_spread(aggregate->kind))
        return spread(aggregate, states, group, count, is_null);
    return is_float ? float_sum(aggregate, states, group, count)
                    : integer_sum(aggregate, states, group, count);
}

void ecef_results_row(const EcefRun *run, uint32 group, Datum *values, bool *nulls)
{
    const int64 *key = ecef_group_key(run->groups, group);
    int key_count = run->groups->key_count;

    for (int i = 0; i < list_length(run->query->outputs); i++) {
        int source = list_nth_int(run->query->outputs, i);

        if (source >= key_count) {
            const EcefAggregate *aggregate = &run->code.aggregates[source - key_count];

            values[i] = ecef_aggregate_keeps_values(aggregate->kind)
                            ? ecef_keepers_value(run, source - key_count, group, &nulls[i])
                            : aggregate_value(aggregate, run->groups->states, group, &nulls[i]);
            continue;
        }
        nulls[i] = key[key_count] >> source & 1;
        values[i] = nulls[i] ? 0
                             : ecef_word_to_datum(run->code.keys[source].type, (EcefWord){.i = key[source]},
                                                  run->dictionary);
    }
}
