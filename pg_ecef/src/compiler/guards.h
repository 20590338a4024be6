/* Tells from a call's arguments, before it is made, that it will raise no error. */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#include "nodes/primnodes.h"

#define ECEF_MAX_GUARDED_ARGUMENTS 6

typedef struct EcefGuard {
    bool (*accepts)(const struct EcefGuard *guard, FunctionCallInfo call); /* NULL if no arguments can fail */
    int variant;
    Oid result;
    Oid types[ECEF_MAX_GUARDED_ARGUMENTS];
} EcefGuard;

/* Tables of these end with a NULL name: that of a built-in function or operator, or an extension's C symbol.
 */
typedef struct EcefGuardRow {
    const char *name;
    bool (*accepts)(const EcefGuard *guard, FunctionCallInfo call);
    int variant;
} EcefGuardRow;

extern const EcefGuardRow ecef_postgis_guards[], ecef_frame_guards[];

/* For a FuncExpr, OpExpr, NullIfExpr or ScalarArrayOpExpr. False if nothing is known of its function. */
bool ecef_guard_find(Node *call, EcefGuard *guard);

/* A guard may reject arguments that would have done no harm. None of them is NULL. */
bool ecef_guard_accepts(const EcefGuard *guard, FunctionCallInfo call);
