/* The block is a builder for each input that the result reads. */
#include "executor/selection.h"

#include "executor/executor.h"

#include "executor/join.h"
#include "executor/ranking.h"
#include "executor/rowwise.h"

/* A result that fits is returned only once it is known to be whole. */
#define BLOCK_ROWS 16384

/* The rows of a ranked block meet their betters before it is returned, so a longer one returns fewer. */
#define RANKED_BLOCK_ROWS 65536

typedef struct EcefSelection {
    uint32 rows, sealed_rows, next;
    bool is_bulky;
    EcefBuilder builders[ECEF_MAX_INPUTS];
    EcefColumn columns[ECEF_MAX_INPUTS];
    EcefRanking *ranking;

    List *projections; /* ExprState; NIL if each is an input */
    TupleTableSlot *inputs;
} EcefSelection;

static void prepare_projections(EcefSelection *selection, const EcefQuery *query)
{
    bool plain = true;
    ListCell *cell;

    foreach (cell, query->projections)
        plain &= IsA(lfirst(cell), Var);
    if (plain)
        return;
    selection->projections = ExecInitExprList(query->projections, NULL);
    selection->inputs = MakeSingleTupleTableSlot(ExecTypeFromExprList(query->inputs), &TTSOpsVirtual);
}

void ecef_selection_start(EcefRun *run)
{
    EcefSelection *selection = run->selection = palloc0(sizeof *selection);
    ListCell *cell;

    foreach (cell, run->query->outputs) {
        const Var *column = list_nth(run->query->inputs, lfirst_int(cell));

        ecef_builder_init(&selection->builders[lfirst_int(cell)],
                          ecef_type_of(column->vartype, column->vartypmod));
        selection->builders[lfirst_int(cell)].limit = MaxAllocSize;
    }
    selection->ranking = ecef_ranking_create(run->query, &run->code);
    prepare_projections(selection, run->query);
    ecef_selection_clear(run);
}

void ecef_selection_clear(EcefRun *run)
{
    EcefSelection *selection = run->selection;
    ListCell *cell;

    selection->rows = selection->sealed_rows = selection->next = 0;
    selection->is_bulky = false;
    foreach (cell, run->query->outputs)
        ecef_builder_start_in(&selection->builders[lfirst_int(cell)], run->dictionary);
    if (selection->ranking)
        ecef_ranking_clear(selection->ranking);
}

void ecef_selection_add(EcefRun *run, const uint32 *streamed, const uint32 *held, int count)
{
    EcefSelection *selection = run->selection;
    ListCell *cell;

    selection->rows += count;
    foreach (cell, run->query->outputs) {
        int input = lfirst_int(cell);
        EcefBuilder *builder = &selection->builders[input];
        const uint32 *rows = ecef_input_side(run->query, input) == 0 ? streamed : held;

        if (rows)
            ecef_builder_gather(builder, &run->columns[input], rows, count);
        else
            ecef_builder_repeat(builder, 0, true, count);
        selection->is_bulky |= ecef_builder_bytes(builder) > ECEF_MAX_EXTRA_BYTES / 4;
    }
}

static void take(EcefRun *run, const uint32 *streamed, const uint32 *held, int count)
{
    for (int i = 0; run->query->pairing >= ECEF_PAIR_LEFT && i < count; i++)
        run->join->places.marks[streamed[i]] = ECEF_ROW_PAIRED;
    if (run->query->pairing < ECEF_PAIR_SEMI)
        ecef_selection_add(run, streamed, held, count);
}

void ecef_selection_take_row(EcefRun *run, const uint32 *rows)
{
    if (run->selection->ranking)
        ecef_ranking_pass(run->selection->ranking);
    take(run, &rows[0], &rows[1], 1);
}

void ecef_selection_take_lanes(EcefRun *run)
{
    EcefMachine *machine = run->machine;
    uint32 lanes[ECEF_LANES], rows[ECEF_SIDES][ECEF_LANES];
    int count = machine->alive;

    ecef_lanes_list_alive(machine->batch.count, machine->fates, lanes);
    if (run->selection->ranking)
        count = ecef_ranking_sift(run->selection->ranking, machine, lanes, count);
    for (int side = 0; side < ECEF_SIDES; side++)
        ecef_rows_in_lanes(&machine->batch.sides[side], lanes, count, rows[side]);
    if (!run->code.partial && count > 0)
        take(run, rows[0], rows[1], count);
    for (int i = 0; run->code.partial && i < count; i++)
        ecef_rowwise_take(run, (uint32[]){rows[0][i], rows[1][i]});
}

uint32 ecef_selection_rows(const EcefRun *run)
{
    return run->selection->rows;
}

bool ecef_selection_is_full(const EcefRun *run)
{
    const EcefSelection *selection = run->selection;

    return selection->is_bulky || selection->rows >= (selection->ranking ? RANKED_BLOCK_ROWS : BLOCK_ROWS);
}

const EcefColumn *ecef_selection_seal(EcefRun *run, uint32 *rows)
{
    EcefSelection *selection = run->selection;
    ListCell *cell;

    foreach (cell, run->query->outputs)
        ecef_builder_finish(&selection->builders[lfirst_int(cell)], &selection->columns[lfirst_int(cell)]);
    *rows = selection->sealed_rows = selection->rows;
    selection->next = 0;
    return selection->columns;
}

static void project(EcefRun *run, uint32 row, TupleTableSlot *slot)
{
    EcefSelection *selection = run->selection;
    ExprContext *context = run->context->constants->context;
    TupleTableSlot *inputs = context->ecxt_scantuple = ExecClearTuple(selection->inputs);
    ListCell *cell;

    foreach (cell, run->query->outputs)
        inputs->tts_values[lfirst_int(cell)] =
            ecef_column_datum(&selection->columns[lfirst_int(cell)], row, run->dictionary,
                              &inputs->tts_isnull[lfirst_int(cell)]);
    ExecStoreVirtualTuple(inputs);
    foreach (cell, selection->projections)
        slot->tts_values[foreach_current_index(cell)] =
            ExecEvalExpr(lfirst(cell), context, &slot->tts_isnull[foreach_current_index(cell)]);
}

bool ecef_selection_next(EcefRun *run, TupleTableSlot *slot)
{
    EcefSelection *selection = run->selection;
    ListCell *cell;

    while (selection->ranking && selection->next < selection->sealed_rows &&
           !ecef_ranking_keeps(selection->ranking, selection->next))
        selection->next++;
    if (selection->next == selection->sealed_rows)
        return false;

    uint32 row = selection->next++;
    if (selection->projections)
        project(run, row, slot);
    else
        foreach (cell, run->query->projections)
            slot->tts_values[foreach_current_index(cell)] =
                ecef_column_datum(&selection->columns[((Var *)lfirst(cell))->varattno - 1], row,
                                  run->dictionary, &slot->tts_isnull[foreach_current_index(cell)]);
    ExecStoreVirtualTuple(slot);
    return true;
}

void ecef_selection_forget(EcefRun *run)
{
    if (run->selection->ranking)
        ecef_ranking_forget(run->selection->ranking);
}
