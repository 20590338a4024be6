/* Gathers rows into partial groups for as long as that leaves far fewer. */
#include "runtime/combiner.h"

#include <sys/param.h>

#include "ops/aggregate.h"
#include "runtime/exchange.h"
#include "state/table.h"

/* Combining goes on while there are no more groups than these, and one for each so many rows. */
#define FREE_GROUPS 32
#define ROWS_PER_GROUP 16

/* After that, so many batches go straight to the exchange: twice as many each time, up to the most. */
#define SHORTEST_REST 16
#define LONGEST_REST 4096

/* A stage may multiply its rows, and distinct values take memory. */
#define MOST_ROWS 262144

typedef struct {
    Task base;
    Task *exchange;
    GroupShape shape;
    Layout key;                  /* the operator's, and its times */
    ISO_LIST(int) real_extremes; /* columns */
    Table groups;
    Pool *pool; /* NULL while there are no groups */
    size_t rows;
    int resting, rest;
} Combiner;

/* The least of 0.0 and -0.0 is the earlier, so such rows must stay in their order. */
static bool has_zero_extreme(const Combiner *combiner, const Batch *batch)
{
    bool found = false;
    for (size_t i = 0; i < combiner->real_extremes.count; i++) {
        Vector values = batch->columns[combiner->real_extremes.items[i]];
        for (int row = 0; row < batch->count; row++)
            found |= values.reals[row] == 0 && !values.nulls[row];
    }
    return found;
}

static void rest(Combiner *combiner)
{
    combiner->resting = combiner->rest = MIN(MAX(2 * combiner->rest, SHORTEST_REST), LONGEST_REST);
}

/* The owner of a group inserts each of its distinct values again, which pays only if most were repeats. */
static bool has_few_repeats(const Combiner *combiner)
{
    const GroupShape *shape = &combiner->shape;
    size_t given = 0, held = 0;
    for (const Accumulator *a = shape->accumulators.items;
         a < shape->accumulators.items + shape->accumulators.count; a++) {
        given += a->type->held ? combiner->rows : 0;
        for (uint32_t i = 0; a->type->held && i < combiner->groups.count; i++)
            held += a->type->held(iso_group_state(combiner->groups.entries[i], a));
    }
    return combiner->rows >= BATCH_ROWS && 2 * held > given;
}

static void combine(Combiner *combiner, const Batch *batch)
{
    Context *context = combiner->base.context;
    const Row *keys[BATCH_ROWS];
    Group *groups[BATCH_ROWS];

    combiner->pool = combiner->pool ? combiner->pool : ISO_NEW(Pool);
    iso_rows_pack(&combiner->key, batch, &context->scratch, keys);
    for (int row = 0; row < batch->count; row++) {
        groups[row] = row && iso_row_equal(keys[row], keys[row - 1])
                          ? groups[row - 1]
                          : iso_table_get(&combiner->groups, combiner->pool,
                                          iso_row_hash(keys[row], context->seed), keys[row]);
        groups[row]->rows++;
    }
    iso_groups_add(&combiner->shape, groups, batch, 0, batch->count, NULL,
                   &(GroupMemory){combiner->pool, &context->scratch, context->seed, NULL});
    combiner->rows += batch->count;
}

static void combiner_push(Task *base, int port, const Batch *batch)
{
    Combiner *combiner = (Combiner *)base;

    if (combiner->resting || has_zero_extreme(combiner, batch)) {
        combiner->resting -= combiner->resting > 0;
        combiner->exchange->type->push(combiner->exchange, port, batch);
        return;
    }
    combine(combiner, batch);
    if (combiner->groups.count > FREE_GROUPS + combiner->rows / ROWS_PER_GROUP)
        rest(combiner);
    if (combiner->resting || combiner->rows >= MOST_ROWS)
        iso_combiner_flush(base);
}

void iso_combiner_flush(Task *base)
{
    Combiner *combiner = (Combiner *)base;
    const Table *groups = &combiner->groups;
    const Row *keys[BATCH_ROWS];

    if (!combiner->pool)
        return;
    if (!combiner->resting && has_few_repeats(combiner))
        rest(combiner);
    for (uint32_t first = 0; first < groups->count; first += BATCH_ROWS) {
        int count = (int)MIN(groups->count - first, BATCH_ROWS);

        for (int i = 0; i < count; i++)
            keys[i] = iso_table_key(groups, groups->entries[first + i]);
        iso_rows_unpack(&combiner->key, keys, count, base->buffers);
        iso_exchange_send_partials(
            combiner->exchange, &combiner->key,
            &(Batch){count, base->buffers, .partials = (const Group **)groups->entries + first});
    }
    iso_exchange_hand_over(combiner->exchange, combiner->pool, combiner->rows);
    combiner->groups = (Table){.payload_size = groups->payload_size};
    combiner->pool = NULL;
    combiner->rows = 0;
    combiner->rest = combiner->resting;
}

/* False if the accumulator cannot be combined. A nested value may hold zeros that no test would see. */
static bool admit(Combiner *combiner, const Accumulator *accumulator)
{
    Type argument = accumulator->measure->argument;
    if (accumulator->type != &iso_extreme_accumulator)
        return accumulator->type->combines;
    if (iso_type_is_real(argument))
        ISO_APPEND(combiner->real_extremes, accumulator->measure->column);
    return !iso_type_is_nested(argument);
}

static void add_key(Combiner *combiner, int column)
{
    if (column < 0 || combiner->base.buffers[column].cells)
        return;
    Type type = combiner->base.op->inputs.items[0].from->columns.items[column].type;

    ISO_APPEND(combiner->key, (Field){column, type});
    combiner->base.buffers[column] = iso_vector_new(type);
}

Task *iso_combiner_new(Task *exchange)
{
    static const OperatorType type = {.name = "combiner", .push = combiner_push};
    const AggregateOperator *op = (const AggregateOperator *)exchange->op;
    const Input *input = op->base.inputs.items;

    if ((op->base.type != &iso_aggregate_operator && op->base.type != &iso_window_aggregate_operator) ||
        op->base.in_place || input->from->updating)
        return NULL;
    GroupShape shape = iso_aggregate_shape(op);

    Combiner *combiner = ISO_NEW(Combiner);
    *combiner = (Combiner){{&type, exchange->op, exchange->context,
                            .buffers = ISO_NEW_ARRAY(Vector, input->from->columns.count)},
                           exchange,
                           shape,
                           .groups.payload_size = (uint32_t)shape.size};
    for (size_t i = 0; i < shape.accumulators.count; i++)
        if (!admit(combiner, &shape.accumulators.items[i]))
            return NULL;
    for (size_t k = 0; k < input->key.count; k++)
        add_key(combiner, input->key.items[k].column);
    add_key(combiner, op->time_column);
    add_key(combiner, op->first_end_column);
    return &combiner->base;
}
