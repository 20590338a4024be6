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

    if (value.type == ECEF_TYPE_GEOMETRY ||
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

/* A selection can do without a filter that does not compile, since the steps only ever drop rows. */
static void compile_filter(EcefCompiler *c, Node *filter, bool optional)
{
    EcefProgram *program = c->program;
    int step_count = program->step_count, register_count = program->register_count;
    bool spatial = c->code->spatial;

    if (c->refusal)
        return;
    ecef_emit(c, ECEF_OP_KEEP, ecef_compile_expression(c, filter).reg);
    if (c->refusal && optional) {
        program->step_count = step_count;
        program->register_count = register_count;
        c->code->spatial = spatial;
        c->code->partial = true;
        c->refusal = NULL;
    }
}

static void start_program(EcefCompiler *c, const EcefQuery *query, EcefProgram *program, List *filters)
{
    ListCell *cell;

    c->program = program;
    foreach (cell, filters)
        compile_filter(c, lfirst(cell), query->selects);
}

/* A join without an equality is one on a key that all rows share. */
static void compile_side(EcefCompiler *c, const EcefQuery *query, int side)
{
    start_program(c, query, &c->code->sides[side], query->side_filters[side]);
    if (query->join_keys) {
        c->code->join_keys[side] = compile_key(c, list_nth(query->join_keys, side));

        /* The sides share a table of keys, and their ordinals need not mean the same. */
        c->code->join_keys[side].ordinal = c->code->join_keys[side].value;
    } else {
        int zero = ecef_emit_int(c, 0);
        c->code->join_keys[side] = (EcefKey){ECEF_TYPE_INT8, zero, zero};
    }
}

const char *ecef_compile(const EcefQuery *query, EcefDictionary *dictionary, EcefCode *code)
{
    EcefCompiler c = {.code = code, .dictionary = dictionary};
    ListCell *cell;

    memset(code, 0, sizeof *code);
    for (int side = 0; side < ECEF_SIDES && ecef_query_is_join(query); side++)
        compile_side(&c, query, side);

    start_program(&c, query, &code->main, query->filters);
    foreach (cell, query->keys)
        ecef_compile_key(&c, lfirst(cell));

    code->accumulators[code->accumulator_count++] = (EcefAccumulator){ECEF_FOLD_COUNT, -1};
    code->aggregates = palloc0(list_length(query->aggregates) * sizeof *code->aggregates);
    foreach (cell, query->aggregates)
        ecef_compile_aggregate(&c, lfirst(cell), &code->aggregates[foreach_current_index(cell)]);
    return c.refusal;
}
