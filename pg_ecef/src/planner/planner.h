/* Offers the batch executor to PostgreSQL's planner. */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#include "query.h"

void ecef_planner_install(void);

/* A query in the executor's terms, with what the plan node needs of the planner's. */
typedef struct EcefShape {
    EcefQuery query;
    RelOptInfo *tables[ECEF_SIDES];
    List *
        results; /* the columns, or keys and aggregates, that the node produces, as the planner writes them */
    List *order; /* for ECEF_PRIVATE_ORDER */
    double pairs; /* an estimate of those with equal join keys */
} EcefShape;

/* These fill all but the leaves. They return NULL, or what they do not understand. */
const char *ecef_shape_of_aggregation(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having,
                                      EcefShape *shape);
const char *ecef_shape_of_selection(PlannerInfo *root, RelOptInfo *rel, List *restrictions, EcefShape *shape);

extern const CustomPathMethods ecef_path_methods;

/* The caller sets its costs. `stock` stays below it, to be run if the executor meets what it cannot do. */
Path *ecef_path_create(RelOptInfo *rel, Path *stock, const EcefShape *shape, List *having);

/* Adds the relations that PostgreSQL's own path for a table would scan, and the rows that they hold. */
bool ecef_leaves_find(PlannerInfo *root, Path *path, List **leaves, double *rows);

/* False for compressed chunks of a version of TimescaleDB that pg_ecef does not know. */
bool ecef_leaves_are_readable(List *leaves);

/* Whether a few rows may be enough, and some path gives them in the wanted order. */
bool ecef_limit_can_stop_scan(PlannerInfo *root, const RelOptInfo *rel);

/*
 * PostgreSQL's plan if that gives sorted groups and may stop early, or NULL. A later row or group that would
 * raise an error does no harm there. So the node must hand back to that plan, and sort its groups before it
 * computes with them: this sets the shape's order, and ecef_limit_pathkeys describes it.
 */
Path *ecef_limit_find_sorted_plan(PlannerInfo *root, RelOptInfo *grouped, Path *cheapest, EcefShape *shape);
List *ecef_limit_pathkeys(PlannerInfo *root);

/* The numbers of the Params, in this query and those around it, whose subqueries cannot fail. */
List *ecef_harmless_subqueries(PlannerInfo *root);

/* Whether no row that the tables can hold makes one of these RestrictInfos fail. */
bool ecef_filters_are_harmless(List *restrictions);

/* How many rows the path fetches, with the help of its indexes, and how many pairs it forms. */
double ecef_path_rows_fetched(PlannerInfo *root, Path *path);
