/* The nodes that work a row at a time: filters, projections and unions. */
#pragma once

#include "plan/node.h"

typedef struct {
    Node base;
    Expr *condition;
} FilterNode;

typedef struct {
    const char *name; /* may be NULL */
    Expr *expr;
    const char *side;
} Projection;

/* Its outputs are its columns from FIRST_COLUMN on. The leading ones are handed on, without names. */
typedef struct {
    Node base;
    ISO_LIST(Projection) outputs;
} ProjectNode;

typedef struct {
    Node base;
    ISO_LIST(const char *) names;
    ISO_LIST(ExprList) values; /* per input and name, in the same types for all inputs */

    ExprList *exprs; /* per input and column, the leading ones too */
} UnionNode;

extern const NodeType iso_filter_node, iso_project_node, iso_union_node;

/* The input itself if the condition is NULL. */
const Node *iso_filter_new(const char *place, const Node *input, Expr *condition);

/* Unfinished, with the input's columns from FIRST_COLUMN up to `end`. */
ProjectNode *iso_project_begin(const char *place, const Node *input, int end);

/* Returns the new column. */
int iso_project_add(ProjectNode *project, const char *name, Expr *expr);
void iso_project_add_columns(ProjectNode *project, int first, int end);

/* Unfinished, with each input's columns from FIRST_COLUMN on, under the first's names. */
UnionNode *iso_union_begin(const char *place, NodeList inputs);

/* An expression over the projection's columns, as one over its input's. */
Expr *iso_project_inline(const ProjectNode *project, Expr *expr);

/* A column of `*node` that holds the value. If need be, `*node` becomes a projection that adds one. */
int iso_node_materialize(const Node **node, const char *place, Expr *value);

/* The node before any filters and projections that end in this one. */
const Node *iso_rows_origin(const Node *node);

/* An expression over the node's columns, as one over its origin's. */
Expr *iso_rows_trace(const Node *node, Expr *expr);

/* The same filters and projections after another origin with the same columns. */
const Node *iso_rows_replace_origin(const Node *node, const Node *origin);
