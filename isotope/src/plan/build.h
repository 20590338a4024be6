/* Turns the elements of a plan into operators. One element may become several. */
#pragma once

#include "ops/project.h"
#include "plan/property.h"

typedef struct {
    Json *json;
    const char *place;
    ISO_LIST(Operator *) inputs; /* the last operator of each input element */
    int *families;               /* counts the families of time columns across the plan */
} Element;

/* Each returns the element's last operator. */
Operator *iso_build_file_source(const Element *element);
Operator *iso_build_kafka_source(const Element *element);
Operator *iso_build_file_sink(const Element *element);
Operator *iso_build_console_sink(const Element *element);
Operator *iso_build_kafka_sink(const Element *element);
Operator *iso_build_filter(const Element *element);
Operator *iso_build_map(const Element *element);
Operator *iso_build_union(const Element *element);
Operator *iso_build_tumble_window(const Element *element);
Operator *iso_build_slide_window(const Element *element);
Operator *iso_build_session_window(const Element *element);
Operator *iso_build_aggregate(const Element *element);
Operator *iso_build_join(const Element *element);
Operator *iso_build_interval_join(const Element *element);
Operator *iso_build_topn(const Element *element);
Operator *iso_build_deduplicate(const Element *element);

/* build.c: the pieces that the builders share. */

/* An operator of `size` bytes with the leading columns, and `input` as its first input if that is not NULL.
 */
void *iso_operator_new(const Element *element, const OperatorType *type, size_t size, Operator *input);

/* Gives an operator its input's columns, windows, order and retractions. */
void iso_operator_mirror(Operator *op);

void iso_operator_add_input(Operator *op, Operator *input);
void iso_operator_add_key(Operator *op, int port, int column);

/* A projection of the leading columns, or with `everything` of all of the input's. */
Operator *iso_project_new(const Element *element, Operator *input, bool everything);

/* Returns the new column. `name` may be NULL. */
int iso_project_add(const Element *element, Operator *project, const char *name, Expr *expr);

/* Leaves out, and counts, the rows whose time in `column` is more than `slack` behind their watermark. */
Operator *iso_drop_late(const Element *element, Operator *input, int column, int64_t slack);

/* What follows from the input's time columns for an expression over them. */
Timing iso_timing_of(const Element *element, const Operator *input, const Expr *expr);

/* The column from `first` up to `end` that is a row's event time, or else the end of its window, or -1. */
int iso_event_time_column(const Column *columns, int first, int end);

/* What a timing still promises in a stream with retractions. */
Timing iso_timing_when_updating(Timing timing);

/* names.c: columns by name. */

/* "name", "left.name" or "`name`". Raises unless exactly one column has it. */
int iso_column_named(const Operator *op, const char *name);
int iso_column_find(const Operator *op, const char *qualifier, const char *name);
Expr *iso_column_expr(const Operator *op, int column);

/* The name in output: qualified only if another column has it too. */
const char *iso_column_label(const Operator *op, int column);

/* The columns that users see, in their order: a window's bounds come last. */
typedef ISO_LIST(int) ColumnList;
ColumnList iso_visible_columns(const Operator *op);

typedef struct {
    Scope base;
    const Operator *op;
} OperatorScope;

OperatorScope iso_scope_of(const Operator *op);

/* Binds the text of a property, and quotes it in any message. */
Expr *iso_bind_text(const Element *element, const char *property, const char *text, Scope *scope);
Expr *iso_bind_property(const Element *element, const char *property, const Operator *input);

/* Adds the element's `select` to a projection. A name that the projection has already is redefined. */
void iso_bind_select(const Element *element, Scope *scope, Operator *project);
