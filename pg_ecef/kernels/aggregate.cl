/*
 * The device's side of a batch: filter, join, group and reduce. The build puts rotation.h, steps.h, task.h
 * and margins.cl before this file.
 *
 * A work-item interprets the query's steps for its rows. All items take the same path through the steps,
 * and no query waits for a compiler.
 */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define EMPTY_KEY (~ECEF_LARGEST + 0x5EED)
#define MAX_PROBES 128

#ifndef KERNEL
/* Knowing the size lets a GPU's compiler give each item more registers. */
#define KERNEL kernel __attribute__((reqd_work_group_size(ECEF_WORK_GROUP, 1, 1)))
#define WORK_GROUP_ARRAY local
#endif

#define AT(type, buffer, offset) ((global const type *)((global const char *)(buffer) + (offset)))

enum {
    DROPPED,
    ALIVE,
    DEFERRED
};

typedef struct Item {
    global const EcefTask *task;
    global const char *buffers[ECEF_TASK_BUFFERS];
    global long *table;
    global EcefTaskResult *result;

    bool invariants_hold;
    uint rows[2];
    EcefWord registers[ECEF_MAX_REGISTERS];
    double margins[ECEF_MAX_REGISTERS]; /* only for a task that is inexact */

    /* Rows of one group are folded here until the group changes, which spares most atomic operations. */
    long key[ECEF_MAX_KEYS + 1];
    EcefWord state[ECEF_MAX_ACCUMULATORS];
} Item;

/* A slot of the table holds the keys, the stripe and the state. */
static long slot_width(global const EcefTask *task)
{
    return task->key_count + 1 + task->word_count;
}

static bool load(Item *item, global const EcefStep *step)
{
    global const EcefTaskInput *input = &item->task->inputs[step->in[0]];
    global const char *column = item->buffers[step->in[0]];
    uint row = item->rows[input->side];
    long word = AT(long, column, input->words[step->in[1]])[row];

    item->registers[step->out].i = input->recode ? AT(long, item->task, input->recode)[word] : word;
    return !input->kinds || AT(uchar, column, input->kinds)[row] == 0;
}

#define I(n) item->registers[step->in[n]].i
#define F(n) item->registers[step->in[n]].f

static bool spin(Item *item, global const EcefStep *step)
{
    global const EcefTaskDays *days = AT(EcefTaskDays, item->task, step->in[5]);
    long day = ecef_day_number(I(3));
    EcefVector v = {F(0), F(1), F(2)};

    if (day < days->first || day >= days->first + days->count)
        return false;

    global const EcefDay *orientation = AT(EcefDay, days, sizeof *days) + (day - days->first);
    if (orientation->unknown && !item->result->unknown_way) {
        item->result->unknown_way = step->immediate;
        item->result->unknown_day = day;
    }
    v = ecef_spin(v, *orientation, I(3) - day * ECEF_DAY_USECS, F(4), step->immediate);
    item->registers[step->out].f = v.x;
    item->registers[step->out + 1].f = v.y;
    item->registers[step->out + 2].f = v.z;
    return true;
}

#define TYPE_i long
#define TYPE_f double
#define RUN_OP(name, operands, member, value, defers)                                                        \
    case ECEF_OP_##name: {                                                                                   \
        TYPE_##member r = (value);                                                                           \
        item->registers[step->out].member = r;                                                               \
        return (defers) ? DEFERRED : ALIVE;                                                                  \
    }

static int run_step(Item *item, global const EcefStep *step)
{
    switch (step->op) {
    case ECEF_OP_CONSTANT:
        item->registers[step->out].i = step->immediate;
        return ALIVE;
    case ECEF_OP_LOAD:
        return load(item, step) ? ALIVE : DEFERRED;
    case ECEF_OP_SRID:
        item->registers[step->out].i = item->task->inputs[step->in[0]].srid;
        return ALIVE;
    case ECEF_OP_KEEP:
        return I(0) ? ALIVE : DROPPED;
    case ECEF_OP_SPIN:
        return spin(item, step) ? ALIVE : DEFERRED;
        ECEF_LANE_OPS(RUN_OP)
        ECEF_HOST_OPS(RUN_OP)
    default:
        return DEFERRED;
    }
}

static void defer(Item *item)
{
    long place = atom_inc((global long *)&item->result->deferred);

    if (place < item->task->deferred_capacity)
        ((global ulong *)(item->result + 1))[place] = upsample(item->rows[0], item->rows[1]);
}

static int run_steps(Item *item, long first, long count)
{
    int fate = ALIVE;

    for (long s = first; s < first + count && fate == ALIVE; s++) {
        global const EcefStep *step = &item->task->steps[s];

        fate = run_step(item, step);
        if (step->op > ECEF_OP_MEMO && step->immediate == ECEF_INEXACT &&
            !follow_margins(step, item->registers, item->margins))
            fate = DEFERRED;
    }
    return fate;
}

/* Returns whether the row is still alive. */
static bool run_program(Item *item, long first, long count)
{
    int fate = item->invariants_hold ? run_steps(item, item->task->invariant_steps + first, count) : DEFERRED;

    if (fate == DEFERRED)
        defer(item);
    return fate == ALIVE;
}

/* Each word of a slot's key is set once, by whoever comes first. An item that agrees with all of them stays.
 */
static bool claim(volatile global long *slot, const long *key, long words)
{
    for (long k = 0; k < words; k++) {
        long seen = slot[k];

        if (seen == EMPTY_KEY)
            seen = atom_cmpxchg(&slot[k], EMPTY_KEY, key[k]);
        if (seen != EMPTY_KEY && seen != key[k])
            return false;
    }
    return true;
}

static global long *find_state(Item *item)
{
    global const EcefTask *task = item->task;
    ulong hash = 0;

    for (long k = 0; k <= task->key_count; k++)
        hash = ecef_hash(hash, item->key[k]);
    for (int probe = 0; probe < MAX_PROBES && !item->result->table_full; probe++) {
        global long *slot = item->table + ((hash + probe) & (task->slot_count - 1)) * slot_width(task);

        if (claim(slot, item->key, task->key_count + 1))
            return slot + task->key_count + 1;
    }
    item->result->table_full = 1;
    return 0;
}

/* Returns what rounding lost from the addition that took effect, so the sum stays compensated in any order.
 */
static double add_atomically(volatile global long *word, double value)
{
    long seen = *word, expected;
    double after;

    do {
        expected = seen;
        after = as_double(expected) + value;
        seen = atom_cmpxchg(word, expected, as_long(after));
    } while (seen != expected);
    return ecef_sum_error(as_double(expected), value, after);
}

static void improve_atomically(volatile global long *word, long value, bool lower)
{
    long seen = *word;

    while (lower ? value < seen : value > seen) {
        long before = atom_cmpxchg(word, seen, value);
        seen = before == seen ? value : before;
    }
}

static void flush(Item *item)
{
    global long *shared = item->state[0].i > 0 ? find_state(item) : 0;

    for (long w = 0; w < item->task->word_count; w++) {
        int fold = item->task->accumulators[w].fold;
        EcefWord own = item->state[w];

        item->state[w].i = ecef_fold_identity(fold);
        if (!shared || own.i == item->state[w].i)
            continue;
        if (fold == ECEF_FOLD_SUM_F)
            item->state[w + 1].f += add_atomically(&shared[w], own.f);
        else if (fold == ECEF_FOLD_ERROR)
            add_atomically(&shared[w], own.f);
        else if (fold == ECEF_FOLD_MIN || fold == ECEF_FOLD_MAX)
            improve_atomically(&shared[w], own.i, fold == ECEF_FOLD_MIN);
        else
            atom_add(&shared[w], own.i);
    }
}

static void fold(Item *item)
{
    item->state[0].i++;
    for (long w = 1; w < item->task->word_count; w++) {
        EcefAccumulator accumulator = item->task->accumulators[w];
        EcefWord before = item->state[w];

        if (accumulator.source < 0)
            continue;

        EcefWord value = item->registers[accumulator.source];
        if (accumulator.fold == ECEF_FOLD_SUM_F) {
            item->state[w].f = before.f + value.f;
            item->state[w + 1].f += ecef_sum_error(before.f, value.f, item->state[w].f);
        } else {
            item->state[w].i = ecef_fold_integer(accumulator.fold, before.i, value.i);
        }
    }
}

static void aggregate_row(Item *item)
{
    global const EcefTask *task = item->task;
    bool changed = false, reserved = task->selects;

    if (!run_program(item, task->side_steps, task->main_steps))
        return;
    for (long k = 0; k < task->key_count; k++) {
        changed |= item->registers[task->keys[k]].i != item->key[k];
        reserved |= item->registers[task->keys[k]].i == EMPTY_KEY;
    }
    for (long w = 1; task->is_inexact && w < task->word_count; w++) {
        int source = task->accumulators[w].source;

        reserved |= source >= 0 && item->margins[source] > SUMMED_ERROR * fabs(item->registers[source].f);
    }
    if (reserved) {
        defer(item);
        return;
    }
    if (changed) {
        flush(item);
        for (long k = 0; k < task->key_count; k++)
            item->key[k] = item->registers[task->keys[k]].i;
    }
    fold(item);
}

/* A stretch of the held rows. */
typedef struct Partners {
    long first, end;
} Partners;

/* Each key's held rows are in order of x. A point that is not ordinary keeps them all, and is deferred. */
static Partners within_reach(const Item *item, Partners all)
{
    global const EcefTaskJoin *join = &item->task->join;
    global const EcefTaskInput *inputs = item->task->inputs;
    int streamed = join->points[0][0], held = join->points[1][0];

    for (int axis = 0; axis < 3; axis++) {
        int input = join->points[0][axis];

        if (input >= 0 && inputs[input].kinds &&
            AT(uchar, item->buffers[input], inputs[input].kinds)[item->rows[0]] != 0)
            return all;
    }

    global const EcefWord *xs = AT(EcefWord, item->buffers[held], inputs[held].words[join->x_words[1]]);
    double x = AT(double, item->buffers[streamed], inputs[streamed].words[join->x_words[0]])[item->rows[0]];

    all.first = ecef_first_from(xs, all.first, all.end, x - ecef_out_of_reach(x, join->reach));
    all.end = ecef_first_from(xs, all.first, all.end, x + ecef_out_of_reach(x, join->reach));
    return all;
}

static Partners find_partners(Item *item)
{
    global const EcefTaskJoin *join = &item->task->join;
    global const char *index = item->buffers[ECEF_MAX_INPUTS];
    Partners partners = {0, !join->slot_mask};

    if (!join->slot_mask || !run_program(item, 0, item->task->side_steps))
        return partners;

    long key = item->registers[join->key_register].i;

    for (ulong hash = ecef_hash(0, key);; hash++) {
        uint group = AT(uint, index, join->slots)[hash & join->slot_mask];

        if (group == 0 || AT(long, index, join->keys)[2 * (long)group] == key) {
            partners.first = AT(uint, index, join->starts)[group];
            partners.end = AT(uint, index, join->starts)[group + 1];
            return join->reach < INFINITY ? within_reach(item, partners) : partners;
        }
    }
}

KERNEL void clear_table(long first_slot, global const EcefTask *task, global long *table,
                        global EcefTaskResult *result)
{
    global long *slot = table + (first_slot + get_global_id(0)) * slot_width(task);

    for (long k = 0; k <= task->key_count; k++)
        slot[k] = EMPTY_KEY;
    for (long w = 0; w < task->word_count; w++)
        slot[task->key_count + 1 + w] = ecef_fold_identity(task->accumulators[w].fold);
    if (get_global_id(0) == 0) {
        result->table_full = result->deferred = result->groups = result->pairs = result->unknown_way = 0;
        result->fused = task->probe * task->probe - task->probe_squared;
    }
}

typedef global const char *Buffer;

/* A work-group takes a block of rows, and its items interleave, so that their reads coalesce. */
KERNEL void aggregate(long first_row, global const EcefTask *task, global long *table,
                      global EcefTaskResult *result, Buffer b0, Buffer b1, Buffer b2, Buffer b3, Buffer b4,
                      Buffer b5, Buffer b6, Buffer b7, Buffer b8, Buffer b9, Buffer b10, Buffer b11,
                      Buffer b12, Buffer b13, Buffer b14, Buffer b15, Buffer index)
{
    Buffer buffers[] = {b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14, b15, index};
    long block = task->rows_per_item * ECEF_WORK_GROUP, start = first_row + get_group_id(0) * block;
    long pairs = 0;

    /* No initializer: it would zero kilobytes for each item, which a GPU keeps in its slowest memory. */
    Item item;
    item.task = task;
    item.table = table;
    item.result = result;
    for (int i = 0; i < ECEF_TASK_BUFFERS; i++)
        item.buffers[i] = buffers[i];
    for (long k = 0; k < task->key_count; k++)
        item.key[k] = 0;
    for (long w = 0; w < task->word_count; w++)
        item.state[w].i = 0;

    for (int r = 0; task->is_inexact && r < ECEF_MAX_REGISTERS; r++)
        item.margins[r] = 0;
    item.invariants_hold = run_steps(&item, 0, task->invariant_steps) == ALIVE;
    item.key[task->key_count] = get_global_id(0) % task->stripes;
    flush(&item);
    for (long row = start + get_local_id(0); row < min(start + block, task->rows); row += ECEF_WORK_GROUP) {
        item.rows[0] = row;
        item.rows[1] = ECEF_NO_PARTNER;

        Partners partners = find_partners(&item);
        for (long partner = partners.first; partner < partners.end; partner++) {
            item.rows[1] = partner;
            aggregate_row(&item);
        }
        pairs += partners.end - partners.first;
    }
    flush(&item);
    if (task->join.slot_mask && pairs > 0)
        atom_add((global long *)&result->pairs, pairs);
}

KERNEL void collect_groups(long first_slot, global const EcefTask *task, global const long *table,
                           global EcefTaskResult *result)
{
    global const long *slot = table + (first_slot + get_global_id(0)) * slot_width(task),
                      *state = slot + task->key_count + 1;

    if (state[0] == 0)
        return;

    global long *out = (global long *)(result + 1) + task->deferred_capacity +
                       atom_inc((global long *)&result->groups) * (task->key_count + task->word_count);
    for (long k = 0; k < task->key_count; k++)
        out[k] = slot[k];
    for (long w = 0; w < task->word_count; w++)
        out[task->key_count + w] = state[w];
}
