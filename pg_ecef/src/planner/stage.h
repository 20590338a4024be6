/* One EcefQuery in the making: what the files that restate a query share. */
#pragma once

#include "planner/planner.h"

typedef struct EcefStage {
    PlannerInfo *root;
    EcefShape *shape;
    EcefQuery *query;
    const EcefReading *sides[ECEF_SIDES];
    List *columns; /* for each input, the planner's Var */

    /* Of a subquery whose window the stage takes: its planner, and its relation here. */
    PlannerInfo *window_root;
    Index window_relation;
} EcefStage;

/* restate.c */

/* A copy of the expression on the stage's inputs, which it adds to as needed. */
void *ecef_restate(EcefStage *stage, void *expression);

/* The same for an expression of the window's subquery, on the rows of one side. */
void *ecef_restate_within(EcefStage *stage, void *expression, int side);

/* The number of the input for a column. */
int ecef_stage_input(EcefStage *stage, const Var *column, int side);

/* Bit 0 is set if a restated expression uses side 0, and bit 1 for side 1. */
int ecef_sides_used(Node *expression);

void ecef_stage_refuse(EcefStage *stage, const char *problem);

/* conditions.c */

/* In the order in which a scan would test them. `functions` are evaluated before the filters on their
 * results. */
List *ecef_order_filters(PlannerInfo *root, List *written, Relids functions);

/* Makes a join's restated conditions its keys, its band, and its filters. */
void ecef_distribute_conditions(EcefQuery *query, List *conditions);

/* window.c */

/* Whether the relation is a subquery that only takes lag() or lead() over a table. The stage then pairs its
 * rows. */
bool ecef_stage_take_window(EcefStage *stage, const EcefReading *subquery);

/* grouping.c */

void ecef_stage_take_grouping(EcefStage *stage, List *targets, List *having);
