/* What the parts of the compiler share. */
#pragma once

#include "compiler/code.h"

/* After a refusal, compiling goes on with stand-ins, so callers need not check. */
typedef struct EcefCompiler {
    EcefCode *code;
    EcefProgram *program;
    EcefDictionary *dictionary;
    const char *refusal;
    bool argument_refused; /* and not the call that is being compiled */
    int visits;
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

/* The difference of two times; and as a float, extract(epoch FROM) it, which may be refused. */
EcefValue ecef_compile_span(EcefCompiler *c, const EcefCall *call);
EcefValue ecef_compile_seconds(EcefCompiler *c, Node *extraction);

/* For a call that has no steps of its own. It is refused unless PostgreSQL can make it once for each value.
 */
EcefValue ecef_compile_memo(EcefCompiler *c, Node *call);

/* A register that sorts as the value does, as integers, with -0 equal to 0. */
int ecef_emit_sortable(EcefCompiler *c, EcefValue value);

/* What has been compiled so far, to go back to after a refusal. */
typedef struct EcefMark {
    int step_count, register_count, key_count;
    bool spatial;
} EcefMark;

EcefMark ecef_mark(const EcefCompiler *c);
void ecef_back_out(EcefCompiler *c, EcefMark mark);

void ecef_compile_aggregate(EcefCompiler *c, const Aggref *call, EcefAggregate *aggregate);

/* Adds a grouping key, and returns its position. */
int ecef_compile_key(EcefCompiler *c, Node *expression);

/* Sets code->distance, once the rest is compiled. */
void ecef_study_distance(const EcefQuery *query, EcefCode *code);

bool ecef_collation_is_bytewise(Oid collation);
