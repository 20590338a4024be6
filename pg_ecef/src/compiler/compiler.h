/* What the parts of the compiler share. */
#pragma once

#include "compiler/code.h"

/* A compiled expression. */
typedef struct EcefValue {
    EcefType type;
    int reg;        /* for a point, its x */
    int ordinal;    /* as in EcefKey */
    int y, z, srid; /* of a point */
} EcefValue;

/* After a refusal, compiling goes on with stand-ins, so callers need not check. */
typedef struct EcefCompiler {
    EcefCode *code;
    EcefProgram *program;
    EcefDictionary *dictionary;
    const char *refusal;
} EcefCompiler;

typedef struct EcefCall {
    List *args;
    EcefType result;
    Oid collation;
    int variant; /* from the table of functions */
} EcefCall;

/* A table of these ends with a NULL name. */
typedef struct EcefFunction {
    const char *name; /* of a built-in function or operator; for an extension, the C symbol */
    EcefValue (*compile)(EcefCompiler *c, const EcefCall *call);
    int variant;
} EcefFunction;

extern const EcefFunction ecef_scalar_functions[];
extern const EcefFunction ecef_time_functions[];
extern const EcefFunction ecef_timescaledb_functions[];
extern const EcefFunction ecef_postgis_functions[];
extern const EcefFunction ecef_frame_functions[];

EcefValue ecef_refuse(EcefCompiler *c, const char *what);

/* Returns the step's register. An equal step that exists is reused. */
int ecef_emit_step(EcefCompiler *c, EcefStep step);
#define ecef_emit(c, name, ...) ecef_emit_step(c, (EcefStep){.op = (name), .in = {__VA_ARGS__}})

int ecef_emit_int(EcefCompiler *c, int64 value);
int ecef_emit_float(EcefCompiler *c, double value);

/* Defers the rows whose integer lies outside [min, max]. */
void ecef_require_range(EcefCompiler *c, int reg, int64 min, int64 max);

static inline EcefValue ecef_scalar(EcefType type, int reg)
{
    return (EcefValue){.type = type, .reg = reg, .ordinal = reg};
}

EcefValue ecef_compile_expression(EcefCompiler *c, Node *expression);

static inline EcefValue ecef_compile_argument(EcefCompiler *c, const EcefCall *call, int position)
{
    return ecef_compile_expression(c, list_nth(call->args, position));
}

/* For arguments that must be constant. False if this one is not, or if its value is not known yet. */
bool ecef_constant_argument(EcefCompiler *c, const EcefCall *call, int position, Datum *value);

/* The length of a constant interval. It may have days only if they count as 24 hours. */
int64 ecef_interval_argument(EcefCompiler *c, const EcefCall *call, int position, bool allow_days);

/* A timestamp plus or minus an interval. */
EcefValue ecef_compile_time_shift(EcefCompiler *c, const EcefCall *call, EcefOp op);

/* A constant date or timestamp, as the later type of time that it is compared with. */
EcefValue ecef_compile_time_as(EcefCompiler *c, const EcefCall *call, int position, EcefType type);

void ecef_compile_aggregate(EcefCompiler *c, const Aggref *call, EcefAggregate *aggregate);

/* Adds a grouping key, and returns its position. */
int ecef_compile_key(EcefCompiler *c, Node *expression);

bool ecef_collation_is_bytewise(Oid collation);
