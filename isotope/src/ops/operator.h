/* The interface of every operator. An Operator is part of the read-only plan; a Task is its state on one
 * thread. Each kind embeds them as the first member of its own structs. */
#pragma once

#include "ops/meters.h"
#include "plan/node.h"
#include "state/record.h"
#include "state/snapshot.h"

/* When a row of an updating stream can no longer be retracted: once `timing` has passed the row's `column`,
 * or else `ttl` after it came. With TIME_NONE, never. */
typedef struct {
    Timing timing;
    int column;
    int64_t ttl;
} Finality;

typedef struct Operator Operator;
typedef struct Task Task;

typedef struct {
    Operator *from;
    bool *needs; /* per column of `from` */
    Layout key;  /* for an operator with state: rows with equal keys go to the same thread */

    /* The needed columns that it stores. They cross between threads as one packed row, and as columns only
     * if they are in the key or `loose`. */
    Layout packed;
    ColumnList loose;
} Input;

/* What an operator's records hold, beyond its key. A checkpoint fits if it has these values, and this form.
 */
typedef struct {
    KeptValues parts[KEPT_PARTS];
    uint64_t form; /* a hash of the choices that only the operator knows of */
} Kept;

typedef struct {
    const char *name;

    /* Given `op->needed`, marks the `needs` of each input. Key columns and COLUMN_RETRACT go without saying.
     */
    void (*require)(Operator *op);
    size_t task_size;
    void (*open)(Task *task); /* optional */
    void (*push)(Task *task, int port, const Batch *batch);
    void (*flush)(Task *task); /* sinks only: called in the order of the input */

    /* Operators with state only. `advance` emits all that is due, or stops early to keep a round's output
     * bounded; it returns the watermark that it has caught up with. */
    Watermark (*advance)(Task *task, Watermark watermark);
    void (*save)(Task *task, Snapshot *snapshot); /* what no record holds, for as long as the step goes on */
    void (*load)(Task *task, Record *record);
    void (*list_kept)(const Operator *op, Kept *kept); /* optional */

    const char *(*describe)(const Operator *op);
} OperatorType;

struct Operator {
    const OperatorType *type;
    const Node *node;  /* the one that it is a part of */
    const char *place; /* the node's */
    ISO_LIST(Input) inputs;
    Columns columns;
    WindowScope windows;
    bool updating; /* it emits retractions */
    bool ordered;  /* its rows keep the order of a source */

    int id;            /* its position in the plan, after its inputs */
    uint64_t identity; /* a hash of its meaning, which no other in the plan has */
    int stage;         /* how many operators with state lead to it, itself included */
    bool *needed;      /* per column */

    ISO_LIST(int) route; /* the positions in its inputs' keys that decide a row's thread */
    bool in_place;       /* its input is on the right threads without an exchange */

    int64_t ttl; /* state goes this long after it was last written, in processing time; 0: never */

    /* For an operator that needs state only because its input retracts: `type` keeps that state, and hands
     * the rows to a task of this type. */
    const OperatorType *inner;
    Finality finality;
};

typedef struct {
    uint64_t rows_in, rows_out, retractions, late_rows, digest, bad_lines;
} Counters;

/* What the tasks of one thread share. */
typedef struct {
    int64_t clock; /* processing time, the same throughout a round */
    uint64_t seed;
    bool digest;
    bool interleaved;            /* a source has several partitions, whose rows mix as the reading has it */
    const struct Table **tables; /* those of lookup joins, by operator id: the same for all threads */
    struct Sink *dead_letters;   /* NULL: a row that fails ends the job */
    Meters *meters;              /* NULL unless the job is watched */
    Counters counters;
    Arena scratch; /* of the task that is running; nothing in it outlasts a batch */
} Context;

typedef struct {
    Task *task;
    int port;
} Outlet;

struct Task {
    const OperatorType *type;
    const Operator *op;
    Context *context;
    void *shared;    /* what all threads share: a sink's destination */
    Vector *buffers; /* a vector per output column */
    Vector *view;    /* room to assemble a batch from vectors that already exist */
    ISO_LIST(Outlet) outlets;
    Arena scratch;            /* lent to the context for each batch */
    const Watermark *reached; /* with state: what `advance` last returned */
    const Watermark *passed;  /* and the least of that over all threads, which a checkpoint keeps */
    int64_t swept_ms;         /* for expiry.c */
    uint32_t sweep_place;
};

Task *iso_task_new(const Operator *op, Context *context, void *shared);

/* The task of the operator's `inner` type. */
Task *iso_task_new_inner(const Task *outer);

/* What was running when a task was entered. */
typedef struct {
    Arena scratch;
    int id;
} Interrupted;

/* Around each piece of a task's work. An earlier task may be in the middle of a batch, and emit any number.
 */
static inline Interrupted iso_task_enter(Task *task)
{
    Interrupted outer = {task->context->scratch, iso_meters_turn_to(task->context->meters, task->op->id)};

    task->context->scratch = task->scratch;
    return outer;
}

static inline void iso_task_leave(Task *task, Interrupted outer)
{
    task->scratch = task->context->scratch;
    task->context->scratch = outer.scratch;
    iso_arena_reset(&task->scratch);
    iso_meters_turn_to(task->context->meters, outer.id);
}

void iso_task_emit(Task *task, const Vector *columns, int count, const Lineage *lineage);

/* Emits the needed columns of some rows. A column that is already in `buffers` is left as it is. */
void iso_task_emit_rows(Task *task, const Batch *from, const RowIndex *rows, int count);

/* Emits rows that an operator with state has made in its `buffers`. */
void iso_task_emit_own(Task *task, int count);

/* Once rows have been through state or an exchange, only their values say which they are. */
typedef struct {
    Lineage base;
    const Operator *op;
    const bool *filled; /* per column of `op` */
    const Vector *columns;
} ValueLineage;

ValueLineage iso_lineage_of_values(const Operator *op, const bool *filled, const Vector *columns);

static inline bool iso_operator_has_state(const Operator *op)
{
    return op->type->advance != NULL;
}

/* For operators that hand their input's columns on: needs what is needed. */
void iso_operator_pass_needs(Operator *op);

/* The marked columns, but for COLUMN_RETRACT. */
Layout iso_operator_layout(const Operator *op, const bool *marked);

/* For `list_kept`: the fields of rows that are made of an input's columns. */
KeptValues iso_kept_columns(const Operator *op, int port, const Layout *layout);
const char *iso_kept_name(const Columns *columns, int column);

/* NULL if the input has no retractions. */
static inline const int64_t *iso_retractions(const Task *task, int port, const Batch *batch)
{
    return task->op->inputs.items[port].from->updating ? batch->columns[COLUMN_RETRACT].integers : NULL;
}

static inline bool iso_has_final_times(const Task *task)
{
    return task->op->finality.timing.kind != TIME_NONE;
}

/* The time that the operator's `finality` must pass for an arriving row to be final. */
static inline int64_t iso_final_time(const Task *task, const Batch *batch, int row)
{
    const Finality *finality = &task->op->finality;
    return finality->column >= 0 ? batch->columns[finality->column].integers[row]
                                 : task->context->clock + finality->ttl;
}
