/* Expressions flattened into steps, each of which computes one vector for a whole batch. */
#pragma once

#include "expr/expr.h"

/* It holds its own registers, so each thread compiles its own. */
typedef struct Program Program;

/* A NULL among the expressions gives an empty vector. */
Program *iso_program_new(Expr *const *exprs, int count);

/* One vector per expression. They last until the next run, and while the batch does. */
const Vector *iso_program_run(Program *program, const Batch *batch, int64_t clock);

/* The same, but a row that fails only has no meaningful results. `*reasons` is NULL if none did, and
 * otherwise has an entry for each row: NULL, or why it failed. They last as the results do. With NULL for
 * `reasons`, it raises. */
const Vector *iso_program_try(Program *program, const Batch *batch, int64_t clock, const char ***reasons);
