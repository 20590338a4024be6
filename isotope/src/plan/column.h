/* The columns of a stream. A node and the operator that computes it have the same ones. */
#pragma once

#include "expr/expr.h"
#include "plan/timing.h"

/* Every stream starts with these columns. They cost nothing unless an operator needs them. */
enum {
    COLUMN_RETRACT,   /* 1 for a row that takes an earlier one back; only in updating streams */
    COLUMN_WATERMARK, /* what the earlier rows of its own file or partition had made the watermark */
    COLUMN_WINDOW_START,
    COLUMN_WINDOW_END,
    FIRST_COLUMN,
};

typedef struct {
    const char *name; /* NULL: users cannot see it */
    const char *side; /* "left" or "right" after a pipeline's join */
    Type type;
    Timing timing;
    uint64_t meaning; /* a hash of where its values come from, and how */
} Column;

typedef ISO_LIST(Column) Columns;

/* Positions of columns. */
typedef ISO_LIST(int) ColumnList;

/* The window, if any, whose bounds the leading columns hold. */
typedef enum {
    WINDOWS_NONE,
    WINDOWS_FIXED,
    WINDOWS_SESSION
} WindowScope;

/* `expr` may be NULL. */
static inline bool iso_reads_window_bounds(const Expr *expr)
{
    return expr && iso_expr_reads(expr, COLUMN_WINDOW_START, FIRST_COLUMN);
}

Columns iso_leading_columns(void);
Expr *iso_column_expr(const Columns *columns, int column);

/* The columns that have names, in the order in which users see them: a window's bounds come last. */
ColumnList iso_visible_columns(const Columns *columns);

/* How many columns have this name, and the last of them. `side` may be NULL. */
int iso_column_matches(const Columns *columns, const char *side, const char *name, int *found);

/* The name in output: qualified only if another column has it too. */
const char *iso_column_label(const Columns *columns, int column);

/* What follows from a stream's time columns for an expression over them. */
Timing iso_timing_of(const Columns *columns, bool updating, const Expr *expr);

/* Each row's own watermark, from which the offset of a timing that trails counts. */
Expr *iso_watermark_expr(Timing timing);

/* The column from `first` up to `end` that is a row's event time, or else the end of its window, or -1. */
int iso_event_time_column(const Columns *columns, int first, int end);

/* As a Column's, of an expression over these. It may be NULL. */
uint64_t iso_meaning_of(const Columns *columns, Expr *expr);
