/* Puts the rows of a batch beside their partners in a table, for temporal and lookup joins. The output keeps
 * the batch's order and the positions of its columns. */
#pragma once

#include "expr/program.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    int first_partner; /* the first of the table's columns in the output */
    Expr *condition;   /* beyond the keys, over the output's columns; may be NULL */
    bool pads;         /* a row without a partner is emitted with nulls */
    Layout stored;     /* the table's needed columns, in its own positions */
    Layout output;     /* and in the output's */
} PairingOperator;

typedef struct {
    Task *task;
    Program *condition;
    bool matched; /* the row that the last candidate belongs to */
    int count;
    RowIndex rows[BATCH_ROWS];
    const Row *partners[BATCH_ROWS];
} Pairing;

/* Needs what the output needs of both inputs, and fills in the layouts. */
void iso_pairing_require(Operator *base);
void iso_pairing_open(Pairing *pairing, Task *task);

/* Emits the candidates that meet the condition. Call it before the batch or a partner goes. */
void iso_pairing_flush(Pairing *pairing, const Batch *batch);

static inline void iso_pairing_add(Pairing *pairing, const Batch *batch, int row, const Row *partner)
{
    if (pairing->count == BATCH_ROWS)
        iso_pairing_flush(pairing, batch);
    pairing->rows[pairing->count] = (RowIndex)row;
    pairing->partners[pairing->count++] = partner;
}

/* After a row's candidates. Only a condition can still leave a row alone that had some. */
static inline void iso_pairing_end_row(Pairing *pairing, const Batch *batch, int row, bool had_any)
{
    if (((const PairingOperator *)pairing->task->op)->pads && (!had_any || pairing->condition))
        iso_pairing_add(pairing, batch, row, NULL);
}
