/* Runs an operator's expressions. In a job with dead letters, the rows on which they fail go there. */
#pragma once

#include "expr/program.h"
#include "ops/operator.h"

/* Over a batch from an input. `*batch` is replaced by the rows that did not fail, which may be none. */
const Vector *iso_task_compute(Task *task, Program *program, int port, const Batch **batch);

/* Whether each row meets a condition; one that fails does not. The rows have the `filled` columns of `shape`.
 */
const int64_t *iso_task_test(Task *task, Program *condition, const Batch *batch, const Operator *shape,
                             const bool *filled);
