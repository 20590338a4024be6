/* Gives each row its windows. A row misses those that its own watermark has closed, and then counts as late.
 */
#include "ops/window.h"

#include "ops/compute.h"

/* Below this, a double's quotient is right to within one step. */
#define LARGEST_TIME (INT64_C(1) << 50)

typedef struct {
    Task base;
    Program *program;
    int64_t first_ends[BATCH_ROWS], last_ends[BATCH_ROWS];
} WindowTask;

static void window_require(Operator *op)
{
    WindowOperator *window = (WindowOperator *)op;
    bool *needs = op->inputs.items[0].needs;
    iso_operator_pass_needs(op);
    needs[COLUMN_WINDOW_START] = needs[COLUMN_WINDOW_END] = false;
    needs[COLUMN_WATERMARK] |= window->timing.trails;
    iso_expr_mark_columns(window->time, needs);
    op->needed[COLUMN_WINDOW_START] = op->needed[COLUMN_WINDOW_END] = true;
}

static void window_open(Task *task)
{
    const WindowOperator *op = (const WindowOperator *)task->op;
    Expr **exprs = ISO_NEW_ARRAY(Expr *, 2);
    exprs[0] = op->time;
    exprs[1] = op->timing.trails ? iso_watermark_expr(op->timing) : NULL;
    ((WindowTask *)task)->program = iso_program_new(exprs, 2);
}

/* `inverse` is that of the period. */
static inline int64_t time_into(int64_t time, int64_t period, double inverse)
{
    int64_t into = time - (int64_t)((double)time * inverse) * period;
    into += into < 0 ? period : 0;
    return into - (into >= period ? period : 0);
}

/* Returns whether every row is in exactly one window. */
static bool find_windows(WindowTask *task, const int64_t *times, const int64_t *watermarks,
                         const Batch *batch)
{
    const WindowOperator *op = (const WindowOperator *)task->base.op;
    const int64_t size = op->size, slide = op->slide, phase = size % slide, offset = op->timing.offset;
    const int64_t origin = op->origin;
    const bool cumulative = op->cumulative;
    const double inverse = 1 / (double)slide;
    int64_t uneven = 0;
    for (int row = 0, count = batch->count; row < count; row++) {
        int64_t time = times[row];
        int64_t into = time_into(time - origin, slide, inverse);
        int64_t last = time - into + size, first = time - into + phase + (phase <= into ? slide : 0);
        if (cumulative)
            last = time - time_into(time - origin, size, 1 / (double)size) + size;
        if (watermarks && __builtin_expect(watermarks[row] >= first - offset, 0) && first <= last) {
            first += ((watermarks[row] + offset - first) / slide + 1) * slide;
            task->base.context->counters.late_rows++;
        }
        task->first_ends[row] = first;
        task->last_ends[row] = last;
        uneven |= op->as_range ? first > last : first != last;
    }
    return !uneven;
}

static void set_window(const Task *task, int position, int64_t start, int64_t end, bool null)
{
    iso_vector_set(task->buffers[COLUMN_WINDOW_START], TYPE_OF(TIMESTAMP), position,
                   (Value){{null ? 0 : start}, null});
    iso_vector_set(task->buffers[COLUMN_WINDOW_END], TYPE_OF(TIMESTAMP), position,
                   (Value){{null ? 0 : end}, null});
}

/* A row without a time goes to one window whose bounds are null. */
static void emit_each(WindowTask *task, const uint8_t *nulls, int count, const Lineage *lineage)
{
    const Batch from = {.count = count, .columns = task->base.view, .lineage = lineage};
    const WindowOperator *op = (const WindowOperator *)task->base.op;
    RowIndex rows[BATCH_ROWS];
    int filled = 0;
    for (int row = 0; row < count; row++) {
        int64_t first = nulls[row] ? task->last_ends[row] : task->first_ends[row];
        for (int64_t end = task->last_ends[row]; end >= first;
             end = op->as_range ? first - 1 : end - op->slide) {
            int64_t start = (op->cumulative ? task->last_ends[row] : end) - op->size;
            set_window(&task->base, filled, op->as_range ? first : start, end, nulls[row]);
            rows[filled++] = (RowIndex)row;
            if (filled == BATCH_ROWS) {
                iso_task_emit_rows(&task->base, &from, rows, filled);
                filled = 0;
            }
        }
    }
    iso_task_emit_rows(&task->base, &from, rows, filled);
}

static bool is_too_far(int64_t time)
{
    return (uint64_t)time + LARGEST_TIME > 2 * (uint64_t)LARGEST_TIME;
}

/* Returns the other rows. */
static const Batch *reject_far_times(Task *task, const Batch *batch, const int64_t *times)
{
    const char *reasons[BATCH_ROWS];

    for (int row = 0; row < batch->count; row++)
        reasons[row] =
            is_too_far(times[row])
                ? iso_format("%lld is too far from 1970 for a time in milliseconds", (long long)times[row])
                : NULL;
    iso_task_reject(task, 0, batch, reasons);

    const Batch *others = iso_task_sound_rows(task, 0, batch, reasons);
    for (int row = 0; row < batch->count; row++)
        iso_free((void *)reasons[row]);
    return others;
}

static void window_push(Task *base, int port, const Batch *batch)
{
    WindowTask *task = (WindowTask *)base;
    const WindowOperator *op = (const WindowOperator *)base->op;
    const Vector *results = iso_task_compute(base, task->program, port, &batch);
    bool too_far = false;

    for (int row = 0; row < batch->count; row++)
        too_far |= is_too_far(results->integers[row]);
    if (too_far) {
        batch = reject_far_times(base, batch, results->integers);
        results = iso_task_compute(base, task->program, port, &batch);
    }

    Vector times = results[0];
    const int64_t *watermarks = op->timing.trails ? results[1].integers : NULL;
    bool one_each = find_windows(task, times.integers, watermarks, batch);

    memcpy(base->view, batch->columns, op->base.columns.count * sizeof *base->view);
    base->view[COLUMN_WINDOW_START] = base->buffers[COLUMN_WINDOW_START];
    base->view[COLUMN_WINDOW_END] = base->buffers[COLUMN_WINDOW_END];
    if (!one_each || memchr(times.nulls, true, batch->count)) {
        emit_each(task, times.nulls, batch->count, batch->lineage);
        return;
    }
    for (int row = 0; !op->as_range && row < batch->count; row++)
        task->first_ends[row] -= op->size;
    base->view[COLUMN_WINDOW_START] = (Vector){{task->first_ends}, times.nulls};
    base->view[COLUMN_WINDOW_END] = (Vector){{task->last_ends}, times.nulls};
    iso_task_emit(base, base->view, batch->count, batch->lineage);
}

static const char *window_describe(const Operator *base)
{
    const WindowOperator *op = (const WindowOperator *)base;
    return iso_format("%s%lld ms long, every %lld ms%s", op->cumulative ? "up to " : "", (long long)op->size,
                      (long long)op->slide, op->as_range ? ", sharing slices" : "");
}

const OperatorType iso_window_operator = {.name = "window",
                                          .require = window_require,
                                          .task_size = sizeof(WindowTask),
                                          .open = window_open,
                                          .push = window_push,
                                          .describe = window_describe};
