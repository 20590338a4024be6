/*
 * Runs the main program on a distance in place of a pair.
 *
 * Most steps are monotonic in each operand, rounding included. If a step has only one operand that differs
 * between two distances, it is then monotonic between them too, and constant if it is equal at both.
 */
#include "executor/shells.h"

#include "miscadmin.h"

typedef struct Outcome {
    int64 fate;
    const EcefStep *end; /* after the last step that ran */
    EcefWord registers[ECEF_MAX_REGISTERS];
} Outcome;

static void run_step(EcefRun *run, const EcefStep *step, double squared, const uint32 *rows, Outcome *outcome)
{
    const EcefWord *in[ECEF_MAX_OPERANDS] = {0};
    EcefWord *out = &outcome->registers[step->out];

    for (int i = 0; i < ecef_step_operands(step); i++)
        in[i] = &outcome->registers[step->in[i]];
    switch (step->op) {
    case ECEF_OP_CONSTANT:
        out->i = step->immediate;
        break;
    case ECEF_OP_LOAD:
        if (!rows)
            elog(ERROR, "pg_ecef: a column is read without a row");
        out->i = ecef_column_word(&run->columns[step->in[0]], rows[ecef_input_side(run->query, step->in[0])]);
        break;
    case ECEF_OP_SRID:
        out->i = run->columns[step->in[0]].shape.srid;
        break;
    case ECEF_OP_KEEP:
        outcome->fate = outcome->registers[step->in[0]].i;
        break;
    case ECEF_OP_MEMO:
        ecef_memos_run(run->memos, (int)step->immediate, 1, out, in[0], &outcome->fate);
        break;
    default:
        if (step->op == ECEF_OP_DISTANCE && (run->code.distance.depends[step->in[0]] & ECEF_ON_ROW))
            out->f = sqrt(squared);
        else
            ecef_lane_ops[step->op].run(1, out, in, &outcome->fate);
    }
}

/* Without `rows`, the steps that need a key are left out. */
static void evaluate(EcefRun *run, uint64 bits, const uint32 *rows, Outcome *outcome)
{
    const EcefProgram *program = &run->code.main;
    int left_out = ECEF_ON_ROW | (rows ? 0 : ECEF_ON_KEY);

    outcome->fate = ECEF_LANE_ALIVE;
    for (outcome->end = program->steps;
         outcome->end < program->steps + program->step_count && outcome->fate == ECEF_LANE_ALIVE;
         outcome->end++)
        if (!(run->code.distance.depends[outcome->end->out] & left_out))
            run_step(run, outcome->end, (EcefWord){.i = (int64)bits}.f, rows, outcome);
}

static bool is_monotonic(const EcefStep *step, const EcefWord *near, const EcefWord *far)
{
    static const EcefOp always[] = {ECEF_OP_ADD_F, ECEF_OP_SUB_F,    ECEF_OP_MUL_F,  ECEF_OP_NEGATE,
                                    ECEF_OP_SQRT,  ECEF_OP_FLOOR,    ECEF_OP_CEIL,   ECEF_OP_ROUND,
                                    ECEF_OP_TRUNC, ECEF_OP_TO_FLOAT, ECEF_OP_TO_INT, ECEF_OP_ADD_I,
                                    ECEF_OP_SUB_I, ECEF_OP_MUL_I,    ECEF_OP_LT_F,   ECEF_OP_LE_F,
                                    ECEF_OP_LT_I,  ECEF_OP_LE_I,     ECEF_OP_RANGE};
    int varying = 0; /* a bit for each operand */

    for (int i = 0; i < ecef_step_operands(step); i++)
        varying |= (near[step->in[i]].i != far[step->in[i]].i) << i;
    for (size_t i = 0; i < lengthof(always); i++)
        if (step->op == (int32)always[i])
            return (varying & (varying - 1)) == 0;
    if (step->op == ECEF_OP_ABS)
        return (near[step->in[0]].i ^ far[step->in[0]].i) >= 0;
    if (step->op == ECEF_OP_SELECT)
        return !(varying & 1);
    return varying == 0 || (varying == 1 && (step->op == ECEF_OP_DIV_F || step->op == ECEF_OP_DIV_I));
}

/* Whether all distances between the two fare alike. */
static bool is_one_shell(const EcefCode *code, const Outcome *near, const Outcome *far)
{
    const EcefPairDistance *distance = &code->distance;

    if (near->fate != far->fate || near->end != far->end)
        return false;
    for (const EcefStep *step = code->main.steps; step < near->end; step++) {
        if (distance->depends[step->out] != ECEF_ON_DISTANCE)
            continue;
        if (!(distance->depends[step->in[0]] & ECEF_ON_ROW) &&
            !is_monotonic(step, near->registers, far->registers))
            return false;
        if (distance->decides[step->out] && near->fate == ECEF_LANE_ALIVE &&
            near->registers[step->out].i != far->registers[step->out].i)
            return false;
    }
    return true;
}

bool ecef_shells_find(EcefRun *run, double farthest, int most, EcefShells *shells)
{
    uint64 last = (EcefWord){.f = farthest}.i, edge = 0;
    Outcome near, far;

    for (shells->count = 0; edge <= last && shells->count < most; shells->count++) {
        CHECK_FOR_INTERRUPTS();
        evaluate(run, edge, NULL, &near);
        shells->edges[shells->count] = edge;
        shells->is_dropped[shells->count] = near.fate == ECEF_LANE_DROPPED;
        for (uint64 beyond = last + 1; beyond - edge > 1;) {
            uint64 middle = edge + (beyond - edge) / 2;

            evaluate(run, middle, NULL, &far);
            *(is_one_shell(&run->code, &near, &far) ? &edge : &beyond) = middle;
        }
        edge++;
    }
    shells->edges[shells->count] = edge;
    return edge > last;
}

static void spell_group(const EcefCode *code, const EcefWord *registers, int64 pairs, int64 *key,
                        EcefWord *state)
{
    int key_count = list_length(code->key_expressions);

    for (int k = 0; k < key_count; k++)
        key[k] = registers[code->keys[k].value].i;
    key[key_count] = 0;
    for (int word = 0; word < code->accumulator_count; word++) {
        EcefAccumulator sum = code->accumulators[word];

        if (sum.source < 0)
            state[word].i = sum.fold == ECEF_FOLD_COUNT ? pairs : ecef_fold_identity(sum.fold);
        else
            state[word].i = registers[sum.source].i * (sum.fold == ECEF_FOLD_SUM_I ? pairs : 1);
    }
}

bool ecef_shells_fold(EcefRun *run, const EcefShells *shells, const int64 *counts, const uint32 *rows)
{
    int key_words = run->groups->key_count + 1, width = key_words + run->groups->word_count;
    EcefWord *first = palloc((size_t)shells->count * width * sizeof *first), *end = first;
    Outcome outcome = {.fate = ECEF_LANE_ALIVE};
    int64 kept = 0;

    for (int shell = 0; shell < shells->count && outcome.fate != ECEF_LANE_DEFERRED; shell++) {
        if (counts[shell] == 0 || shells->is_dropped[shell])
            continue;
        evaluate(run, shells->edges[shell], rows, &outcome);
        if (outcome.fate == ECEF_LANE_ALIVE) {
            spell_group(&run->code, outcome.registers, counts[shell], &end->i, end + key_words);
            end += width;
            kept += counts[shell];
        }
    }
    if (outcome.fate != ECEF_LANE_DEFERRED) {
        for (const EcefWord *group = first; group < end; group += width)
            ecef_groups_merge(run->groups, ecef_groups_find(run->groups, &group->i, true), group + key_words);
        run->statistics->counted_pairs += kept;
    }
    pfree(first);
    return outcome.fate != ECEF_LANE_DEFERRED;
}
