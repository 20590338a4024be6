/* Sets aside the rows on which an operator's expressions fail. */
#include "ops/compute.h"

#include "io/dead_letters.h"
#include "io/formats.h"
#include "io/sink.h"

typedef struct {
    Task *task;
    const Batch *batch;
    const Operator *shape;
    const bool *filled;
    const char **reasons;
} Failures;

/* Both sides of a join may have a name. As in Flink, the later one gets a number. */
static const char *free_name(const char *name, const TypeChild *taken, size_t count)
{
    const char *tried = name;

    for (size_t i = 0, number = 0; i < count;) {
        bool clashes = strcmp(taken[i].name, tried) == 0;

        tried = clashes ? iso_format("%s%zu", name, number++) : tried;
        i = clashes ? 0 : i + 1;
    }
    return tried;
}

static Encoder *open_encoder(const Columns *columns, const bool *filled)
{
    ISO_LIST(TypeChild) fields = {0};
    ColumnList positions = {0};

    for (int c = COLUMN_WINDOW_START; c < (int)columns->count; c++) {
        if (!filled[c] || (c < FIRST_COLUMN && !columns->items[c].name))
            continue;

        const char *name =
            columns->items[c].name ? iso_column_label(columns, c) : iso_format("$f%d", c - FIRST_COLUMN);

        name = free_name(name, fields.items, fields.count);
        ISO_APPEND(fields, (TypeChild){name, columns->items[c].type});
        ISO_APPEND(positions, c);
    }

    const Format *format = iso_format_json_lines(fields.items, (int)fields.count);

    return format->type->open_encoder(format, positions.items);
}

/* A retraction fails as its row did, and that has its letter. */
static void write_rows(void *context)
{
    const Failures *failures = context;
    const Batch *batch = failures->batch;
    Context *shared = failures->task->context;
    Encoder *encoder = open_encoder(&failures->shape->columns, failures->filled);
    Buffer letters = {0}, record = {0};

    for (int row = 0; row < batch->count; row++, record.length = 0) {
        if (!failures->reasons[row] ||
            (failures->shape->updating && batch->columns[COLUMN_RETRACT].integers[row]))
            continue;
        encoder->write(encoder, batch, row, false, &record);
        iso_dead_letter_append(&letters, (DeadLetter){failures->task->op->place, failures->reasons[row],
                                                      .record = {record.bytes, record.length - 1}});
        shared->counters.bad_lines++;
    }
    if (letters.length)
        shared->dead_letters->type->write(shared->dead_letters,
                                          &(Outgoing){.values.bytes = {letters.bytes, letters.length}});
}

/* False for rows that have been through state. */
static bool condemn_records(const Failures *failures)
{
    for (int row = 0; row < failures->batch->count; row++) {
        const Lineage *lineage = failures->batch->lineage;
        int origin = row;

        if (!failures->reasons[row])
            continue;
        for (; lineage && lineage->outer; lineage = lineage->outer)
            origin = lineage->rows[origin];
        if (!lineage || !lineage->condemn)
            return false;
        lineage->condemn(lineage, origin, failures->reasons[row]);
    }
    return true;
}

/* An encoder is freed only with its heap. */
static void set_aside(Failures failures)
{
    if (!condemn_records(&failures))
        iso_heap_borrow(write_rows, &failures);
}

void iso_task_reject(Task *task, int port, const Batch *batch, const char **reasons)
{
    const Input *input = &task->op->inputs.items[port];
    bool *filled = iso_arena_alloc(&task->context->scratch, input->from->columns.count);

    memcpy(filled, input->needs, input->from->columns.count);
    for (size_t k = 0; k < input->key.count; k++)
        filled[input->key.items[k].column] = true;
    if (task->context->dead_letters) {
        set_aside((Failures){task, batch, input->from, filled, reasons});
        return;
    }

    ValueLineage values = iso_lineage_of_values(input->from, filled, batch->columns);
    for (int row = 0; row < batch->count; row++)
        if (reasons[row])
            iso_raise(ISO_ERROR_DATA, "%s (%s)", reasons[row],
                      iso_lineage_name(batch->lineage ? batch->lineage : &values.base, row));
}

void iso_task_reject_stored(Task *task, const Layout *stored, const Batch *batch, const char **reasons)
{
    const Operator *from = task->op->inputs.items[0].from;
    bool *filled =
        memset(iso_arena_alloc(&task->context->scratch, from->columns.count), 0, from->columns.count);

    for (size_t f = 0; f < stored->count; f++)
        filled[stored->items[f].column] = true;
    set_aside((Failures){task, batch, from, filled, reasons});
}

void iso_task_reject_nulls(Task *task, int port, const Batch *batch, int column, const char *reason)
{
    const uint8_t *nulls = batch->columns[column].nulls;
    const char *reasons[BATCH_ROWS];

    if (!memchr(nulls, true, batch->count))
        return;
    for (int row = 0; row < batch->count; row++)
        reasons[row] = nulls[row] ? reason : NULL;
    iso_task_reject(task, port, batch, reasons);
}

const Batch *iso_task_sound_rows(Task *task, int port, const Batch *batch, const char **reasons)
{
    const Input *input = &task->op->inputs.items[port];
    Arena *scratch = &task->context->scratch;
    const Columns *shape = &input->from->columns;
    RowIndex *rows = iso_arena_alloc(scratch, batch->count * sizeof *rows);
    Vector *columns = iso_arena_alloc(scratch, shape->count * sizeof *columns);
    int64_t *clocks = iso_arena_alloc(scratch, batch->count * sizeof *clocks);
    uint64_t *seeds = iso_arena_alloc(scratch, batch->count * sizeof *seeds);
    Lineage *lineage = iso_arena_alloc(scratch, sizeof *lineage);
    Batch *kept = iso_arena_alloc(scratch, sizeof *kept);

    *lineage = (Lineage){.outer = batch->lineage, .rows = rows};
    *kept = (Batch){0, columns, .lineage = batch->lineage ? lineage : NULL,
                    .clocks = batch->clocks ? clocks : NULL, .seeds = batch->clocks ? seeds : NULL};
    for (int row = 0; row < batch->count; row++) {
        rows[kept->count] = (RowIndex)row;
        clocks[kept->count] = batch->clocks ? batch->clocks[row] : 0;
        seeds[kept->count] = batch->clocks ? batch->seeds[row] : 0;
        kept->count += !reasons[row];
    }
    for (size_t c = 0; c < shape->count; c++) {
        columns[c] =
            input->needs[c] ? iso_vector_in(scratch, shape->items[c].type, kept->count) : (Vector){0};
        if (input->needs[c])
            iso_vector_gather(columns[c], batch->columns[c], shape->items[c].type, rows, kept->count);
    }
    return kept;
}

const Vector *iso_task_compute(Task *task, Program *program, int port, const Batch **batch)
{
    const Input *input = &task->op->inputs.items[port];
    const Context *context = task->context;

    for (const char **reasons = NULL;;) {
        const Vector *results =
            iso_program_try(program, *batch, context->clock, context->dead_letters ? &reasons : NULL);

        if (!reasons)
            return results;
        set_aside((Failures){task, *batch, input->from, input->needs, reasons});
        *batch = iso_task_sound_rows(task, port, *batch, reasons);
    }
}

const int64_t *iso_task_test(Task *task, Program *condition, const Batch *batch, const Operator *shape,
                             const bool *filled)
{
    const Context *context = task->context;
    const char **reasons = NULL;
    int64_t *passes =
        iso_program_try(condition, batch, context->clock, context->dead_letters ? &reasons : NULL)->integers;

    if (!reasons)
        return passes;
    set_aside((Failures){task, batch, shape, filled, reasons});
    /* Only a call can fail, and its results are written afresh for each batch. */
    for (int row = 0; row < batch->count; row++)
        passes[row] = passes[row] && !reasons[row];
    return passes;
}
