/* Writes what the kernels read besides the columns: the steps, tables that those need, and a join's index. */
#include "device/offload.h"

#include "miscadmin.h"

#include "executor/join.h"
#include "frames/orientation.h"

/* Fitting a day takes as long as converting thousands of rows, and the CPU fits only those that occur. */
#define MAX_DAYS 4096

static int64 append(StringInfo buffer, const void *data, size_t bytes)
{
    appendStringInfoSpaces(buffer, MAXALIGN(buffer->len) - buffer->len);

    int64 offset = buffer->len;
    appendBinaryStringInfo(buffer, data, bytes);
    return offset;
}

void ecef_task_write_index(const EcefRun *run, EcefTaskJoin *join, StringInfo buffer)
{
    const EcefGroups *keys = run->join->keys;
    size_t slot_count = 2 * (size_t)keys->capacity;

    join->slot_mask = (int64)slot_count - 1;
    join->slots = append(buffer, keys->slots, slot_count * sizeof *keys->slots);
    join->keys = append(buffer, keys->keys, keys->count * 2 * sizeof *keys->keys);
    join->starts = append(buffer, run->join->held.starts, (keys->count + 1) * sizeof(uint32));

    join->key_register = run->code.join_keys[0][0].value;
    for (int side = 0; side < ECEF_SIDES; side++) {
        join->x_words[side] = run->code.distance.points[side][0].word;
        for (int axis = 0; axis < 3; axis++)
            join->points[side][axis] = run->code.distance.points[side][axis].input;
    }
}

typedef struct Span {
    double first, last;
} Span;

/* Bounds on a register of times, where it is a column or a constant, perhaps shifted. */
static Span span_of(const EcefRun *run, const EcefProgram *program, int reg)
{
    const EcefStep *step = program->steps;

    while (step + 1 < program->steps + program->step_count && step[1].out <= reg)
        step++;
    if (step->op == ECEF_OP_CONSTANT)
        return (Span){(double)step->immediate, (double)step->immediate};
    if (step->op == ECEF_OP_LOAD)
        return (Span){(double)run->columns[step->in[0]].shape.min,
                      (double)run->columns[step->in[0]].shape.max};
    if (step->op != ECEF_OP_ADD_I && step->op != ECEF_OP_SUB_I)
        return (Span){(double)PG_INT64_MIN, (double)PG_INT64_MAX};

    Span a = span_of(run, program, step->in[0]), b = span_of(run, program, step->in[1]);
    return step->op == ECEF_OP_ADD_I ? (Span){a.first + b.first, a.last + b.last}
                                     : (Span){a.first - b.last, a.last - b.first};
}

/* A row outside these days would be deferred, so rounding in the span does no harm. Returns 0 for too many.
 */
static int32 append_days(StringInfo buffer, int way, Span span)
{
    double first = floor(Max(span.first, (double)ECEF_FIRST_EPOCH) / ECEF_DAY_USECS);
    double last = floor(Min(span.last, (double)ECEF_LAST_EPOCH) / ECEF_DAY_USECS);

    if (last - first >= MAX_DAYS)
        return 0;

    EcefTaskDays days = {(int64)first, (int64)Max(0, last - first + 1)};
    int64 offset = append(buffer, &days, sizeof days);
    for (int64 day = days.first; day < days.first + days.count; day++) {
        CHECK_FOR_INTERRUPTS();

        EcefDay orientation = ecef_day_get(way, day);
        append(buffer, &orientation, sizeof orientation);
    }
    return (int32)offset;
}

/* Both programs in one file of registers, with the steps that no row changes set apart. */
typedef struct Linker {
    const EcefRun *run;
    StringInfo buffer;
    int registers;
    bool invariant[ECEF_MAX_REGISTERS];
    bool inexact[ECEF_MAX_REGISTERS];
    bool has_inexact;
    EcefProgram invariants, per_row;
} Linker;

#define INEXACT_RESULT "the result has a value that a device would round differently"

/* Marks the steps that margins.cl must follow. Returns false for one that it cannot. */
static bool mark_inexact(Linker *linker, EcefStep *step)
{
    static const EcefOp deciding[] = {ECEF_OP_LT_F, ECEF_OP_LE_F,  ECEF_OP_EQ_F,  ECEF_OP_FLOOR,
                                      ECEF_OP_CEIL, ECEF_OP_TRUNC, ECEF_OP_ROUND, ECEF_OP_TO_INT};
    static const EcefOp following[] = {ECEF_OP_SELECT, ECEF_OP_ADD_F,  ECEF_OP_SUB_F, ECEF_OP_MUL_F,
                                       ECEF_OP_DIV_F,  ECEF_OP_SQUARE, ECEF_OP_SQRT,  ECEF_OP_ASIN,
                                       ECEF_OP_ACOS,   ECEF_OP_ATAN2,  ECEF_OP_ATAN,  ECEF_OP_SIN,
                                       ECEF_OP_COS,    ECEF_OP_NEGATE, ECEF_OP_ABS};
    bool tainted = false, decides = false, follows = false;

    for (int i = 0; i < ecef_step_operands(step); i++)
        tainted |= linker->inexact[step->in[i]];
    if (!tainted && step->op < ECEF_FIRST_HOST_OP)
        return true;
    for (size_t i = 0; i < lengthof(deciding); i++)
        decides |= step->op == (int32)deciding[i];
    for (size_t i = 0; i < lengthof(following); i++)
        follows |= step->op == (int32)following[i];
    step->immediate = ECEF_INEXACT;
    linker->inexact[step->out] = !decides;
    linker->has_inexact = true;
    return !tainted || decides || follows;
}

static const char *link_program(Linker *linker, const EcefProgram *program)
{
    int base = linker->registers;

    linker->registers += program->register_count;
    if (linker->registers > ECEF_MAX_REGISTERS)
        return "the query has too many operations for the device";
    for (int s = 0; s < program->step_count; s++) {
        EcefStep step = program->steps[s];
        bool invariant = step.op != ECEF_OP_LOAD && step.op != ECEF_OP_KEEP && step.op != ECEF_OP_SPIN;

        if (step.op == ECEF_OP_MEMO)
            return "the query has a call that only PostgreSQL can make";
        if (step.op == ECEF_OP_SPIN) {
            step.in[5] =
                append_days(linker->buffer, (int)step.immediate, span_of(linker->run, program, step.in[3]));
            if (step.in[5] == 0)
                return "the epochs may span too many days";
        }
        for (int i = 0; i < ecef_step_operands(&step); i++) {
            step.in[i] += base;
            invariant &= linker->invariant[step.in[i]];
        }
        step.out += base;
        linker->invariant[step.out] = invariant;
        if (!mark_inexact(linker, &step))
            return INEXACT_RESULT;

        EcefProgram *part = invariant ? &linker->invariants : &linker->per_row;
        part->steps[part->step_count++] = step;
    }
    return NULL;
}

static const char *write_steps(const EcefRun *run, EcefTask *task, StringInfo buffer)
{
    Linker linker = {.run = run, .buffer = buffer};
    const char *problem = link_program(&linker, &run->code.sides[0]);

    task->side_steps = linker.per_row.step_count;
    if (!problem)
        problem = link_program(&linker, &run->code.main);
    task->main_steps = linker.per_row.step_count - task->side_steps;
    for (int k = 0; k < task->key_count && !problem; k++)
        problem = linker.inexact[task->keys[k]] ? INEXACT_RESULT : NULL;
    task->is_inexact = linker.has_inexact;
    task->invariant_steps = linker.invariants.step_count;
    memcpy(task->steps, linker.invariants.steps, task->invariant_steps * sizeof(EcefStep));
    memcpy(task->steps + task->invariant_steps, linker.per_row.steps,
           linker.per_row.step_count * sizeof(EcefStep));
    return problem;
}

static EcefTaskInput describe_input(const EcefRun *run, int input, StringInfo buffer)
{
    const EcefColumn *column = &run->columns[input];
    EcefFlatLayout layout = ecef_column_layout(&column->shape);

    return (EcefTaskInput){
        .words = {layout.words[0], layout.words[1], layout.words[2]},
        .kinds = column->kinds ? layout.kinds : 0,
        .recode = column->recode ? append(buffer, column->recode, column->shape.texts * sizeof(int64)) : 0,
        .srid = column->shape.srid,
        .side = ecef_input_side(run->query, input),
    };
}

const char *ecef_task_write(const EcefRun *run, uint32 rows, StringInfo buffer)
{
    const EcefCode *code = &run->code;
    int base = code->sides[0].register_count;
    EcefTask task = {
        .rows = rows,
        .probe = M_PI,
        .probe_squared = M_PI * M_PI,
        .selects = run->query->selects,
        .key_count = run->groups->key_count,
        .word_count = code->accumulator_count,
    };

    append(buffer, &task, sizeof task);
    for (int input = 0; input < list_length(run->query->inputs); input++)
        task.inputs[input] = describe_input(run, input, buffer);
    for (int k = 0; k < task.key_count; k++)
        task.keys[k] = base + code->keys[k].value;
    for (int word = 0; word < task.word_count; word++) {
        task.accumulators[word] = code->accumulators[word];
        task.accumulators[word].source += code->accumulators[word].source >= 0 ? base : 0;
    }

    const char *problem = write_steps(run, &task, buffer);
    memcpy(buffer->data, &task, sizeof task);
    return problem;
}
