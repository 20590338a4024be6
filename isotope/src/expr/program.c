/* Flattens expressions into steps, and runs the steps over batches. */
#include "expr/program.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/clones.h"
#include "expr/function.h"
#include "value/spell.h"

#define SHOWN_COLUMNS 4

typedef enum {
    WHEN_TRUE,
    WHEN_NOT_TRUE,
    WHEN_NOT_FALSE,
    WHEN_NULL
} GuardTest;

/* A step matters for the rows that pass every guard in its chain. Guards are read only after a failure. */
struct Guard {
    const Guard *outer;
    int reg;
    GuardTest test;
};

/* An argument of a Scalar that differs from row to row. */
typedef struct {
    Cell *cell;
    const void *column;
    size_t width;
} Argument;

/* Step i writes register i. */
typedef struct {
    const Expr *expr;
    const int *arg_registers;
    const Vector **args;
    Cell *cells; /* a Scalar's arguments */
    Argument *varying;
    const Guard *guard;
    void *memo;
} Step;

/* An expression that an earlier step computes. */
typedef struct {
    const Expr *expr;
    int reg;
} Repeat;

struct Program {
    ISO_LIST(Step) steps;
    ISO_LIST(Repeat) repeats;
    Vector *registers;
    int *result_registers;
    Vector *results;
    int result_count;
    Arena arena;
    bool folding;
};

static const Guard *guard_within(const Guard *outer, int reg, GuardTest test)
{
    Guard *guard = ISO_NEW(Guard);
    *guard = (Guard){outer, reg, test};
    return guard;
}

static bool is_within(const Guard *inner, const Guard *outer)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

static int compile(Program *program, const Expr *expr, const Guard *guard);

static const int *compile_arguments(Program *program, const Expr *call, const Guard *guard)
{
    static const GuardTest goes_on[] = {[LAZY_AND] = WHEN_NOT_FALSE,
                                        [LAZY_OR] = WHEN_NOT_TRUE,
                                        [LAZY_CASE] = WHEN_NOT_TRUE,
                                        [LAZY_COALESCE] = WHEN_NULL};
    int *registers = ISO_NEW_ARRAY(int, call->arg_count);
    for (int i = 0; i < call->arg_count; i++) {
        int test = registers[i] = compile(program, call->args[i], guard);
        if (call->laziness == LAZY_CASE && ++i < call->arg_count)
            registers[i] = compile(program, call->args[i], guard_within(guard, test, WHEN_TRUE));
        if (call->laziness != LAZY_NEVER)
            guard = guard_within(guard, test, goes_on[call->laziness]);
    }
    return registers;
}

/* Whether two steps that were written apart give the same values, as the conditions of several FILTERs may.
 */
static bool is_repeat(const Step *step, const Step *earlier)
{
    const Expr *a = step->expr, *b = earlier->expr;

    if (a->kind != b->kind || !iso_type_equal(a->type, b->type) || a->data != b->data)
        return false;
    if (a->kind == EXPR_COLUMN)
        return a->column == b->column;
    if (a->kind == EXPR_CONSTANT)
        return !iso_type_is_wide(a->type) && a->value.null == b->value.null &&
               a->value.cell.integer == b->value.cell.integer;
    return a->kernel == b->kernel && a->scalar == b->scalar && a->variant == b->variant &&
           a->detail == b->detail && a->arg_count == b->arg_count && !a->reads_clock &&
           strcmp(a->name, b->name) == 0 &&
           memcmp(step->arg_registers, earlier->arg_registers, a->arg_count * sizeof(int)) == 0 &&
           is_within(step->guard, earlier->guard);
}

static int compile(Program *program, const Expr *expr, const Guard *guard)
{
    /* A fold may have any number of constants, as for the rows of VALUES. */
    for (size_t i = 0; !program->folding && i < program->steps.count; i++)
        if (program->steps.items[i].expr == expr && is_within(guard, program->steps.items[i].guard))
            return (int)i;
    for (size_t i = 0; i < program->repeats.count; i++) {
        Repeat repeat = program->repeats.items[i];
        if (repeat.expr == expr && is_within(guard, program->steps.items[repeat.reg].guard))
            return repeat.reg;
    }

    Step step = {.expr = expr};
    if (expr->kind == EXPR_CALL) {
        step.guard = guard;
        step.arg_registers = compile_arguments(program, expr, guard);
    }
    for (size_t i = 0; !program->folding && i < program->steps.count; i++) {
        if (!is_repeat(&step, &program->steps.items[i]))
            continue;
        ISO_APPEND(program->repeats, (Repeat){expr, (int)i});
        return (int)i;
    }
    ISO_APPEND(program->steps, step);
    return (int)program->steps.count - 1;
}

/* Folding a constant needs only one row, and a plan may fold thousands. */
static Program *build(Expr *const *exprs, int count, int rows)
{
    Program *program = ISO_NEW(Program);
    program->result_count = count;
    program->folding = rows == 1;
    program->results = ISO_NEW_ARRAY(Vector, count);
    program->result_registers = ISO_NEW_ARRAY(int, count);
    for (int i = 0; i < count; i++)
        program->result_registers[i] = exprs[i] ? compile(program, exprs[i], NULL) : -1;
    program->registers = ISO_NEW_ARRAY(Vector, program->steps.count);
    Arena *memory = ISO_NEW(Arena);
    for (size_t i = 0; i < program->steps.count; i++) {
        Step *step = &program->steps.items[i];
        const Expr *expr = step->expr;
        if (expr->kind == EXPR_COLUMN)
            continue;
        program->registers[i] = iso_vector_in(memory, expr->type, rows);
        iso_vector_fill(program->registers[i], expr->type, expr->value, rows);
        if (expr->kind != EXPR_CALL)
            continue;
        step->args = ISO_NEW_ARRAY(const Vector *, expr->arg_count);
        step->cells = ISO_NEW_ARRAY(Cell, expr->arg_count);
        step->varying = expr->kernel ? NULL : ISO_NEW_ARRAY(Argument, expr->arg_count);
        for (int a = 0; a < expr->arg_count; a++)
            step->args[a] = &program->registers[step->arg_registers[a]];
    }
    return program;
}

Program *iso_program_new(Expr *const *exprs, int count)
{
    return build(exprs, count, BATCH_ROWS);
}

static bool passes(const Guard *guard, const Vector *registers, int row)
{
    Vector tested = registers[guard->reg];
    if (guard->test == WHEN_NULL)
        return tested.nulls[row];
    if (guard->test == WHEN_NOT_FALSE)
        return tested.nulls[row] || tested.integers[row];
    return (tested.integers[row] != 0) == (guard->test == WHEN_TRUE);
}

/* ", where a = 1, b = 'x'": the columns that the call was computed from. */
static void describe_inputs(const Call *call, int row, Buffer *out)
{
    ExprList nodes = iso_expr_nodes(call->expr);
    int shown[SHOWN_COLUMNS], count = 0;
    for (size_t i = 0; i < nodes.count && count < SHOWN_COLUMNS; i++) {
        const Expr *node = nodes.items[i];
        bool wanted = node->kind == EXPR_COLUMN && node->name;
        for (int earlier = 0; earlier < count; earlier++)
            wanted &= shown[earlier] != node->column;
        if (!wanted)
            continue;
        Value value = iso_vector_get(call->batch->columns[node->column], node->type, row);
        iso_buffer_printf(out, ", %s%s = %s", count ? "" : "where ", node->name,
                          iso_value_quote(node->type, value));
        shown[count++] = node->column;
    }
}

bool iso_call_matters(const Call *call, int row)
{
    for (const Guard *guard = call->guard; guard; guard = guard->outer)
        if (!passes(guard, call->registers, row))
            return false;
    return true;
}

static void note_failure(const Call *call, int row, const char *message)
{
    const char *label = call->expr->label;
    size_t size = strlen(message) + (label ? strlen(label) : 0) + sizeof " (in )";

    if (!*call->reasons)
        *call->reasons = memset(iso_arena_alloc(call->arena, call->count * sizeof(char *)), 0,
                                call->count * sizeof(char *));
    if ((*call->reasons)[row])
        return;

    char *reason = iso_arena_alloc(call->arena, size);

    snprintf(reason, size, "%s%s%s%s", message, label ? " (in " : "", label ? label : "", label ? ")" : "");
    (*call->reasons)[row] = reason;
}

bool iso_call_fail(const Call *call, int row, const char *format, ...)
{
    if (!iso_call_matters(call, row))
        return false;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (call->reasons) {
        note_failure(call, row, message);
        return false;
    }
    if (!call->batch->lineage)
        iso_raise(ISO_ERROR_DATA, "%s", message);
    Buffer place = {0};
    if (call->expr->label)
        iso_buffer_printf(&place, "in %s", call->expr->label);
    describe_inputs(call, row, &place);
    iso_buffer_printf(&place, ", for %s", iso_lineage_name(call->batch->lineage, row));
    iso_raise(ISO_ERROR_DATA, "%s (%s)", message, place.bytes + (call->expr->label ? 0 : strlen(", ")));
}

/* A constant argument is set once, and so is the upper half of a narrow one. */
static void run_scalar(Call *call, Argument *varying, Cell *cells)
{
    const Expr *expr = call->expr;
    size_t width = iso_type_width(expr->type);
    int varying_count = 0;

    for (int a = 0; a < expr->arg_count && call->count; a++) {
        cells[a] = iso_vector_get(*call->args[a], expr->args[a]->type, 0).cell;
        if (expr->args[a]->kind != EXPR_CONSTANT)
            varying[varying_count++] =
                (Argument){&cells[a], call->args[a]->cells, iso_type_width(expr->args[a]->type)};
    }
    for (int row = 0; row < call->count; row++) {
        if (call->out.nulls[row])
            continue;
        for (const Argument *a = varying; a < varying + varying_count; a++) {
            if (a->width > sizeof(int64_t))
                *a->cell = ((const Cell *)a->column)[row];
            else
                memcpy(a->cell, (const int64_t *)a->column + row, sizeof(int64_t));
        }

        Cell result = {.decimal = 0};

        call->row = row;
        call->out.nulls[row] = !expr->scalar(call, cells, &result);
        iso_cell_copy((char *)call->out.cells + row * width, &result, width > sizeof(int64_t));
    }
}

static inline __attribute__((always_inline)) void
clear_words(int64_t *restrict cells, const uint8_t *restrict nulls, int count, int words)
{
    for (int row = 0; row < count; row++)
        for (int word = 0; word < words; word++)
            cells[row * words + word] &= (int64_t)nulls[row] - 1;
}

ISO_CLONED static void clear_null_cells(Vector vector, Type type, int count)
{
    if (iso_type_is_wide(type))
        clear_words(vector.integers, vector.nulls, count, 2);
    else
        clear_words(vector.integers, vector.nulls, count, 1);
}

static void run_call(Call *call, const Step *step)
{
    const Expr *expr = call->expr;
    int count = call->count;
    uint8_t *restrict nulls = call->out.nulls;
    memset(nulls, false, count);
    for (int a = 0; a < expr->arg_count && !expr->sees_nulls; a++) {
        const uint8_t *restrict given = call->args[a]->nulls;
        for (int row = 0; row < count; row++)
            nulls[row] |= given[row];
    }
    if (expr->kernel)
        expr->kernel(call);
    else
        run_scalar(call, step->varying, step->cells);
    if (memchr(call->out.nulls, true, count))
        clear_null_cells(call->out, expr->type, count);
}

const Vector *iso_program_try(Program *program, const Batch *batch, int64_t clock, const char ***reasons)
{
    if (reasons)
        *reasons = NULL;
    iso_arena_reset(&program->arena);
    for (size_t i = 0; i < program->steps.count; i++) {
        Step *step = &program->steps.items[i];
        if (step->expr->kind == EXPR_COLUMN) {
            program->registers[i] = batch->columns[step->expr->column];
        } else if (step->expr->kind == EXPR_CALL) {
            Call call = {.expr = step->expr,
                         .count = batch->count,
                         .args = step->args,
                         .out = program->registers[i],
                         .arena = &program->arena,
                         .clock = clock,
                         .folding = program->folding,
                         .batch = batch,
                         .guard = step->guard,
                         .registers = program->registers,
                         .step = (int)i,
                         .memo = &step->memo,
                         .reasons = reasons};
            run_call(&call, step);
        }
    }
    for (int i = 0; i < program->result_count; i++)
        if (program->result_registers[i] >= 0)
            program->results[i] = program->registers[program->result_registers[i]];
    return program->results;
}

const Vector *iso_program_run(Program *program, const Batch *batch, int64_t clock)
{
    return iso_program_try(program, batch, clock, NULL);
}

static void fold(void *context)
{
    Expr **expr = context;
    Type type = (*expr)->type;
    Vector none = {0};
    const Vector *result = iso_program_run(build(expr, 1, 1), &(Batch){.count = 1, .columns = &none}, 0);
    *expr = iso_expr_constant(type, iso_vector_get(*result, type, 0));
}

Expr *iso_expr_fold(Expr *call)
{
    bool constant = call->arg_count > 0 && !call->reads_clock;
    for (int i = 0; i < call->arg_count; i++)
        constant &= call->args[i]->kind == EXPR_CONSTANT;
    IsoError ignored;
    if (constant)
        iso_try(iso_current_heap(), &ignored, fold, &call);
    return call;
}
