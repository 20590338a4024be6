/* Makes the calls of MEMO steps, and remembers their results. */
#pragma once

#include "compiler/code.h"

typedef struct EcefMemos {
    const EcefCode *code;
    EcefDictionary *dictionary;
    MemoryContext memory;
    int64 calls;
    struct EcefMemo *each; /* set up at first use */
} EcefMemos;

EcefMemos *ecef_memos_create(const EcefCode *code, EcefDictionary *dictionary);

/* Fills the live lanes. It defers those whose result is not ordinary, and returns whether there were any. */
bool ecef_memos_run(EcefMemos *memos, int number, int count, EcefWord *out, const EcefWord *in, int64 *fates);

void ecef_memos_forget(EcefMemos *memos);
