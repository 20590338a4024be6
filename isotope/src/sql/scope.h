/* Gives the names in a query their meaning. */
#pragma once

#include "plan/rows.h"
#include "rewrite/rewrite.h"
#include "sql/catalog.h"
#include "sql/settings.h"

typedef struct RowScope RowScope;

typedef struct NamedRows {
    const char *name;
    const Node *node;
    const struct NamedRows *earlier;
} NamedRows;

/* What surrounds a query. */
typedef struct {
    Catalog *catalog;
    const ScriptSettings *settings;
    Rewriter *rewriter;
    Namespace space;
    const NamedRows *named; /* by WITH */
    RowScope *outer;        /* whose columns it may read */
    bool in_expression;
    int depth;
} Context;

typedef struct {
    const char *table, *name;
    int column;
    const char *origin; /* the table that it had inside a subquery without a name */
    bool merged;        /* USING has put another in its place, so it needs its table's name */
} NamedColumn;

/* What a FROM gives. Its node may have more columns. */
typedef struct {
    const Node *node;
    ISO_LIST(NamedColumn) attributes;
} Relation;

typedef ISO_LIST(Projection) Projections;

struct RowScope {
    Scope base;
    const Context *context;
    Relation rows;

    /* What the bound expressions read. Subqueries and OVER replace it by one with more columns. */
    const Node *node;

    /* After GROUP BY: turns an expression over `rows` into one over `node`. */
    Expr *(*regroup)(RowScope *scope, Expr *expr);

    bool takes_subqueries;
    const Select *select; /* where OVER may stand: the one that has the named windows */
    Projections aliases;  /* they hide columns */
};

/* The rows of a query: its columns from FIRST_COLUMN on. */
Relation iso_relation_of(const Node *node, const char *table);

/* The other way round. */
const Node *iso_relation_table(const Relation *relation, const char *place);

/* scope.c. A scope that only knows names. */
RowScope *iso_scope_new(const Context *context, Relation rows);
Expr *iso_scope_attribute(RowScope *scope, const NamedColumn *attribute);
bool iso_scope_has_table(const RowScope *scope, const char *table);

/* NULL if neither this scope nor one around it has the name. */
Expr *iso_scope_find(RowScope *scope, const char *qualifier, const char *name);

/* The value of an alias, or NULL. */
Expr *iso_scope_alias(const RowScope *scope, const char *name);

/* An expression over the scope's node, as a subquery reads it. */
Expr *iso_scope_export(const RowScope *scope, Expr *expr);
