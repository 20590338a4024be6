/* Runs a program over a batch of rows on the CPU, one step at a time over all lanes. */
#pragma once

#include "compiler/code.h"
#include "executor/lanes.h"
#include "executor/memos.h"
#include "storage/column.h"

/* Which rows of one side's columns are in the lanes. */
typedef struct EcefRows {
    const uint32 *list; /* a row for each lane; if NULL, consecutive rows from `first` */
    uint32 first;
    bool repeated; /* every lane has the row `first` */
    uint64 name; /* if not 0, the same as before means the same list as before, which is not gathered again */
} EcefRows;

typedef struct EcefBatch {
    int count;
    EcefRows sides[ECEF_SIDES];
} EcefBatch;

typedef struct EcefRegister {
    const EcefWord *values; /* `lanes`, or a place in a column */
    EcefWord *lanes;
    int uniform;          /* if not 0, all lanes have one value, which has been written to this many */
    int64 min, max;       /* bounds on the live lanes, as integers */
    uint64 gathered;      /* the name of the rows that it holds */
    const EcefWord *next; /* the same column in the next batch, until this batch is found to read it */
} EcefRegister;

typedef struct EcefMachine {
    const EcefColumn *columns;
    EcefMemos *memos;
    uint8 side_of_input[ECEF_MAX_INPUTS];
    EcefRegister *registers;

    /* The outcome of a run. The batch is the one given, or the part of it that passed a filter. */
    EcefBatch batch;
    int64 *fates;
    int alive;
    int deferred_count;
    uint32 deferred[ECEF_LANES][ECEF_SIDES];

    /* Private. */
    const EcefStep **steps, **steps_end; /* those whose results are not constant */
    bool deferring;                      /* whether a lane may have been deferred in this pass */
    int untouched;                       /* how many leading fates are known to be alive */
    uint32 survivors[ECEF_SIDES][ECEF_LANES];
    const EcefWord *ahead[ECEF_MAX_INPUTS * ECEF_MAX_WORDS]; /* what the next batch is likely to read */
    int ahead_count, fetched_words;
} EcefMachine;

EcefMachine *ecef_machine_create(const EcefProgram *program, const EcefQuery *query,
                                 const EcefColumn *columns, EcefMemos *memos);
void ecef_machine_run(EcefMachine *machine, const EcefBatch *batch);

/*
 * Asks memory for a little more of the next batch. Steps read one column at a time, which the processor does
 * not foresee, so calls between them let the waiting overlap with the arithmetic.
 */
void ecef_machine_fetch_ahead(EcefMachine *machine);

/* A register's value in every lane. Only for a run that left some alive. */
static inline const EcefWord *ecef_machine_values(EcefMachine *machine, int reg)
{
    EcefRegister *r = &machine->registers[reg];

    if (r->next && machine->ahead_count < (int)lengthof(machine->ahead)) {
        machine->ahead[machine->ahead_count++] = r->next;
        r->next = NULL;
    }
    if (r->uniform > 0 && r->uniform < machine->batch.count) {
        ecef_lanes_fill(machine->batch.count, &r->lanes->i, r->lanes[0].i);
        r->uniform = machine->batch.count;
    }
    return r->values;
}

static inline uint32 ecef_row_in_lane(const EcefRows *rows, int lane)
{
    return rows->list ? rows->list[lane] : rows->first + (rows->repeated ? 0 : lane);
}

/* The rows in these lanes. `out` may be the list of `rows`. */
void ecef_rows_in_lanes(const EcefRows *rows, const uint32 *lanes, int count, uint32 *out);
