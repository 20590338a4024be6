/* Compiles a whole query, and appends steps to its programs. */
#include "compiler/compiler.h"

#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

EcefValue ecef_refuse(EcefCompiler *c, const char *what)
{
    if (!c->refusal)
        c->refusal = what;
    return ecef_scalar(ECEF_TYPE_NONE, 0);
}

int ecef_step_operands(const EcefStep *step)
{
#define OPERANDS_OF(name, operands, member, value, defers) [ECEF_OP_##name] = (operands),
    static const int counts[ECEF_OPS] = {[ECEF_OP_KEEP] = 1,
                                         [ECEF_OP_SPIN] = 5,
                                         [ECEF_OP_MEMO] = 1,
                                         ECEF_LANE_OPS(OPERANDS_OF) ECEF_HOST_OPS(OPERANDS_OF)};

    return counts[step->op];
}

int ecef_emit_step(EcefCompiler *c, EcefStep step)
{
    EcefProgram *program = c->program;
    int outputs = step.op == ECEF_OP_SPIN ? 3 : 1;

    for (int i = 0; i < program->step_count; i++) {
        step.out = program->steps[i].out;
        if (memcmp(&step, &program->steps[i], sizeof step) == 0)
            return step.out;
    }
    if (program->register_count + outputs > ECEF_MAX_REGISTERS)
        return ecef_refuse(c, "so many operations").reg;
    step.out = program->register_count;
    program->register_count += outputs;
    program->steps[program->step_count++] = step;
    return step.out;
}

int ecef_emit_int(EcefCompiler *c, int64 value)
{
    return ecef_emit_step(c, (EcefStep){.op = ECEF_OP_CONSTANT, .immediate = value});
}

int ecef_emit_float(EcefCompiler *c, double value)
{
    return ecef_emit_int(c, (EcefWord){.f = value}.i);
}

void ecef_require_range(EcefCompiler *c, int reg, int64 min, int64 max)
{
    ecef_emit(c, ECEF_OP_RANGE, reg, ecef_emit_int(c, min), ecef_emit_int(c, max));
}

bool ecef_collation_is_bytewise(Oid collation)
{
    return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

static EcefKey compile_key(EcefCompiler *c, Node *expression)
{
    EcefValue value = ecef_compile_expression(c, expression);
    bool collatable = value.type == ECEF_TYPE_TEXT || value.type == ECEF_TYPE_PADDED;

    if (value.type == ECEF_TYPE_GEOMETRY || value.type == ECEF_TYPE_OPAQUE ||
        (collatable && !ecef_collation_is_bytewise(exprCollation(expression))))
        ecef_refuse(c, "a key whose equal values may differ in their bytes");
    return (EcefKey){value.type, value.reg, value.ordinal};
}

int ecef_compile_key(EcefCompiler *c, Node *expression)
{
    int position = list_length(c->code->key_expressions);

    if (position == ECEF_MAX_KEYS)
        return ecef_refuse(c, "so many keys").reg;
    c->code->keys[position] = compile_key(c, expression);
    c->code->key_expressions = lappend(c->code->key_expressions, expression);
    return position;
}

int ecef_emit_sortable(EcefCompiler *c, EcefValue value)
{
    if (!ecef_type_is_ordered(value.type))
        return ecef_refuse(c, "an order of this type").reg;
    if (!ecef_type_is_float(value.type))
        return value.reg;
    return ecef_emit(c, ECEF_OP_SORTABLE, ecef_emit(c, ECEF_OP_ADD_F, value.reg, ecef_emit_float(c, 0)));
}

EcefMark ecef_mark(const EcefCompiler *c)
{
    return (EcefMark){c->program->step_count, c->program->register_count,
                      list_length(c->code->key_expressions), c->code->spatial};
}

void ecef_back_out(EcefCompiler *c, EcefMark mark)
{
    c->program->step_count = mark.step_count;
    c->program->register_count = mark.register_count;
    c->code->key_expressions = list_truncate(c->code->key_expressions, mark.key_count);
    c->code->spatial = mark.spatial;
    c->refusal = NULL;
    c->argument_refused = false;
}

/* A selection can do without a filter that does not compile, since the steps only ever drop rows. */
static void compile_filter(EcefCompiler *c, Node *filter, bool optional)
{
    EcefMark mark = ecef_mark(c);

    if (c->refusal)
        return;
    ecef_emit(c, ECEF_OP_KEEP, ecef_compile_expression(c, filter).reg);
    if (c->refusal && optional) {
        ecef_back_out(c, mark);
        c->code->partial = true;
    }
}

static void start_program(EcefCompiler *c, const EcefQuery *query, EcefProgram *program, List *filters)
{
    ListCell *cell;

    c->program = program;
    foreach (cell, filters)
        compile_filter(c, lfirst(cell), query->selects && query->pairing <= ECEF_PAIR_INNER);
}

/* A join without an equality is one on a key that all rows share. */
static void compile_side(EcefCompiler *c, const EcefQuery *query, int side)
{
    EcefKey *keys = c->code->join_keys[side];
    ListCell *cell;

    start_program(c, query, &c->code->sides[side], query->side_filters[side]);
    c->code->join_key_count = Max(1, list_length(query->join_keys[side]));
    if (!query->join_keys[side])
        keys[0] = (EcefKey){ECEF_TYPE_INT8, ecef_emit_int(c, 0), ecef_emit_int(c, 0)};
    foreach (cell, query->join_keys[side]) {
        EcefKey *key = &keys[foreach_current_index(cell)];

        /* The sides share a table of keys, and their ordinals need not mean the same. */
        *key = compile_key(c, lfirst(cell));
        key->ordinal = key->value;
    }
    foreach (cell, query->bands[side])
        c->code->bands[side][foreach_current_index(cell)] = compile_key(c, lfirst(cell));
}

/* It only spares rows, so a selection can do without it too. */
static void compile_ranking(EcefCompiler *c, const EcefQuery *query)
{
    EcefMark mark = ecef_mark(c);
    ListCell *cell;

    foreach (cell, query->keys)
        ecef_compile_key(c, lfirst(cell));
    c->code->rank =
        query->rank ? ecef_emit_sortable(c, ecef_compile_expression(c, linitial(query->rank))) : -1;
    c->code->ranks = !c->refusal;
    if (c->refusal)
        ecef_back_out(c, mark);
}

static void compile_aggregation(EcefCompiler *c, const EcefQuery *query)
{
    EcefCode *code = c->code;
    ListCell *cell;

    foreach (cell, query->keys)
        ecef_compile_key(c, lfirst(cell));
    code->aggregates = palloc0(list_length(query->aggregates) * sizeof *code->aggregates);
    foreach (cell, query->aggregates)
        ecef_compile_aggregate(c, lfirst(cell), &code->aggregates[foreach_current_index(cell)]);
    if (code->keeps_values && list_length(code->key_expressions) > list_length(query->keys))
        ecef_refuse(c, "count(DISTINCT) beside a percentile, first or last");
}

const char *ecef_compile(const EcefQuery *query, EcefDictionary *dictionary, EcefCode *code)
{
    EcefCompiler c = {.code = code, .dictionary = dictionary};

    memset(code, 0, sizeof *code);
    for (int side = 0; side < ECEF_SIDES && ecef_query_is_join(query); side++)
        compile_side(&c, query, side);

    start_program(&c, query, &code->main, query->filters);
    code->accumulators[code->accumulator_count++] = (EcefAccumulator){ECEF_FOLD_COUNT, -1};
    if (!query->selects)
        compile_aggregation(&c, query);
    else if (query->rank_limit && !code->partial && !c.refusal)
        compile_ranking(&c, query);
    code->distance.reach = INFINITY;
    if (!c.refusal && ecef_query_is_join(query) && query->pairing != ECEF_PAIR_NEIGHBOURS)
        ecef_study_distance(query, code);
    return c.refusal;
}
