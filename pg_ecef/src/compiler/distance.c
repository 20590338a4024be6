/*
 * Finds in a join's steps the distance between its sides: whether a filter bounds it, and whether the result
 * only counts pairs by it. The executor then need not form every pair.
 */
#include "compiler/compiler.h"

#include "kernels/tiles.h"

typedef struct Study {
    const EcefQuery *query;
    EcefPairDistance *distance;
    const EcefStep *sources[ECEF_MAX_REGISTERS]; /* the step that writes each register */
} Study;

static int side_loaded(const Study *study, int reg)
{
    return study->sources[reg]->op == ECEF_OP_LOAD ? ecef_input_side(study->query, study->sources[reg]->in[0])
                                                   : -1;
}

/* Whether the step is a distance between the two sides' stored points, which it then sets. */
static bool find_points(const Study *study, const EcefStep *step, EcefCoordinate (*points)[3])
{
    int first = step->op == ECEF_OP_DISTANCE ? side_loaded(study, step->in[0]) : -1;

    for (int i = 0; i < ECEF_MAX_OPERANDS && first >= 0; i++) {
        const EcefStep *source = study->sources[step->in[i]];
        int side = i < 3 ? first : 1 - first;
        bool is_flat = i % 3 == 2 && step->in[2] == step->in[5] && source->op == ECEF_OP_CONSTANT;

        if (!is_flat && side_loaded(study, step->in[i]) != side)
            return false;
        points[side][i % 3] =
            is_flat ? (EcefCoordinate){-1, 0} : (EcefCoordinate){source->in[0], source->in[1]};
    }
    return first >= 0;
}

static bool is_the_distance(const Study *study, const EcefStep *step)
{
    EcefCoordinate points[ECEF_SIDES][3];

    return find_points(study, step, points) && memcmp(points, study->distance->points, sizeof points) == 0;
}

static void find_reach(const Study *study, const EcefStep *condition)
{
    EcefCoordinate points[ECEF_SIDES][3];

    if (condition->op != ECEF_OP_LE_F && condition->op != ECEF_OP_LT_F)
        return;

    const EcefStep *limit = study->sources[condition->in[1]];
    double reach = (EcefWord){.i = limit->immediate}.f;

    if (limit->op == ECEF_OP_CONSTANT && reach >= 0 &&
        reach < Min(study->distance->reach, ECEF_MAX_COORDINATE) &&
        find_points(study, study->sources[condition->in[0]], points)) {
        study->distance->reach = reach;
        memcpy(study->distance->points, points, sizeof points);
    }
}

/* Takes a filter such as "a.id < b.id", if it is the first of its kind. */
static bool take_order(const Study *study, const EcefStep *condition)
{
    EcefPairDistance *distance = study->distance;
    bool negated = condition->op == ECEF_OP_NOT;
    const EcefStep *test = negated ? study->sources[condition->in[0]] : condition;
    int left = test->op >= ECEF_OP_LT_I && test->op <= ECEF_OP_EQ_I ? side_loaded(study, test->in[0]) : -1;

    if (left < 0 || side_loaded(study, test->in[1]) != 1 - left || distance->tags[0] >= 0)
        return false;
    distance->tags[left] = study->sources[test->in[0]]->in[0];
    distance->tags[1 - left] = study->sources[test->in[1]]->in[0];
    distance->orders = (test->op == ECEF_OP_EQ_I ? 0
                        : left == 0              ? ECEF_ORDER_LESS
                                                 : ECEF_ORDER_GREATER) |
                       (test->op == ECEF_OP_LT_I ? 0 : ECEF_ORDER_EQUAL);
    distance->orders ^= negated ? ECEF_ANY_ORDER : 0;
    return true;
}

static int dependence_of(const Study *study, const EcefStep *step)
{
    const EcefQuery *query = study->query;
    int depends = step->op == ECEF_OP_SRID || step->op == ECEF_OP_MEMO ? ECEF_ON_KEY : 0;

    if (step->op == ECEF_OP_LOAD)
        return list_member(query->join_keys[ecef_input_side(query, step->in[0])],
                           list_nth(query->inputs, step->in[0]))
                   ? ECEF_ON_KEY
                   : ECEF_ON_ROW;
    if (is_the_distance(study, step))
        return ECEF_ON_DISTANCE;
    for (int i = 0; i < ecef_step_operands(step); i++)
        depends |= study->distance->depends[step->in[i]];
    return step->op == ECEF_OP_SPIN ? ECEF_ON_ROW : depends;
}

/* Returns false if the register differs between pairs of one key and one distance. */
static bool read_result(EcefPairDistance *distance, int reg)
{
    distance->decides[reg] = distance->depends[reg] == ECEF_ON_DISTANCE;
    return !(distance->depends[reg] & ECEF_ON_ROW);
}

static bool is_coordinate(const EcefPairDistance *distance, const EcefStep *step)
{
    for (int i = 0; i < ECEF_SIDES * 3 && step->op == ECEF_OP_LOAD; i++)
        if (distance->points[i / 3][i % 3].input == step->in[0] &&
            distance->points[i / 3][i % 3].word == step->in[1])
            return true;
    return false;
}

/* Those that cannot defer a row of a tile, whose values are ordinary and whose coordinates are bounded. */
static bool may_be_left_out(const Study *study, const EcefStep *step)
{
    return step->op == ECEF_OP_LOAD || step->op == ECEF_OP_NOT ||
           (step->op >= ECEF_OP_LT_I && step->op <= ECEF_OP_EQ_I) ||
           (step->op == ECEF_OP_BOUND && is_coordinate(study->distance, study->sources[step->in[0]]) &&
            study->sources[step->in[1]]->immediate == (EcefWord){.f = ECEF_MAX_COORDINATE}.i) ||
           (step->op == ECEF_OP_KEEP && take_order(study, study->sources[step->in[0]]));
}

static bool only_counts(const Study *study, const EcefCode *code)
{
    EcefPairDistance *distance = study->distance;
    bool counts = !study->query->selects && !study->query->bands[0] && !code->keeps_values;

    distance->tags[0] = distance->tags[1] = -1;
    distance->orders = ECEF_ANY_ORDER;
    for (const EcefStep *step = code->main.steps; counts && step < code->main.steps + code->main.step_count;
         step++) {
        int depends = distance->depends[step->out] = dependence_of(study, step);

        if (depends & ECEF_ON_ROW)
            counts = may_be_left_out(study, step);
        for (int i = 0; (depends & ECEF_ON_KEY) && i < ecef_step_operands(step); i++)
            read_result(distance, step->in[i]);
    }
    for (int k = 0; k < list_length(code->key_expressions); k++)
        counts &= read_result(distance, code->keys[k].value);
    for (const EcefAccumulator *sum = code->accumulators; sum < code->accumulators + code->accumulator_count;
         sum++)
        counts &= sum->source < 0 || (sum->fold != ECEF_FOLD_SUM_F && read_result(distance, sum->source));
    return counts;
}

void ecef_study_distance(const EcefQuery *query, EcefCode *code)
{
    const EcefStep *first = code->main.steps, *end = first + code->main.step_count;
    Study study = {.query = query, .distance = &code->distance};

    for (const EcefStep *step = first; step < end; step++) {
        for (int reg = step->out; reg < (step + 1 < end ? step[1].out : code->main.register_count); reg++)
            study.sources[reg] = step;
        /* A constant is still unknown, and only a pair that is deferred can learn it. */
        if (step->op == ECEF_OP_REQUIRE && study.sources[step->in[0]]->op == ECEF_OP_CONSTANT)
            return;
    }
    for (const EcefStep *step = first; step < end; step++)
        if (step->op == ECEF_OP_KEEP)
            find_reach(&study, study.sources[step->in[0]]);

    bool found = code->distance.reach < INFINITY;

    for (const EcefStep *step = first; step < end && !found; step++)
        found = find_points(&study, step, code->distance.points);
    code->distance.counts = found && only_counts(&study, code);
}
