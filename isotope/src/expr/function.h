/* The tables of functions, and what their implementations share. */
#pragma once

#include "expr/expr.h"

typedef struct Function Function;

/* `signature` has a letter per argument: b BOOLEAN, i whole number, d DOUBLE (any number converts), n any
 * number, s STRING, t any time, ? anything. Those after | are optional, and a final + repeats the last. */
struct Function {
    const char *name;
    const char *signature;
    TypeKind result; /* unless `bind` sets it */
    Scalar scalar;
    int variant;
    /* Optional: completes the call, or returns another expression to stand for it. */
    Expr *(*bind)(Expr *call);
};

/* Each ends with an entry without a name. */
extern const Function iso_time_arithmetic_functions[], iso_epoch_functions[], iso_type_functions[],
    iso_clock_functions[];
extern const Function iso_arithmetic_functions[], iso_math_functions[], iso_comparison_functions[],
    iso_logic_functions[], iso_text_functions[], iso_pattern_functions[], iso_time_functions[],
    iso_time_text_functions[], iso_letter_functions[], iso_nested_functions[];

extern const Function iso_random_functions[], iso_piece_functions[], iso_regex_functions[],
    iso_url_functions[], iso_encoding_functions[], iso_printf_functions[], iso_json_query_functions[],
    iso_json_build_functions[], iso_array_functions[], iso_map_functions[];

typedef struct Guard Guard;

/* One step of a program, as its kernel sees it. */
struct Call {
    const Expr *expr;
    int count;
    const Vector *const *args;
    Vector out;    /* unless the call sees nulls, `out.nulls` is already filled in */
    Arena *arena;  /* for strings; it lasts until the next batch */
    int64_t clock; /* processing time */
    bool folding;  /* constants are being computed at plan time, where an error only leaves them for later */
    int row;       /* the one that a Scalar is computing */
    const Batch *batch;
    const Guard *guard;
    const Vector *registers;
    int step;              /* its position in the program */
    void **memo;           /* what it keeps from batch to batch on this thread, on the heap; NULL at first */
    const char ***reasons; /* where failures are noted, as for iso_program_try; NULL to raise */
};

/* False for a row that takes another branch of a CASE, or the like. */
bool iso_call_matters(const Call *call, int row);

/* Raises with the row's name, unless its result does not matter or failures are only noted. Returns false,
 * for a Scalar to pass on. */
bool iso_call_fail(const Call *call, int row, const char *format, ...) ISO_PRINTF(3, 4);

/* Makes `result` a string of `length` bytes, and returns them to be filled in. NULL if the call has failed.
 */
char *iso_call_start_text(const Call *call, size_t length, Cell *result);

/* What UPPER or LOWER makes of the text. */
bool iso_change_case(const Call *call, Text text, bool upper, Cell *result);

typedef struct {
    uint64_t high, low;
} RandomBits;

/* For a call that `reads_clock`. A retraction gets the bits that its row got. */
RandomBits iso_call_random(const Call *call, int row);

static inline int64_t iso_call_clock(const Call *call, int row)
{
    return call->batch->clocks ? call->batch->clocks[row] : call->clock;
}

static inline Type iso_call_type(const Call *call, int argument)
{
    return call->expr->args[argument]->type;
}

/* In the row that a Scalar is computing. */
static inline bool iso_call_is_null(const Call *call, int argument)
{
    return call->args[argument]->nulls[call->row];
}

static inline Expr *iso_bind_seeing_nulls(Expr *call)
{
    call->sees_nulls = true;
    return call;
}

/* Converts the arguments to their common type, and returns it. */
Type iso_unify_arguments(Expr *call);

/* The same by the rules of COALESCE and Flink's other newer functions: a TIMESTAMP_LTZ or a DOUBLE wins
 * wherever it stands, and a FLOAT over the DECIMAL before it. */
Type iso_merge_arguments(Expr *call);

_Noreturn void iso_raise_argument_types(const Expr *call);

/* Raises unless the argument is a constant that is not null. */
Cell iso_constant_argument(const Expr *call, int argument);

/* A call whose arguments are all constant becomes a constant, unless it fails. */
Expr *iso_expr_fold(Expr *call);
