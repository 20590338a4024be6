/*
 * The interpreter. A step whose operands are the same in all lanes runs once, which makes constants, SRID
 * checks and the fixed row of a join nearly free.
 */
#include "executor/machine.h"

#include "frames/orientation.h"

/* Below one live lane in this many, it is cheaper to start again with the live ones alone. */
#define SPARSE 4

/* About as many words as the processor can wait for at once, and the lanes that SPIN converts meanwhile. */
#define FETCH_WORDS 384
#define SPIN_SLICE 64

static void set_uniform(EcefRegister *r, EcefWord value)
{
    if (r->uniform == 0 || r->lanes[0].i != value.i) {
        r->lanes[0] = value;
        r->uniform = 1;
    }
    r->values = r->lanes;
    r->min = r->max = value.i;
    r->gathered = 0;
    r->next = NULL;
}

static EcefWord *writable(EcefRegister *r)
{
    *r = (EcefRegister){.values = r->lanes, .lanes = r->lanes, .min = PG_INT64_MIN, .max = PG_INT64_MAX};
    return r->lanes;
}

static void *aligned_lanes(int arrays)
{
    return (void *)CACHELINEALIGN(palloc(arrays * ECEF_LANES * sizeof(EcefWord) + PG_CACHE_LINE_SIZE));
}

/* Until the first run, only constants are uniform. */
static bool compute_ahead(EcefMachine *machine, const EcefStep *step)
{
    const EcefLaneOp *op = &ecef_lane_ops[step->op];
    const EcefWord *in[ECEF_MAX_OPERANDS] = {0};
    EcefWord result = {.i = step->immediate};
    int64 fate = ECEF_LANE_ALIVE;

    for (int i = 0; i < op->operands; i++) {
        if (!machine->registers[step->in[i]].uniform)
            return false;
        in[i] = machine->registers[step->in[i]].values;
    }
    if (step->op != ECEF_OP_CONSTANT && (!op->run || op->run(1, &result, in, &fate)))
        return false;
    set_uniform(&machine->registers[step->out], result);
    return true;
}

EcefMachine *ecef_machine_create(const EcefProgram *program, const EcefQuery *query,
                                 const EcefColumn *columns, EcefMemos *memos)
{
    EcefMachine *machine = palloc0(sizeof *machine);
    EcefWord *lanes = aligned_lanes(program->register_count);

    machine->columns = columns;
    machine->memos = memos;
    machine->fates = aligned_lanes(1);
    machine->registers = palloc0(program->register_count * sizeof *machine->registers);
    for (int input = 0; input < list_length(query->inputs); input++)
        machine->side_of_input[input] = ecef_input_side(query, input);
    for (int reg = 0; reg < program->register_count; reg++)
        machine->registers[reg].lanes = lanes + reg * ECEF_LANES;
    machine->steps = machine->steps_end = palloc(program->step_count * sizeof(EcefStep *));
    for (const EcefStep *step = program->steps; step < program->steps + program->step_count; step++)
        if (!compute_ahead(machine, step))
            *machine->steps_end++ = step;
    return machine;
}

void ecef_machine_fetch_ahead(EcefMachine *machine)
{
    const int line = 64 / sizeof(EcefWord);
    uint32 word = machine->fetched_words,
           end = Min(word + FETCH_WORDS, (uint32)machine->ahead_count * ECEF_LANES);

    for (; word < end; word += line)
        __builtin_prefetch(machine->ahead[word / ECEF_LANES] + word % ECEF_LANES, 0, 2);
    machine->fetched_words = word;
}

static void defer_unless_ordinary(EcefMachine *machine, const uint8 *kinds, const EcefRows *rows)
{
    const EcefRows fixed = *rows;
    int count = machine->batch.count;

    for (int lane = 0; lane < count; lane++) {
        if (unlikely(kinds[ecef_row_in_lane(&fixed, lane)] != ECEF_ROW_ORDINARY)) {
            machine->fates[lane] += machine->fates[lane] & ECEF_LANE_ALIVE;
            machine->deferring = true;
        }
    }
}

static void load(EcefMachine *machine, const EcefStep *step)
{
    const EcefColumn *column = &machine->columns[step->in[0]];
    const EcefRows *rows = &machine->batch.sides[machine->side_of_input[step->in[0]]];
    const EcefWord *words = column->words[step->in[1]];
    EcefRegister *r = &machine->registers[step->out];
    int count = machine->batch.count;

    if (column->kinds && step->in[1] == 0)
        defer_unless_ordinary(machine, column->kinds, rows);
    if (rows->repeated) {
        EcefWord word = words[rows->first];
        set_uniform(r, column->recode ? (EcefWord){.i = column->recode[word.i]} : word);
        return;
    }
    if (column->shape.min == column->shape.max) {
        set_uniform(r, (EcefWord){.i = column->shape.min});
        return;
    }
    if (rows->name != 0 && rows->name == r->gathered)
        return;

    EcefWord *lanes = writable(r);
    if (rows->list)
        ecef_lanes_gather(count, lanes, words, rows->list);
    else
        r->values = words + rows->first;
    if (!rows->list && rows->name == 0)
        r->next = r->values + count;
    if (column->recode) {
        ecef_lanes_recode(count, lanes, ecef_machine_values(machine, step->out), column->recode);
        r->values = lanes;
    }
    r->gathered = rows->name;
    r->min = column->shape.min;
    r->max = column->shape.max;
}

/* Settles a step on integers from its operands' bounds, where those allow. Time filters mostly end here. */
static bool settle(EcefMachine *machine, const EcefStep *step)
{
    const EcefRegister *a = &machine->registers[step->in[0]], *b = &machine->registers[step->in[1]];
    bool always, never;

    switch (step->op) {
    case ECEF_OP_RANGE: /* nothing reads its result */
        return a->min >= b->max && a->max <= machine->registers[step->in[2]].min;
    case ECEF_OP_LT_I:
        always = a->max < b->min;
        never = a->min >= b->max;
        break;
    case ECEF_OP_LE_I:
        always = a->max <= b->min;
        never = a->min > b->max;
        break;
    case ECEF_OP_EQ_I:
        always = false;
        never = a->min > b->max || a->max < b->min;
        break;
    default:
        return false;
    }
    if (always || never)
        set_uniform(&machine->registers[step->out], (EcefWord){.i = always});
    return always || never;
}

static void compute_once(EcefMachine *machine, const EcefStep *step, const EcefWord *const *in)
{
    EcefWord result;
    int64 fate = ECEF_LANE_ALIVE;

    if (ecef_lane_ops[step->op].run(1, &result, in, &fate)) {
        machine->deferring = true;
        for (int lane = 0; lane < machine->batch.count; lane++)
            machine->fates[lane] += machine->fates[lane] & ECEF_LANE_ALIVE;
    }
    set_uniform(&machine->registers[step->out], result);
}

/* A distance to one point, as in most queries, need not spread that point over the lanes. */
static bool measure_to_point(EcefMachine *machine, const EcefStep *step)
{
    for (int fixed = 0; fixed <= 3; fixed += 3) {
        const EcefRegister *x = &machine->registers[step->in[fixed]],
                           *y = &machine->registers[step->in[fixed + 1]],
                           *z = &machine->registers[step->in[fixed + 2]];
        const EcefWord *points[3];

        if (!x->uniform || !y->uniform || !z->uniform)
            continue;
        for (int i = 0; i < 3; i++)
            points[i] = ecef_machine_values(machine, step->in[3 - fixed + i]);
        ecef_lanes_measure(machine->batch.count, writable(&machine->registers[step->out]), points,
                           (EcefVector){x->values->f, y->values->f, z->values->f},
                           step->op == ECEF_OP_SQUARED);
        return true;
    }
    return false;
}

/* Spares the grouping a look at every lane. The width is constant, and division rounds up by at most one. */
static void bound_buckets(EcefRegister *buckets, const EcefRegister *values, int64 width)
{
    buckets->min = values->min / width - (values->min % width < 0);
    buckets->max = values->max / width;
}

static void compute(EcefMachine *machine, const EcefStep *step)
{
    const EcefLaneOp *op = &ecef_lane_ops[step->op];
    const EcefWord *in[ECEF_MAX_OPERANDS] = {0};
    bool uniform = true;

    if (settle(machine, step))
        return;
    for (int i = 0; i < op->operands; i++) {
        uniform &= machine->registers[step->in[i]].uniform > 0;
        in[i] = machine->registers[step->in[i]].values;
    }
    if (uniform) {
        compute_once(machine, step, in);
        return;
    }
    ecef_machine_fetch_ahead(machine);
    if ((step->op == ECEF_OP_SQUARED || step->op == ECEF_OP_DISTANCE) && measure_to_point(machine, step))
        return;
    for (int i = 0; i < op->operands; i++)
        ecef_machine_values(machine, step->in[i]);
    machine->deferring |=
        op->run(machine->batch.count, writable(&machine->registers[step->out]), in, machine->fates);
    if (step->op == ECEF_OP_BUCKET)
        bound_buckets(&machine->registers[step->out], &machine->registers[step->in[0]], in[1]->i);
}

static void recall(EcefMachine *machine, const EcefStep *step)
{
    const EcefWord *in = ecef_machine_values(machine, step->in[0]);

    machine->deferring |= ecef_memos_run(machine->memos, (int)step->immediate, machine->batch.count,
                                         writable(&machine->registers[step->out]), in, machine->fates);
}

/* Returns whether enough lanes are left to go on. */
static bool keep(EcefMachine *machine, int condition)
{
    const EcefRegister *r = &machine->registers[condition];

    if (!r->uniform || !r->values[0].i)
        machine->alive =
            ecef_lanes_keep(machine->batch.count, machine->fates, ecef_machine_values(machine, condition));
    return machine->alive * SPARSE >= machine->batch.count;
}

/* The first lane after `first` that is alive and in another day. */
static int end_of_day(const EcefMachine *machine, const EcefWord *epochs, int first, int64 midnight)
{
    int lane = first + 1;

    while (lane < machine->batch.count &&
           (machine->fates[lane] != ECEF_LANE_ALIVE || (uint64)(epochs[lane].i - midnight) < ECEF_DAY_USECS))
        lane++;
    return lane;
}

static void spin(EcefMachine *machine, const EcefStep *step)
{
    const EcefWord *in[5];
    EcefWord *out[3];
    int count = machine->batch.count, first = 0;
    int64 earliest = machine->registers[step->in[3]].min, latest = machine->registers[step->in[3]].max;

    for (size_t i = 0; i < lengthof(in); i++)
        in[i] = ecef_machine_values(machine, step->in[i]);
    for (size_t i = 0; i < lengthof(out); i++)
        out[i] = writable(&machine->registers[step->out + i]);

    const EcefWord *epochs = in[3];
    if (ecef_day_number(earliest) != ecef_day_number(latest)) {
        earliest = PG_INT64_MAX;
        latest = PG_INT64_MIN;
        ecef_lanes_range(count, epochs, machine->fates, &earliest, &latest);
    }
    bool one_day = ecef_day_number(earliest) == ecef_day_number(latest);

    while (first < count && machine->fates[first] != ECEF_LANE_ALIVE)
        first++;
    for (int end; first < count; first = end) {
        int64 day = ecef_day_number(epochs[first].i), midnight = day * ECEF_DAY_USECS;

        end = one_day ? count : end_of_day(machine, epochs, first, midnight);

        EcefDay orientation = ecef_day_use((int)step->immediate, day);
        for (; first < end; first += SPIN_SLICE) {
            ecef_machine_fetch_ahead(machine);
            ecef_lanes_spin(first, Min(end, first + SPIN_SLICE), out, in, &orientation, midnight,
                            (int)step->immediate);
        }
    }
}

static void note_outcome(EcefMachine *machine)
{
    int count = machine->batch.count, deferred = 0;

    if (machine->deferring)
        machine->alive = ecef_lanes_tally(count, machine->fates, &deferred);
    machine->untouched = machine->alive == count ? Max(machine->untouched, count) : 0;
    for (int lane = 0; deferred > 0; lane++) {
        if (machine->fates[lane] != ECEF_LANE_DEFERRED)
            continue;
        for (int side = 0; side < ECEF_SIDES; side++)
            machine->deferred[machine->deferred_count][side] =
                ecef_row_in_lane(&machine->batch.sides[side], lane);
        machine->deferred_count++;
        deferred--;
    }
}

void ecef_rows_in_lanes(const EcefRows *rows, const uint32 *lanes, int count, uint32 *out)
{
    const EcefRows fixed = *rows;

    for (int i = 0; i < count; i++)
        out[i] = ecef_row_in_lane(&fixed, (int)lanes[i]);
}

static void keep_survivors(EcefMachine *machine)
{
    uint32 lanes[ECEF_LANES];

    ecef_lanes_list_alive(machine->batch.count, machine->fates, lanes);
    for (int side = 0; side < ECEF_SIDES; side++) {
        EcefRows *rows = &machine->batch.sides[side];

        if (rows->repeated)
            continue;
        ecef_rows_in_lanes(rows, lanes, machine->alive, machine->survivors[side]);
        *rows = (EcefRows){.list = machine->survivors[side]};
    }
    machine->batch.count = machine->alive;
}

/* Returns false if it stopped at a filter that few lanes passed. */
static bool run_steps(EcefMachine *machine)
{
    int count = machine->batch.count;

    if (machine->untouched < count)
        ecef_lanes_fill(count, machine->fates, ECEF_LANE_ALIVE);
    machine->alive = count;
    machine->deferring = false;
    for (const EcefStep **next = machine->steps; next < machine->steps_end; next++) {
        const EcefStep *step = *next;

        switch (step->op) {
        case ECEF_OP_LOAD:
            load(machine, step);
            break;
        case ECEF_OP_SRID:
            set_uniform(&machine->registers[step->out],
                        (EcefWord){.i = machine->columns[step->in[0]].shape.srid});
            break;
        case ECEF_OP_KEEP:
            if (!keep(machine, step->in[0]))
                return false;
            break;
        case ECEF_OP_SPIN:
            spin(machine, step);
            break;
        case ECEF_OP_MEMO:
            recall(machine, step);
            break;
        default:
            compute(machine, step);
        }
    }
    return true;
}

void ecef_machine_run(EcefMachine *machine, const EcefBatch *batch)
{
    machine->batch = *batch;
    machine->deferred_count = 0;
    machine->ahead_count = machine->fetched_words = 0;
    for (;;) {
        bool finished = run_steps(machine);

        note_outcome(machine);
        if (finished || machine->alive == 0)
            return;
        keep_survivors(machine);
    }
}
