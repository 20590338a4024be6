/* Assembles pairs, tests them, and emits them. A NULL partner ends a row of a left join. */
#include "ops/pairing.h"

#include "ops/compute.h"

void iso_pairing_require(Operator *base)
{
    PairingOperator *op = (PairingOperator *)base;

    if (op->condition)
        iso_expr_mark_columns(op->condition, base->needed);
    memcpy(base->inputs.items[0].needs, base->needed, op->first_partner * sizeof(bool));
    for (int c = op->first_partner; c < (int)base->columns.count; c++) {
        int own = FIRST_COLUMN + c - op->first_partner;

        if (!base->needed[c])
            continue;
        ISO_APPEND(op->stored, (Field){own, base->columns.items[c].type});
        ISO_APPEND(op->output, (Field){c, base->columns.items[c].type});
        base->inputs.items[1].needs[own] = true;
    }
}

void iso_pairing_open(Pairing *pairing, Task *task)
{
    const PairingOperator *op = (const PairingOperator *)task->op;

    pairing->task = task;
    pairing->condition = op->condition ? iso_program_new(&op->condition, 1) : NULL;
}

static bool has_each_row_once(const Pairing *pairing, const Batch *batch)
{
    int differences = pairing->count != batch->count;

    for (int i = 0; i < pairing->count; i++)
        differences |= pairing->rows[i] ^ i;
    return !differences;
}

/* Into the task's view. */
static void assemble(Pairing *pairing, const Batch *batch)
{
    Task *task = pairing->task;
    const PairingOperator *op = (const PairingOperator *)task->op;

    memcpy(task->view, task->buffers, op->base.columns.count * sizeof *task->view);
    iso_rows_unpack(&op->output, pairing->partners, pairing->count, task->view);
    if (has_each_row_once(pairing, batch)) {
        memcpy(task->view, batch->columns, op->first_partner * sizeof *task->view);
        return;
    }
    for (int c = 0; c < op->first_partner; c++)
        if (op->base.needed[c])
            iso_vector_gather(task->view[c], batch->columns[c], op->base.columns.items[c].type, pairing->rows,
                              pairing->count);
}

/* Returns whether it dropped any. */
static bool apply_condition(Pairing *pairing, const Lineage *lineage)
{
    Task *task = pairing->task;
    Batch pairs = {pairing->count, task->view, .lineage = lineage};
    const int64_t *passes = iso_task_test(task, pairing->condition, &pairs, task->op, task->op->needed);

    pairing->count = 0;
    for (int i = 0; i < pairs.count; i++) {
        bool keeps = pairing->partners[i] ? passes[i] : !pairing->matched;

        pairing->matched = pairing->partners[i] && (pairing->matched || keeps);
        pairing->rows[pairing->count] = pairing->rows[i];
        pairing->partners[pairing->count] = pairing->partners[i];
        pairing->count += keeps;
    }
    return pairing->count < pairs.count;
}

void iso_pairing_flush(Pairing *pairing, const Batch *batch)
{
    Task *task = pairing->task;
    ValueLineage values = iso_lineage_of_values(task->op, task->op->needed, task->view);
    const Lineage *lineage =
        batch->lineage ? &(Lineage){batch->lineage, .rows = pairing->rows} : &values.base;

    if (pairing->count == 0)
        return;
    assemble(pairing, batch);
    if (pairing->condition && apply_condition(pairing, lineage))
        assemble(pairing, batch);
    iso_task_emit(task, task->view, pairing->count, lineage);
    pairing->count = 0;
}
