/* A typed expression over the columns of a batch. */
#pragma once

#include "expr/syntax.h"
#include "value/batch.h"

typedef enum {
    EXPR_COLUMN,
    EXPR_CONSTANT,
    EXPR_CALL,
} ExprKind;

/* Which rows an argument's value matters for. Every argument is computed for every row, and an error counts
 * only where it matters: CASE WHEN b <> 0 THEN a / b END never fails. */
typedef enum {
    LAZY_NEVER,
    LAZY_AND,
    LAZY_OR,
    LAZY_CASE,
    LAZY_COALESCE,
} Laziness;

typedef struct Expr Expr;
typedef struct Call Call;

/* Computes a whole batch. */
typedef void (*Kernel)(const Call *call);

/* Computes one row, from arguments that are not null unless the call sees nulls. False makes the result null.
 */
typedef bool (*Scalar)(const Call *call, const Cell *args, Cell *result);

struct Expr {
    ExprKind kind;
    Type type;
    int column;
    Value value;

    const char *name;  /* of the function; or of the column, if it has one */
    const char *label; /* the property that it is a part of, such as "select.total", for messages */
    Expr **args;
    int arg_count;
    Kernel kernel; /* one of these two */
    Scalar scalar;
    int variant;      /* tells apart the functions that share a kernel */
    const void *data; /* prepared at plan time, such as a compiled pattern */
    bool sees_nulls;  /* otherwise a null argument makes the result null */
    bool reads_clock; /* so it is never folded, and a retraction needs the clock of its row */
    Laziness laziness;
};

/* Gives names their meaning while an expression is bound. */
typedef struct Scope Scope;
struct Scope {
    Expr *(*column)(Scope *scope, const char *qualifier, const char *name);
    /* Optional. Returns NULL if the call is not an aggregate. */
    Expr *(*aggregate)(Scope *scope, Syntax *call);
    const char *label; /* for the calls that are bound */
};

Expr *iso_expr_bind(Syntax *syntax, Scope *scope);

Expr *iso_expr_column(int column, Type type);
Expr *iso_expr_constant(Type type, Value value);
Expr *iso_expr_integer(Type type, int64_t integer);

/* Checks the arguments of a function or an operator, and folds constants. */
Expr *iso_expr_call(const char *name, Expr *const *args, int count);
Expr *iso_expr_binary(const char *name, Expr *left, Expr *right);

/* With `lenient`, a value that does not convert becomes null instead of an error. */
Expr *iso_expr_cast(Expr *expr, Type type, bool lenient);

/* Raises unless the expression is a BOOLEAN. */
Expr *iso_expr_condition(Expr *expr);

/* `time` moved by a number of milliseconds, in its own type. */
Expr *iso_expr_shift(Expr *time, int64_t millis);

/* The reverse: strips constants that are added to a time, and sums them in `millis`. */
const Expr *iso_expr_unshift(const Expr *expr, int64_t *millis);

static inline bool iso_expr_is_call(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && __builtin_strcmp(expr->name, name) == 0;
}

typedef ISO_LIST(Expr *) ExprList;

/* Lists each node once, although some are shared. */
ExprList iso_expr_nodes(const Expr *expr);

/* Gives a label to the calls that have none. */
void iso_expr_label(Expr *expr, const char *label);

bool iso_expr_reads_clock(const Expr *expr);

/* Sets used[c] for each column c that the expression reads. */
void iso_expr_mark_columns(Expr *expr, bool *used);

/* Renumbers the columns that the expression reads, in place. */
void iso_expr_move_columns(Expr *expr, int distance);
