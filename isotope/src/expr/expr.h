/* A typed expression over the columns of a batch. */
#pragma once

#include "expr/syntax.h"
#include "value/batch.h"
#include "value/zone.h"

typedef enum {
    EXPR_COLUMN,
    EXPR_CONSTANT,
    EXPR_CALL,
    EXPR_OUTER, /* a column of an enclosing query, which `data` stands for; no finished plan has one */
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
    const Zone *zone; /* the session's */
    bool sees_nulls;  /* otherwise a null argument makes the result null */
    bool reads_clock; /* so it is never folded, and a retraction needs the clock of its row */
    Laziness laziness;

    uint64_t detail;      /* a hash of all that binding may have moved into `data` */
    uint64_t digest;      /* 0 until iso_expr_digest has been asked */
    const Syntax *syntax; /* as it was written, if it was */
};

/* Gives names their meaning while an expression is bound. */
typedef struct Scope Scope;
struct Scope {
    Expr *(*column)(Scope *scope, const char *qualifier, const char *name);
    /* Optional: sees each part first, for aggregates and the like. NULL leaves it to the usual rules. */
    Expr *(*special)(Scope *scope, Syntax *syntax);
    const char *label; /* for the calls that are bound; in a script, their places are */
    unsigned stamp;    /* 0 at first, and to forget what has been bound */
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

/* Without the casts that change no value, such as that of a VARCHAR(20) to a STRING or an INT to a BIGINT. */
const Expr *iso_expr_uncast(const Expr *expr);

/* What INSERT INTO does to a value for a column: a cast that need not be written. NULL if there is none. */
Expr *iso_expr_assign(Expr *value, Type target);

Expr *iso_expr_field(Expr *row, const char *name);

/* Either may be NULL, which stands for TRUE. */
Expr *iso_expr_and(Expr *a, Expr *b);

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

/* Adds the operands of a chain of ANDs. */
void iso_expr_conjuncts(Expr *expr, ExprList *conjuncts);

/* A copy with the parts replaced for which `replace` returns another of the same type, from the top down. It
 * returns NULL to look inside. Parts that do not change are shared, and NULL gives NULL. */
Expr *iso_expr_replace(Expr *expr, Expr *(*replace)(Expr *part, void *context), void *context);

/* Reads values[c] for each column c. */
Expr *iso_expr_substitute(Expr *expr, Expr *const *values);

/* Moves the columns from `first` on by a distance. */
Expr *iso_expr_move_columns(Expr *expr, int first, int distance);

/* Whether it reads a column from `first` up to `end`. */
bool iso_expr_reads(const Expr *expr, int first, int end);

/* Whether computing it twice costs next to nothing: a column, a constant, a field, or a time moved by a
 * constant. */
bool iso_expr_is_cheap(const Expr *expr);

/* False only if no row can make it raise. */
bool iso_expr_may_fail(const Expr *expr);

/* Whether it makes JSON that JSON_OBJECT and its like take as it is, and not as a string. */
bool iso_expr_is_json(const Expr *expr);

/* The same value, of which a plan no longer knows that it is a time. */
Expr *iso_expr_untimed(Expr *time);

/* Equal for expressions that compute the same. */
uint64_t iso_expr_digest(const Expr *expr);

uint64_t iso_digest_text(uint64_t digest, const char *text);
uint64_t iso_digest_type(uint64_t digest, Type type);
