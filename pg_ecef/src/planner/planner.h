/* Offers the batch executor to PostgreSQL's planner. */
#pragma once

#include "postgres.h"

#include "nodes/pathnodes.h"

#include "query.h"

void ecef_planner_install(void);

/* A query in the executor's terms, with what the plan node needs of the planner's. */
typedef struct EcefShape {
    EcefQuery query;
    RelOptInfo *tables[ECEF_SIDES];
    List *results; /* the keys and aggregates that the node produces, as the planner writes them */
} EcefShape;

/* Fills all but the leaves. Returns NULL, or what it does not understand. */
const char *ecef_shape_find(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having,
                            EcefShape *shape);

/* Finds the relations that PostgreSQL's own plan for the table would scan, and how many rows they hold. */
bool ecef_leaves_find(PlannerInfo *root, RelOptInfo *table, List **leaves, double *rows);

/* How many rows the path fetches, with the help of its indexes. */
double ecef_path_rows_fetched(Path *path);
