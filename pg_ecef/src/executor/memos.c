/* A hash table for each call, from its argument's word to its result's. */
#include "executor/memos.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "compiler/guarded.h"
#include "executor/lanes.h"

/* A table starts again empty at this size. */
#define MOST_RESULTS (256 * 1024)

typedef struct Known {
    int64 argument;
    EcefWord result;
    bool defers;
    char status;
} Known;

#define SH_PREFIX known
#define SH_ELEMENT_TYPE Known
#define SH_KEY_TYPE int64
#define SH_KEY argument
#define SH_HASH_KEY(table, key) ((uint32)ecef_hash(0, key))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef struct EcefMemo {
    const EcefMemoCall *call;
    known_hash *known;
    ExprState *expression;
    ExprContext *context;
    EcefGuarding guarding;
} EcefMemo;

EcefMemos *ecef_memos_create(const EcefCode *code, EcefDictionary *dictionary)
{
    EcefMemos *memos = palloc(sizeof *memos);

    *memos = (EcefMemos){code, dictionary, CurrentMemoryContext, 0,
                         palloc0(list_length(code->memos) * sizeof(EcefMemo))};
    return memos;
}

static void set_up(EcefMemos *memos, int number)
{
    MemoryContext caller = MemoryContextSwitchTo(memos->memory);
    EcefMemo *memo = &memos->each[number];

    memo->call = list_nth(memos->code->memos, number);
    memo->known = known_create(memos->memory, 64, NULL);
    memo->expression = ecef_guard(ExecInitExpr((Expr *)memo->call->call, NULL), &memo->guarding);
    memo->context = CreateStandaloneExprContext();
    memo->context->ecxt_scantuple =
        MakeSingleTupleTableSlot(ExecTypeFromExprList(pull_var_clause(memo->call->call, 0)), &TTSOpsVirtual);
    MemoryContextSwitchTo(caller);
}

static void make_call(EcefMemos *memos, EcefMemo *memo, Known *known)
{
    TupleTableSlot *slot = ExecClearTuple(memo->context->ecxt_scantuple);
    MemoryContext caller = MemoryContextSwitchTo(memo->context->ecxt_per_tuple_memory);
    EcefType type = memo->call->result;

    memos->calls++;
    memo->guarding.rejected = false;
    slot->tts_values[0] =
        ecef_word_to_datum(memo->call->argument, (EcefWord){.i = known->argument}, memos->dictionary);
    slot->tts_isnull[0] = false;
    ExecStoreVirtualTuple(slot);

    Datum result = ExecEvalExpr(memo->expression, memo->context, &known->defers);
    known->result = known->defers ? (EcefWord){0} : ecef_word_from_datum(type, result, memos->dictionary);
    known->defers |= ecef_type_is_float(type) && ECEF_BEYOND(known->result.f, ECEF_MAX_FLOAT);
    MemoryContextSwitchTo(caller);
    ResetExprContext(memo->context);
}

bool ecef_memos_run(EcefMemos *memos, int number, int count, EcefWord *out, const EcefWord *in, int64 *fates)
{
    EcefMemo *memo = &memos->each[number];
    Known *known = NULL;
    bool deferring = false, found;

    if (!memo->call)
        set_up(memos, number);
    if (memo->known->members > MOST_RESULTS)
        known_reset(memo->known);
    for (int lane = 0; lane < count; lane++) {
        if (fates[lane] != ECEF_LANE_ALIVE)
            continue;
        if (!known || known->argument != in[lane].i) {
            known = known_insert(memo->known, in[lane].i, &found);
            if (!found)
                make_call(memos, memo, known);
        }
        out[lane] = known->result;
        fates[lane] += known->defers;
        deferring |= known->defers;
    }
    return deferring;
}

void ecef_memos_forget(EcefMemos *memos)
{
    for (int number = 0; number < list_length(memos->code->memos); number++)
        if (memos->each[number].call)
            known_reset(memos->each[number].known);
}
