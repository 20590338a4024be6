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

/* For rows of an input that an operator itself cannot take, each with a reason or NULL. It raises for the
 * first unless the job keeps dead letters. */
void iso_task_reject(Task *task, int port, const Batch *batch, const char **reasons);

/* The same for the rows with a null in a column. */
void iso_task_reject_nulls(Task *task, int port, const Batch *batch, int column, const char *reason);

/* The same in a job with dead letters, for rows of its first input that the operator has stored. */
void iso_task_reject_stored(Task *task, const Layout *stored, const Batch *batch, const char **reasons);

/* The rows without a reason. They have no keys. */
const Batch *iso_task_sound_rows(Task *task, int port, const Batch *batch, const char **reasons);
